import { byId, element, pause } from "./dom.js";

const STEP_MS = 700;
const RETRY_MS = 2500;
const MAX_BEHIND = 3;
const MAX_RETRIES = 4;

/** Plays the bot's steps, each with the element it used highlighted, and rests on the page it reached. */
export class LivePage {
  #pane = byId("live");
  #picture = byId("picture");
  #steps = byId("steps");
  #queue = [];
  #playing = false;
  #turnEnded = true;
  #url = "";
  #fetch;

  constructor(fetch) {
    this.#fetch = fetch;
    // A picture costs the server a drawing, so none is asked for while nobody can see it.
    new ResizeObserver(() => this.#play()).observe(this.#pane);
    document.addEventListener("visibilitychange", () => this.#play());
  }

  newTurn() {
    this.#turnEnded = true;
  }

  add(event, isLive) {
    if (this.#turnEnded) this.#steps.replaceChildren();
    this.#turnEnded = false;
    this.#steps.querySelector(".now")?.remove();
    const usedOn = (event.used_frame && this.#url) || event.url;
    const used = event.action && this.#step(event.used_frame ?? event.frame, event.action, "", usedOn);
    const now = this.#step(event.frame, event.title || "The page now", "now", event.url);
    const earlier = this.#queue.filter((shot) => !shot.item.classList.contains("now"));
    this.#queue = (isLive ? [...earlier, used, now] : [now]).filter(Boolean).slice(-MAX_BEHIND - 1);
    this.#url = event.url;
    setTimeout(() => this.#play(), isLive ? 0 : 100);
  }

  #step(path, caption, kind, url) {
    const shot = { path, caption, url, retries: 0 };
    const replay = () => {
      this.#queue = [shot];
      this.#play();
    };
    shot.item = element("li", { class: kind }, element("button", { type: "button", onclick: replay }, caption));
    this.#steps.append(shot.item);
    return shot;
  }

  async #play() {
    if (this.#playing) return;
    this.#playing = true;
    while (this.#queue.length && this.#pane.offsetWidth && !document.hidden) {
      const shot = this.#queue.shift();
      try {
        this.#show(shot, await this.#fetch(shot.path));
        if (this.#queue.length) await pause(STEP_MS);
      } catch {
        if (this.#queue.length || ++shot.retries > MAX_RETRIES) continue;
        this.#queue.push(shot);
        await pause(RETRY_MS);
      }
    }
    this.#playing = false;
  }

  #show(shot, file) {
    URL.revokeObjectURL(this.#picture.src);
    this.#picture.src = URL.createObjectURL(file);
    this.#picture.alt = `The ticket site: ${shot.caption}`;
    this.#picture.hidden = false;
    byId("no-picture").hidden = true;
    byId("address").textContent = shot.url.replace(/^https?:\/\//, "");
    this.#steps.scrollLeft = shot.item.offsetLeft + shot.item.offsetWidth - this.#steps.clientWidth + 6;
    for (const item of this.#steps.children) item.firstChild.setAttribute("aria-current", item === shot.item);
  }
}
