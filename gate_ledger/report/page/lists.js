"use strict";
// Draws any list with its filters, and defines those of checks and findings.

const ROWS_AT_A_TIME = 50;
const NOTHING = "Nothing matches these filters.";
const FATES = ["fixed", "disputed", "undecided", ...UNDECIDED, "known", "unknown"];
const LISTS = {
  checks: { noun: "check", choose: chosenChecks, show: checkRow, fields: checkFields, entry: scorecardEntry },
  findings: { noun: "finding", choose: chosenFindings, show: findingRow, fields: findingFields, entry: scorecardEntry },
};

function checkRow(check) {
  const fixed = check.findings.filter((finding) => finding.fate === "fixed").length;
  const findings = counted(check.findings.length, "finding") + (fixed ? `, ${fixed} fixed` : "");
  const facts = [check.gate, check.repository, check.checked_at, check.findings.length && findings];
  const badges = [
    decisionBadge(check),
    resolutionBadge(check),
    check.shipped_at && badge("shipped"),
    check.caught_by && badge("missed"),
    element("span", { class: "quiet" }, joined(facts)),
  ];
  return element(
    "li",
    {},
    linkTo(check, subjectOf(check)),
    element("p", {}, joined(badges, " ")),
    check.decision === "API_ERROR" && check.evidence && element("blockquote", {}, evidenceOf(check)),
  );
}

function findingRow(finding) {
  const check = CHECKS[finding.check];
  return element(
    "li",
    {},
    linkTo(check, titleOf(finding), finding),
    element("p", {}, findingFacts(finding)),
    fateEvidence(finding),
    element("p", { class: "quiet" }, joined([check.gate, check.repository, check.checked_at])),
  );
}

function field(label, control) {
  return element("label", {}, label, control);
}

// `options` are pairs of a value and its label. One that the address names is always offered.
function choice(filters, name, label, options) {
  const chosen = filters.get(name) ?? "";
  const all = new Map([["", "all"], ...options]);
  if (!all.has(chosen)) all.set(chosen, chosen);
  const offered = [...all].map(([value, text]) => element("option", { value }, text));
  const select = element("select", { name }, offered);
  select.value = chosen;
  return all.size > 1 && field(label, select);
}

function typedField(filters, name, label, type) {
  return field(label, element("input", { name, type, value: filters.get(name) ?? "" }));
}

function periodFields(filters) {
  return [typedField(filters, "since", "From", "date"), typedField(filters, "until", "Until", "date")];
}

function searchField(filters) {
  return typedField(filters, "q", "Search", "search");
}

function checkFields(filters) {
  const named = (values) => values.map((value) => [value, value]);
  const gates = [...new Set(DATA.checks.gate)].sort((one, other) => one.localeCompare(other));
  return [
    choice(filters, "gate", "Gate", named(gates)),
    choice(filters, "decision", "Decision", Object.entries(DECISIONS)),
    choice(filters, "fate", "Fate of a finding", named(FATES)),
    periodFields(filters),
    searchField(filters),
  ];
}

function findingFields(filters) {
  return [choice(filters, "blocking", "Weight", [["yes", "blocking"]]), checkFields(filters)];
}

function filterTitle(name, value) {
  if (name === "only") return DATA.subsets[value]?.title ?? value;
  if (name === "decision") return DECISIONS[value] ?? value;
  if (name === "blocking") return name;
  return `${name === "q" ? "search" : name}: ${value}`;
}

// A link for each filter in force, which takes that filter away.
function filterChips(view, filters) {
  return [...filters].flatMap(([name, value], place) => {
    if (name === "remedy") return []; // without it there is no list
    const rest = [...filters].filter((_, other) => other !== place);
    const title = filterTitle(name, value);
    const attributes = { href: address(view, rest), "aria-label": `Remove the filter ${title}` };
    return element("a", attributes, `${title} ×`);
  });
}

// The chosen gate's entry on the scorecard, so that its advice stands above the evidence.
function scorecardEntry(filters) {
  if (filters.has("since") || filters.has("until")) return null; // its figures are not of those days
  const scope = scopeOf(filters);
  const entries = scorecardOf(scope)?.querySelectorAll(".whole .gate") ?? [];
  const entry = [...entries].find((one) => one.dataset.gate === filters.get("gate"));
  const shown = entry && (scope.month ? narrowedGate(entry, scope) : entry.cloneNode(true));
  return shown && element("ul", { class: "rows card" }, shown);
}

// Draws the rows that the address selects. Its entry in the history keeps how many are shown.
function fillList(view, filters) {
  const { noun, choose, show, entry } = LISTS[view];
  const rows = choose(filters);
  const shown = rows.slice(0, history.state?.shown ?? ROWS_AT_A_TIME);
  const more = element("button", { class: "more" }, "Show more");
  more.addEventListener("click", () => {
    remember({ shown: shown.length + ROWS_AT_A_TIME });
    fillList(view, filters);
    document.querySelectorAll("#rows .subject")[shown.length].focus();
  });
  const count = document.getElementById("count");
  count.dataset.count = rows.length;
  count.textContent = rows.length ? `${counted(rows.length, noun)}, newest first` : NOTHING;
  document.getElementById("chips").replaceChildren(...filterChips(view, filters));
  document.getElementById("entry").replaceChildren(entry?.(filters) ?? "");
  const list = rows.length && element("ul", { class: "rows list card" }, shown.map(show));
  const part = `These are the first ${shown.length} of ${counted(rows.length, noun)}.`;
  const rest = rows.length > shown.length && [more, element("p", { class: "printed" }, part)];
  const whole = element("div", {}, list, rest);
  document.getElementById("rows").replaceChildren(whole);
}

// Typing replaces the address, and any other choice adds one, so that Back undoes a choice.
function applyFilter(control) {
  const { view, filters } = parsed(location.hash);
  if (control.value) filters.set(control.name, control.value);
  else filters.delete(control.name);
  const change = control.tagName === "SELECT" ? "pushState" : "replaceState";
  history[change](null, "", address(view, filters));
  return filters;
}

function showList(view, filters, place) {
  const form = element("div", { class: "filters" }, LISTS[view].fields(filters));
  form.addEventListener("input", (event) => fillList(view, applyFilter(event.target)));
  // On a phone the filters would fill the screen, and hide what a link was followed for.
  const isFolded = matchMedia("(max-width: 700px)").matches;
  const summary = element("summary", {}, "Filter and search");
  place.replaceChildren(
    element("h1", { tabindex: -1 }, view[0].toUpperCase() + view.slice(1)),
    element("div", { id: "entry" }),
    element("details", isFolded ? {} : { open: "" }, summary, form),
    element("p", { id: "chips", class: "chips" }),
    element("p", { id: "count", class: "lead", role: "status" }),
    element("div", { id: "rows" }),
  );
  fillList(view, filters);
}
