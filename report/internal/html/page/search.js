// The search, over all the text of the page, folded or not. It hides the rows and cards that have no match.

const filter = byID("filter");
// named are the rows and cards. One that is inside another, such as a test's lead, stays with it.
const named = all("[data-name]").filter((element) => !element.parentElement.closest("[data-name]"));
const nameOf = (element) => element.dataset.name.toLowerCase();
const hasAll = (text, words) => words.every((word) => text.includes(word));

// matches are in the order in which Enter visits them, and current is the index of the one that is shown.
let matches = [];
let current = -1;
let scrolledBefore = 0;
// The search closes again what it opened to list its results, and what it opened to show the current match.
const openedForList = new Set();
const openedForMatch = new Set();

// spots holds the text of each block that has no other in it: a heading, a paragraph, a line of a log.
let spots = null;

function readSpots() {
  const blocks = "h1, h2, h3, h4, p, dt, dd, li, summary, .meter";
  const leaves = all(`main :is(${blocks}):not(:has(${blocks}))`).filter((spot) => !spot.closest(".canvas"));
  // A release is found in its own row, and not in that of every release beside it.
  const isNeighbour = (spot, part) => part.nodeName === "A" && spot.closest(".relations");
  const textOf = (spot) => [...spot.childNodes].filter((part) => !isNeighbour(spot, part)).map((part) => part.textContent).join("");
  return new Map(leaves.map((spot) => [spot, textOf(spot).toLowerCase()]));
}

function foldsAround(element) {
  const fold = element.closest("details");
  return fold ? [fold, ...foldsAround(fold.parentElement)] : [];
}

function keepOpen(element) {
  for (const fold of foldsAround(element)) {
    openedForList.delete(fold);
    openedForMatch.delete(fold);
  }
}

function closeAll(folds) {
  for (const fold of folds) fold.open = false;
  folds.clear();
}

// findMatches puts first the row or card of that exact name, then those with the words in their names, then the very phrase, then the words in any order.
function findMatches(words) {
  spots ??= readSpots();
  const isExact = (element) => [nameOf(element), nameOf(element).split(" ").at(-1), nameOf(element).split(/[ /]/).at(-1)].includes(words.join(" "));
  const rank = (element) => 2 * isExact(element) + element.matches(".row");
  const byName = named.filter((element) => hasAll(nameOf(element), words)).sort((a, b) => rank(b) - rank(a));
  const headings = byName.map((element) => element.querySelector("summary, h2, h3, p"));
  const withWords = [...spots.keys()].filter((spot) => hasAll(spots.get(spot), words));
  const withPhrase = withWords.filter((spot) => spots.get(spot).includes(words.join(" ")));
  return [...new Set([...headings, ...withPhrase, ...withWords])];
}

function hideUnmatched(words) {
  const holdsMatch = new Set();
  for (const match of matches) {
    for (let element = match; element && !holdsMatch.has(element); element = element.parentElement) holdsMatch.add(element);
  }
  const matchedNames = new Set();
  for (const element of named) {
    // The evidence of a root's row stands in the root's card.
    const isMatched = holdsMatch.has(element) || holdsMatch.has(byID(element.dataset.root));
    element.hidden = words.length > 0 && !isMatched;
    if (!isMatched) continue;
    matchedNames.add(element.dataset.name);
    const fold = element.closest(".fold");
    if (fold && !fold.open) {
      fold.open = true;
      openedForList.add(fold);
    }
  }
  // Trunks only fade: with a step hidden, its neighbours would seem to wait on each other.
  for (const node of nodes) {
    const isMatched = matchedNames.has(node.title) || hasAll(node.title.toLowerCase(), words);
    node.classList.toggle("matched", isMatched && words.length > 0);
    node.classList.toggle("unmatched", !isMatched);
  }
  hideTwigs();
}

function setSearch(text) {
  if (filter.value !== text) filter.value = text;
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  closeAll(openedForList);
  closeAll(openedForMatch);
  for (const match of matches) match.classList.remove("hit", "current");
  matches = words.length ? findMatches(words) : [];
  current = -1;
  for (const match of matches) match.classList.add("hit");
  hideUnmatched(words);
  byID("matches").value = words.length ? `${matches.length || "no"} match${matches.length === 1 ? "" : "es"}` : "";
}

// showNextMatch leaves the focus in the search box, so that Enter can be pressed again.
function showNextMatch(step) {
  if (!matches.length) return;
  matches[current]?.classList.remove("current");
  closeAll(openedForMatch);
  current = (Math.max(current + step, -1) + matches.length) % matches.length;
  const match = matches[current];
  for (const fold of unfold(match)) openedForMatch.add(fold);
  match.classList.add("current");
  match.scrollIntoView({ block: "center" });
  const row = match.closest(".row");
  chooseChain(row ? row.dataset.root || row.id : "");
  setAddress("#" + match.closest("[id]").id);
  byID("matches").value = `${current + 1} of ${matches.length}`;
}

// endSearch brings back what was hidden, and keeps what the reader was looking at where it is on the screen.
// A reader who went nowhere returns to where the search began.
function endSearch() {
  const place = document.activeElement.closest("main *") ?? matches[current];
  if (!place) {
    const hadText = filter.value !== "";
    setSearch("");
    if (hadText) scrollTo(0, scrolledBefore);
    filter.blur();
    return;
  }
  const top = place.getBoundingClientRect().top;
  keepOpen(place);
  setSearch("");
  focusOn(place);
  scrollBy(0, place.getBoundingClientRect().top - top);
}

filter.addEventListener("beforeinput", () => {
  if (!filter.value) scrolledBefore = scrollY;
});
filter.addEventListener("input", () => setSearch(filter.value));
