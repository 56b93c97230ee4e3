// <form data-fetch="json"> or "form_data" is sent by fetch. Without scripts it is an ordinary form.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.fetch) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const data = new FormData(form, event.submitter);
  const request =
    form.dataset.fetch === "json"
      ? { body: JSON.stringify(Object.fromEntries(data)), headers: { "Content-Type": "application/json" } }
      : { body: data };
  form.ariaBusy = "true";
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", ...request });
    if (response.redirected) return location.assign(response.url);
    document.body = new DOMParser().parseFromString(await response.text(), "text/html").body;
    scrollTo(0, 0);
  } catch {
    form.ariaBusy = null;
    const notice = form.querySelector(":scope > [role=status]") ?? document.createElement("p");
    form.append(Object.assign(notice, { role: "status", textContent: "No answer came. It is safe to press again." }));
  }
});

// The back button may bring a form back as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

// A seat map is one stop for Tab, and arrow keys move within it.
const SEAT = "[data-seats] :is(button, input):enabled";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function stopAt(seat) {
  for (const other of document.querySelectorAll(SEAT)) other.tabIndex = other === seat ? 0 : -1;
}

document.addEventListener("focusin", ({ target }) => target.matches(SEAT) && stopAt(target));

document.addEventListener("keydown", (event) => {
  if (!ARROWS[event.key] || !event.target.matches(SEAT)) return;
  event.preventDefault();
  const [right, down] = ARROWS[event.key];
  const from = event.target.getBoundingClientRect();
  const ahead = [...document.querySelectorAll(SEAT)].flatMap((seat) => {
    const { x, y } = seat.getBoundingClientRect();
    const along = (x - from.x) * right + (y - from.y) * down;
    const aside = Math.abs((x - from.x) * down + (y - from.y) * right);
    return along > 4 && (down || aside < 4) ? [{ seat, distance: 100 * along + aside }] : [];
  });
  ahead.sort((one, other) => one.distance - other.distance)[0]?.seat.focus();
});

const chosen = document.querySelector(`${SEAT}:is(:checked, [aria-pressed=true])`);
const first = document.querySelector(`${SEAT}[autofocus]`) ?? chosen ?? document.querySelector(SEAT);
if (first) {
  stopAt(first);
  const map = first.closest("[data-seats]");
  map.scrollLeft = first.getBoundingClientRect().x - map.getBoundingClientRect().x - map.clientWidth / 2;
}
