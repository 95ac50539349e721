"use strict";
// Reads the checks and findings that the page holds, and selects among them. It computes no rate.

const DATA = JSON.parse(document.getElementById("data").textContent);
const UNDECIDED = ["deferred", "reported", "ignored"];

// Rows from columns, each with its long texts. An empty text is one that was left out.
function rowsOf(columns, textNames) {
  const names = Object.keys(columns);
  return columns[names[0]].places.map((_, row) => {
    const made = { row };
    for (const name of names) made[name] = columns[name].values[columns[name].places[row]];
    for (const name of textNames) made[name] = DATA.texts[name]?.[row] ?? null;
    return made;
  });
}

const CHECKS = rowsOf(DATA.checks, ["feedback", "request"]);
const FINDINGS = rowsOf(DATA.findings, ["detail"]);
const BY_ID = new Map(CHECKS.map((check) => [check.check_id, check]));
for (const check of CHECKS) check.findings = [];
for (const finding of FINDINGS) CHECKS[finding.check].findings.push(finding);

function valuesOf(column) {
  const values = DATA.checks[column]?.values ?? [];
  return values.filter(Boolean).sort((one, other) => one.localeCompare(other));
}

function hasFate(finding, fate) {
  if (fate === "known") return finding.fate !== null;
  if (fate === "undecided") return UNDECIDED.includes(finding.fate);
  return (finding.fate ?? "unknown") === fate;
}

// Whether a check passes the filters that both lists have.
function checkFilter(filters) {
  const equal = ["repository", "gate", "decision"].filter((name) => filters.get(name));
  const subsets = filters.getAll("only").map((name) => new Set(DATA.subsets[name]?.checks));
  const [month, since, until] = ["month", "since", "until"].map((name) => filters.get(name));
  return (check) => {
    const day = check.checked_at?.slice(0, 10);
    return (
      equal.every((name) => check[name] === filters.get(name)) &&
      subsets.every((subset) => subset.has(check.row)) &&
      (!month || day?.slice(0, 7) === month) &&
      (!since || day >= since) &&
      (!until || day <= until)
    );
  };
}

// Letter case, line breaks, the style of quotes and Markdown's marks play no part in a search.
function searchable(text) {
  const plain = text.toLowerCase().replace(/[“”„«»]/g, '"').replace(/[‘’]/g, "'");
  return plain.replace(/[*`\\]/g, "").replace(/\s+/g, " ");
}

// Single words, and phrases in quotes. A double quote that is not yet closed runs to the end.
function searchTerms(query) {
  const found = searchable(query).matchAll(/"([^"]*)"?|'(.+?)'(?!\S)|(\S+)/g);
  return [...found].map(([, double, single, word]) => (double ?? single ?? word).trim());
}

// Whether a row's texts hold every word and phrase that was searched for.
function searchFilter(filters, textsOf) {
  const terms = searchTerms(filters.get("q") ?? "");
  return (row) =>
    terms.every((one) => {
      row.searched ??= searchable(textsOf(row).join("\0"));
      return row.searched.includes(one);
    });
}

function chosenChecks(filters) {
  const fate = filters.get("fate");
  const isFound = searchFilter(filters, (check) => [
    ...["check_id", "gate", "title", "evidence", "feedback", "request"].map((name) => check[name]),
    check.resolution,
    check.resolution_evidence,
    ...check.findings.map((finding) => finding.title),
  ]);
  return CHECKS.filter(checkFilter(filters))
    .filter((check) => !fate || check.findings.some((finding) => hasFate(finding, fate)))
    .filter(isFound);
}

function chosenFindings(filters) {
  const [fate, isChosen] = [filters.get("fate"), checkFilter(filters)];
  const isFound = searchFilter(filters, (finding) => [
    ...["finding_id", "title", "detail", "place", "fate_evidence"].map((name) => finding[name]),
    CHECKS[finding.check].gate,
  ]);
  return FINDINGS.filter((finding) => isChosen(CHECKS[finding.check]))
    .filter((finding) => !fate || hasFate(finding, fate))
    .filter((finding) => finding.blocking || !filters.get("blocking"))
    .filter(isFound);
}
