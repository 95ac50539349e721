"use strict";
// Shows the view that the address names, and returns to the same place on Back.

const OVERVIEW = document.getElementById("overview");
const VIEW = document.getElementById("view");

function currentAddress() {
  const [view, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { view, filters: new URLSearchParams(query) };
}

function remember(state) {
  history.replaceState({ ...history.state, ...state }, "");
}

// The views keep the chosen repository and month between them.
function markNavigation(view, filters) {
  for (const link of document.querySelectorAll("nav a")) {
    link.dataset.view ??= link.hash.slice(1);
    link.href = address(link.dataset.view, scopeOf(filters));
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
}

function showAddress() {
  const { view, filters } = currentAddress();
  const isList = Object.hasOwn(LISTS, view);
  OVERVIEW.hidden = isList || view === "check" || view === "commit";
  VIEW.hidden = !OVERVIEW.hidden;
  markNavigation(view, filters);
  if (isList) showList(view, filters, VIEW);
  else if (view === "check") showCheck(filters, VIEW);
  else if (view === "commit") showCommit(filters, VIEW);
  else showScope(filters);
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

SCOPE.addEventListener("change", ({ target }) => {
  const { filters } = currentAddress();
  filters.set(target.name, target.value);
  history.pushState(null, "", address("", scopeOf(filters)));
  showScope(filters);
  markNavigation("", filters);
});
history.scrollRestoration = "manual";
document.addEventListener("click", rememberPlace);
addEventListener("hashchange", showAddress);
document.documentElement.classList.add("has-script");
document.getElementById("notes").textContent = DATA.notes.join(" ");
showAddress();
