import { element, link } from "./dom.js";

const FORMATS = { imax: "IMAX", "3d": "3D" };

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function day(date) {
  const parts = { weekday: "short", month: "short", day: "numeric", timeZone: "UTC" };
  return new Date(`${date}T00:00Z`).toLocaleDateString("en-US", parts);
}

function clock(time) {
  const [hour, minute] = time.split(":");
  return `${hour % 12 || 12}:${minute} ${hour < 12 ? "am" : "pm"}`;
}

function facts(pairs) {
  const rows = pairs.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, String(value))),
  );
  return element("dl", {}, ...rows);
}

/** A cinema order has a layout of its own; any other domain's fields are listed as they come. */
function details(order) {
  if (!order.movie) {
    const fields = Object.entries(order).filter(([name, value]) => name !== "code" && value !== "");
    return [facts(fields.map(([name, value]) => [capital(name.replaceAll("_", " ")), value]))];
  }
  return [
    element("p", { class: "film" }, order.movie),
    element("p", { class: "place" }, [order.theatre, order.city].filter(Boolean).join(" · ")),
    facts([
      ["Date", day(order.date)],
      ["Time", clock(order.time)],
      ["Format", FORMATS[order.format] ?? capital(order.format ?? "")],
      ["Tickets", order.tickets],
    ]),
    element("p", { class: "total" }, element("span", {}, "Total"), element("strong", {}, `$${order.total}`)),
  ];
}

export function summaryCard(order, say) {
  const button = (text, kind) => element("button", { type: "button", class: kind, onclick: () => say(text) }, text);
  return element(
    "article",
    { class: "card summary" },
    element("h2", {}, "Check your order"),
    element("div", { class: "body" }, ...details(order)),
    element("div", { class: "actions" }, button("Change", "button"), button("Confirm", "button primary")),
  );
}

/** `fetchFile` takes an extension, and gives this ticket's file of that kind. */
export function ticketCard({ order, url, practice }, fetchFile) {
  const how = practice ? "This is not a ticket: no seats were sold." : "Show this code at the box office to collect and pay for your tickets.";
  const words = element(
    "div",
    {},
    element("p", { class: "label" }, order.movie ? "Order code" : "Reference"),
    element("p", { class: "code" }, order.code),
    order.movie && element("p", { class: "how" }, how),
  );
  const stub = element("div", { class: "stub" }, words);
  const card = element(
    "article",
    { class: "card ticket" },
    element("h2", {}, order.movie ? "Your ticket" : "Your booking"),
    element("div", { class: "body" }, ...details(order)),
    stub,
  );
  if (!order.movie || practice) return card;

  if (url) {
    const code = element("img", { alt: "QR code that opens the order page", width: 104, height: 104 });
    stub.append(code);
    fetchFile("svg").then((file) => (code.src = URL.createObjectURL(file)), () => code.remove());
  }
  const calendar = element("a", { class: "button", download: `ticket-${order.code}.ics` }, "Add to calendar");
  fetchFile("ics").then((file) => (calendar.href = URL.createObjectURL(file)), () => calendar.remove());
  const actions = element("div", { class: "actions" }, calendar, link(url, { class: "button" }, "View order"));
  card.append(actions);
  return card;
}

export class RatingCard {
  #title = element("h2", { id: "rating-title" }, "How was this chat?");
  #stars;

  constructor(rate) {
    this.#stars = [1, 2, 3, 4, 5].map((count) => {
      const label = `${count} out of 5`;
      return element("button", { type: "button", "aria-label": label, onclick: () => rate(count) }, "★");
    });
    const stars = element("div", { role: "group", "aria-labelledby": "rating-title" }, ...this.#stars);
    this.node = element("li", { class: "rating" }, this.#title, stars);
  }

  show(count) {
    this.#title.textContent = "Thanks for your rating";
    this.#stars.forEach((star, index) => {
      star.classList.toggle("lit", index < count);
      star.setAttribute("aria-pressed", index + 1 === count);
    });
  }
}
