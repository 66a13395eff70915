// Starts the page of `show`, `diff` and `gate`. The summary above the explorer is complete without it.

/** @import { Report } from "./types.js" */
import { byId, pageData } from "./dom.js";
import { Explorer } from "./explorer.js";
import { startTheme } from "./theme.js";

function startReport() {
  const report = /** @type {Report} */ (pageData());
  const section = byId("explorer", HTMLElement);
  section.hidden = false;
  section.classList.toggle("single", report.sides.length === 1);
  section.classList.toggle("estimated", report.estimated);

  const explorer = new Explorer(report);
  startTheme(() => explorer.flame.draw());

  for (const link of document.querySelectorAll("a")) {
    if (link.dataset.node === undefined) continue;
    link.addEventListener("click", (event) => {
      event.preventDefault();
      explorer.follow(link.dataset);
      section.scrollIntoView();
      explorer.flame.window.focus({ preventScroll: true });
    });
  }
  const first = document.querySelector("h1 a, .finding a");
  if (first instanceof HTMLElement) explorer.follow(first.dataset);
  else explorer.set({ measure: report.sides.length === 1 ? "self" : "inclusive" });
}

startReport();
