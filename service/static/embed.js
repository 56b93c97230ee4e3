// Puts the chat on a cinema's own page: <script src="https://chat.example/embed.js" async></script>
(() => {
  const script = document.currentScript;
  const origin = new URL(script.src).origin;
  const label = script.dataset.label ?? "Book by chat";
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  const host = make("div", { id: "usher-chat", hidden: true });
  const styles = make("link", { rel: "stylesheet", href: `${origin}/static/embed.css` });
  const frame = make("iframe", { title: label, hidden: true });
  const button = make("button", { type: "button" });
  styles.addEventListener("load", () => (host.hidden = false));

  function show(isOpen) {
    if (isOpen && !frame.src) frame.src = `${origin}/`; // no conversation begins until it is opened
    frame.hidden = !isOpen;
    button.textContent = isOpen ? "Close chat" : label;
    button.setAttribute("aria-expanded", isOpen);
    if (host.isConnected) (isOpen ? frame : button).focus();
  }

  show(false);
  button.addEventListener("click", () => show(frame.hidden));
  addEventListener("message", ({ source, data }) => {
    if (source === frame.contentWindow && data === "usher:close") show(false);
  });
  host.attachShadow({ mode: "open" }).append(styles, frame, button);
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => document.body.append(host));
})();
