"use strict";
// The list of commits, and the receipt of one.

const HISTORY = JSON.parse(document.getElementById("history").textContent);
const COMMITS = HISTORY.commits;
const TESTS = {
  passed: "tests passed",
  failed: "tests failed",
  untested: "untested",
  no_code: "no code",
  unknown: "tests unknown",
};
const NO_RECEIPT = "The receipts of older commits were left out to keep the file small.";

LISTS.commits = { title: "Commits", noun: "commit", choose: chosenCommits, show: commitRow, form: commitForm };

// Whether a time lies in the month and between the days that the address names.
function isInPeriod(time, filters) {
  const day = time?.slice(0, 10);
  const [month, since, until] = ["month", "since", "until"].map((name) => filters.get(name));
  return (!month || day?.startsWith(month)) && (!since || day >= since) && (!until || day <= until);
}

function chosenCommits(filters) {
  const [repository, tests] = [filters.get("repository"), filters.get("tests")];
  const isFound = searchFilter(filters, (one) => [one.sha, one.subject, one.branch, ...(one.receipt ?? [])]);
  return COMMITS.filter((commit) => !repository || commit.repository === repository)
    .filter((commit) => !tests || (commit.tests ?? "unknown") === tests)
    .filter((commit) => isInPeriod(commit.committed_at, filters))
    .filter(isFound);
}

function periodFields(filters) {
  const day = (name) => element("input", { name, type: "date", value: filters.get(name) ?? "" });
  return [field("From", day("since")), field("Until", day("until"))];
}

function commitForm(filters) {
  return element(
    "div",
    { class: "filters" },
    choice(filters, "tests", "Tests", Object.entries(TESTS)),
    periodFields(filters),
    field("Search", element("input", { name: "q", type: "search", value: filters.get("q") ?? "" })),
  );
}

function nameOfCommit(commit) {
  return commit.subject ?? `Commit ${commit.sha?.slice(0, 7) ?? `of ${commit.committed_at ?? "an unknown day"}`}`;
}

function commitFacts(commit) {
  const alarms = [
    commit.lint === "failed" && "lint failed",
    commit.ci === "failed" && "CI failed",
    commit.silenced && counted(commit.silenced, "silenced failure"),
    commit.open_findings && counted(commit.open_findings, "open finding"),
  ];
  const tests = commit.tests ?? "unknown";
  const facts = [commit.sha?.slice(0, 7), commit.repository, commit.branch, commit.committed_at];
  const parts = [
    element("span", { class: `badge tests-${tests}` }, TESTS[tests]),
    ...alarms.map((text) => text && element("span", { class: "badge tests-failed" }, text)),
    element("span", { class: "quiet" }, joined(facts)),
  ];
  return element("p", {}, joined(parts, " "));
}

function commitRow(commit) {
  const href = address("commit", { id: commit.commit_id });
  return element("li", {}, element("a", { href, class: "subject" }, nameOfCommit(commit)), commitFacts(commit));
}

function checksBehind(commit) {
  const ids = commit.checks ?? [];
  const checks = ids.map((id) => BY_ID.get(id)).filter(Boolean);
  const outside = ids.length - checks.length;
  if (!ids.length) return null;
  return [
    element("h2", {}, "The runs and reviews behind it"),
    checks.length && element("ul", { class: "rows list card" }, checks.map(checkRow)),
    outside && element("p", { class: "quiet" }, `Outside this report: ${counted(outside, "check")}.`),
  ];
}

function showCommit(parameters, place) {
  const commit = COMMITS.find((one) => one.commit_id === parameters.get("id"));
  if (!commit) {
    place.replaceChildren(element("h1", { tabindex: -1 }, "This report has no such commit."));
    return;
  }
  const sentences = (commit.receipt ?? [NO_RECEIPT]).map((sentence) => element("p", {}, sentence));
  const command = commit.sha && element("code", {}, `gate-ledger commits ${commit.sha}`);
  const whole = element(
    "article",
    {},
    element("h1", { tabindex: -1 }, nameOfCommit(commit)),
    commitFacts(commit),
    element("h2", {}, "Receipt"),
    element("div", { class: "card receipt" }, sentences),
    checksBehind(commit),
    command && element("p", { class: "quiet" }, "With the ledger at hand: ", command),
  );
  place.replaceChildren(whole);
}
