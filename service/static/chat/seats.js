import { element } from "./dom.js";

const KINDS = { wheelchair: "wheelchair space", companion: "companion seat" };
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0], Home: [0, -Infinity], End: [0, Infinity] };

const within = (list, index) => list[Math.max(0, Math.min(index, list.length - 1))];

function wording(names) {
  return names.length === 1 ? `Seat ${names[0]}` : `Seats ${names.slice(0, -1).join(", ")} and ${names.at(-1)}`;
}

/** One tab stop, with arrow keys inside. Choosing as many seats as there are tickets asks for them. */
export function seatMap(plan, { tickets, seats: held = [] }, say) {
  const hint = element("p", { class: "aside", "aria-live": "polite" }, `To sit elsewhere, choose ${tickets}.`);
  const rows = plan.filter(({ seats }) => seats.length);
  const grid = rows.map(({ seats }) => seats.map(seatButton));
  const buttons = grid.flat();

  function seatButton({ name, free, kind }) {
    const yours = held.includes(name);
    const state = yours ? "yours now" : !free && "taken";
    const attributes = {
      type: "button",
      class: `${yours ? "yours" : ""} ${kind in KINDS ? kind : ""}`,
      value: name,
      tabindex: -1,
      "aria-label": [name, KINDS[kind], state].filter(Boolean).join(", "),
      "aria-pressed": false,
      "aria-disabled": !(free || yours),
      onclick: ({ currentTarget }) => (free || yours) && toggle(currentTarget),
      onfocus: ({ currentTarget }) => makeTabStop(currentTarget),
    };
    return element("button", attributes, kind === "wheelchair" ? "♿" : name);
  }

  function makeTabStop(stop) {
    for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
  }

  function toggle(button) {
    button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") !== "true");
    const chosen = buttons.filter((each) => each.getAttribute("aria-pressed") === "true");
    hint.textContent = `${chosen.length} of ${tickets} chosen.`;
    if (chosen.length === tickets) say(wording(chosen.map(({ value }) => value)));
  }

  function move(event) {
    const row = grid.findIndex((seats) => seats.includes(event.target));
    if (row < 0 || !MOVES[event.key]) return;
    event.preventDefault();
    const [down, along] = MOVES[event.key];
    within(within(grid, row + down), grid[row].indexOf(event.target) + along).focus();
  }

  const lines = rows.map(({ row }, index) =>
    element("div", { role: "group", "aria-label": `Row ${row}` }, ...grid[index]),
  );
  const room = element("div", { class: "room", role: "group", "aria-label": "Seat map", onkeydown: move }, element("div", {}, ...lines));
  const first = buttons.find(({ value }) => held.includes(value)) ?? buttons[0];
  makeTabStop(first);
  requestAnimationFrame(() => first && room.scrollTo(first.offsetLeft - room.clientWidth / 2, first.offsetTop - room.clientHeight / 2));
  const key = (kind, text) => element("span", {}, element("i", { class: kind }), text);
  const companions = rows.some(({ seats }) => seats.some(({ kind }) => kind === "companion"));
  const legend = element("p", { class: "aside legend", "aria-hidden": true }, key("yours", "Yours"), key("", "Free"), key("taken", "Taken"), companions && key("companion", "Companion"));
  return element("div", { class: "seat-map" }, hint, room, legend);
}
