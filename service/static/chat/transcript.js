import { linkCard, RatingCard, SUMMARIES, summaryCard, ticketCard } from "./cards.js";
import { byId, element, withLinks } from "./dom.js";

const ORDER_NEWS = { order_moved: "moved", order_removed: "removed", order_cancelled: "cancelled" };
const NEAR_END_PX = 80;

function bubble(kind, speaker, ...content) {
  const name = element("span", { class: kind === "operator" ? "speaker" : "visually-hidden" }, speaker, " ");
  return element("li", { class: kind }, name, element("p", { class: "bubble", dir: "auto" }, ...content));
}

/** Draws the conversation from its events alone, so a replay gives the same page as the live chat did. */
export class Transcript {
  #list = byId("transcript");
  #choices = byId("choices");
  #scroller = byId("scroller");
  #unanswered = new Set();
  #tickets = new Map(); // by order code
  #following = true;
  #actions;
  #rating;

  /** `actions` has say(text), rate(stars) and ticketFile(seq, extension). */
  constructor(actions) {
    this.#actions = actions;
    this.#rating = new RatingCard(actions.rate);
    let lastTop = 0;
    this.#scroller.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
      const nearEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
      this.#following = nearEnd || (this.#following && scrollTop >= lastTop);
      lastTop = scrollTop;
    });
    const observer = new ResizeObserver(() => {
      if (this.#following) this.#scroller.scrollTop = this.#scroller.scrollHeight;
    });
    for (const part of [this.#scroller, ...this.#scroller.children]) observer.observe(part);
  }

  get hasMessages() {
    return Boolean(this.#list.querySelector(".user"));
  }

  add(event) {
    switch (event.type) {
      case "user":
        this.#unanswered.add(event.id);
        this.#withdrawOffers();
        this.#list.append(bubble("user", "You:", event.text));
        break;
      case "bot":
        this.#addReply(event);
        break;
      case "operator":
        this.#list.append(bubble("operator", `${event.name} · staff`, ...withLinks(event.text)));
        break;
      case "notice":
        this.#list.append(element("li", { class: "notice" }, event.text));
        if (event.kind in ORDER_NEWS) this.#revise(event.order, ORDER_NEWS[event.kind]);
        if (event.kind === "ended") {
          this.#withdrawOffers();
          this.askForRating();
        }
        break;
      case "page":
        byId("activity").textContent = event.action;
        break;
      case "idle":
        this.#unanswered.delete(event.reply_to);
        byId("activity").textContent = "";
        break;
      case "goal":
        byId("goal").querySelector("ul").replaceChildren(...event.lines.map((line) => element("li", {}, line)));
        byId("goal").hidden = false;
        break;
      case "rating":
        this.#rating.show(event.stars);
        break;
    }
    byId("typing").hidden = !this.#unanswered.size;
  }

  askForRating() {
    this.#list.append(this.#rating.node);
  }

  showOutbox(messages) {
    byId("outbox").replaceChildren(...messages.map(({ text }) => bubble("user unsent", "Sending:", text)));
    if (!messages.length) return;
    this.#withdrawOffers();
    this.#following = true;
  }

  #addReply({ seq, text, acts, choices }) {
    const { say } = this.#actions;
    const named = (...names) => acts.filter(({ act, order }) => names.includes(act) && order);
    const summaries = named(...Object.keys(SUMMARIES));
    const tickets = named("booked").map((act) => this.#ticket(act, seq));
    const links = named("link").map(linkCard).filter(Boolean);
    this.#withdrawOffers();
    const reply = bubble("bot", "Usher:", ...withLinks(text));
    reply.append(...tickets, ...links, ...summaries.map((act) => summaryCard(act, say)));
    this.#list.append(reply);
    for (const { order } of named("order_cancelled")) this.#revise(order, "cancelled");
    if (tickets.length || acts.some(({ act }) => act === "bye")) this.askForRating();

    const onCards = summaries.flatMap(({ act }) => ["Confirm", SUMMARIES[act][1]]);
    const offered = choices.filter((choice) => !onCards.includes(choice));
    const chip = (choice) => element("button", { type: "button", onclick: () => say(choice) }, choice);
    const hint = offered.length && !this.hasMessages && element("span", {}, "Try one of these, or type your own");
    this.#choices.replaceChildren(...[hint, ...offered.map(chip)].filter(Boolean));
  }

  #ticket(act, seq, state) {
    const node = ticketCard(act, (extension) => this.#actions.ticketFile(seq, extension), state);
    this.#tickets.set(act.order.code, { act, seq, node });
    return node;
  }

  /** An earlier ticket must not go on looking as it did. */
  #revise(order, state) {
    const { act, seq, node } = this.#tickets.get(order.code) ?? {};
    node?.replaceWith(this.#ticket({ ...act, order: { ...act.order, ...order } }, seq, state));
  }

  /** Buttons answer the latest reply only: an old Confirm must not agree to a newer summary. */
  #withdrawOffers() {
    this.#choices.replaceChildren();
    for (const actions of this.#list.querySelectorAll(".summary :is(.actions, .seat-map)")) actions.remove();
  }
}
