// Runs in every document of a conversation's tab, before the site's own scripts, and in one scope with
// waiting.js, reading.js and acting.js.

// Nobody looks at this tab (pictures are drawn elsewhere), so skip paint, and layout too until a script
// measures the page. Styles still compute.
const unpainted = new CSSStyleSheet();
unpainted.replaceSync("html { display: none !important }");
document.adoptedStyleSheets = [unpainted];
let laidOut = false;
function layOut() {
  if (!laidOut) unpainted.replaceSync("html { opacity: 0 !important }");
  laidOut = true;
}
const MEASURES = [
  [Element, "getBoundingClientRect getClientRects checkVisibility clientWidth clientHeight scrollWidth scrollHeight"],
  [HTMLElement, "offsetWidth offsetHeight offsetTop offsetParent innerText"],
  [SVGGraphicsElement, "getBBox getScreenCTM"],
  [IntersectionObserver, "observe"],
  [ResizeObserver, "observe"],
];
for (const [{ prototype }, names] of MEASURES) {
  for (const name of names.split(" ")) {
    const { get, value } = Object.getOwnPropertyDescriptor(prototype, name);
    function measure(...args) {
      layOut();
      return (get ?? value).apply(this, args);
    }
    Object.defineProperty(prototype, name, get ? { get: measure } : { value: measure });
  }
}
const isScripted = () => document.querySelector("script:not([type*=json i])") !== null;

delete Navigator.prototype.serviceWorker;
delete window.SharedWorker; // its requests belong to no tab
window.open = (url) => {
  if (url) location.assign(url);
  return window;
};

// Load now what a person would bring in by scrolling.
window.IntersectionObserver = class extends IntersectionObserver {
  constructor(callback, options) {
    function report(entries, observer) {
      timers.delete(observer);
      callback.call(observer, entries, observer);
    }
    super(report, { ...options, rootMargin: "100000px" });
  }

  // Its first report comes with the next frame, and is waited for like a timer.
  observe(target) {
    super.observe(target);
    if (restless) timers.set(this, 0);
    later(() => timers.delete(this), QUIET_LIMIT_MS);
  }
};

// Chromium prefetches by speculation rules without asking the gate, so they go before they take effect.
function forbidSpeculation(root) {
  new MutationObserver(() => {
    for (const script of root.querySelectorAll("script[type*=speculationrules i]")) script.remove();
  }).observe(root, { subtree: true, childList: true });
  return root;
}
forbidSpeculation(document);

const { attachShadow } = Element.prototype;
Element.prototype.attachShadow = function (options) {
  return forbidSpeculation(attachShadow.call(this, { ...options, mode: "open" }));
};

const PRESSES = new Set(["click", "mousedown", "mouseup", "pointerdown", "pointerup"]);
const listening = new WeakSet();
const { addEventListener: listen } = EventTarget.prototype;
EventTarget.prototype.addEventListener = function (type, ...rest) {
  if (PRESSES.has(type) && this instanceof Element) listening.add(this);
  if (type === "animationend" || type === "transitionend") layOut();
  return listen.call(this ?? window, type, ...rest);
};
