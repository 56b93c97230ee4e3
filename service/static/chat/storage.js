// What outlasts a reload. Tabs share localStorage, so none may write over what another has put there.

const TOKEN = "usher.token";
const DRAFT = "usher.draft";
const OUTBOX = "usher.outbox"; // then a dot and a message's id; on its own, a list from Usher 1.0

// Storage may be forbidden, as in some embedded frames. The chat then lasts until a reload.
function attempt(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

const read = (area, name) => attempt(() => JSON.parse(window[area].getItem(name)));
const write = (area, name, value) =>
  attempt(() => (value ? window[area].setItem(name, JSON.stringify(value)) : window[area].removeItem(name)));

/** A tab keeps to its own chat, and a new tab opens the one that was begun last. */
export const storedToken = () => read("sessionStorage", TOKEN) ?? read("localStorage", TOKEN);

export function keepToken(token, isNewest) {
  write("sessionStorage", TOKEN, token);
  if (isNewest) write("localStorage", TOKEN, token);
}

export function forgetToken(token) {
  for (const area of ["sessionStorage", "localStorage"]) if (read(area, TOKEN) === token) write(area, TOKEN, null);
}

export const storedDraft = () => read("sessionStorage", DRAFT) ?? "";
export const keepDraft = (text) => write("sessionStorage", DRAFT, text);

export const keepMessage = (message) => write("localStorage", `${OUTBOX}.${message.id}`, message);
export const forgetMessage = ({ id }) => write("localStorage", `${OUTBOX}.${id}`, null);

/** Those of this chat, and those typed before any chat had begun, oldest first. */
export function storedMessages(token) {
  read("localStorage", OUTBOX)?.forEach((message, at) => keepMessage({ ...message, at }));
  write("localStorage", OUTBOX, null);
  const names = attempt(() => Object.keys(localStorage).filter((name) => name.startsWith(OUTBOX))) ?? [];
  const messages = names.map((name) => read("localStorage", name));
  return messages.filter((each) => each && (!each.token || each.token === token)).sort((one, other) => one.at - other.at);
}
