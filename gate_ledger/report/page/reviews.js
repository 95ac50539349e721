"use strict";
// Sets out a review for reading. Reviewers write loose Markdown or JSON, and what is not plainly
// markup stays as it is, such as `List<String>` or `__init__`. Nothing becomes a link or an image.

const INLINE = new RegExp(
  [
    /(?<ticks>`{1,3})(?<code>[^`].{0,1000}?)\k<ticks>(?!`)/,
    /\\(?<escaped>[\\`*_[\]()#|<>~!-])/,
    /\*\*(?<strong>[^\s/].{0,600}?)\*\*/,
    /(?<![^\s(])(?<mark>[*_])(?<stressed>[^\s*_./][^*_`\n]{0,200})(?<!\s)\k<mark>(?![^\s).,:;])/,
    /!\[(?<image>[^\]\n]{0,200})\]\([^\s)]{1,2000}\)/,
    /(?<![\w\]])\[(?<label>[^\]\n]{1,200})\]\((?<target>[^\s)]{1,2000})\)/,
    /&(?<entity>lt|gt|amp|quot|nbsp|#39);/,
    /(?<wrapper><\/?(?:sub|sup)>)/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);
const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"', nbsp: " ", "#39": "'" };
const FENCE = /^\s*(`{3,}|~{3,})[^`]*$/;
const TABLE_RULE = /^\s*\|[ :|-]*-[ :|-]*$/;
// Review bots fold their comments with these.
const FOLDS = /^\s*(<\/?(details|blockquote)>\s*)+|(<\/?(details|blockquote)>\s*){1,9}$/g;

function inlinePart({ code, escaped, strong, stressed, image, label, target, entity }) {
  if (code) return element("code", {}, code);
  if (strong) return element("strong", {}, inline(strong));
  if (stressed) return element("em", {}, stressed);
  if (label) return [inline(label), element("span", { class: "quiet" }, ` (${target})`)];
  return escaped ?? image ?? ENTITIES[entity];
}

function inline(text) {
  const parts = [];
  let start = 0;
  for (const found of text.matchAll(INLINE)) {
    parts.push(text.slice(start, found.index), inlinePart(found.groups));
    start = found.index + found[0].length;
  }
  return [...parts, text.slice(start)];
}

function lineBlock(whole) {
  const line = whole.replace(FOLDS, "");
  if (!line.trim()) return null;
  if (/^\s*[-*_=]{3,}\s*$/.test(line)) return element("hr", {});
  const heading = line.match(/^#{1,6} (.*)/) ?? line.match(/^\s*<summary>(.*)<\/summary>\s*$/);
  if (heading) return element("h4", {}, inline(heading[1]));
  if (line.startsWith(">")) return element("blockquote", {}, lineBlock(line.replace(/^[> ]+/, "")));
  const [, indent, bullet, item] = line.match(/^(\s*)([-*+]|\d{1,3}[.)]) (.*)/) ?? [];
  if (!bullet) return element("p", {}, inline(line));
  const style = `--depth: ${Math.min(indent.length >> 1, 4)}`;
  return element("p", { class: "item", style }, bullet.replace(/[-*+]/, "•"), " ", inline(item));
}

function tableBlock([head, , ...rows]) {
  const cells = (line) => line.trim().replace(/^\||\|$/g, "").split(/(?<!\\)\|/);
  const headers = cells(head).map((cell) => cell.trim());
  const cell = (text, place) => {
    const attributes = { "data-header": headers[place] ?? "" };
    return element("td", attributes, element("span", {}, inline(text.trim())));
  };
  const top = element("tr", {}, headers.map((text) => element("th", {}, inline(text))));
  const body = rows.map((row) => element("tr", {}, cells(row).map(cell)));
  const table = element("table", {}, element("thead", {}, top), element("tbody", {}, body));
  return element("div", { class: "scroll" }, table);
}

// Removes and returns the first lines, as far as the one that `isEnd` accepts.
function takeUntil(lines, isEnd) {
  const end = lines.findIndex(isEnd);
  return lines.splice(0, end < 0 ? lines.length : end);
}

function nextBlock(lines) {
  if (TABLE_RULE.test(lines[1] ?? "") && lines[0].trim().startsWith("|")) {
    return tableBlock(takeUntil(lines, (line) => !line.trim().startsWith("|")));
  }
  const first = lines.shift();
  const fence = first.match(FENCE)?.[1];
  if (!fence) return lineBlock(first);
  const code = takeUntil(lines, (line) => line.trim().startsWith(fence)).join("\n");
  lines.shift();
  return (code.includes('"findings"') && jsonBlock(code)) || element("pre", {}, code);
}

function markdownBlocks(text) {
  const [lines, blocks] = [text.split(/\r?\n/), []];
  while (lines.length) blocks.push(nextBlock(lines));
  return blocks;
}

function valueBlock(value) {
  if (typeof value === "string") return markdownBlocks(value);
  if (value === null || typeof value !== "object" || !Object.keys(value).length) {
    return element("p", {}, JSON.stringify(value));
  }
  if (Array.isArray(value)) return value.map(valueBlock);
  const pair = ([name, inner]) => [element("dt", {}, name), element("dd", {}, valueBlock(inner))];
  return element("dl", {}, Object.entries(value).map(pair));
}

function jsonBlock(text) {
  try {
    return /^\s*[[{]/.test(text) && valueBlock(JSON.parse(text));
  } catch {
    return null;
  }
}

function readable(text) {
  return element("div", { class: "prose" }, jsonBlock(text) || markdownBlocks(text));
}
