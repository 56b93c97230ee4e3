// Runs in every document of a conversation's tab, before the site's own scripts.
(() => {
  const QUIET_LIMIT_MS = 5000;
  const UNREAD = new Set(["script", "style", "template", "noscript", "svg", "math", "iframe", "datalist"]);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  // Nobody looks at this tab (pictures are drawn elsewhere), so skip layout and paint. Styles still compute.
  const unpainted = new CSSStyleSheet();
  unpainted.replaceSync("html { display: none !important }");
  document.adoptedStyleSheets = [unpainted];

  delete Navigator.prototype.serviceWorker;
  window.open = (url) => {
    if (url) location.assign(url);
    return window;
  };

  let requests = 0;
  const { fetch } = window;
  const { send } = XMLHttpRequest.prototype;
  window.fetch = (...args) => {
    requests++;
    return fetch(...args).finally(() => setTimeout(() => requests--, 10));
  };
  XMLHttpRequest.prototype.send = function (...args) {
    requests++;
    this.addEventListener("loadend", () => requests--, { once: true });
    return send.apply(this, args);
  };

  let nodes = null; // every element, in document order, at the last reading
  let changed = true;
  let acted = false;
  const watcher = new MutationObserver(() => (changed = true));

  async function settle() {
    if (document.readyState !== "complete") {
      await new Promise((resolve) => addEventListener("load", resolve, { once: true }));
    }
    const refresh = parseFloat(document.querySelector("meta[http-equiv=refresh i]")?.content);
    if (refresh <= 3 && !nodes) await pause(refresh * 1000 + 200);
    if (acted) await pause(0);
    const deadline = performance.now() + (acted || !nodes ? QUIET_LIMIT_MS : 0);
    const busy = () => requests > 0 || (acted && document.querySelector("[aria-busy=true]"));
    while (busy() && performance.now() < deadline) await pause(4);
    acted = false;
  }

  function isUnseen(element, modal) {
    if (modal && !modal.contains(element) && !element.contains(modal)) return true;
    const style = getComputedStyle(element);
    if (style.display === "none" || style.visibility !== "visible") return true;
    return style.overflowY === "hidden" && (style.maxHeight === "0px" || style.height === "0px");
  }

  // The state that markup does not show, under the names that worker/dom.py reads.
  function attributesOf(element, positions) {
    const attributes = {};
    for (const name of element.getAttributeNames()) {
      if (name !== "style" && name[0] !== ":") attributes[name] = element.getAttribute(name);
    }
    const tag = element.localName;
    const form = tag === "form" ? element : element.form;
    if (form) attributes[":form"] = ` ${positions.get(form)}`;
    if (tag === "select") attributes[":value"] = `${element.selectedIndex}`;
    else if (element.type === "radio" || element.type === "checkbox") attributes[":checked"] = `${element.checked}`;
    else if (tag === "input" || tag === "textarea") attributes[":value"] = element.value;
    return attributes;
  }

  function tree() {
    const positions = new Map(nodes.map((element, position) => [element, position]));
    const modal = document.querySelector("dialog:modal");
    const leaf = (element) => [element.localName, attributesOf(element, positions), positions.get(element), []];
    const branch = (element, inSelect) => {
      const node = leaf(element);
      const [tag, attributes, , children] = node;
      if (!inSelect && element !== document.body && isUnseen(element, modal)) {
        attributes.hidden = "";
        children.push(...[...element.querySelectorAll("form, input[type=hidden i]")].map(leaf));
        return node;
      }
      for (let child = element.firstChild; child; child = child.nextSibling) {
        if (child.nodeType === Node.TEXT_NODE) children.push(child.data);
        else if (child.nodeType === Node.ELEMENT_NODE && !UNREAD.has(child.localName)) {
          children.push(branch(child, inSelect || tag === "select"));
        }
      }
      return node;
    };
    return document.body ? branch(document.body, false) : ["body", {}, 0, []];
  }

  async function read() {
    await settle();
    for (const element of document.querySelectorAll("[target], [formtarget]")) {
      element.removeAttribute("target");
      element.removeAttribute("formtarget");
    }
    nodes = [...document.getElementsByTagName("*")];
    const [arrival] = performance.getEntriesByType("navigation");
    const doctype = document.compatMode === "CSS1Compat" ? "<!doctype html>" : "";
    const reading = {
      url: location.protocol === "chrome-error:" ? (arrival?.name ?? "") : location.href,
      base: document.baseURI,
      title: document.title,
      status: arrival?.responseStatus ?? 0,
      body: tree(),
      html: doctype + (document.documentElement?.outerHTML ?? ""),
      controls: nodes.flatMap((node, position) =>
        /^(input|select|textarea)$/.test(node.localName) && node.type !== "file"
          ? [[position, node.value, !!node.checked]]
          : [],
      ),
    };
    watcher.disconnect();
    watcher.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    changed = false;
    return JSON.stringify(reading);
  }

  function announce(element, ...names) {
    for (const name of names) element.dispatchEvent(new Event(name, { bubbles: true }));
  }

  const verbs = {
    click: (element) => element.click(),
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

  function act(verb, position, argument, despiteChanges) {
    const element = nodes?.[position];
    if (!element?.isConnected || (changed && !despiteChanges)) return "stale";
    let invalid = false;
    const note = () => (invalid = true);
    addEventListener("invalid", note, true);
    acted = true;
    verbs[verb](element, argument);
    removeEventListener("invalid", note, true);
    return invalid ? "failed" : "";
  }

  Object.defineProperty(window, "__usher", { value: { read, act } });
})();
