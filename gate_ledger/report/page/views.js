"use strict";
// Shows the view that the address names, and returns to the same place on Back.

const OVERVIEW = document.getElementById("overview");
const VIEW = document.getElementById("view");
const SWITCH = document.getElementById("switch");

function currentAddress() {
  const [view, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { view, filters: new URLSearchParams(query) };
}

function remember(state) {
  history.replaceState({ ...history.state, ...state }, "");
}

function showTop(repository) {
  const chosen = topOf(repository) ?? topOf(null);
  for (const top of document.querySelectorAll(".top")) top.hidden = top !== chosen;
  if (SWITCH) SWITCH.value = chosen.dataset.repository;
}

// The views keep the chosen repository between them.
function markNavigation(view, repository) {
  for (const link of document.querySelectorAll("nav a")) {
    link.dataset.view ??= link.hash.slice(1);
    link.href = address(link.dataset.view, repository ? { repository } : {});
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
}

function showAddress() {
  const { view, filters } = currentAddress();
  const isList = Object.hasOwn(LISTS, view);
  OVERVIEW.hidden = isList || view === "check" || view === "commit";
  VIEW.hidden = !OVERVIEW.hidden;
  markNavigation(view, filters.get("repository"));
  if (isList) showList(view, filters, VIEW);
  else if (view === "check") showCheck(filters, VIEW);
  else if (view === "commit") showCommit(filters, VIEW);
  else showTop(filters.get("repository"));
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

SWITCH?.addEventListener("change", () => {
  history.pushState(null, "", address("", SWITCH.value ? { repository: SWITCH.value } : {}));
  showTop(SWITCH.value);
  markNavigation("", SWITCH.value);
});
history.scrollRestoration = "manual";
document.addEventListener("click", rememberPlace);
addEventListener("hashchange", showAddress);
document.documentElement.classList.add("has-script");
document.getElementById("notes").textContent = DATA.notes.join(" ");
showAddress();
