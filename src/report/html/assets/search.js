// The functions that match what the reader typed, and what they cost together.

/** @import { Lens } from "./lens.js" */
import { percent } from "./format.js";
import { outermostNodes } from "./frames.js";
import { known } from "./lens.js";

/** @param {number[]} values */
function total(values) {
  return values.reduce((sum, value) => sum + value, 0);
}

export class Search {
  /**
   * @param {Lens} lens
   * @param {string} text
   */
  constructor(lens, text) {
    const { functions, places } = lens.report;
    this.lens = lens;
    this.query = text.trim().toLowerCase();
    const holds = (/** @type {string | undefined} */ name) => name?.toLowerCase().includes(this.query);
    /** All that either side has, if nothing was typed. */
    this.found = [...functions.name.keys()].filter(
      (fn) =>
        !(lens.notInBase.has(fn) && lens.notInHead.has(fn)) &&
        (holds(functions.name[fn]) || holds(functions.oldName[fn]) || holds(places[functions.module[fn]])),
    );
    /** Null if nothing was typed. */
    this.matches = this.query ? new Set(this.found) : null;
  }

  /** The function that has the very name, if any does. */
  exact() {
    return this.found.find((fn) => this.lens.name(fn).toLowerCase() === this.query);
  }

  /** The nodes of the matches. A run of recursive calls counts as its first. */
  nodes() {
    const { fn, parent } = this.lens.report.nodes;
    return [...fn.keys()].filter((node) => this.matches?.has(fn[node]) && fn[parent[node]] !== fn[node]);
  }

  /**
   * Bounds on the matches' cost in the head. Where paths are folded away, the page cannot tell how far the inclusive
   * costs of several functions overlap.
   */
  cost() {
    const { head, report, choice } = this.lens;
    const own = total(this.found.map((fn) => known(head.self[fn])));
    if (choice.measure === "self") return [own, own];
    const each = this.found.map((fn) => known(head.inclusive[fn]));
    if (each.length === 1) return [each[0], each[0]];
    const nodes = outermostNodes(report.nodes, (fn) => this.matches?.has(fn) ?? false);
    const inPage = total(nodes.map((node) => head.nodeInclusive[node] ?? 0));
    const least = each.reduce((a, b) => Math.max(a, b), Math.max(own, inPage));
    return [least, report.pathsFolded ? Math.min(total(each), known(head.total)) : least];
  }

  tally() {
    const { head, report, choice } = this.lens;
    const count = this.found.length;
    const scope = report.functionsFolded ? " in this page" : "";
    if (!this.matches) return "";
    if (count === 0) return `No match${scope}`;
    const counted = `${count.toLocaleString("en")} ${this.lens.rowNoun}${count === 1 ? "" : "s"}${scope}`;
    const shares = new Set(this.cost().map((cost) => percent(cost / known(head.total))));
    if (report.ofResults || shares.has("?")) return counted;
    const whole = this.lens.comparison ? this.lens.headName : "the total";
    return `${counted}, ${[...shares].join(" to ")} of ${whole} (${choice.measure})`;
  }
}
