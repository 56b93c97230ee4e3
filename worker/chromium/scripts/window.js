// Runs in every document of a conversation's tab, before the site's own scripts, and in one scope with
// waiting.js, reading.js and acting.js.

// Nobody looks at this tab (pictures are drawn elsewhere), so skip paint, and layout too unless a script
// might measure the page. Styles still compute.
const SCRIPT = "script:not([type*=json i])";
const unpainted = new CSSStyleSheet();
unpainted.replaceSync(`html { opacity: 0 !important } html:not(:has(${SCRIPT})) { display: none !important }`);
document.adoptedStyleSheets = [unpainted];
const isScripted = () => document.querySelector(SCRIPT) !== null;

delete Navigator.prototype.serviceWorker;
delete window.SharedWorker; // its requests belong to no tab
window.open = (url) => {
  if (url) location.assign(url);
  return window;
};

// Load now what a person would bring in by scrolling.
window.IntersectionObserver = class extends IntersectionObserver {
  constructor(callback, options) {
    super(callback, { ...options, rootMargin: "100000px" });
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
  return listen.call(this ?? window, type, ...rest);
};
