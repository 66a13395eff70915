// The switches and lists above the flame graph.

/** @import { State } from "./state.js" */
/** @import { Report } from "./types.js" */
import { byId, html } from "./dom.js";

/**
 * @param {string} id
 * @param {string[]} labels
 * @param {number} first The value of the first option.
 */
function offer(id, labels, first = 0) {
  byId(id, HTMLSelectElement).replaceChildren(...labels.map((label, i) => html("option", { value: first + i }, label)));
  byId(`${id}-choice`, HTMLLabelElement).hidden = labels.length < 2;
}

export class Controls {
  /**
   * @param {Report[]} reports
   * @param {(name: string, value: string) => void} onInput
   */
  constructor(reports, onInput) {
    this.reports = reports;
    this.form = byId("controls", HTMLFormElement);
    this.search = byId("search", HTMLInputElement);
    this.benchmark = -1;
    offer(
      "benchmark",
      reports.map(({ name }) => name),
    );
    this.form.addEventListener("submit", (event) => event.preventDefault());
    this.form.addEventListener("input", (event) => {
      const { name, value } = /** @type {HTMLInputElement | HTMLSelectElement} */ (event.target);
      onInput(name, value);
    });
  }

  /** @param {State} state */
  show({ benchmark, metric, side, view, measure, share, search }) {
    if (benchmark !== this.benchmark) this.offerFor(this.reports[benchmark]);
    this.benchmark = benchmark;
    const values = { benchmark, metric, side, view, measure, scale: share ? "share" : "absolute", search };
    for (const [name, value] of Object.entries(values)) {
      const control = /** @type {HTMLSelectElement | RadioNodeList} */ (this.form.elements.namedItem(name));
      if (control.value !== String(value)) control.value = String(value);
    }
  }

  /** @param {Report} report */
  offerFor({ metrics, sides, ofResults }) {
    offer(
      "metric",
      metrics.map(({ name }) => name),
    );
    offer(
      "side",
      sides.slice(1).map(({ name, label }) => `${name}: ${label}`),
      1,
    );
    this.search.ariaLabel = ofResults ? "Search benchmarks" : "Search functions";
    this.search.placeholder = `${this.search.ariaLabel}  /`;
  }
}
