"use strict";
// The times that one remedy's problem occurred, to which the points of its chart lead.

LISTS.occurrences = { noun: "row", choose: chosenOccurrences, show: occurrenceRow, fields: periodFields, entry: remedyEntry };

function chosenOccurrences(filters) {
  const [remedy, isInPlace] = [DATA.remedies[filters.get("remedy")], placeFilter(filters)];
  return remedy?.occurrences?.filter((one) => isInPlace(remedy.repository, one.at)) ?? [];
}

function remedyEntry(filters) {
  const id = filters.get("remedy");
  const problem = document.getElementById(`remedy-${id}`)?.querySelector("h3");
  return element("div", {}, problem?.cloneNode(true), withTheLedger(`remedies ${id}`));
}

// It is a check, a commit or some other call. One row may stand for several times on one day.
function occurrenceRow(one) {
  const check = BY_ID.get(one.check_id);
  const commit = one.call && DATA.commits.find((other) => other.tool_use_id === one.call);
  const took = one.seconds && counted(one.seconds, "second") + (one.times > 1 ? " in all" : "");
  const facts = [one.session && `Session ${one.session}`, took];
  const plain = [
    element("p", { class: "subject", tabindex: -1 }, joined([one.subject, one.at])),
    one.error && element("blockquote", {}, one.error),
    element("p", { class: "quiet" }, joined(facts)),
  ];
  const row = check ? checkRow(check) : commit ? commitRow(commit) : element("li", {}, plain);
  const more = `And ${counted(one.times - 1, "more time")} on that day.`;
  if (one.times > 1) row.append(element("p", { class: "quiet" }, more));
  return row;
}
