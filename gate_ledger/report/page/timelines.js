"use strict";
// Draws the charts over time for the scope in the address. Vega draws; links lie over its marks.

const DAY = 24 * 60 * 60 * 1000;
const [NARROWEST, WIDEST_PERIOD] = [440, 90]; // pixels
// Each unit of time, with the name of the period that a day is in.
const UNITS = {
  day: (day) => day,
  week: (day) => daysAfter(day, -((new Date(day).getUTCDay() + 6) % 7)),
  month: (day) => day.slice(0, 7),
};
const STEPS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };
const CHARTS = { commits: commitsOverTime, remedy: remedyOverTime, trend: trendOverTime };

function daysAfter(day, count) {
  return new Date(Date.parse(day) + count * DAY).toISOString().slice(0, 10);
}

// The finest unit that fits, and every period from the first day to the last, with its days.
function periodsOver(days, units = Object.keys(UNITS)) {
  const sorted = [...days].sort();
  const span = [];
  for (let day = sorted[0]; day <= sorted.at(-1); day = daysAfter(day, 1)) span.push(day);
  const fits = (unit) => new Set(span.map(UNITS[unit])).size <= HISTORY.charts.most_periods;
  const unit = units.find(fits) ?? "month";
  return { unit, periods: grouped(span, UNITS[unit]) };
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

function periodName(period, unit) {
  return unit === "week" ? `Week of ${period}` : period;
}

function linkToDays(view, scope, days, more) {
  return address(view, { ...Object.fromEntries(scope), ...more, since: days[0], until: days.at(-1) });
}

function commitsOverTime(scope) {
  const commits = chosenCommits(scope).filter((commit) => commit.committed_at);
  const dayOf = (commit) => commit.committed_at.slice(0, 10);
  const { unit, periods } = periodsOver(commits.map(dayOf));
  const byPeriod = grouped(commits, (commit) => UNITS[unit](dayOf(commit)));
  const points = [...periods].flatMap(([period, days]) => {
    const own = byPeriod.get(period) ?? [];
    return HISTORY.charts.tests.map((tests, place) => {
      const count = own.filter((commit) => (commit.tests ?? "unknown") === tests).length;
      const words = `${periodName(period, unit)}, ${TESTS[tests]}: ${count} of ${counted(own.length, "commit")}`;
      return { period, tests, place, count, words, href: linkToDays("commits", scope, days, { tests }) };
    });
  });
  return { title: `Commits by ${unit}, and what their tests said`, periods, points: points.filter((one) => one.count) };
}

function remedyOverTime(scope, { remedy }) {
  const rows = (HISTORY.remedies[remedy]?.days ?? []).filter(([day]) => isInPeriod(day, scope));
  const { unit, periods } = periodsOver(rows.map(([day]) => day));
  const points = [...grouped(rows, ([day]) => UNITS[unit](day))].map(([period, own]) => {
    const [count, total] = [1, 2].map((column) => own.reduce((sum, row) => sum + row[column], 0));
    const chances = `${total.toLocaleString("en")} ${total === 1 ? "opportunity" : "opportunities"}`;
    const words = `${periodName(period, unit)}: ${counted(count, "time")} in ${chances}`;
    const href = linkToDays("occurrences", scope, periods.get(period), { remedy });
    return { period, count, total, rate: count / total, words, href };
  });
  // Points that are all zero have no scale to be drawn on.
  const hasOccurred = points.some((point) => point.count);
  return { title: `Occurrences over opportunities, by ${unit}`, periods, points: hasOccurred ? points : [] };
}

// The month's figures in the chosen scope, counted from the rows that it leads to. No interval is known.
function narrowedPoint(point, scope) {
  const [whole, approved] = [point.href, point.approved].map((hash) => narrowedTo(Object.fromEntries(scope), hash));
  const [total, count] = [whole, approved].map((hash) => chosenChecks(new URLSearchParams(hash.split("?")[1])).length);
  return { period: point.period, count, total, rate: count / total, figure: percent(count / total), href: whole };
}

function trendOverTime(scope, given) {
  const months = JSON.parse(given.points).map((point) => (scope.size ? narrowedPoint(point, scope) : point));
  const points = months.filter((point) => point.total >= FEWEST).map((point) => ({
    ...point,
    words: `${point.period}: ${point.figure} approved, ${point.count} of ${point.total} first tries`,
  }));
  const { periods } = periodsOver(points.map((point) => `${point.period}-01`), ["month"]);
  return { title: "First tries that reviews approved, by month", periods, points };
}

async function drawn(kind, { periods, points }, room) {
  const width = Math.min(room, Math.max(NARROWEST, WIDEST_PERIOD * periods.size));
  const spec = { ...structuredClone(HISTORY.charts[kind]), width, background: null };
  spec.data.values = structuredClone(points);
  for (const layer of spec.layer) layer.encoding.x.scale.domain = [...periods.keys()];
  const holder = element("div", {});
  // With `ast`, Vega interprets its expressions, since the page's policy forbids eval.
  const options = { mode: "vega-lite", renderer: "svg", actions: false, ast: true, tooltip: false };
  (await vegaEmbed(holder, spec, options)).finalize();
  const picture = holder.querySelector("svg");
  picture.ariaHidden = "true";
  return picture;
}

// A link over each mark, in the order of the points. Its place is a share, so that it can be scaled.
function linksOver(picture, points) {
  const whole = picture.getBoundingClientRect();
  const marks = [...picture.querySelectorAll(".role-mark:is(.mark-rect, .mark-symbol) > path")];
  const byAddress = new Map(marks.map((mark) => [mark.__data__.datum.href, mark]));
  return points.map((point, place) => {
    const box = byAddress.get(point.href).getBoundingClientRect();
    const link = element("a", { href: point.href, "aria-label": point.words, tabindex: place ? -1 : 0 });
    link.style.left = `${(100 * (box.left + box.width / 2 - whole.left)) / whole.width}%`;
    link.style.top = `${(100 * (box.top + box.height / 2 - whole.top)) / whole.height}%`;
    link.style.width = `${(100 * box.width) / whole.width}%`;
    link.style.height = `${(100 * box.height) / whole.height}%`;
    return link;
  });
}

// A chart is one stop for the Tab key, and the arrow keys move among its points.
function moveAmong(links, event) {
  const next = links[links.indexOf(event.target) + STEPS[event.key]];
  if (event.key in STEPS) event.preventDefault();
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

// It is drawn when it comes into the layout, and again when its width or the scope changes.
class TimeChart extends HTMLElement {
  connectedCallback() {
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this);
  }

  async draw() {
    const scope = new URLSearchParams(scopeOf(currentAddress().filters));
    const [kind, width] = [this.dataset.chart, this.clientWidth];
    const wanted = `${width} ${scope}`;
    if (!width || !window.vegaEmbed || wanted === this.wanted) return;
    this.wanted = wanted;
    const chart = CHARTS[kind](scope, this.dataset);
    const picture = chart.periods.size > 1 && chart.points.length && (await drawn(kind, chart, width));
    if (wanted !== this.wanted) return;
    if (!this.clientWidth) this.wanted = null; // it was hidden meanwhile, and cannot be measured
    else if (picture) this.show(picture, chart);
    else this.replaceChildren();
  }

  show(picture, { title, points }) {
    const plot = element("div", { class: "plot", role: "group", "aria-label": `${title}. Use the arrow keys.` }, picture);
    const caption = element("p", { class: "readout" }, title);
    this.replaceChildren(plot, caption);
    const links = linksOver(picture, points);
    plot.append(...links);
    plot.addEventListener("keydown", (event) => moveAmong(links, event));
    const tell = (target) => (caption.textContent = links.includes(target) ? target.ariaLabel : title);
    for (const name of ["pointerover", "focusin"]) plot.addEventListener(name, (event) => tell(event.target));
    for (const name of ["pointerleave", "focusout"]) plot.addEventListener(name, () => tell(null));
  }
}

customElements.define("time-chart", TimeChart);
for (const name of ["hashchange", "change"]) {
  addEventListener(name, () => {
    requestAnimationFrame(() => document.querySelectorAll("time-chart").forEach((chart) => chart.draw()));
  });
}
