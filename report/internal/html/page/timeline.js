// Sorting the timeline by each release's share of its timeout.

for (const button of all("button.share")) {
  const rows = all(".row").map((row) => ({ row, parent: row.parentElement }));
  const fold = document.querySelector(".chart > .fold");
  const place = (row, parent) => parent.insertBefore(row, parent === fold ? null : fold);
  button.disabled = false;
  button.addEventListener("click", () => {
    const sorts = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", sorts);
    const order = sorts ? rows.toSorted((a, b) => b.row.dataset.share - a.row.dataset.share) : rows;
    for (const { row, parent } of order) place(row, parent);
  });
}
