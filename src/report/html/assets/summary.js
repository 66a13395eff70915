// Brings to life what the program wrote at the top of a report.

/** @import { Address } from "./address.js" */
/** @import { State } from "./state.js" */
/** @import { Report, Run } from "./types.js" */
import { numbersIn } from "./address.js";
import { html } from "./dom.js";
import { Lens } from "./lens.js";
import { runsOf } from "./runs.js";
import { linkedState, stateParams } from "./state.js";

/**
 * @param {string} selector
 * @param {ParentNode} parent
 */
function allOf(selector, parent = document) {
  return [...parent.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/**
 * Plots the runs of what a finding judged.
 * @param {Report[]} reports
 * @param {HTMLElement} place
 */
function plotFinding(reports, place) {
  const state = linkedState(reports, place.dataset);
  const { fn, node } = state;
  const lens = new Lens(reports[state.benchmark], state);
  const scope = fn < 0 ? "total" : /** @type {"path" | "self" | "inclusive"} */ (place.dataset.scope);
  const column = lens.report.nodes.withRuns.indexOf(node);
  const valueOf = (/** @type {Run} */ run) =>
    scope === "total" ? run.total : scope === "path" ? run.nodeRuns[column] : run[scope][fn];
  const reading =
    scope === "total"
      ? lens.readTotal()
      : scope === "path"
        ? lens.readNode(node, "inclusive")
        : lens.readFunction(fn, scope);
  const part = { total: "", path: ", on this path", self: ", self", inclusive: ", inclusive" }[scope];
  const title = fn < 0 ? lens.wholeName : html("code", {}, lens.name(fn));
  place.replaceChildren(
    html("h3", {}, title, lens.report.ofResults ? "" : part),
    runsOf(lens, valueOf, reading) ?? html("p", { class: "quiet" }, "Its runs are not in this page."),
  );
}

export class Summary {
  /**
   * @param {Report[]} reports
   * @param {Address} address
   * @param {(state: State) => void} onFollow
   */
  constructor(reports, address, onFollow) {
    this.reports = reports;
    this.address = address;
    this.evidence = [...document.querySelectorAll("details")].filter((box) => box.matches(".evidence"));
    this.figures = allOf(".overview > [data-benchmark]");
    for (const box of this.evidence) {
      box.hidden = false;
      box.addEventListener("toggle", () => this.toggled(box));
    }
    for (const link of allOf("a[data-node]")) {
      const state = linkedState(reports, link.dataset);
      const params = Object.entries(stateParams(reports, state)).filter(([, value]) => value !== null);
      link.setAttribute("href", `#${new URLSearchParams(/** @type {string[][]} */ (params))}`);
      link.addEventListener("click", (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        onFollow(state);
      });
    }
  }

  /** The view of the headline, or of the first finding. */
  firstState() {
    return linkedState(this.reports, allOf("h1 a, .finding a")[0]?.dataset ?? {});
  }

  /** @param {HTMLDetailsElement} box */
  toggled(box) {
    if (box.open) for (const place of allOf("section:empty", box)) plotFinding(this.reports, place);
    const open = this.evidence.flatMap((other, i) => (other.open ? [i] : []));
    this.address.set({ open: open.join(".") || null }, false);
  }

  /** Opens the findings that the URL names, and returns the first. */
  openEvidence() {
    const open = numbersIn(this.address.params.get("open")) ?? [];
    this.evidence.forEach((box, i) => (box.open = open.includes(i)));
    return this.evidence.find((box) => box.open);
  }

  /** @param {State} state */
  show({ benchmark, metric }) {
    for (const figures of this.figures) {
      const { dataset } = figures;
      figures.hidden = Number(dataset.benchmark) !== benchmark || Number(dataset.metric ?? metric) !== metric;
    }
    allOf("#suite tbody tr").forEach((row, i) => row.classList.toggle("selected", i === benchmark));
  }
}
