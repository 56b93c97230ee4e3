// A page's picture. With `data-boxes`, a click on it chooses that element in the form below it.
// The form's list of elements does the same by keyboard.

const RETRY_MS = 2000;

class PagePicture extends HTMLElement {
  connectedCallback() {
    const image = this.querySelector("img");
    image.onerror = () => setTimeout(() => this.isConnected && (image.src = image.src), RETRY_MS);
    image.onload = () => this.dataset.boxes && this.addSpots();
    if (image.complete) (image.naturalWidth ? image.onload : image.onerror)();
  }

  async addSpots() {
    const response = await fetch(this.dataset.boxes);
    if (!response.ok) return;
    const { width, height, boxes } = await response.json();
    // Checked after the last wait, as a picture may be reported loaded twice.
    const form = document.getElementById("page-form");
    if (!form || this.querySelector(".spot")) return;
    // Small boxes go last, so that they lie on top of the large ones around them.
    boxes.sort((one, other) => other.width * other.height - one.width * one.height);
    for (const box of boxes) {
      const option = form.querySelector(`option[value$=":${box.element}"]`);
      if (!option) continue;
      const spot = Object.assign(document.createElement("span"), { className: "spot", title: option.text });
      Object.assign(spot.style, {
        left: `${(100 * box.x) / width}%`,
        top: `${(100 * box.y) / height}%`,
        width: `${(100 * box.width) / width}%`,
        height: `${(100 * box.height) / height}%`,
      });
      Object.assign(spot.dataset, option.dataset);
      spot.onclick = () => this.choose(spot, option.value);
      this.append(spot);
    }
  }

  choose(spot, value) {
    const form = document.getElementById("page-form");
    this.querySelector(".chosen")?.classList.remove("chosen");
    spot.classList.add("chosen");
    form.elements.element.value = value;
    form.elements.element.dispatchEvent(new Event("change", { bubbles: true }));
    if (value.startsWith("click:")) form.requestSubmit(form.querySelector("button"));
    else (form.elements.text ?? form.elements.shows[0]).focus();
  }
}

customElements.define("page-picture", PagePicture);

// A select's own options are offered as the text to choose, and what a text is taken to show is ticked.
document.addEventListener("change", ({ target }) => {
  if (target.name !== "element") return;
  target.form.elements.text?.setAttribute("list", `options-${target.value}`);
  const shown = target.selectedOptions[0]?.dataset.shows?.split(" ") ?? [];
  for (const box of target.form.elements.shows ?? []) box.checked = shown.includes(box.value);
});
