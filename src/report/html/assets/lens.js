// The report's figures as the reader chose to see them: one metric, one side against the first.

/** @import { Report, Side, Test, Value } from "./types.js" */
import { amount, percent, signed } from "./format.js";

/** @typedef {"self" | "inclusive"} Measure */
/** @typedef {{metric: number, side: number, measure: Measure, share: boolean}} Choice */

/**
 * What the statistics support. A finding blames; "none" is noise, or too small to be tested.
 * @typedef {"blamed" | "slower" | "faster" | "none"} Mark
 */

/**
 * One quantity on both sides. NaN is unknown. For a single profile, `base` equals `head`.
 * @typedef {object} Reading
 * @property {number} base
 * @property {number} head
 * @property {number} delta After the correction for machine speed, as is `ratio`, unless `asMeasured`.
 * @property {number} ratio
 * @property {boolean} asMeasured There is a correction, but it does not apply to what is nearly the total.
 * @property {{low: number, high: number, p: number, significant: boolean} | null} test
 * @property {Mark} mark
 */

/** @param {Value | undefined} value */
export function known(value) {
  return value ?? NaN;
}

export class Lens {
  /**
   * @param {Report} report
   * @param {Choice} choice
   */
  constructor(report, choice) {
    this.report = report;
    this.choice = choice;
    this.metric = report.metrics[choice.metric];
    this.base = this.metric.sides[0];
    this.head = this.metric.sides[choice.side];
    this.comparison = choice.side > 0 ? this.metric.comparisons[choice.side - 1] : null;
    this.speed = this.comparison?.speed ?? 1;
    /** Whether the correction for machine speed is large enough to mention. */
    this.corrected = Math.abs(this.speed - 1) >= 0.02;
    /** As the summary calls it. */
    this.headName = report.sides[choice.side].name;
    this.rowNoun = report.ofResults ? "benchmark" : "function";
    this.wholeName = report.ofResults ? "Geometric mean" : "Total";
    this.notInBase = new Set(this.base.absent);
    this.notInHead = new Set(this.head.absent);

    /** @type {Record<Measure | "path", Map<number, Mark>>} */
    this.causes = { path: new Map(), self: new Map(), inclusive: new Map() };
    for (const [scope, id, mark] of this.comparison?.causes ?? [])
      if (!this.causes[scope].has(id)) this.causes[scope].set(id, mark);
  }

  /** @param {number} fn */
  name(fn) {
    if (fn >= 0) return this.report.functions.name[fn];
    if (fn === -1) return "all";
    return `… ${(-1 - fn).toLocaleString("en")} callers folded away`;
  }

  /**
   * @param {number} fn
   * @returns {"new" | "removed" | "renamed" | ""}
   */
  status(fn) {
    if (!this.comparison || this.notInBase.has(fn) === this.notInHead.has(fn))
      return this.report.functions.oldName[fn] === undefined ? "" : "renamed";
    return this.notInBase.has(fn) ? "new" : "removed";
  }

  /**
   * @param {number} base
   * @param {number} head
   * @param {Test | undefined} test
   * @param {Mark | undefined} cause Overrides what the test alone would give.
   * @returns {Reading}
   */
  read(base, head, test = undefined, cause = undefined) {
    if (!test) {
      const delta = head / this.speed - base;
      const ratio = base > 0 ? delta / base : NaN;
      return { base, head, delta, ratio, asMeasured: false, test: null, mark: cause ?? "none" };
    }
    const [delta, ratio, low, high, p, significant] = test.map(known);
    const mark = cause ?? (significant ? this.wayOf(delta) : "none");
    const asMeasured = this.corrected && test[7] === 1;
    return { base, head, delta, ratio, asMeasured, test: { low, high, p, significant: significant === 1 }, mark };
  }

  /**
   * @param {number} delta
   * @returns {Mark}
   */
  wayOf(delta) {
    if (delta === 0) return "none";
    return delta > 0 === this.metric.higherIsBetter ? "faster" : "slower";
  }

  /**
   * The relative change, as measured and at equal machine speed. The one that was tested is `reading.ratio`.
   * @param {Reading} reading
   */
  ratios({ base, head, ratio, asMeasured }) {
    if (asMeasured) return { measured: ratio, equalSpeed: head / this.speed / base - 1 };
    return { measured: base > 0 ? head / base - 1 : NaN, equalSpeed: ratio };
  }

  readTotal() {
    return this.read(known(this.base.total), known(this.head.total), this.comparison?.total);
  }

  /**
   * @param {number} fn
   * @param {Measure} measure
   */
  readFunction(fn, measure) {
    const test = this.comparison?.[measure][fn];
    // A change in what a function calls says nothing of its own code, nor the other way round, unless both show.
    const other = test?.[5] ? this.causeOf(fn) : undefined;
    const agrees = (other === "faster") === (this.wayOf(known(test?.[0])) === "faster");
    const cause = this.causes[measure].get(fn) ?? (agrees ? other : undefined);
    return this.read(known(this.base[measure][fn]), known(this.head[measure][fn]), test, cause);
  }

  /** @param {number} fn */
  causeOf(fn) {
    return this.causes.inclusive.get(fn) ?? this.causes.self.get(fn);
  }

  /**
   * @param {number} node
   * @param {Measure} measure
   * @returns {Reading}
   */
  readNode(node, measure) {
    const fn = this.report.nodes.fn[node];
    if (measure === "self") {
      // Self values are tested by function, so a path takes its function's mark if it has any such cost.
      const reading = this.read(known(this.base.nodeSelf[node]), known(this.head.nodeSelf[node]));
      if (fn >= 0 && reading.base + reading.head > 0) reading.mark = this.readFunction(fn, "self").mark;
      return reading;
    }
    if (node === 0) return this.readTotal();
    const cause = this.causes.path.get(node) ?? this.causeOf(fn);
    const [base, head] = [known(this.base.nodeInclusive[node]), known(this.head.nodeInclusive[node])];
    const test = this.comparison?.paths[node];
    const reading = this.read(base, head, test, cause);
    // A path that holds most of its function may borrow that test. Its mark carries over, but its figures do not.
    const borrowed = test && Math.abs(known(test[6]) - base - head) > 0.01 * (base + head);
    return borrowed ? this.read(base, head, undefined, reading.mark) : reading;
  }

  /**
   * A value on the scale that the reader chose: as it is, or as a share of its side.
   * @param {number} value
   * @param {Side} side
   */
  scaled(value, side) {
    return this.choice.share ? value / known(side.total) : value;
  }

  /** @param {Reading} reading */
  scaledChange(reading) {
    return this.choice.share ? this.measuredChange(reading) : reading.delta;
  }

  /** @param {Reading} reading */
  measuredChange(reading) {
    return this.scaled(reading.head, this.head) - this.scaled(reading.base, this.base);
  }

  /**
   * The room that a cost needs so that both sides fit, which is what keeps removed frames in sight.
   * @param {number} base
   * @param {number} head
   */
  room(base, head) {
    const corrected = this.choice.share ? head : head / this.speed;
    return Math.max(this.scaled(base, this.base) || 0, this.scaled(corrected, this.head) || 0);
  }

  /** @param {number} scaledValue */
  text(scaledValue) {
    return this.choice.share ? percent(scaledValue) : amount(scaledValue, this.metric.unit);
  }

  /** @param {Reading} reading */
  changeText(reading) {
    const text = signed(this.measuredChange(reading), (value) => this.text(value));
    return this.choice.share ? text.replace("%", " pt") : text;
  }

  /**
   * The 95% interval of the change, relative to the base if there is one.
   * @param {Reading} reading
   */
  intervalText({ base, test, asMeasured }) {
    if (!test || Number.isNaN(test.low + test.high)) return "";
    const write = (/** @type {number} */ value) => (base > 0 ? percent(value / base) : amount(value, this.metric.unit));
    return `${signed(Math.max(test.low, -base), write)} to ${signed(test.high, write)}${asMeasured ? " as measured" : ""}`;
  }
}
