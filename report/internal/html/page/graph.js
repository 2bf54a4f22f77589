// Tracing in the graph.

const nodes = all(".node");
const waitsOn = new Map(nodes.map((node) => [node, node.dataset.waits.split(" ").filter(Boolean).map(byID)]));

function reach(start, edges) {
  const seen = new Set([start]);
  for (const node of seen) for (const next of edges.get(node)) seen.add(next);
  return seen;
}

// chooseChain keeps a release and all that it waits on in view, whatever the filter says.
function chooseChain(id) {
  const start = nodes.find((node) => node.getAttribute("href") && idOf(node) === id);
  const chain = start ? reach(start, waitsOn) : new Set();
  for (const node of nodes) node.classList.toggle("chosen", chain.has(node));
  hideTwigs();
}

function hideTwigs() {
  for (const twig of all(".twigs, .twigs > li")) twig.hidden = !twig.querySelector(".node:not(.unmatched), .node.chosen");
}

function enableTracing(canvas) {
  const blocks = new Map(nodes.map((node) => [node, []]));
  for (const [node, others] of waitsOn) for (const other of others) blocks.get(other).push(node);

  const wires = canvas.querySelector(".wires");
  const shape = (tag, attributes) => {
    const element = document.createElementNS(wires.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const wire = (from, to) => {
    const origin = wires.getBoundingClientRect();
    const [a, b] = [from.getBoundingClientRect(), to.getBoundingClientRect()];
    const [x1, x2] = [a, b].map((box) => box.left + box.width / 2 - origin.left);
    const [y1, y2] = (a.top > b.top ? [a.top, b.bottom] : [a.bottom, b.top]).map((y) => y - origin.top);
    const middle = (y1 + y2) / 2;
    return [shape("path", { d: `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}` }), shape("circle", { cx: x2, cy: y2, r: 3 })];
  };

  let traced = null;
  const trace = (node) => {
    if (node === traced) return;
    traced = node;
    const related = new Set(node ? [...reach(node, waitsOn), ...reach(node, blocks)] : []);
    const direct = new Set(waitsOn.get(node));
    // The first of them is the one that the layout already shows.
    wires.replaceChildren(...[...direct].slice(1).filter((other) => other.offsetParent).flatMap((other) => wire(node, other)));
    canvas.classList.toggle("tracing", node !== null);
    for (const other of nodes) {
      other.classList.toggle("related", related.has(other));
      other.classList.toggle("direct", direct.has(other));
    }
  };
  for (const type of ["pointerover", "focusin"]) canvas.addEventListener(type, (event) => trace(event.target.closest(".node")));
  for (const type of ["pointerleave", "focusout"]) canvas.addEventListener(type, () => trace(null));
}

all(".canvas").forEach(enableTracing);
