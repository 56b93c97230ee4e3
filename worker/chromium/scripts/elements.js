// Every element of a document, shadow trees last. A reading and its picture both number elements so.
function elementsOf(root) {
  const light = [...root.querySelectorAll("*")];
  return light.concat(light.flatMap((element) => (element.shadowRoot ? elementsOf(element.shadowRoot) : [])));
}
