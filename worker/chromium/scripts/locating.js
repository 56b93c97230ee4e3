// Which element of the last reading a node stands for. `places` has each element's position and whether it is a control.
(node, [places, value]) => {
  const read = places.map(([position]) => (position < 0 ? null : __usher.node(position)));
  const where = (test, onlyControls) => read.flatMap((each, at) => (each && (places[at][1] || !onlyControls) && test(each) ? [at] : []));
  const own = node.closest("label")?.control ?? node.closest("select") ?? node;
  const inside = where((each) => own.contains(each), true);
  const whole = own.closest("a[href], button, [role=button]");
  const [element = -1] = [
    ...where((each) => each.contains(own), true),
    ...(inside.length === 1 ? inside : []),
    ...where((each) => whole?.contains(each), true),
    ...where((each) => each === own, false),
  ];
  return [element, [...(read[element]?.options ?? [])].findIndex((option) => option.value === value)];
}
