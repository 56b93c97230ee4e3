// Dresses a scene for its picture, and measures where the page's elements lie in it.
async (controls, positions, highlighted, wholePage, maxHeight) => {
  if (document.readyState !== "complete") {
    await new Promise((resolve) => document.addEventListener("readystatechange", () => {
      if (document.readyState === "complete") resolve();
    }));
  }
  const nodes = [...document.getElementsByTagName("*")];
  for (const [position, value, checked] of controls) {
    if (nodes[position]) Object.assign(nodes[position], { value, checked });
  }
  const whole = (node) => node?.closest("a[href], button") ?? node;
  const used = whole(nodes[positions[highlighted]]);
  if (used) {
    used.style.setProperty("outline", "3px solid #ff2d78", "important");
    used.style.setProperty("outline-offset", "2px", "important");
    used.style.setProperty("box-shadow", "0 0 0 9px rgb(255 45 120 / 0.3)", "important");
    const { top, bottom } = used.getBoundingClientRect();
    const block = top < 0 || bottom > innerHeight - 60 ? "center" : "nearest";
    used.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  }
  if (wholePage) scrollTo({ top: 0, behavior: "instant" });
  const { scrollWidth, scrollHeight } = document.documentElement;
  const width = wholePage ? Math.min(Math.max(scrollWidth, innerWidth), maxHeight) : innerWidth;
  const height = wholePage ? Math.min(Math.max(scrollHeight, innerHeight), maxHeight) : innerHeight;
  const boxes = positions.flatMap((position, element) => {
    const box = whole(nodes[position])?.getBoundingClientRect();
    if (!box?.width || box.bottom < 0 || box.top > height) return [];
    const [x, y, boxWidth, boxHeight] = [box.x, box.y, box.width, box.height].map(Math.round);
    return [{ element, x, y, width: boxWidth, height: boxHeight }];
  });
  return { width, height, boxes };
}
