"use strict";
// The page is complete without its scripts. This one has what the others share, and the theme switch.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byID = (id) => document.getElementById(id);
const idOf = (link) => decodeURIComponent(link.getAttribute("href").slice(1));

byID("theme").addEventListener("click", () => {
  const settings = document.documentElement.dataset;
  const dark = settings.theme ? settings.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  settings.theme = dark ? "light" : "dark";
});

for (const element of all(".tools, .scripted")) element.hidden = false;
