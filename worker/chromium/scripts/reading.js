// The document as a person sees it, in the shape that snapshot.py takes.

const MAX_DEPTH = 160;
const MAX_STORED = 200_000; // characters, in each of local and session storage
const UNREAD = new Set(["script", "style", "template", "noscript", "math", "datalist", "defs", "title", "desc"]);
const NATIVE = "a[href], button, input, select, textarea, label, summary";
const ROLES = /^(button|link|tab|option|radio|checkbox|switch|menuitem\w*)$/;
const STRUCTURE = /^(body|form|table|tbody|tr|td|th|h\d|dialog|main|nav|header|footer|aside)$/;
const ADDRESSES = ["href", "action", "formaction"];

let nodes = null; // at the last reading
let readAt = 0;

function isUnseen(element, style, modal) {
  if (modal && element.getRootNode() === document && !modal.contains(element) && !element.contains(modal)) return true;
  if (style.display === "none" || style.visibility !== "visible") {
    // A styled label often stands in for its hidden radio or checkbox.
    const shown = (label) => getComputedStyle(label).display !== "none" && getComputedStyle(label).visibility === "visible";
    return !(/^(radio|checkbox)$/.test(element.type) && [...(element.labels ?? [])].some(shown));
  }
  if (style.overflowY !== "hidden") return false;
  const floats = (child) => getComputedStyle(child).position === "fixed";
  const isFlat = style.height === "0px" && style.paddingTop === "0px" && style.paddingBottom === "0px";
  return (style.maxHeight === "0px" || isFlat) && ![...element.children].some(floats);
}

// The state that markup does not show goes under the names that worker/dom.py reads.
function attributesOf(element, positions) {
  const attributes = {};
  for (const { name, value } of Reflect.get(Element.prototype, "attributes", element)) {
    if (name !== "style" && name[0] !== ":") attributes[name] = value;
  }
  const tag = element.localName;
  if (window !== top) {
    if (tag === "form") attributes.action ||= location.href;
    for (const name of ADDRESSES) {
      if (name in attributes) attributes[name] = URL.parse(attributes[name], document.baseURI)?.href ?? "";
    }
  }
  const form = tag === "form" ? element : element.form;
  if (form instanceof HTMLFormElement) attributes[":form"] = ` ${positions.get(form)}`;
  if (tag === "select") attributes[":value"] = `${element.selectedIndex}`;
  else if (element.type === "radio" || element.type === "checkbox") attributes[":checked"] = `${element.checked}`;
  else if (tag === "input" || tag === "textarea") attributes[":value"] = element.value;
  return attributes;
}

function shownChildren(element) {
  const slotted = element.localName === "slot" ? element.assignedNodes() : [];
  return slotted.length ? slotted : (element.shadowRoot ?? element).childNodes;
}

function takesClicks(element, attributes, pointed) {
  if (ROLES.test(attributes.role) || pointed) return true;
  return (listening.has(element) || element.onclick) && element.textContent.length < 200;
}

function markAsButton(node, element) {
  const [tag, attributes, , children] = node;
  if (attributes.role !== "button" && attributes["aria-checked"]) attributes["aria-pressed"] ??= attributes["aria-checked"];
  attributes.role = "button";
  if (element instanceof SVGElement) {
    const title = element.querySelector(":scope > title")?.textContent;
    if (title) attributes.title ??= title;
  }
  // The reader takes only a real button whole, with the boxes inside it.
  if (!STRUCTURE.test(tag) && children.some(Array.isArray)) [node[0], attributes.type] = ["button", "button"];
}

// Each node is [tag, attributes, position, children]. The shown frames' positions are added to `frames`.
function tree(first, frames) {
  const positions = new Map(nodes.map((element, position) => [element, first + position]));
  const modal = document.querySelector("dialog:modal");
  const scripted = isScripted();
  let controls = 0;
  const leaf = (element) => [`${element.localName}`, attributesOf(element, positions), positions.get(element), []];
  const branch = (element, depth, inControl, outerCursor) => {
    const node = leaf(element);
    const [tag, attributes, position, children] = node;
    const style = inControl === "select" ? null : getComputedStyle(element);
    if (style && depth && isUnseen(element, style, modal)) {
      attributes.hidden = "";
      for (const each of element.querySelectorAll("form, input[type=hidden i]")) children.push(leaf(each));
      return node;
    }
    if (tag === "iframe" || tag === "frame") {
      frames.push(position);
      return ["div", attributes, position, []];
    }
    const before = controls;
    const isNative = element.matches(NATIVE);
    const cursor = scripted && style?.cursor;
    for (const child of depth < MAX_DEPTH ? shownChildren(element) : []) {
      if (child.nodeType === Node.TEXT_NODE) {
        // A script may write one line as several nodes, which markup could not tell apart.
        const goesOn = child.previousSibling?.nodeType === Node.TEXT_NODE && typeof children.at(-1) === "string";
        children.push((goesOn ? children.pop() : "") + child.data);
      } else if (child.nodeType === Node.ELEMENT_NODE && !UNREAD.has(child.localName)) {
        children.push(branch(child, depth + 1, inControl || (isNative && tag), cursor));
      }
    }
    const pointed = cursor === "pointer" && outerCursor !== "pointer";
    const mayBeMarked = (scripted || element instanceof SVGElement) && depth && !inControl && controls === before;
    if (isNative) controls++;
    else if (mayBeMarked && takesClicks(element, attributes, pointed)) {
      if (tag === "svg") node[0] = "span";
      markAsButton(node, element);
      controls++;
    }
    // A drawing is read only where there is something to press in it.
    if (node[0] === "svg") [node[0], node[3]] = controls > before ? ["div", children] : ["svg", []];
    return node;
  };
  return document.body ? branch(document.body, 0, "", "") : ["body", {}, first, []];
}

// The shortest entries, as many as fit: tokens and carts are short, and caches long.
function stored(name) {
  try {
    let room = MAX_STORED;
    const entries = Object.entries(window[name]).sort((one, other) => one[1].length - other[1].length);
    return Object.fromEntries(entries.filter(([key, value]) => (room -= key.length + value.length) >= 0));
  } catch {
    return {}; // an error page or a sandboxed frame has no storage
  }
}

function address() {
  if (location.protocol === "chrome-error:") return performance.getEntriesByType("navigation")[0]?.name ?? "";
  const isRoute = location.hash && isScripted() && !document.getElementById(location.hash.slice(1));
  return isRoute ? location.href : location.href.split("#")[0];
}

function markup(shadowRoots) {
  const root = document.documentElement;
  const doctype = document.compatMode === "CSS1Compat" ? "<!doctype html>" : "";
  return root ? doctype + root.cloneNode().outerHTML.replace(/<\/\w+>$/, "") + root.getHTML({ shadowRoots }) : "";
}

// `first` is the position of this document's first element. Nothing is read of one past the limits.
function read(first, maxNodes, maxCharacters) {
  nodes = elementsOf(document);
  restless = false;
  timers.clear();
  if (nodes.length > maxNodes) return "";
  for (const element of nodes) {
    for (const name of ["target", "formtarget"]) {
      const target = element.getAttribute(name);
      if (target && !/^_(self|top|parent)$/.test(target) && !top.length) element.removeAttribute(name);
      else if (target === "_blank") element.removeAttribute(name);
    }
  }
  const frames = [];
  const shadowRoots = nodes.map((element) => element.shadowRoot).filter(Boolean);
  const reading = stringify({
    url: address(),
    base: document.baseURI,
    title: `${document.title}`,
    status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0,
    body: tree(first, frames),
    frames,
    linked_data: [...document.querySelectorAll("script[type*='ld+json' i]")].map((script) => script.text),
    storage: { local: stored("localStorage"), session: stored("sessionStorage") },
    html: markup(shadowRoots),
    controls: nodes.flatMap((node, position) =>
      /^(input|select|textarea)$/.test(node.localName) && node.type !== "file"
        ? [[position, masked.has(node) && node.value ? "••••••" : node.value, !!node.checked]]
        : [],
    ),
  });
  watcher.takeRecords();
  shadowRoots.forEach(watch);
  readAt = clock();
  return reading.length > maxCharacters ? "" : reading;
}

const { stringify } = JSON;
