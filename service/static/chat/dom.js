export const byId = (id) => document.getElementById(id);
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Children that are strings become text nodes, so nothing anyone typed is ever read as markup. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

export function link(url, attributes, text) {
  if (!/^https?:\/\//i.test(url ?? "")) return null;
  return element("a", { ...attributes, href: url, target: "_blank", rel: "noopener noreferrer" }, text);
}

/** The text in pieces, with its web addresses as links. */
export function withLinks(text) {
  const pieces = text.split(/(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)])/);
  return pieces.map((piece, index) => (index % 2 ? link(piece, {}, piece) : piece));
}
