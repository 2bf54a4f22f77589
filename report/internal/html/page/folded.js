// What is folded away stands in noscript elements, which a browser skips quickly when it runs scripts.
// They hold the page's own escaped markup, and are parsed once the page is open, or as soon as it is used.

const unparsed = all("noscript");

function parseFolded(count = unparsed.length) {
  for (const part of unparsed.splice(0, count)) part.outerHTML = part.textContent;
}

function parseFoldedInSteps() {
  parseFolded(30);
  if (unparsed.length) setTimeout(parseFoldedInSteps, 30);
}

for (const type of ["click", "keydown", "input", "hashchange"]) addEventListener(type, () => parseFolded(), true);
if (location.hash) parseFolded();
parseFoldedInSteps();
