// Ties the controls, the flame graph, the details and the table to one state. Every action changes the state, and
// every view is drawn from it.

/** @import { Frame, View } from "./frames.js" */
/** @import { State } from "./state.js" */
/** @import { Report } from "./types.js" */
import { Controls } from "./controls.js";
import { details } from "./details.js";
import { byId } from "./dom.js";
import { Flame } from "./flame.js";
import { Frames } from "./frames.js";
import { showFocus, startKeys } from "./keys.js";
import { Lens } from "./lens.js";
import { Search } from "./search.js";
import { linkedState } from "./state.js";
import { Table } from "./table.js";

export class Explorer {
  /**
   * @param {Report[]} reports
   * @param {State} state
   * @param {(state: State, step: boolean) => void} onChange With `step`, Back should undo the change by itself.
   */
  constructor(reports, state, onChange) {
    this.reports = reports;
    this.state = state;
    this.onChange = onChange;
    this.section = byId("explorer", HTMLElement);
    this.controls = new Controls(reports, (name, value) => this.input(name, value));
    this.lens = new Lens(reports[state.benchmark], state);
    this.search = new Search(this.lens, state.search);
    this.frames = new Frames(this.lens, state.view, state.subject);
    this.flame = new Flame(this.frames, (frame, zoomed) => this.moved(frame, zoomed));
    this.table = new Table(
      this.lens,
      (fn) => this.pickFunction(fn),
      (sort) => this.update({ sort }, false),
    );
    this.listen();
    this.show(state, true);
  }

  listen() {
    this.controls.search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.nextMatch(event.shiftKey ? -1 : 1);
    });
    const key = (/** @type {() => void} */ action) => () => {
      if (!this.lens.report.ofResults) action();
      showFocus();
    };
    startKeys(this.controls.search, {
      t: key(() => this.openView("tree")),
      r: key(() => this.openView("callers")),
      e: key(() => this.openView("callees")),
      s: key(() => this.input("measure", this.state.measure === "self" ? "inclusive" : "self")),
      a: key(() => this.input("scale", this.state.share ? "absolute" : "share")),
    });
  }

  /**
   * @param {Partial<State>} change
   * @param {boolean} step
   */
  update(change, step = true) {
    this.show({ ...this.state, ...change });
    this.onChange(this.state, step);
  }

  /**
   * Redoes only what depends on the parts of the state that differ.
   * @param {State} state
   */
  show(state, all = false) {
    const before = this.state;
    const differs = (/** @type {(keyof State)[]} */ ...keys) => all || keys.some((key) => state[key] !== before[key]);
    const newLens = differs("benchmark", "metric", "side", "measure", "share");
    this.state = state;
    this.controls.show(state);
    if (newLens) this.useLens(new Lens(this.reports[state.benchmark], state));
    if (newLens || differs("search", "sort")) {
      this.search = new Search(this.lens, state.search);
      this.table.show(this.lens, this.search.found, state.sort);
      byId("found", HTMLOutputElement).value = this.search.tally();
    }
    if (newLens || differs("view", "subject")) this.frames = new Frames(this.lens, state.view, state.subject);

    const frame = this.selectedFrame();
    byId("graph-title", HTMLElement).textContent = this.frames.title();
    this.flame.matches = this.search.matches;
    this.flame.show(this.frames, frame, state.zoom && this.frames.frameAt(state.zoom));
    this.state = { ...state, zoom: state.zoom ?? this.frames.keyOf(this.flame.focus) };
    this.showSelection(frame);
  }

  /** @param {Lens} lens */
  useLens(lens) {
    this.lens = lens;
    this.section.classList.toggle("single", !lens.comparison);
    this.section.classList.toggle("estimated", lens.report.estimated);
    this.section.classList.toggle("of-results", lens.report.ofResults);
    this.section.dataset.measure = lens.choice.measure;
  }

  /** Null if the view has no frame for the selected function. */
  selectedFrame() {
    const { frames } = this;
    const { view, fn, node, trail } = this.state;
    const key = view !== "tree" ? trail : node >= 0 ? [node] : frames.byRoom(frames.nodesOf(fn)).slice(0, 1);
    const frame = frames.frameAt(key);
    return frame.fn === fn ? frame : null;
  }

  /** @param {Frame | null} frame */
  showSelection(frame) {
    byId("details", HTMLElement).replaceChildren(...details(this.frames, this.state.fn, frame));
    this.table.select(this.state.fn);
  }

  /**
   * The reader selected or zoomed in the flame graph, which has drawn that already.
   * @param {Frame | null} frame Null if the selection stays.
   * @param {boolean} zoomed
   */
  moved(frame, zoomed) {
    const { frames, state } = this;
    this.state = { ...state, zoom: frames.keyOf(this.flame.focus) };
    if (frame) {
      const node = state.view === "tree" ? frame.node : frame.fn === state.fn ? state.node : -1;
      this.state = { ...this.state, fn: frame.fn, node, trail: frames.keyOf(frame) };
      this.showSelection(frame);
    }
    this.onChange(this.state, zoomed);
  }

  /**
   * @param {string} name Of a control.
   * @param {string} value
   */
  input(name, value) {
    if (name === "search") this.type(value);
    else if (name === "view") this.openView(/** @type {View} */ (value));
    else if (name === "benchmark") this.update(linkedState(this.reports, { benchmark: value }));
    else if (name === "measure") this.update({ measure: value === "self" ? "self" : "inclusive" });
    else if (name === "scale") this.update({ share: value === "share" });
    else this.update({ [name]: Number(value) });
  }

  /** @param {View} view */
  openView(view) {
    const { fn } = this.state;
    // Callers and callees need a function. Failing a choice, the first in the table will do.
    const subject = fn >= 0 ? fn : this.table.rows[0]?.fn;
    if (view === "tree" || subject === undefined) this.update({ view: "tree", zoom: null });
    else this.update({ ...this.selecting(subject), view, zoom: null });
  }

  /**
   * @param {number} fn
   * @returns {Partial<State>}
   */
  selecting(fn) {
    return { fn, node: fn === this.state.fn ? this.state.node : -1, subject: fn, trail: [] };
  }

  /**
   * Selects the best match, unless the selection is as good. The call tree keeps its zoom.
   * @param {string} search
   */
  type(search) {
    const begins = this.state.search === "";
    this.show({ ...this.state, search });
    const { fn, view, zoom } = this.state;
    const best = this.search.exact() ?? (this.search.matches?.has(fn) ? fn : this.table.rows[0]?.fn);
    if (this.search.matches && best !== undefined)
      this.show({ ...this.state, ...this.selecting(best), zoom: view === "tree" ? zoom : null });
    this.onChange(this.state, begins);
  }

  /**
   * Steps through the matching frames of the call tree, or else through the matching functions.
   * @param {number} step
   */
  nextMatch(step) {
    const { fn, node, view } = this.state;
    const { nodes, ofResults } = this.lens.report;
    const after = (/** @type {number[]} */ list, /** @type {number} */ item) =>
      list.includes(item) ? list.at((list.indexOf(item) + step) % list.length) : undefined;
    const hits = view === "tree" && !ofResults ? this.frames.byRoom(this.search.nodes()) : [];
    const functions = this.search.matches ? this.table.rows.map((row) => row.fn) : [];
    if (hits.length > 0) {
      const next = after(hits, node) ?? hits.find((hit) => nodes.fn[hit] === fn) ?? hits[0];
      this.update({ fn: nodes.fn[next], node: next, zoom: null }, false);
    } else if (functions.length > 0) {
      this.update({ ...this.selecting(after(functions, fn) ?? functions[0]), zoom: null }, false);
    }
  }

  /** @param {number} fn */
  pickFunction(fn) {
    this.update({ ...this.selecting(fn), zoom: null });
    if (!this.lens.report.ofResults) this.enter();
  }

  /** Takes the reader, and the focus, to the selection. */
  enter() {
    const target = this.lens.report.ofResults ? this.table.selectedButton() : this.flame.window;
    this.section.scrollIntoView();
    target?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: "nearest" });
  }
}
