// Knows when the document's scripts have finished. activity.py knows the same of its requests.

const SHORT_TIMER_MS = 500; // a debounce, or the pause between two polls
const PATIENT_TIMER_MS = 2000; // around a purchase; longer ones tend to take a message away again
const LONG_TIMER_MS = 8000; // a splash screen
const MAX_CHAIN = 3; // timers that set timers for ever are clocks
const QUIET_MS = 25;
const QUIET_LIMIT_MS = 500;
const SAYS_WAIT = /\b(loading|please wait|one moment|being processed|processing(\.\.\.|…| your))/i;
const ASKS = /fetch|ajax|axios|XMLHttp|\.(get|post|submit)\w*\(\s*[)'"`]|location/;
const BUSY = "[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow])";
const OVERLAYS = ["splash", "load", "spinner"].map((word) => `[class*=${word} i], [id*=${word} i]`).join();

const { setTimeout: later, setInterval: repeat, clearTimeout: cancel } = window;
const clock = performance.now.bind(performance); // a page's own `performance` may be anything
const pause = (ms) => new Promise((resolve) => later(resolve, ms));
const timers = new Map(); // those set since the last reading: id -> milliseconds
let chain = 0;
let restless = true; // the document is new, or has been acted on
let gaveUp = false; // it always looks unfinished
let changedAt = 0;

// A function that sets its own timer and asks for nothing, as a hold's countdown does, is not waited for at all.
function isClock(callback, ms) {
  const source = ms >= SHORT_TIMER_MS && /^\w+$/.test(callback.name) ? `${callback}` : "";
  return !!source && !ASKS.test(source) && new RegExp(`setTimeout\\(\\s*([\\w.]+\\.)?${callback.name}\\s*,`).test(source);
}

window.setTimeout = (callback, ms, ...rest) => {
  if (typeof callback !== "function") return later(callback, ms, ...rest);
  const length = chain + 1;
  const id = later(() => {
    timers.delete(id);
    chain = length;
    try {
      callback.apply(window, rest);
    } finally {
      later(() => (chain = 0)); // after the promises that it resolved
    }
  }, ms);
  if (restless) timers.set(id, length <= MAX_CHAIN && !isClock(callback, ms) ? Number(ms) || 0 : LONG_TIMER_MS);
  return id;
};
window.setInterval = (...args) => {
  const id = repeat(...args);
  if (restless) timers.set(id, LONG_TIMER_MS);
  return id;
};
window.clearTimeout = window.clearInterval = (id) => {
  timers.delete(id);
  cancel(id);
};

const watcher = new MutationObserver(() => (changedAt = clock()));
const watch = (root) =>
  watcher.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
listen.call(document, "readystatechange", () => watch(document), { once: true });

const hasTimer = (longest) => [...timers.values()].some((ms) => ms <= longest);
const isShown = (element) => element.checkVisibility({ visibilityProperty: true });

// A nearly empty page counts as unfinished only while it still says what it said at `first`.
function looksUnfinished(first) {
  const text = document.body?.innerText.trim() ?? "";
  const hasControl = [...document.querySelectorAll("a[href], button, input, select, iframe")].some(isShown);
  const covers = (element) => getComputedStyle(element).position === "fixed" && element.offsetHeight > 400;
  return (
    (text.length < 80 && !hasControl && (text === first || !text)) ||
    (text.length < 1500 && SAYS_WAIT.test(text)) ||
    [...document.querySelectorAll(BUSY)].some(isShown) ||
    [...document.querySelectorAll(OVERLAYS)].some((element) => isShown(element) && covers(element))
  );
}

async function until(isDone, deadline, every = 4) {
  while (!isDone() && clock() < deadline) await pause(every);
  return isDone();
}

// `answered`: scripts have just been sent something, and may not have shown it yet.
async function settle(limitMs, patient, answered) {
  const deadline = clock() + limitMs;
  if (!restless) return;
  if (document.readyState !== "complete") {
    await Promise.race([new Promise((resolve) => listen.call(window, "load", resolve)), pause(limitMs)]);
  }
  const refresh = parseFloat(document.querySelector("meta[http-equiv=refresh i]")?.content);
  if (refresh <= 5 && !nodes) await pause(refresh * 1000 + 200);
  if (nodes) await pause(0);
  if (answered) changedAt = clock();
  await until(() => !hasTimer(patient ? PATIENT_TIMER_MS : SHORT_TIMER_MS), deadline);
  if (!isScripted()) return;
  const mayChange = hasTimer(LONG_TIMER_MS) || !document.querySelector("a[href], button");
  if (mayChange && !gaveUp) {
    const first = document.body?.innerText.trim() ?? "";
    const graceEnds = clock() + (first ? QUIET_MS : QUIET_LIMIT_MS);
    const isOver = () => !looksUnfinished(first) || (!hasTimer(LONG_TIMER_MS) && clock() > graceEnds);
    gaveUp = !(await until(isOver, deadline, QUIET_MS));
  }
  for (const animation of laidOut ? document.getAnimations() : []) {
    if (animation.effect?.getComputedTiming().endTime <= 1000 && animation.playbackRate) animation.finish();
  }
  await until(() => !changedAt || clock() - changedAt >= QUIET_MS, Math.min(deadline, clock() + QUIET_LIMIT_MS));
}
