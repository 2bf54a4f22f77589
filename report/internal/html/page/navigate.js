// Links, the address and the keyboard.

// openings holds, for each step into the page, the folds that it opened, and the focus, the place and the address before it.
const openings = [];
const remember = (folds, origin) => openings.push({ folds, origin, scrolled: scrollY, hash: location.hash });

function setAddress(hash) {
  history.replaceState(null, "", hash || location.pathname + location.search);
  notify("");
}

function notify(text) {
  byID("notice").textContent = text;
  byID("notice").hidden = !text;
}

// unfold opens the folds around an element, and returns those that were closed.
function unfold(element) {
  const folds = foldsAround(element).filter((fold) => !fold.open);
  for (const fold of folds) fold.open = true;
  return folds;
}

function focusOn(target) {
  const summary = target.matches("details") ? target.querySelector("summary") : null;
  if (!summary && target.tabIndex < 0) target.tabIndex = -1;
  (summary ?? target).focus({ preventScroll: true });
}

function reveal(target, origin) {
  if (target.closest("[hidden]")) setSearch("");
  const folds = unfold(target);
  keepOpen(target);
  if (origin) remember(folds, origin);
  chooseChain(target.id);
  for (const log of all(".log", target)) showEnd(log);
  target.scrollIntoView();
  focusOn(target);
}

// showEnd scrolls a log to its quoted line, or else to its end.
function showEnd(log) {
  const quoted = log.querySelector("mark");
  log.scrollTop = quoted ? log.scrollTop + quoted.getBoundingClientRect().top - log.getBoundingClientRect().top - log.clientHeight / 2 : log.scrollHeight;
}

// The address may come from another run's page. A root of that run may be only a release here, and a line may be missing from its object.
function revealAddress() {
  const id = location.hash.slice(1).replaceAll(/%7e/gi, "~");
  const target = byID(id) ?? byID(id.replace(/^(root|cause)_/, "release_"));
  const holder = byID(id.split("~")[0]);
  if (target || !id) notify("");
  else if (holder) notify("This run does not cite the line that the link names. Here is where it would be.");
  else notify("The link names something that is not in this run's page.");
  if (target ?? holder) reveal(target ?? holder);
}

function go(target, origin) {
  reveal(target, origin);
  if (location.hash !== "#" + target.id) history.pushState(null, "", "#" + target.id);
  notify("");
}

function goBack() {
  const { folds, origin, scrolled, hash } = openings.pop();
  for (const fold of folds) fold.open = false;
  chooseChain("");
  setAddress(hash);
  origin.focus({ preventScroll: true });
  scrollTo(0, scrolled);
}

function whenOpened(fold) {
  remember([fold], fold.firstElementChild);
  if (fold.id) setAddress("#" + fold.id);
  if (fold.matches(".row")) chooseChain(fold.dataset.root || fold.id);
  requestAnimationFrame(() => all(".log", fold).forEach(showEnd));
}

// whenClosed moves an address that names something inside the fold to the open fold around it.
function whenClosed(fold) {
  if (!fold.contains(byID(location.hash.slice(1)))) return;
  const around = fold.parentElement.closest("details[id]");
  setAddress(around ? "#" + around.id : "");
  chooseChain("");
}

// Left to itself, a browser would move the focus again after reveal has set it.
document.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = event.target.closest("a[href]");
  const fold = event.target.closest("summary")?.parentElement;
  if (link && byID(idOf(link))) {
    event.preventDefault();
    go(byID(idOf(link)), link);
  } else if (fold && !link) {
    (fold.open ? whenClosed : whenOpened)(fold);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // What was closed by hand needs no Esc.
  while (openings.at(-1)?.folds.length && openings.at(-1).folds.every((fold) => !fold.open)) openings.pop();
  if (event.key === "/" && event.target !== filter) {
    event.preventDefault();
    filter.focus({ preventScroll: true });
    filter.select();
  } else if (event.key === "Escape" && (filter.value || event.target === filter)) {
    event.preventDefault();
    endSearch();
  } else if (event.key === "Escape" && openings.length) {
    event.preventDefault();
    goBack();
  } else if (event.key === "Enter" && event.target === filter) {
    event.preventDefault();
    showNextMatch(event.shiftKey ? -1 : 1);
  }
});

window.addEventListener("hashchange", revealAddress);
revealAddress();
