"use strict";
// The overview's controls: they unfold long sections, copy changes and sort the reviewers.

const LONG_SECTIONS = [
  { section: ".remedies", row: ".remedy", most: 3 },
  { section: ".reviewers", row: "tbody tr", most: 8 },
];

function showOverview(filters) {
  narrowOverview(scopeOf(filters));
  for (const fold of LONG_SECTIONS) for (const section of inOverview(fold.section)) foldRows(section, fold);
  // The remedy that the address names is marked, and so gets the focus.
  const remedy = document.getElementById(`remedy-${filters.get("remedy")}`);
  for (const one of inOverview(".remedy")) one.classList.toggle("chosen", one === remedy);
  if (remedy?.classList.contains("folded")) remedy.closest("section").querySelector(".more").click();
}

function foldRows(section, { row, most }) {
  const rows = [...section.querySelectorAll(`${row}:not([hidden])`)];
  const more = section.querySelector(".more");
  more.hidden = rows.length <= most + 1 || section.classList.contains("unfolded");
  more.textContent = `Show ${rows.length - most} more`;
  rows.forEach((one, place) => one.classList.toggle("folded", !more.hidden && place >= most));
}

function unfold(button) {
  const fold = LONG_SECTIONS.find((one) => button.closest(one.section));
  const section = button.closest(fold.section);
  const next = section.querySelector(".folded:not([hidden])");
  section.classList.add("unfolded");
  foldRows(section, fold);
  next.tabIndex = -1;
  next.focus();
}

async function copyChange(button) {
  const remedy = button.closest(".remedy");
  const [change, status] = [remedy.querySelector("pre"), remedy.querySelector("[role=status]")];
  for (const other of inOverview(".paste [role=status]")) other.textContent = "";
  try {
    await navigator.clipboard.writeText(change.textContent);
    status.textContent = "Copied.";
  } catch {
    getSelection().selectAllChildren(change);
    status.textContent = "The browser refused to copy. The change is selected, so copy it by hand.";
  }
}

// What is unknown comes last, in either direction.
function sortReviewers(button) {
  const [heading, section] = [button.parentElement, button.closest(".reviewers")];
  const [column, body] = [heading.cellIndex, section.querySelector("tbody")];
  const isDescending = heading.ariaSort ? heading.ariaSort === "ascending" : column > 0;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = isDescending ? "descending" : "ascending";
  const valueOf = (row) => (column ? row.cells[column].dataset.value : row.cells[0].textContent);
  const order = (one, other) => (column ? one - other : one.localeCompare(other));
  const known = [...body.rows].filter(valueOf);
  known.sort((one, other) => order(valueOf(one), valueOf(other)) * (isDescending ? -1 : 1));
  body.prepend(...known);
  foldRows(section, LONG_SECTIONS[1]);
}

for (const [selector, act] of [
  [".copy", copyChange],
  [".reviewers th button", sortReviewers],
  [":is(.remedies, .reviewers) .more", unfold],
]) {
  for (const button of inOverview(selector)) button.addEventListener("click", () => act(button));
}
