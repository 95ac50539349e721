"use strict";
// Builds elements. Every string becomes a text node, so text from logs is never read as markup.

// Control characters, and the marks that reverse the direction of text.
const UNPRINTABLE = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const LONGEST_EVIDENCE = 200;
const DECISIONS = {
  APPROVED: "approved",
  NEEDS_REVISION: "rejected",
  ESCALATE: "escalated",
  API_ERROR: "failed to run",
  NO_VERDICT: "no verdict",
  UNKNOWN: "unknown",
};

// Children may be nested in arrays, and empty ones are skipped.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children.flat(Infinity).filter(Boolean)) {
    made.append(typeof child === "string" ? child.replace(UNPRINTABLE, "\ufffd") : child);
  }
  return made;
}

// A word that opens its meaning, if the page has one.
function word(name, className = "word", text = name) {
  const meaning = `word-${name.replaceAll(" ", "-")}`;
  if (!document.getElementById(meaning)) {
    return className === "word" ? text : element("span", { class: className }, text);
  }
  return element("button", { class: className, popovertarget: meaning }, text);
}

function badge(name) {
  return word(name, `badge ${name}`);
}

function decisionBadge(check) {
  const name = DECISIONS[check.decision];
  return word(name === "rejected" ? "rejection" : name, `badge ${check.decision}`, name);
}

function plainWords(name) {
  return name.toLowerCase().replaceAll("_", " ");
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function joined(parts, separator = " · ") {
  return parts.filter(Boolean).map((part, place) => [place ? separator : "", part]);
}

function address(view, parameters) {
  const query = new URLSearchParams(parameters).toString();
  return `#${view}${query && "?"}${query}`;
}

function parsed(hash) {
  const [view, query] = hash.slice(1).split(/\?(.*)/s);
  return { view, filters: new URLSearchParams(query) };
}

// The filters that every view shares.
function scopeOf(filters = parsed(location.hash).filters) {
  const pairs = ["repository", "month"].map((name) => [name, filters.get(name)]);
  return Object.fromEntries(pairs.filter(([, value]) => value));
}

function addressInScope(view, parameters) {
  return address(view, { ...scopeOf(), ...parameters });
}

function narrowedTo(scope, hash) {
  const { view, filters } = parsed(hash);
  for (const [name, value] of Object.entries(scope)) filters.set(name, value);
  return address(view, filters);
}

function withTheLedger(command) {
  return element("p", { class: "quiet" }, "With the ledger at hand: ", element("code", {}, `gate-ledger ${command}`));
}

function linkTo(check, text, finding) {
  const parameters = { id: check.check_id, ...(finding && { finding: finding.finding_id }) };
  return element("a", { href: addressInScope("check", parameters), class: "subject" }, text);
}

function subjectOf(check) {
  return check.title || `Check ${check.check_id.slice(0, 8)}`;
}

function titleOf(finding) {
  return finding.title || `Finding ${finding.finding_id}`;
}

function findingFacts(finding) {
  const facts = [finding.blocking && word("blocking"), finding.severity, finding.place];
  return [badge(finding.fate ?? "unknown"), " ", element("span", { class: "quiet" }, joined(facts))];
}

function fateEvidence(finding) {
  return finding.fate_evidence && element("blockquote", {}, inline(finding.fate_evidence.replace(/^#+ /, "")));
}

// The ledger keeps the opening of the words that a decision rests on. The rest is in the feedback.
function evidenceOf({ evidence, feedback }) {
  if (!evidence || [...evidence].length < LONGEST_EVIDENCE) return evidence;
  const start = feedback?.indexOf(evidence) ?? -1;
  if (start < 0) return `${evidence}…`;
  const rest = feedback.slice(start + evidence.length);
  return evidence + (rest.match(/^.{0,600}?([.!?](?=\s)|$)/mu)?.[0] ?? "…");
}

function resolutionBadge(check) {
  return check.resolution && element("span", { class: `badge ${check.resolution}` }, check.resolution);
}
