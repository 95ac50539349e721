"use strict";
// Paper cannot be unfolded, so the folds are open while the page is printed.

addEventListener("beforeprint", () => {
  const folds = [...document.querySelectorAll("details:not([open])")];
  for (const fold of folds) fold.open = true;
  addEventListener("afterprint", () => folds.forEach((fold) => (fold.open = false)), { once: true });
});
