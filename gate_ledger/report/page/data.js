"use strict";
// Unpacks the checks, findings and commits that the page holds, and selects among them.

const UNDECIDED = ["deferred", "reported", "ignored"];
let DATA, CHECKS, FINDINGS, BY_ID;

function unpacked(pack) {
  const letters = atob(pack);
  const bytes = new Uint8Array(letters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = letters.charCodeAt(place);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, row) => Object.fromEntries(names.map((name) => [name, columns[name][row]])));
}

// The first pack has the lists, and the others have as many of their long texts as fitted.
async function readData() {
  const packs = document.getElementById("data").textContent.split(" ");
  const [lists, ...texts] = await Promise.all(packs.map(unpacked));
  [DATA, CHECKS, FINDINGS] = [lists, rowsOf(lists.checks), rowsOf(lists.findings)];
  BY_ID = new Map(CHECKS.map((check) => [check.check_id, check]));
  for (const check of CHECKS) Object.assign(check, { findings: [], subsets: new Set() });
  for (const finding of FINDINGS) {
    CHECKS[finding.check].findings.push(finding);
    finding.session = CHECKS[finding.check].session;
  }
  for (const [name, { checks }] of Object.entries(DATA.subsets)) {
    for (const row of checks) CHECKS[row].subsets.add(name);
  }
  for (const { name, row, text } of texts.flatMap(rowsOf)) (name === "detail" ? FINDINGS : CHECKS)[row][name] = text;
}

function isReview(check) {
  return !["tool", "hook"].includes(check.judge);
}

function isLeftOut(check, name) {
  return check[`has_${name}`] && !check[name];
}

function aboutLeftOut() {
  const outputs = CHECKS.filter((check) => isLeftOut(check, "feedback"));
  const parts = [
    ["the full text of", outputs.filter(isReview), "review"],
    ["the output of", outputs.filter((check) => !isReview(check)), "other check"],
    ["the request of", CHECKS.filter((check) => isLeftOut(check, "request")), "check"],
  ].flatMap(([what, checks, noun]) => (checks.length ? `${what} ${counted(checks.length, noun)}` : []));
  const notes = [
    DATA.unlisted && `Not listed: ${counted(DATA.unlisted, "run")} of hooks that never block, which are in no total.`,
    parts.length && `Left out to keep this file small, and so not searched: ${parts.join(", ")}.`,
    parts.length && "Newer checks and rejections were kept first. A report of a shorter period has room for more.",
  ];
  return notes.filter(Boolean).join(" ");
}

function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

function hasFate(finding, fate) {
  if (fate === "known") return finding.fate !== null;
  if (fate === "undecided") return UNDECIDED.includes(finding.fate);
  return (finding.fate ?? "unknown") === fate;
}

// Whether a repository and a time are among those that the address names.
function placeFilter(filters) {
  const [chosen, month, since, until] = ["repository", "month", "since", "until"].map((name) => filters.get(name));
  return (repository, time) =>
    (!chosen || repository === chosen) &&
    (!month || time?.startsWith(month)) &&
    (!since || time >= since) &&
    (!until || time?.slice(0, 10) <= until);
}

// Whether a check passes the filters that both lists have.
function checkFilter(filters) {
  const [gate, decision, subsets] = [filters.get("gate"), filters.get("decision"), filters.getAll("only")];
  const isInPlace = placeFilter(filters);
  return (check) =>
    (!gate || check.gate === gate) &&
    (!decision || check.decision === decision) &&
    isInPlace(check.repository, check.checked_at) &&
    subsets.every((name) => check.subsets.has(name));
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
