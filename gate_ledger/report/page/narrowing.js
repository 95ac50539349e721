"use strict";
// Narrows the overview to the repository and the month that the address names.
// Counts and rates are made again for them. Advice rests on all months, and is marked as such.

const SCOPE = document.getElementById("scope");
const FEWEST = Number(SCOPE.dataset.fewest); // in a rate's total
const MOST_ROWS = 5; // of a card, before its fold

function inOverview(selector) {
  return document.querySelectorAll(`#overview ${selector}`);
}

// To choose the only repository is to choose all.
function narrowingRepository({ repository = "" }) {
  return repository === SCOPE.dataset.sole ? "" : repository;
}

function scorecardOf(scope) {
  return [...inOverview(".top")].find((top) => top.dataset.repository === narrowingRepository(scope));
}

function narrowOverview(scope) {
  const key = `${scope.month ?? ""}/${narrowingRepository(scope)}`;
  const [isNarrowed, scorecard] = [key !== "/", scorecardOf(scope)];
  for (const one of inOverview("[data-places]")) one.hidden = !JSON.parse(one.dataset.places).includes(key);
  for (const link of inOverview("a.follows")) link.hash = narrowedTo(scope, (link.dataset.whole ??= link.hash));
  for (const section of inOverview(".remedies")) {
    section.querySelector(".none").hidden = !isNarrowed || section.querySelector(".remedy:not([hidden])");
  }
  const isEmpty = isNarrowed && !inOverview(".commits:not([hidden])").length;
  document.getElementById("nothing")?.toggleAttribute("hidden", !isEmpty);
  document.getElementById("no-scorecard")?.toggleAttribute("hidden", isEmpty || Boolean(scorecard));
  for (const top of inOverview(".top")) top.hidden = isEmpty || top !== scorecard;
  for (const card of scorecard?.querySelectorAll(".card") ?? []) narrowCard(card, scope.month && scope, narrowedGate);
  for (const card of inOverview(".counted")) narrowCard(card, isNarrowed && scope, narrowedRates);
  for (const note of inOverview("p.narrowed")) note.hidden = !isNarrowed;
}

// Without a scope it shows the card as it was written.
function narrowCard(card, scope, narrowedRow) {
  const [whole, narrowed] = [".whole", ".narrowed"].map((name) => card.querySelector(name));
  whole.hidden = Boolean(scope);
  if (!scope) return narrowed.replaceChildren();
  const rows = [...whole.querySelectorAll(".rows > li")].map((row) => narrowedRow(row, scope)).filter(Boolean);
  const list = (some) => element("ul", { class: "rows" }, some);
  const rest = rows.slice(MOST_ROWS);
  const more = rest.length && element("details", {}, element("summary", {}, `${rest.length} more`), list(rest));
  const none = element("p", { class: "quiet" }, "There is too little to show in this repository and period.");
  narrowed.replaceChildren(element("div", {}, rows.length ? [list(rows.slice(0, MOST_ROWS)), more] : none));
}

// The rows of a link that are in scope. There are none if it leads to another month.
function rowsBehind(link, scope) {
  const own = scopeOf(parsed(link.hash).filters);
  if (Object.keys(own).some((name) => scope[name] && scope[name] !== own[name])) return [];
  const { view, filters } = parsed(narrowedTo(scope, link.hash));
  return LISTS[view].choose(filters);
}

// Makes a link count, and lead to, only the rows in scope, and returns them.
function recount(link, scope) {
  const rows = rowsBehind(link, scope);
  const [, noun, words] = link.textContent.match(/^[\d,]+(?: (check|finding)s?$)?(.*)/) ?? [];
  link.hash = narrowedTo(scope, link.hash);
  if (words === undefined) return rows;
  link.dataset.count = rows.length;
  link.textContent = noun ? counted(rows.length, noun) : rows.length.toLocaleString("en") + words;
  return rows;
}

// A copy of a gate's entry on the scorecard, or null if the scope has none of its checks.
function narrowedGate(entry, scope) {
  const copy = entry.cloneNode(true);
  if (!recount(copy.querySelector("h4 a"), scope).length) return null;
  for (const link of copy.querySelectorAll(".figures a, .key a, .track a")) {
    const count = recount(link, scope).length;
    if (!count) (link.closest(".key > span") ?? link).remove();
    else if (link.matches(".track a")) link.style.flex = count;
  }
  if (!copy.querySelector(".key a")) copy.querySelector(".fates")?.remove();
  copy.querySelector(".figures:has(a)")?.prepend(element("b", {}, `In ${scope.month}:`));
  return copy;
}

// A copy of a card's row with the figures of the scope, or null if they are too few.
function narrowedRates(row, scope) {
  const copy = row.cloneNode(true);
  const rows = recount(copy.querySelector(".total a"), scope);
  if (rows.length < FEWEST) return null;
  for (const study of copy.querySelectorAll(".study")) study.remove(); // its credit is not shown
  const marks = copy.querySelectorAll("a.track, .track a");
  copy.querySelectorAll(".part").forEach((part, place) => {
    const [link, mark] = [part.querySelector("a"), marks[place]];
    const { count, rate, low, high, figure } = rateOf(recount(link, scope), rows);
    part.querySelector(".figure").textContent = figure;
    mark.hash = link.hash;
    if (mark.matches(".track")) {
      mark.querySelector("i").style.width = `${100 * rate}%`;
      mark.querySelector("b").style = `left:${100 * low}%;width:${100 * (high - low)}%`;
    } else if (count) mark.style.flex = count;
    else for (const one of [part, mark]) one.remove();
  });
  return copy;
}
