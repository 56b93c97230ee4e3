// Search as you type: <input data-suggest="/url" data-suggest-into="id"> fills that element from /url?q=TEXT.
for (const field of document.querySelectorAll("input[data-suggest]")) {
  const target = document.getElementById(field.dataset.suggestInto);
  let latest;

  async function suggestions(text, signal) {
    if (!text.trim()) return "";
    const response = await fetch(`${field.dataset.suggest}?${new URLSearchParams({ q: text })}`, { signal });
    return response.ok ? response.text() : "";
  }

  field.addEventListener("input", async () => {
    latest?.abort();
    const request = (latest = new AbortController());
    target.setAttribute("aria-busy", "true");
    const html = await suggestions(field.value, request.signal).catch(() => "");
    if (request !== latest) return;
    target.innerHTML = html;
    target.removeAttribute("aria-busy");
  });
}
