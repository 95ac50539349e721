"use strict";
// Narrows the overview to a repository and a month, copies changes and sorts the reviewers.

const SCOPE = document.getElementById("scope");
const FEWEST = Number(SCOPE.dataset.fewest); // in a rate's total
const LONG_SECTIONS = [
  { section: ".remedies", row: ".remedy", most: 3 },
  { section: ".reviewers", row: "tbody tr", most: 8 },
];
const MOST_BARS = 5;

function inOverview(selector) {
  return document.querySelectorAll(`#overview ${selector}`);
}

// The filters that every view shares.
function scopeOf(filters) {
  const pairs = ["repository", "month"].map((name) => [name, filters.get(name)]);
  return Object.fromEntries(pairs.filter(([, value]) => value));
}

function showScope(filters) {
  const scope = scopeOf(filters);
  const month = scope.month ?? "";
  const repository = scope.repository === SCOPE.dataset.sole ? "" : (scope.repository ?? "");
  const key = `${month}/${repository}`;
  for (const menu of SCOPE.querySelectorAll("select")) menu.value = scope[menu.name] ?? "";
  for (const one of inOverview("[data-places]")) one.hidden = !JSON.parse(one.dataset.places).includes(key);
  for (const one of inOverview(".remedy [data-month]")) one.hidden = one.dataset.month !== month;
  for (const link of inOverview("a.follows")) link.hash = narrowedTo(scope, (link.dataset.whole ??= link.hash));
  for (const section of inOverview(".remedies")) {
    const isEmpty = !section.querySelector(".remedy:not([hidden])");
    section.querySelector(".none").hidden = !isEmpty || key === "/";
    section.querySelector("[data-about=month]").hidden = isEmpty || !month;
  }
  const lacks = (selector) => !inOverview(`${selector}:not([hidden])`).length;
  document.getElementById("nothing").hidden = key === "/" || !lacks(".commits");
  document.getElementById("no-scorecard").hidden = !lacks(".top") || lacks(".commits");
  for (const one of inOverview(".narrowed")) one.hidden = key === "/";
  if (key !== "/") for (const card of inOverview(".counted")) narrowCard(card, scope);
  for (const fold of LONG_SECTIONS) for (const section of inOverview(fold.section)) foldRows(section, fold);
  showRemedy(document.getElementById(`remedy-${filters.get("remedy")}`));
}

// Marks the remedy that the address names, so that it gets the focus.
function showRemedy(remedy) {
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

function narrowedTo(scope, hash) {
  const [view, query] = hash.slice(1).split("?");
  const filters = new URLSearchParams(query);
  for (const [name, value] of Object.entries(scope)) filters.set(name, value);
  return address(view, filters);
}

// Makes a link count, and lead to, only the rows in scope.
function recount(link, scope) {
  link.hash = narrowedTo(scope, link.hash);
  const [view, query] = link.hash.slice(1).split("?");
  const count = LISTS[view].choose(new URLSearchParams(query)).length;
  link.dataset.count = count;
  link.textContent = link.textContent.replace(/^[\d,]+/, count.toLocaleString("en"));
  return count;
}

// Rounding must not turn "nearly all" into "all", or "a few" into "none".
function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

// A copy of a card's row with the figures of the scope, or null if they are too few.
function narrowedRow(row, scope) {
  const copy = row.cloneNode(true);
  const own = scopeOf(new URLSearchParams(copy.querySelector(".total a").hash.split("?")[1]));
  if (Object.keys(own).some((name) => scope[name] && scope[name] !== own[name])) return null;
  for (const study of copy.querySelectorAll(".study")) study.remove(); // its credit is not shown
  const total = recount(copy.querySelector(".total a"), scope);
  if (total < FEWEST) return null;
  const marks = copy.querySelectorAll("a.track, .track a");
  copy.querySelectorAll(".part").forEach((part, place) => {
    const [link, mark] = [part.querySelector("a"), marks[place]];
    const count = recount(link, scope);
    part.querySelector(".figure").textContent = percent(count / total);
    mark.hash = link.hash;
    if (mark.matches(".track")) mark.replaceChildren(element("i", { style: `width:${(100 * count) / total}%` }));
    else mark.style.flex = count;
  });
  return copy;
}

function narrowCard(card, scope) {
  const whole = [...card.querySelectorAll("[data-places] .rows > li")];
  const rows = whole.map((row) => narrowedRow(row, scope)).filter(Boolean);
  const list = (some) => element("ul", { class: "rows" }, some);
  const rest = rows.slice(MOST_BARS);
  const more = rest.length && element("details", {}, element("summary", {}, `${rest.length} more`), list(rest));
  const note = `${rows.length ? "Only rates with" : "No rate here has"} a total of ${FEWEST} or more${rows.length ? " are shown" : ""}.`;
  const shown = element("div", {}, list(rows.slice(0, MOST_BARS)), more, element("p", { class: "quiet" }, note));
  card.querySelector(".narrowed").replaceChildren(shown);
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
