import { Connection } from "./connection.js";
import { byId, element } from "./dom.js";
import { LivePage } from "./live.js";
import { keepDraft, storedDraft } from "./storage.js";
import { Transcript } from "./transcript.js";

const input = byId("message");
const hasKeyboard = matchMedia("(pointer: fine)").matches;
const isEmbedded = window.parent !== window;
let conversationId = "";
let replayedUpTo = null;
let isOnline = false;
let withPerson = false;

const transcript = new Transcript({
  say,
  rate: (stars) => connection.rate(stars),
  ticketFile: (seq, extension) => connection.fetchPatiently(`/conversations/${conversationId}/tickets/${seq}.${extension}`),
});
const live = byId("live") && new LivePage((path) => connection.fetch(path));

const connection = new Connection({
  opened({ id, last_seq }) {
    conversationId = id;
    replayedUpTo ??= last_seq;
    isOnline = true;
    showStatus();
    showProblem("");
  },
  dropped(why) {
    isOnline = false;
    showStatus();
    showProblem(why);
  },
  refused(why, text) {
    showProblem(why);
    setDraft(input.value || text);
  },
  outbox: (messages) => transcript.showOutbox(messages),
  event(event) {
    const isLive = event.seq > replayedUpTo;
    transcript.add(event);
    if (event.type === "page") live?.add(event, isLive);
    if (isLive && event.acts?.some(({ order }) => order)) watch(false); // on a phone, its card needs the room
    if (event.type === "user") live?.newTurn();
    if (event.type === "user" && isLive) showProblem("");
    if (["joined", "left"].includes(event.kind)) withPerson = event.kind === "joined";
    if (event.kind === "ended") for (const control of byId("composer").elements) control.disabled = true;
    if (isLive && ["bot", "operator", "notice"].includes(event.type)) announce(event.text);
    showStatus();
  },
});
transcript.showOutbox(connection.outbox);
input.value ||= storedDraft();
input.addEventListener("input", () => keepDraft(input.value));

function setDraft(text) {
  input.value = text;
  keepDraft(text);
}

function watch(isOn) {
  byId("show-live")?.setAttribute("aria-pressed", document.body.classList.toggle("watching", isOn));
}

function say(text) {
  connection.say(text);
  // The button that was pressed is about to go, and focus must not be lost with it.
  if (document.activeElement !== input) (hasKeyboard ? input : byId("scroller")).focus();
}

function showStatus() {
  const text = !isOnline ? "Reconnecting…" : withPerson ? "With our staff" : "Online";
  if (byId("status").textContent !== text) byId("status").textContent = text;
  byId("status").classList.toggle("online", isOnline);
}

function showProblem(text) {
  byId("problem").textContent = text;
  byId("problem").hidden = !text;
}

function announce(text) {
  const line = element("p", {}, text);
  byId("announcer").append(line);
  setTimeout(() => line.remove(), 5000);
}

byId("composer").addEventListener("submit", (submission) => {
  submission.preventDefault();
  const text = input.value.trim();
  if ([...text].length > input.dataset.limit) {
    showProblem(`That message is too long: the limit is ${input.dataset.limit} characters.`);
  } else if (text) {
    setDraft("");
    say(text);
  }
});

byId("new-chat").addEventListener("click", () => {
  const isStudy = !byId("goal").hidden;
  byId("leaves-study").hidden = !isStudy;
  if (transcript.hasMessages || isStudy) byId("start-over").showModal();
  else connection.startOver();
});
byId("start-over").addEventListener("submit", async ({ submitter }) => {
  if (submitter.value !== "new") return;
  if (isOnline && !byId("goal").hidden) await connection.finish();
  connection.startOver();
});
byId("give-up").addEventListener("click", () => {
  connection.finish();
  transcript.askForRating();
});
byId("show-live")?.addEventListener("click", () => watch());
addEventListener("hashchange", () => location.reload());
addEventListener("keydown", ({ key }) => {
  if (isEmbedded && key === "Escape" && !byId("start-over").open) parent.postMessage("usher:close", "*");
});
if (hasKeyboard) input.focus();
