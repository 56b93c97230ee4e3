import { element, link } from "./dom.js";
import { orderDetails } from "./order.js";
import { seatMap } from "./seats.js";

/** The acts that ask for consent, each with its heading and the text of the button beside Confirm. */
export const SUMMARIES = {
  confirm: ["Check your order", "Change"],
  confirm_change: ["Check your new order", "Change"],
  confirm_cancel: ["Cancel this order?", "No, keep it"],
};
const TICKET_HEADINGS = { moved: "Your ticket · moved", removed: "Showing withdrawn", cancelled: "Cancelled" };
const TICKET_NOTES = {
  practice: "This is not a ticket: no seats were sold.",
  removed: "This showing will not take place.",
  cancelled: "This order was cancelled, and its code no longer admits anyone.",
};
const HOW = "Show this code at the box office. The order's page says how to pay.";

function card(kind, heading, act, ...rest) {
  const body = element("div", { class: "body" }, ...orderDetails(act));
  return element("article", { class: `card ${kind}` }, element("h2", {}, heading), body, ...rest);
}

export function summaryCard(act, say) {
  const [heading, other] = SUMMARIES[act.act];
  const button = (text, kind) => element("button", { type: "button", class: kind, onclick: () => say(text) }, text);
  const note = act.replaces ? `This replaces order ${act.replaces}.` : act.order.code && `Order ${act.order.code}`;
  return card(
    "summary",
    heading,
    act,
    note && element("p", { class: "note" }, note),
    act.seat_map?.length && seatMap(act.seat_map, act.order, say),
    element("div", { class: "actions" }, button(other, "button"), button("Confirm", "button primary")),
  );
}

export function linkCard(act) {
  const button = link(act.url, { class: "button primary" }, "Book on the cinema's site");
  if (!button || !URL.canParse(act.url)) return null;
  const note = element("p", { class: "note" }, `Nothing is booked yet. This opens ${new URL(act.url).host}.`);
  return card("link", "Finish your booking", act, note, element("div", { class: "actions" }, button));
}

/** `fetchFile` takes an extension, and gives this ticket's file of that kind. `state` is what became of it. */
export function ticketCard(act, fetchFile, state = "") {
  const { order, url, practice } = act;
  const isVoid = ["removed", "cancelled"].includes(state);
  const words = element(
    "div",
    {},
    element("p", { class: "label" }, order.movie ? "Order code" : "Reference"),
    element("p", { class: "code" }, order.code),
    order.movie && element("p", { class: "how" }, TICKET_NOTES[practice ? "practice" : state] ?? HOW),
  );
  const stub = element("div", { class: "stub" }, words);
  const heading = TICKET_HEADINGS[state] ?? (order.movie ? "Your ticket" : "Your booking");
  const ticket = card(isVoid ? "ticket void" : "ticket", heading, act, stub);
  if (!order.movie || practice || isVoid) return ticket;

  if (url) {
    const code = element("img", { alt: "QR code that opens the order page", width: 104, height: 104, class: "awaited" });
    stub.append(code);
    fetchFile("svg").then((file) => Object.assign(code, { src: URL.createObjectURL(file), className: "" }));
  }
  const calendar = element("a", { class: "button awaited", download: `ticket-${order.code}.ics` }, "Add to calendar");
  fetchFile("ics").then((file) => Object.assign(calendar, { href: URL.createObjectURL(file), className: "button" }));
  ticket.append(element("div", { class: "actions" }, calendar, link(url, { class: "button" }, "View order")));
  return ticket;
}

export class RatingCard {
  #title = element("h2", { id: "rating-title" }, "How was this chat?");
  #stars;

  constructor(rate) {
    this.#stars = [1, 2, 3, 4, 5].map((count) => {
      const label = `${count} out of 5`;
      return element("button", { type: "button", "aria-label": label, onclick: () => rate(count) }, "★");
    });
    const stars = element("div", { role: "group", "aria-labelledby": "rating-title" }, ...this.#stars);
    this.node = element("li", { class: "rating" }, this.#title, stars);
  }

  show(count) {
    this.#title.textContent = "Thanks for your rating";
    this.#stars.forEach((star, index) => {
      star.classList.toggle("lit", index < count);
      star.setAttribute("aria-pressed", index + 1 === count);
    });
  }
}
