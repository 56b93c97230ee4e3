// Does what a person would to an element of the last reading.

const masked = new WeakSet(); // fields that hold something personal

function announce(element, ...names) {
  for (const name of names) element.dispatchEvent(new Event(name, { bubbles: true, composed: true }));
}

const verbs = {
  click(element) {
    const { x, y, width, height } = laidOut || element instanceof SVGElement ? element.getBoundingClientRect() : new DOMRect();
    const place = { clientX: x + width / 2, clientY: y + height / 2 };
    const press = { ...place, bubbles: true, cancelable: true, composed: true, view: window, detail: 1 };
    for (const name of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      element.dispatchEvent(new PointerEvent(name, { ...press, pointerType: "mouse", isPrimary: true }));
    }
  },
  select(element, position) {
    element.selectedIndex = position;
    announce(element, "input", "change");
  },
  type(element, text) {
    // Through the prototype, so that frameworks which wrap `value` notice.
    const { set } = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(element), "value");
    set.call(element, element.maxLength >= 0 ? text.slice(0, element.maxLength) : text);
    announce(element, "input", "keyup", "change");
  },
  enter(element, text) {
    verbs.type(element, text);
    HTMLFormElement.prototype.requestSubmit.call(element.form);
  },
};

function act(verb, position, argument, secret, despiteChanges) {
  const element = nodes?.[position];
  if (!element?.isConnected || (changedAt > readAt && !despiteChanges)) return "stale";
  let invalid = false;
  const note = () => (invalid = true);
  addEventListener("invalid", note, true);
  if (secret) masked.add(element);
  restless = true;
  chain = 0;
  verbs[verb](element, argument);
  removeEventListener("invalid", note, true);
  return invalid ? "failed" : "";
}

Object.defineProperty(window, "__usher", {
  value: {
    act,
    settle,
    node: (position) => nodes[position],
    read: async (waiting, limits) => {
      if (waiting) await settle(...waiting);
      return read(...limits);
    },
    // A reading was overtaken, so the document counts as unfinished again.
    resume: () => (restless = true),
  },
});
