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

function money(amount, currency = "USD") {
  return new Intl.NumberFormat("en-US", { style: "currency", currency }).format(amount);
}

/** The theatre's zone in words, for a customer whose own clock is in another. */
function zoneName(date, theatres) {
  const named = (timeZone) =>
    new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longGeneric" })
      .formatToParts(new Date(`${date}T12:00Z`))
      .find(({ type }) => type === "timeZoneName").value;
  try {
    return named(theatres) === named() ? "" : named(theatres);
  } catch {
    return theatres; // a zone that is newer than this browser
  }
}

function facts(pairs, kind = "") {
  const known = pairs.filter(([, value]) => value || value === 0);
  const rows = known.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, String(value))),
  );
  return rows.length > 0 && element("dl", { class: kind }, ...rows);
}

/** An act's order. A cinema's has a layout of its own; any other domain's fields are listed as they come. */
export function orderDetails({ order, timezone, minutes, terms = order.terms }) {
  if (!order.movie) {
    const fields = Object.entries(order).filter(([name]) => name !== "code");
    return [facts(fields.map(([name, value]) => [capital(name.replaceAll("_", " ")), value]))];
  }
  const zone = zoneName(order.date, timezone);
  const types = Object.entries(order.types ?? {}).map(([name, count]) => `${count} × ${name}`);
  const total = order.total && element("strong", {}, money(order.total, order.currency));
  const termsLink = link(terms, {}, "Terms and conditions");
  return [
    element("p", { class: "film" }, order.movie),
    element("p", { class: "place" }, [order.theatre, order.city, minutes && `${minutes} min`].filter(Boolean).join(" · ")),
    facts([
      ["Date", day(order.date)],
      ["Time", clock(order.time)],
      ["Format", FORMATS[order.format] ?? capital(order.format ?? "")],
      ["Tickets", order.tickets],
    ]),
    zone && element("p", { class: "aside" }, `The time is the theatre's: ${zone}.`),
    facts(
      [
        ["Types", types.join(", ")],
        ["Seats", order.seats?.join(", ")],
        ["Name", order.name],
        ["E-mail", order.email],
        ["Phone", order.phone],
        ["Fees", order.fees > 0 && money(order.fees, order.currency)],
      ],
      "lines",
    ),
    total && element("p", { class: "total" }, element("span", {}, "Total"), total),
    termsLink && element("p", { class: "aside" }, termsLink),
    order.terms_text && element("p", { class: "aside" }, `“${order.terms_text}”`),
  ];
}
