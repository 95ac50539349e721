"use strict";
// Shows the view that the address names, and returns to the same place on Back.

const OVERVIEW = document.getElementById("overview");
const VIEW = document.getElementById("view");
const SINGLES = { check: checkInFull, commit: commitInFull };

function remember(state) {
  history.replaceState({ ...history.state, ...state }, "");
}

// The views keep the chosen repository and month between them.
function showScope(view, scope) {
  for (const link of document.querySelectorAll("nav a")) {
    link.dataset.view ??= link.hash.slice(1);
    link.href = address(link.dataset.view, scope);
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
  for (const menu of SCOPE.querySelectorAll("select")) menu.value = scope[menu.name] ?? "";
  SCOPE.hidden = Object.hasOwn(SINGLES, view);
  document.body.classList.toggle("has-month", "month" in scope);
  for (const one of inOverview("[data-month]")) one.hidden = one.dataset.month !== scope.month;
}

function showAddress() {
  const { view, filters } = parsed(location.hash);
  const [isList, isSingle] = [LISTS, SINGLES].map((views) => Object.hasOwn(views, view));
  OVERVIEW.hidden = isList || isSingle;
  VIEW.hidden = !OVERVIEW.hidden;
  showScope(view, scopeOf(filters));
  if (isList) showList(view, filters, VIEW);
  else if (isSingle) VIEW.replaceChildren(SINGLES[view](filters));
  else showOverview(filters);
  for (const chart of inOverview("time-chart")) chart.draw?.();
}

function arrive() {
  showAddress();
  takePlace(OVERVIEW.hidden ? VIEW : OVERVIEW);
}

// Scrolls and moves the keyboard's focus: to the link that was followed from here, if one was.
function takePlace(shown) {
  const { scroll, link } = history.state ?? {};
  const finding = shown.querySelector(".chosen");
  const start = shown.querySelectorAll("a")[link] ?? finding ?? shown.querySelector("h1");
  start.focus({ preventScroll: true });
  if (finding && scroll === undefined) finding.scrollIntoView();
  else scrollTo(0, scroll ?? 0);
}

function rememberPlace(event) {
  const link = event.target.closest("a");
  const links = [...(OVERVIEW.hidden ? VIEW : OVERVIEW).querySelectorAll("a")];
  if (link) remember({ scroll: scrollY, link: links.indexOf(link) });
}

async function start() {
  await readData();
  SCOPE.addEventListener("change", ({ target }) => {
    applyFilter(target);
    showAddress();
  });
  history.scrollRestoration = "manual";
  document.addEventListener("click", rememberPlace);
  addEventListener("hashchange", arrive);
  document.getElementById("notes").textContent = aboutLeftOut();
  document.documentElement.classList.add("has-script");
  arrive();
  customElements.define("time-chart", TimeChart);
}

start();
