"use strict";
// The page is complete without this script. It adds the filter, the theme switch and tracing in the graph.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// reveal opens the folds around a link's target, which not every browser does itself.
function reveal(id) {
  const target = document.getElementById(id);
  if (!target) return;
  if (target.closest("[hidden]")) setFilter("");
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
    openedByFilter.delete(fold);
  }
  target.scrollIntoView();
  const summary = target.closest("details")?.querySelector("summary");
  if (!summary) target.tabIndex = -1;
  (summary ?? target).focus({ preventScroll: true });
}

const filter = document.getElementById("filter");
const named = all("[data-name]");
const nodes = all(".node");
const openedByFilter = new Set();

function setFilter(text) {
  if (filter.value !== text) filter.value = text;
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (name) => words.every((word) => name.toLowerCase().includes(word));
  for (const fold of openedByFilter) fold.open = false;
  openedByFilter.clear();
  for (const element of named) {
    element.hidden = !matches(element.dataset.name);
    const fold = element.closest(".fold");
    if (words.length && !element.hidden && fold && !fold.open) {
      fold.open = true;
      openedByFilter.add(fold);
    }
  }
  // Trunks only fade: with a step hidden, its neighbours would seem to wait on each other.
  for (const node of nodes) {
    const match = matches(node.title);
    node.classList.toggle("matched", match && words.length > 0);
    node.classList.toggle("unmatched", !match);
  }
  for (const twig of all(".twigs, .twigs > li")) twig.hidden = !twig.querySelector(".node:not(.unmatched)");
  const count = named.filter((element) => !element.hidden).length;
  document.getElementById("matches").value = words.length ? `${count || "no"} match${count === 1 ? "" : "es"}` : "";
}

function enableTracing(canvas) {
  const waitsOn = new Map(nodes.map((node) => [node, node.dataset.waits.split(" ").filter(Boolean).map((id) => document.getElementById(id))]));
  const blocks = new Map(nodes.map((node) => [node, []]));
  for (const [node, others] of waitsOn) for (const other of others) blocks.get(other).push(node);

  const reach = (start, edges) => {
    const seen = new Set([start]);
    for (const node of seen) for (const next of edges.get(node)) seen.add(next);
    return seen;
  };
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

filter.addEventListener("input", () => setFilter(filter.value));
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && event.target !== filter) {
    event.preventDefault();
    filter.focus();
    filter.select();
  } else if (event.key === "Escape") {
    setFilter("");
  } else if (event.key === "Enter" && event.target === filter) {
    event.preventDefault();
    const row = document.querySelector(".row:not([hidden])");
    if (row) reveal(row.id);
    else named.find((element) => !element.hidden)?.scrollIntoView();
  }
});

// Left to itself, a browser would move the focus again after reveal has set it.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.hash !== location.hash) history.pushState(null, "", link.hash);
  reveal(link.hash.slice(1));
});
window.addEventListener("hashchange", () => reveal(location.hash.slice(1)));
reveal(location.hash.slice(1));

document.getElementById("theme").addEventListener("click", () => {
  const settings = document.documentElement.dataset;
  const dark = settings.theme ? settings.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  settings.theme = dark ? "light" : "dark";
});

all(".canvas").forEach(enableTracing);
for (const element of all(".tools, .scripted")) element.hidden = false;
