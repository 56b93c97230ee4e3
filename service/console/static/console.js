// What every console page does: keep its live parts fresh, send forms in place, and raise the alarm.
// The server renders all markup; this file only swaps it in.

const REFRESH_GAP_MS = 250;
const IN_PLACE = { "X-Requested-With": "fetch" };
const title = document.title;
const NEWS = "usher.news"; // a message for the next page
const rendered = new WeakMap();
const ticked = new WeakSet(); // by the operator, and not as the page came

function toast(text, good = false) {
  const box = document.querySelector(".toast");
  box.textContent = text;
  box.classList.toggle("good", good);
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (box.textContent = ""), 7000 + 40 * text.length);
}

function leaveFor(address, message) {
  sessionStorage.setItem(NEWS, message);
  location.assign(address);
}

function signInAgain() {
  location.assign(`/console/login?${new URLSearchParams({ next: location.pathname + location.search })}`);
}

function draftsIn(part) {
  return [...part.querySelectorAll("[data-draft]")].map((field) => [field.id, field.value]);
}

function fill(drafts) {
  for (const [id, value] of drafts) {
    const field = document.getElementById(id);
    if (field) field.value = value;
  }
}

const ticksIn = (part) => [...part.querySelectorAll("#picker :checked")].filter((box) => ticked.has(box));

function tickAgain(part, ticks) {
  for (const box of part.querySelectorAll("#picker input")) {
    if (!ticks.some(({ name, value }) => name === box.name && value === box.value)) continue;
    box.checked = true;
    ticked.add(box);
  }
  part.querySelector("[name=part]:checked")?.dispatchEvent(new Event("input", { bubbles: true }));
}

// Keep what the operator was doing: focus, drafts, ticks and open details.
function swap(part, fresh) {
  if (rendered.get(part) === fresh.innerHTML) return;
  rendered.set(part, fresh.innerHTML);
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  const [drafts, ticks] = [draftsIn(part), ticksIn(part)];
  const opened = [...part.querySelectorAll("details[id][open]")].map((details) => details.id);
  part.replaceChildren(...fresh.childNodes);
  fill(drafts);
  tickAgain(part, ticks);
  for (const id of opened) part.querySelector(`#${id}`)?.setAttribute("open", "");
  const idle = document.activeElement === document.body;
  ((focused && document.getElementById(focused)) || (idle && part.querySelector("[autofocus]")))?.focus?.();
}

async function fetchLiveParts() {
  const selected = ticksIn(document).find(({ name }) => name === "choice")?.value ?? "";
  const response = await fetch(location.href, { headers: { ...IN_PLACE, "X-Selected": selected } });
  if (response.status === 401) return signInAgain();
  if (response.status === 404 && !document.querySelector("[aria-busy=true]")) return leaveFor("/console/", await response.text());
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh) swap(part, fresh);
  }
}

// One request at a time, however many changes arrive.
let refreshing = false;
let stale = false;
async function refresh() {
  stale = Boolean(document.querySelector("[data-live]"));
  if (refreshing) return;
  refreshing = true;
  while (stale) {
    stale = false;
    await fetchLiveParts().catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, REFRESH_GAP_MS));
  }
  refreshing = false;
}

async function send(form, submitter) {
  if (form.ariaBusy === "true") return;
  const body = new FormData(form, submitter);
  body.set("csrf", document.body.dataset.csrf);
  const [drafts, ticks] = [draftsIn(form), ticksIn(form)];
  for (const box of ticks) ticked.delete(box); // they answer this step, and not the next
  fill(drafts.map(([id]) => [id, ""]));
  form.ariaBusy = "true";
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body, headers: IN_PLACE });
    if (response.status === 401) return signInAgain();
    const [text, next] = [await response.text(), response.headers.get("Location")];
    if (!response.ok) throw new Error(text);
    if (next) return leaveFor(next, text); // the form stays busy until the page has gone
    toast(text, true);
  } catch (error) {
    fill(drafts);
    tickAgain(document, ticks);
    toast(error instanceof TypeError ? "The service did not answer. Try again." : error.message);
  }
  form.ariaBusy = "false";
  refresh();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (!form.dataset.confirm || confirm(form.dataset.confirm)) send(form, event.submitter);
});

document.addEventListener("change", ({ target }) => {
  if (target.hasAttribute("data-submits")) target.form.requestSubmit();
  ticked.add(target);
  if (target.name !== "part") return;
  const composed = target.form.querySelector("[value=composed]");
  composed.checked = true;
  ticked.add(composed);
});

// A form with `data-previews` shows in its `.preview` what the server makes of its fields so far.
document.addEventListener("input", async ({ target }) => {
  const form = target.form;
  if (!form?.dataset.previews || !["part", "query"].includes(target.name)) return;
  const asked = (form.asked = `${form.dataset.previews}?${new URLSearchParams(new FormData(form))}`);
  const response = await fetch(asked, { headers: IN_PLACE });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.ok && asked === form.asked) form.querySelector(".preview").replaceChildren(...page.body.childNodes);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=radio], [type=checkbox]), select")) return;
  const selector = `[data-key="${CSS.escape(event.key)}"]`;
  const control = event.target.closest("form")?.querySelector(selector) ?? document.querySelector(selector);
  if (!control) return;
  event.preventDefault();
  control.closest("details")?.setAttribute("open", "");
  control.focus();
  control.click();
});

// Browsers keep sound off until the first click or key, so the title and the badge carry the alarm too.
function chime() {
  chime.audio ??= new AudioContext();
  const { audio } = chime;
  audio.resume();
  [660, 880].forEach((frequency, index) => {
    const start = audio.currentTime + index * 0.16;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio, { gain: 0.15 });
    volume.gain.setTargetAtTime(0, start, 0.1);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.5);
  });
}

let calling = null;
function showCalls(ids) {
  const isNews = calling && ids.some((id) => !calling.includes(id));
  calling = ids;
  document.title = ids.length ? `(${ids.length}) Needs help · ${title}` : title;
  const badge = document.getElementById("calls");
  badge.textContent = ids.length;
  badge.hidden = !ids.length;
  if (isNews) chime();
}

function showsConversation(ids) {
  return ids.includes(document.querySelector("[data-conversation]")?.dataset.conversation);
}

// While it is connected, the operator counts as present and keeps their conversations.
const socket = io("/console", { transports: ["websocket"], auth: { csrf: document.body.dataset.csrf } });
socket.on("connect", refresh);
socket.on("disconnect", (reason) => reason === "io server disconnect" && signInAgain());
socket.on("connect_error", () => socket.active || signInAgain());
socket.on("changed", (change) => {
  showCalls(change.calling);
  if (showsConversation(change.conversations)) refresh();
  // Other conversations can wait a second. News of none is the regular cue to catch up on ages and counts.
  else if (document.querySelector(".list") || !change.conversations.length) stale = true;
});
setInterval(() => (stale || document.querySelector("[data-polls]")) && refresh(), 1000);

// A page that Back restores has forms that were left busy.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
toast(sessionStorage.getItem(NEWS) ?? "", true);
sessionStorage.removeItem(NEWS);
for (const part of document.querySelectorAll("[data-live]")) rendered.set(part, part.innerHTML);
document.querySelector(".transcript [aria-current]")?.scrollIntoView({ block: "center" });
