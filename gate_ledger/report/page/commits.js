"use strict";
// The list of commits, and the receipt of one.

const TESTS = {
  passed: "tests passed",
  failed: "tests failed",
  untested: "untested",
  no_code: "no code",
  unknown: "tests unknown",
};
const NO_RECEIPT = "The receipts of older commits were left out to keep the file small.";

LISTS.commits = { noun: "commit", choose: chosenCommits, show: commitRow, fields: commitFields };

function chosenCommits(filters) {
  const [tests, isInPlace] = [filters.get("tests"), placeFilter(filters)];
  const isFound = searchFilter(filters, (one) => [one.sha, one.subject, one.branch, ...(one.receipt ?? [])]);
  return DATA.commits
    .filter((commit) => isInPlace(commit.repository, commit.committed_at))
    .filter((commit) => !tests || (commit.tests ?? "unknown") === tests)
    .filter(isFound);
}

function commitFields(filters) {
  return [choice(filters, "tests", "Tests", Object.entries(TESTS)), periodFields(filters), searchField(filters)];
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
  const href = addressInScope("commit", { id: commit.commit_id });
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

function commitInFull(parameters) {
  const commit = DATA.commits.find((one) => one.commit_id === parameters.get("id"));
  if (!commit) return element("h1", { tabindex: -1 }, "This report has no such commit.");
  const sentences = (commit.receipt ?? [NO_RECEIPT]).map((sentence) => element("p", {}, sentence));
  return element(
    "article",
    {},
    element("h1", { tabindex: -1 }, nameOfCommit(commit)),
    commitFacts(commit),
    element("h2", {}, "Receipt"),
    element("div", { class: "card receipt" }, sentences),
    checksBehind(commit),
    withTheLedger(`commits ${commit.sha ?? `id:${commit.commit_id}`}`),
  );
}
