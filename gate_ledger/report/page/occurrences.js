"use strict";
// The times that one remedy's problem occurred, to which the points of its chart lead.

const BY_CALL = new Map(COMMITS.map((commit) => [commit.tool_use_id, commit]));

LISTS.occurrences = {
  title: "Occurrences",
  noun: "row",
  choose: chosenOccurrences,
  show: occurrenceRow,
  entry: remedyEntry,
  form: (filters) => element("div", { class: "filters" }, periodFields(filters)),
};

function chosenOccurrences(filters) {
  const all = HISTORY.remedies[filters.get("remedy")]?.occurrences ?? [];
  return all.filter((one) => isInPeriod(one.at, filters));
}

function remedyEntry(filters) {
  const id = filters.get("remedy");
  const command = element("code", {}, `gate-ledger remedies ${id}`);
  return element(
    "div",
    {},
    element("p", {}, HISTORY.remedies[id]?.problem),
    element("p", { class: "quiet" }, "With the ledger at hand: ", command),
  );
}

// It is a check, a commit or some other call. One row may stand for several times on one day.
function occurrenceRow(one) {
  const [check, commit] = [BY_ID.get(one.check_id), one.call && BY_CALL.get(one.call)];
  const plain = [
    element("p", { class: "subject", tabindex: -1 }, one.at),
    one.error && element("blockquote", {}, one.error),
    one.session && element("p", { class: "quiet" }, `Session ${one.session}`),
  ];
  const row = check ? checkRow(check) : commit ? commitRow(commit) : element("li", {}, plain);
  const more = `And ${counted(one.times - 1, "more time")} on that day.`;
  if (one.times > 1) row.append(element("p", { class: "quiet" }, more));
  return row;
}
