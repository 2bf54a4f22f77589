// Links, the address and the keyboard.

// openings holds, for each step into the page, the folds that it opened and where the focus was.
const openings = [];

function reveal(target, origin) {
  if (target.closest("[hidden]")) setFilter("");
  const folds = [];
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    if (!fold.open) folds.push(fold);
    fold.open = true;
    openedByFilter.delete(fold);
  }
  if (origin) openings.push({ folds, origin, scrolled: scrollY });
  chooseChain(target.id);
  for (const log of all(".log", target)) showEnd(log);
  target.scrollIntoView();
  const summary = target.matches("details") ? target.querySelector("summary") : null;
  if (!summary && target.tabIndex < 0) target.tabIndex = -1;
  (summary ?? target).focus({ preventScroll: true });
}

// showEnd scrolls a log to its quoted line, or else to its end.
function showEnd(log) {
  const quoted = log.querySelector("mark");
  log.scrollTop = quoted ? log.scrollTop + quoted.getBoundingClientRect().top - log.getBoundingClientRect().top - log.clientHeight / 2 : log.scrollHeight;
}

// A release that was a root in another run has only its row here.
function revealAddress() {
  const id = decodeURIComponent(location.hash.slice(1));
  const target = byID(id) ?? byID(id.replace(/^root_/, "release_"));
  if (target) reveal(target);
}

function go(target, origin) {
  const id = target.closest("[id]").id;
  if (location.hash !== "#" + id) history.pushState(null, "", "#" + id);
  reveal(target, origin);
}

function goBack() {
  const { folds, origin, scrolled } = openings.pop();
  for (const fold of folds) fold.open = false;
  chooseChain("");
  origin.focus({ preventScroll: true });
  scrollTo(0, scrolled);
}

// Left to itself, a browser would move the focus again after reveal has set it.
document.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = event.target.closest("a[href]");
  const fold = event.target.closest("summary")?.parentElement;
  if (link && byID(idOf(link))) {
    event.preventDefault();
    go(byID(idOf(link)), link);
  } else if (fold && !fold.open) {
    openings.push({ folds: [fold], origin: fold.firstElementChild, scrolled: scrollY });
    if (fold.id) history.replaceState(null, "", "#" + fold.id);
    if (fold.matches(".row")) chooseChain(fold.dataset.root || fold.id);
    requestAnimationFrame(() => all(".log", fold).forEach(showEnd));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // What was closed by hand needs no Esc.
  while (openings.at(-1)?.folds.length && openings.at(-1).folds.every((fold) => !fold.open)) openings.pop();
  if (event.key === "/" && event.target !== filter) {
    event.preventDefault();
    filter.focus();
    filter.select();
  } else if (event.key === "Escape" && event.target !== filter && openings.length) {
    event.preventDefault();
    goBack();
  } else if (event.key === "Escape") {
    setFilter("");
  } else if (event.key === "Enter" && event.target === filter) {
    event.preventDefault();
    const match = bestMatch();
    if (match) go(match, filter);
  }
});

window.addEventListener("hashchange", revealAddress);
revealAddress();
