import { pause } from "./dom.js";
import { forgetMessage, forgetToken, keepMessage, keepToken, storedMessages, storedToken } from "./storage.js";

const ACK_MS = 8000;
const RETRY_MS = 3000;
const LONGEST_RETRY_MS = 20000;
const PASSING = ["too_fast", "unavailable"];

function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** One conversation, across dropped connections and reloads. A message is resent until it is stored. */
export class Connection {
  outbox = [];
  #token = storedToken();
  #after = 0;
  #sending = false;
  #listener;
  #socket;

  constructor(listener) {
    this.#listener = listener;
    const invited = new URLSearchParams(location.hash.slice(1)).get("token");
    if (invited !== null) {
      history.replaceState(null, "", location.pathname);
      this.#token = invited;
      if (invited) keepToken(invited, true);
    }
    this.outbox = storedMessages(this.#token);

    this.#socket = io("/chat", {
      transports: ["websocket"],
      reconnectionDelay: 400,
      reconnectionDelayMax: 3000,
      auth: (send) => send(this.#token ? { token: this.#token, after: this.#after } : {}),
    });
    this.#socket.on("conversation", (conversation) => this.#opened(conversation));
    this.#socket.on("event", (event) => this.#received(event));
    this.#socket.on("connect", () => this.#flush());
    this.#socket.on("disconnect", () => this.#dropped());
    this.#socket.on("connect_error", (error) => this.#refused(error));
  }

  say(text) {
    this.#setOutbox([...this.outbox, { id: newId(), text, seen: this.#after, token: this.#token, at: Date.now() }]);
    this.#flush();
  }

  rate(stars) {
    this.#socket.emit("rate", { stars });
  }

  /** A study's participant has finished. */
  finish() {
    return this.#socket.timeout(ACK_MS).emitWithAck("finish", {}).catch(() => null);
  }

  /** A picture or a file of this conversation. */
  async fetch(path) {
    const response = await fetch(path, { headers: { Authorization: `Bearer ${this.#token}` } });
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    return response.blob();
  }

  /** The same, tried until it arrives. */
  async fetchPatiently(path) {
    for (let wait = 500; ; wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
      const file = await this.fetch(path).catch(() => null);
      if (file) return file;
      await pause(wait);
    }
  }

  startOver() {
    this.#forget();
    history.replaceState(null, "", "#token="); // none, whatever another tab has stored
    location.reload();
  }

  #forget() {
    forgetToken(this.#token);
    this.#token = null;
    this.#setOutbox([]);
  }

  #opened(conversation) {
    const { token } = conversation;
    keepToken(token, token !== this.#token);
    this.#token = token;
    this.#setOutbox(this.outbox.map((message) => ({ ...message, token })));
    this.#listener.opened(conversation);
  }

  #received(event) {
    if (event.seq <= this.#after) return;
    this.#after = event.seq;
    if (event.type === "user") this.#setOutbox(this.outbox.filter(({ id }) => id !== event.id));
    this.#listener.event(event);
  }

  #dropped(why = "") {
    this.#listener.dropped(why);
    // Socket.IO reconnects by itself, unless the server turned it away.
    if (!this.#socket.active) setTimeout(() => this.#socket.connect(), RETRY_MS);
  }

  #refused(error) {
    if (error.data?.reason !== "unknown_token") return this.#dropped(error.data ? error.message : "");
    this.#forget();
    if (this.#after) return location.reload();
    this.#token = storedToken(); // a newer chat, if another tab has begun one
    this.#socket.connect();
  }

  #setOutbox(messages) {
    this.outbox.filter(({ id }) => !messages.some((each) => each.id === id)).forEach(forgetMessage);
    messages.forEach(keepMessage);
    this.outbox = messages;
    this.#listener.outbox(messages);
  }

  /** One message at a time, so that they keep their order. */
  async #flush() {
    if (this.#sending) return;
    this.#sending = true;
    let message;
    while (this.#socket.connected && (message = this.outbox.find(({ stored }) => !stored))) {
      await this.#send(message);
    }
    this.#sending = false;
  }

  async #send({ id, text, seen }) {
    const ack = await this.#socket.timeout(ACK_MS).emitWithAck("say", { id, text, seen }).catch(() => null);
    if (!ack) {
      if (this.#socket.connected) this.#socket.io.engine.close(); // dead, and has not noticed
    } else if (ack.ok) {
      this.#setOutbox(this.outbox.map((each) => (each.id === id ? { ...each, stored: true } : each)));
    } else if (PASSING.includes(ack.reason)) {
      this.#listener.refused(ack.error, "");
      await pause(RETRY_MS);
    } else {
      this.#setOutbox(this.outbox.filter((each) => each.id !== id));
      this.#listener.refused(ack.error, text);
    }
  }
}
