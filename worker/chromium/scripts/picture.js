// Dresses a scene for its picture, and measures where the page's elements lie in it.
async function dress({ controls, frames, positions, highlighted, wholePage, maxSide, stride }) {
  const nodes = new Map();
  const fill = (root, first, values) => {
    elementsOf(root).forEach((node, position) => nodes.set(first + position, node));
    for (const [position, value, checked] of values) {
      if (nodes.has(first + position)) Object.assign(nodes.get(first + position), { value, checked });
    }
  };
  fill(document, 0, controls);
  for (const [number, [position, html, values]] of frames.entries()) {
    const frame = nodes.get(position);
    if (frame?.localName !== "iframe") continue;
    // Moving it starts it afresh, free of its own address and sandbox. It inherits the ban on scripts.
    frame.removeAttribute("sandbox");
    frame.removeAttribute("src");
    frame.removeAttribute("srcdoc");
    frame.parentNode.insertBefore(frame, frame.nextSibling);
    const inner = frame.contentDocument;
    inner.write(html);
    inner.close();
    while (inner.readyState !== "complete") await new Promise(requestAnimationFrame);
    inner.querySelector("base[data-usher]")?.remove();
    fill(inner, (number + 1) * stride, values);
  }

  const whole = (node) => node?.closest("a[href], button") ?? node;
  const boxOf = (node) => {
    const box = node.getBoundingClientRect();
    const frame = node.ownerDocument.defaultView.frameElement;
    const outer = frame ? boxOf(frame) : { x: 0, y: 0 };
    return new DOMRect(box.x + outer.x, box.y + outer.y, box.width, box.height);
  };
  const used = whole(nodes.get(positions[highlighted]));
  if (used) {
    used.style.setProperty("outline", "3px solid #ff2d78", "important");
    used.style.setProperty("outline-offset", "2px", "important");
    used.style.setProperty("box-shadow", "0 0 0 9px rgb(255 45 120 / 0.3)", "important");
    const { top, bottom } = boxOf(used);
    const block = top < 0 || bottom > innerHeight - 60 ? "center" : "nearest";
    used.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  }
  if (wholePage) scrollTo({ top: 0, behavior: "instant" });
  const { scrollWidth, scrollHeight } = document.documentElement;
  const width = wholePage ? Math.min(Math.max(scrollWidth, innerWidth), maxSide) : innerWidth;
  const height = wholePage ? Math.min(Math.max(scrollHeight, innerHeight), maxSide) : innerHeight;
  let folded = 0; // elements that this window's styles leave out
  const boxes = positions.flatMap((position, element) => {
    const node = whole(nodes.get(position));
    const box = node && boxOf(node);
    if (node && !node.getClientRects().length && node.closest("a[href], button")) folded++;
    if (!box?.width || box.bottom < 0 || box.top > height) return [];
    const [x, y, boxWidth, boxHeight] = [box.x, box.y, box.width, box.height].map(Math.round);
    return [{ element, x, y, width: boxWidth, height: boxHeight }];
  });
  return { width, height, boxes, folded };
}
