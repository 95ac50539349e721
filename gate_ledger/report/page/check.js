"use strict";
// One check in full: its facts, what went over it or was missed, its findings and its texts.

const SOURCES = {
  stated: "stated in the log",
  rule: "read by a rule",
  model: "labelled by a model",
  human: "labelled by a person",
};
const RESOLUTIONS = {
  expected: "It was meant to fail.",
  silenced: "The gate was made to look away.",
  fixed: "The work was changed, and the failure went.",
  excused: "The agent gave a reason to leave it.",
  rerun: "The failure went with no change to the work.",
  unresolved: "Nothing shows that it was mended.",
};
const LEFT_OUT = "This was left out to keep the file small. The command below shows it.";

function mention(check) {
  return check && [linkTo(check, subjectOf(check)), ` by ${check.gate} `, decisionBadge(check)];
}

function costOf(check) {
  const atLeast = check.cost_is_lower_bound ? "at least " : "";
  const dollars = check.cost_usd && [`${atLeast}$${check.cost_usd.toFixed(2)} at `, word("list prices")];
  const minutes = check.minutes >= 1 && counted(Math.round(check.minutes), "minute");
  return (dollars || minutes) && joined([minutes, dollars], ", ");
}

// A review's words are Markdown, and a program's output is not.
function quotedEvidence(check, tag) {
  const evidence = evidenceOf(check);
  return evidence && element(tag, {}, isReview(check) ? inline(evidence) : evidence);
}

function resolutionOf(check) {
  const evidence = check.resolution_evidence;
  const quote = evidence && element("blockquote", {}, inline(evidence));
  return check.resolution && [resolutionBadge(check), " ", RESOLUTIONS[check.resolution], quote];
}

function factList(check) {
  const ofGate = addressInScope("checks", { gate: check.gate });
  const rechecks = CHECKS.filter((other) => other.previous_check_id === check.check_id);
  const facts = [
    [word("gate"), element("a", { href: ofGate }, check.gate)],
    ["decision", joined([decisionBadge(check), SOURCES[check.decision_source]], " ")],
    ["evidence", quotedEvidence(check, "q")],
    ["resolution", resolutionOf(check)],
    ["repository", check.repository],
    ["time", check.checked_at],
    ["took", costOf(check)],
    [word("error class"), check.error_class && plainWords(check.error_class)],
    ["what followed", check.follow_up && word(plainWords(check.follow_up))],
    ["earlier check", mention(BY_ID.get(check.previous_check_id))],
    ...rechecks.map((later) => [word("re-check"), mention(later)]),
  ];
  const known = facts.filter(([, value]) => value);
  const pairs = known.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return element("dl", { class: "facts card" }, pairs);
}

function alarm(heading, ...children) {
  return element("section", { class: "card alarm" }, element("h3", {}, heading), children);
}

function shipment(check) {
  if (!check.shipped_at) return null;
  return alarm(
    [word("shipped", "word", "Shipped"), " while this rejection was open"],
    element("p", {}, `A ${check.action} was made at ${check.shipped_at}.`),
    check.command && element("pre", {}, check.command),
  );
}

function miss(check) {
  if (!check.caught_by) return null;
  const heading = ["What it ", word("missed")];
  const late = BY_ID.get(check.caught_by);
  if (!late) {
    const outside = `Check ${check.caught_by} rejected this work later. It is outside this report.`;
    return alarm(heading, element("p", {}, outside));
  }
  const blocking = late.findings.filter((finding) => finding.blocking);
  const items = blocking.map((one) => element("li", {}, linkTo(late, titleOf(one), one)));
  return alarm(
    heading,
    element("p", {}, "This work was judged again later: ", mention(late)),
    items.length ? element("ul", {}, items) : quotedEvidence(late, "blockquote"),
  );
}

function missedBefore(check) {
  const passes = CHECKS.filter((other) => other.caught_by === check.check_id);
  const lines = passes.map((pass) => element("p", {}, mention(pass)));
  return passes.length && alarm(["Checks that ", word("missed"), " this"], lines);
}

function findingInFull(finding, chosenId) {
  const source = finding.fate && ["Its ", word("fate"), ` was ${SOURCES[finding.fate_source]}.`];
  return element(
    "li",
    finding.finding_id === chosenId ? { class: "chosen", tabindex: -1 } : {},
    element("p", { class: "subject" }, titleOf(finding)),
    element("p", {}, findingFacts(finding)),
    fateEvidence(finding),
    source && element("p", { class: "quiet" }, source),
    finding.detail && readable(finding.detail),
  );
}

function reviewText(text) {
  const summary = element("summary", {}, "As it was written");
  return [readable(text), element("details", { class: "unprinted" }, summary, element("pre", {}, text))];
}

function longText(heading, check, name) {
  const text = check[name];
  const whole = text && (isReview(check) ? reviewText(text) : element("pre", {}, text));
  const shown = isLeftOut(check, name) ? element("p", { class: "quiet" }, LEFT_OUT) : whole;
  return shown && [element("h2", {}, heading), element("div", { class: "card" }, shown)];
}

function checkInFull(parameters) {
  const check = BY_ID.get(parameters.get("id"));
  if (!check) return element("h1", { tabindex: -1 }, "This report has no such check.");
  const findings = check.findings.map((one) => findingInFull(one, parameters.get("finding")));
  const summary = [factList(check), shipment(check), miss(check), missedBefore(check)];
  return element(
    "article",
    {},
    element("div", { class: "stack" }, element("h1", { tabindex: -1 }, subjectOf(check)), summary),
    findings.length && [
      element("h2", {}, counted(findings.length, "finding")),
      element("ul", { class: "rows list card" }, findings),
    ],
    longText("What the gate said", check, "feedback"),
    longText("What it was asked", check, "request"),
    withTheLedger(`checks ${check.check_id}`),
  );
}
