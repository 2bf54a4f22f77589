// The filter, over names, images, signatures and the text of logs.

const filter = byID("filter");
const named = all("[data-name]");
const openedByFilter = new Set();
const searchTexts = new Map();

// partsOf includes, for a root's row, the evidence that stands with the root.
const partsOf = (element) => [element, byID(element.dataset.root)].filter(Boolean);

function searchText(element) {
  if (!searchTexts.has(element)) {
    const searched = partsOf(element).flatMap((part) => all(".searched", part));
    searchTexts.set(element, [element.dataset.name, ...searched.map((part) => part.textContent)].join("\n").toLowerCase());
  }
  return searchTexts.get(element);
}

const filterWords = () => filter.value.toLowerCase().split(/\s+/).filter(Boolean);
const hasAll = (text, words) => words.every((word) => text.includes(word));

function setFilter(text) {
  if (filter.value !== text) filter.value = text;
  const words = filterWords();
  for (const fold of openedByFilter) fold.open = false;
  openedByFilter.clear();
  for (const line of all(".hit")) line.classList.remove("hit");
  const matchedNames = new Set();
  for (const element of named) {
    element.hidden = words.length > 0 && !hasAll(searchText(element), words);
    if (element.hidden || !words.length) continue;
    matchedNames.add(element.dataset.name);
    const fold = element.closest(".fold");
    if (fold && !fold.open) {
      fold.open = true;
      openedByFilter.add(fold);
    }
  }
  // Trunks only fade: with a step hidden, its neighbours would seem to wait on each other.
  for (const node of nodes) {
    const matches = matchedNames.has(node.title) || hasAll(node.title.toLowerCase(), words);
    node.classList.toggle("matched", matches && words.length > 0);
    node.classList.toggle("unmatched", !matches);
  }
  hideTwigs();
  const count = named.filter((element) => !element.hidden).length;
  byID("matches").value = words.length ? `${count || "no"} match${count === 1 ? "" : "es"}` : "";
}

// bestMatch is the release of that exact name, or else one with the words in its name, or else the first spot that has them.
function bestMatch() {
  const words = filterWords();
  const shown = named.filter((element) => !element.hidden).sort((a, b) => b.matches(".row") - a.matches(".row"));
  const nameOf = (element) => element.dataset.name.toLowerCase();
  const isExact = (element) => [nameOf(element), ...nameOf(element).split(/[ /]/).slice(-1), nameOf(element).split(" ").at(-1)].includes(words.join(" "));
  const byName = shown.find(isExact) ?? shown.find((element) => hasAll(nameOf(element), words));
  if (byName || !shown.length) return byName;
  const spots = partsOf(shown[0]).flatMap((part) => all(".searched > li, .searched:not(ol)", part));
  const hits = spots.filter((spot) => hasAll(spot.textContent.toLowerCase(), words));
  for (const hit of hits) hit.classList.add("hit");
  return hits[0] ?? shown[0];
}

filter.addEventListener("input", () => setFilter(filter.value));
