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
  const fits = (unit) => new Set(span.map(UNITS[unit])).size <= DATA.charts.most_periods;
  const unit = units.find(fits) ?? "month";
  return { unit, periods: grouped(span, UNITS[unit]) };
}

function periodName(period, unit) {
  return unit === "week" ? `Week of ${period}` : period;
}

function linkToDays(view, scope, days, more) {
  return address(view, { ...scope, ...more, since: days[0], until: days.at(-1) });
}

function commitsOverTime(scope) {
  const commits = chosenCommits(new URLSearchParams(scope)).filter((commit) => commit.committed_at);
  const dayOf = (commit) => commit.committed_at.slice(0, 10);
  const { unit, periods } = periodsOver(commits.map(dayOf));
  const byPeriod = grouped(commits, (commit) => UNITS[unit](dayOf(commit)));
  const points = [...periods].flatMap(([period, days]) => {
    const own = byPeriod.get(period) ?? [];
    return DATA.charts.tests.map((tests, place) => {
      const count = own.filter((commit) => (commit.tests ?? "unknown") === tests).length;
      const words = `${periodName(period, unit)}, ${TESTS[tests]}: ${count} of ${counted(own.length, "commit")}`;
      return { period, tests, place, count, words, href: linkToDays("commits", scope, days, { tests }) };
    });
  });
  return { title: `Commits by ${unit}, and what their tests said`, periods, points: points.filter((one) => one.count) };
}

function remedyOverTime(scope, chart) {
  const { remedy } = chart.dataset;
  const rows = DATA.remedies[remedy].days.filter(([day]) => day.startsWith(scope.month ?? ""));
  const { unit, periods } = periodsOver(rows.map(([day]) => day));
  const points = [...grouped(rows, ([day]) => UNITS[unit](day))].map(([period, own]) => {
    const [count, total] = [1, 2].map((column) => sum(own.map((row) => row[column])));
    const chances = `${total.toLocaleString("en")} ${total === 1 ? "opportunity" : "opportunities"}`;
    const words = `${periodName(period, unit)}: ${counted(count, "time")} in ${chances}`;
    const href = linkToDays("occurrences", scope, periods.get(period), { remedy });
    return { period, count, total, rate: count / total, words, href };
  });
  // Points that are all zero have no scale to be drawn on.
  const hasOccurred = points.some((point) => point.count);
  return { title: `Occurrences over opportunities, by ${unit}`, periods, points: hasOccurred ? points : [] };
}

// It is drawn from the rows of its card, which has one for each month.
function trendOverTime(scope, chart) {
  const points = [...chart.parentElement.querySelectorAll(".whole .caption")].flatMap((caption) => {
    const [approved, all] = caption.querySelectorAll("a");
    const [period, rows] = [caption.firstChild.textContent, rowsBehind(all, scope)];
    if (rows.length < FEWEST) return [];
    const rate = rateOf(rowsBehind(approved, scope), rows);
    const words = `${period}: ${rate.figure} approved, ${rate.count} of ${rate.total} first tries`;
    return { ...rate, period, words, href: narrowedTo(scope, all.hash) };
  });
  const { periods } = periodsOver(points.map((point) => `${point.period}-01`), ["month"]);
  return { title: "First tries that reviews approved, by month", periods, points };
}

async function drawn(kind, { periods, points }, room) {
  const width = Math.min(room, Math.max(NARROWEST, WIDEST_PERIOD * periods.size));
  const spec = { ...structuredClone(DATA.charts[kind]), width, background: null };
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
    const [scope, kind, width] = [scopeOf(), this.dataset.chart, this.clientWidth];
    const wanted = JSON.stringify([width, scope]);
    if (!width || !window.vegaEmbed || wanted === this.wanted) return;
    this.wanted = wanted;
    const chart = CHARTS[kind](scope, this);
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
