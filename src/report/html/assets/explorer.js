// Ties the controls, the flame graph, the details and the table to one selection.

/** @import { Frame, View } from "./frames.js" */
/** @import { Choice } from "./lens.js" */
/** @import { Report } from "./types.js" */
import { details } from "./details.js";
import { byId, html } from "./dom.js";
import { Flame } from "./flame.js";
import { percent } from "./format.js";
import { Frames, outermostNodes } from "./frames.js";
import { Lens, known } from "./lens.js";
import { Table } from "./table.js";

export class Explorer {
  /** @param {Report} report */
  constructor(report) {
    this.report = report;
    this.form = byId("controls", HTMLFormElement);
    this.search = byId("search", HTMLInputElement);
    this.offer(
      "metric",
      report.metrics.map((metric, i) => [i, metric.name]),
    );
    this.offer(
      "side",
      report.sides.map((label, i) => /** @type {const} */ ([i, label])).slice(report.sides.length > 1 ? 1 : 0),
    );

    /** The chosen function, and its node in the call tree or -1. */
    this.fn = -1;
    this.node = 0;
    this.lens = new Lens(report, this.choice());
    this.frames = new Frames(this.lens, "tree", -1);
    this.flame = new Flame(this.frames, (frame) => this.select(frame.fn, frame));
    this.table = new Table(this.lens, (fn) => this.pickFunction(fn));
    /** @type {number[]} The nodes that Enter in the search field steps through. */
    this.hits = [];
    this.listen();
  }

  /**
   * @param {string} id
   * @param {(readonly [number, string])[]} options
   */
  offer(id, options) {
    const select = byId(id, HTMLSelectElement);
    select.replaceChildren(...options.map(([value, label]) => html("option", { value }, label)));
    byId(`${id}-choice`, HTMLLabelElement).hidden = options.length < 2;
  }

  /** @param {string} name */
  control(name) {
    return /** @type {HTMLSelectElement | RadioNodeList} */ (this.form.elements.namedItem(name));
  }

  /** @returns {Choice} */
  choice() {
    return {
      metric: Number(this.control("metric").value),
      side: Number(this.control("side").value),
      measure: this.control("measure").value === "self" ? "self" : "inclusive",
      share: this.control("scale").value === "share",
    };
  }

  listen() {
    this.form.addEventListener("submit", (event) => event.preventDefault());
    this.form.addEventListener("input", (event) => (event.target === this.search ? this.filter() : this.refresh()));
    this.search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.nextHit(event.shiftKey ? -1 : 1);
    });
    document.addEventListener("keydown", (event) => this.shortcut(event));
  }

  /** @param {KeyboardEvent} event */
  shortcut(event) {
    const typing = event.target === this.search || event.target instanceof HTMLSelectElement;
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const { measure, share } = this.lens.choice;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      "/": () => this.search.select(),
      t: () => this.set({ view: "tree" }),
      r: () => this.set({ view: "callers" }),
      e: () => this.set({ view: "callees" }),
      s: () => this.set({ measure: measure === "self" ? "inclusive" : "self" }),
      a: () => this.set({ scale: share ? "absolute" : "share" }),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** @param {Record<string, string>} settings By the name of their control. */
  set(settings) {
    for (const [name, value] of Object.entries(settings)) this.control(name).value = value;
    this.refresh();
  }

  refresh() {
    this.lens = new Lens(this.report, this.choice());
    this.filter();
    // Callers and callees need a function. Failing a choice, the first in the table will do.
    if (this.control("view").value !== "tree" && this.fn < 0) [this.fn, this.node] = [this.table.rows[0]?.fn ?? -1, -1];
    if (this.fn < 0) this.control("view").value = "tree";
    this.showGraph(true);
  }

  showGraph(keepZoom = false) {
    const view = /** @type {View} */ (this.control("view").value);
    const zoomed = keepZoom && view === "tree" && this.frames.view === "tree" ? this.flame.focus.node : 0;
    this.frames = new Frames(this.lens, view, this.fn);
    this.flame.show(this.frames);
    byId("graph-title", HTMLElement).textContent = this.title();
    byId("explorer", HTMLElement).dataset.measure = this.lens.choice.measure;

    const frame = view === "tree" ? this.frameInTree() : this.frames.root;
    if (frame) this.flame.reveal(frame, zoomed > 0 ? this.frames.frameOf(zoomed) : null);
    this.select(this.fn, frame);
  }

  /** The chosen node's frame, or else the widest of the chosen function, if the page has either. */
  frameInTree() {
    const node = this.node >= 0 ? this.node : this.frames.byRoom(this.frames.nodesOf(this.fn))[0];
    const frame = node === undefined ? null : this.frames.frameOf(node);
    return frame?.fn === this.fn ? frame : null;
  }

  title() {
    const { lens, frames } = this;
    if (lens.head.nodeInclusive.length === 0) return `The profiles give no call paths for ${lens.metric.name}`;
    if (frames.view === "tree") return "Call tree";
    const title = `${frames.view === "callers" ? "Callers" : "Callees"} of ${lens.name(this.fn)}`;
    const whole = lens.readFunction(this.fn, frames.selfOnly ? "self" : "inclusive");
    const held = (frames.root.sum.base + frames.root.sum.head) / (whole.base + whole.head);
    return held < 0.995 ? `${title}: the paths in this page hold ${percent(held)} of its cost` : title;
  }

  /**
   * @param {number} fn
   * @param {Frame | null} frame
   */
  select(fn, frame) {
    if (fn !== this.fn || this.frames.view === "tree")
      this.node = this.frames.view === "tree" ? (frame?.node ?? -1) : -1;
    this.fn = fn;
    byId("details", HTMLElement).replaceChildren(...details(this.frames, fn, frame));
    this.table.select(fn);
  }

  /** @param {number} fn */
  pickFunction(fn) {
    [this.fn, this.node] = [fn, -1];
    this.showGraph();
    byId("graph", HTMLElement).scrollIntoView({ block: "nearest" });
  }

  /**
   * Shows what a link in the summary points at.
   * @param {DOMStringMap} link
   */
  follow({ metric = "0", side = "0", node = "0" }) {
    this.node = Number(node);
    this.fn = this.report.nodes.fn[this.node];
    this.search.value = "";
    this.flame.zoomOut();
    this.set({ metric, side, view: "tree", measure: "inclusive" });
  }

  filter() {
    const query = this.search.value.trim().toLowerCase();
    const { functions, places, nodes } = this.report;
    const found = (/** @type {string | undefined} */ text) => text?.toLowerCase().includes(query) ?? false;
    const matches = query
      ? Uint8Array.from(functions.name, (name, fn) =>
          Number(found(name) || found(functions.oldName[fn]) || found(places[functions.module[fn]])),
        )
      : null;
    this.hits = matches ? outermostNodes(nodes, (fn) => matches[fn] === 1) : [];
    this.table.show(this.lens, matches);
    this.flame.matches = matches;
    this.flame.draw();

    const cost = this.hits.reduce((sum, node) => sum + (this.lens.head.nodeInclusive[node] ?? 0), 0);
    const count = this.table.rows.length;
    const tally = `${count.toLocaleString("en")} function${count === 1 ? "" : "s"}, ${percent(cost / known(this.lens.head.total))}`;
    byId("found", HTMLOutputElement).value = !matches ? "" : count > 0 ? tally : "No match";
  }

  /** @param {number} step */
  nextHit(step) {
    const hits = this.frames.byRoom(this.hits);
    if (hits.length === 0) return;
    const at = hits.indexOf(this.node);
    this.node = hits[at < 0 ? 0 : (at + step + hits.length) % hits.length];
    this.fn = this.report.nodes.fn[this.node];
    this.control("view").value = "tree";
    this.showGraph();
  }
}
