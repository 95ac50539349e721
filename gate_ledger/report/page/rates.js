"use strict";
// The rates of a chosen repository and month, which are too many to work out beforehand.
// The method is that of estimates/rates.py, and a browser test holds the two together.

const Z = 1.959963984540054;
const AS_NORMAL = 500; // degrees of freedom

function sum(numbers) {
  return numbers.reduce((all, one) => all + one, 0);
}

// The chance that Student's t is nearer to zero than this.
function withinT(t, freedom) {
  const [angle, isOdd] = [Math.atan(t / Math.sqrt(freedom)), freedom % 2];
  let [term, total] = [isOdd ? Math.cos(angle) : 1, 0];
  for (let power = isOdd; power < freedom - 1; power += 2) {
    total += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * total) : Math.sin(angle) * total;
}

function tQuantile(freedom) {
  if (freedom > AS_NORMAL) return Z;
  let [low, high] = [0, 4096];
  while (high - low > 1e-4) {
    const middle = (low + high) / 2;
    [low, high] = withinT(middle, freedom) < 0.95 ? [middle, high] : [low, middle];
  }
  return high;
}

// How many independent rows these are worth, since the rows of one session tend to be alike.
function effectiveSize(hits, rows) {
  const [n, p] = [rows.length, hits.length / rows.length];
  const [hitsOf, rowsOf] = [hits, rows].map((some) => grouped(some, (row) => row.session));
  const tallies = [...rowsOf].map(([session, own]) => [hitsOf.get(session)?.length ?? 0, own.length]);
  const ifAllAlike = n ** 2 / sum(tallies.map(([, total]) => total ** 2));
  if (tallies.length === 1 || p === 0 || p === 1) return ifAllAlike;
  const spread = sum(tallies.map(([count, total]) => (count - p * total) ** 2));
  const variance = ((spread / n ** 2) * tallies.length) / (tallies.length - 1);
  const estimate = Math.min(n, (p * (1 - p)) / variance);
  return Math.max(ifAllAlike, estimate * (Z / tQuantile(tallies.length - 1)) ** 2);
}

function inHundredths(share) {
  return (100 * share).toLocaleString("en", { maximumFractionDigits: 0, roundingMode: "halfEven" });
}

// Rounding must not turn "nearly all" into "all", or "a few" into "none".
function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${inHundredths(share)}%`;
}

// The share of the rows that are hits, with Wilson's 95% interval.
function rateOf(hits, rows) {
  const [rate, n] = [hits.length / rows.length, effectiveSize(hits, rows)];
  const centre = rate + Z ** 2 / (2 * n);
  const half = Z * Math.sqrt((rate * (1 - rate)) / n + Z ** 2 / (4 * n ** 2));
  const [low, high] = [Math.max(centre - half, 0), centre + half].map((end) => end / (1 + Z ** 2 / n));
  const figure = `${percent(rate)} (${inHundredths(low)}–${inHundredths(high)})`;
  return { count: hits.length, total: rows.length, rate, low, high, figure };
}
