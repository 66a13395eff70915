// One series over commits, with its change points and drifts.

/** @import { Move, Timeline } from "./types.js" */
import { html, svg } from "./dom.js";
import { MARK_SIGNS, amount, percent, signed } from "./format.js";

const CHART = {
  height: 170,
  left: 56,
  right: 6,
  top: 22,
  bottom: 146,
  labelWidth: 110,
  pointSpacing: 6,
  mostDots: 800,
};

/**
 * A round step that divides the range from 0 to `most` into two to four.
 * @param {number} most
 * @param {string} unit
 */
function gridStep(most, unit) {
  const least = most / 4;
  if (unit === "bytes") return 2 ** Math.ceil(Math.log2(least));
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 2.5, 5].find((factor) => factor * power >= least) ?? 10);
}

export class Chart {
  /**
   * @param {Timeline} timeline
   * @param {number} index Of the series.
   * @param {{corrected: boolean, first: number}} choice `first` is the oldest record to show.
   */
  constructor(timeline, index, { corrected, first }) {
    const series = timeline.series[index];
    this.timeline = timeline;
    this.index = index;
    this.first = first;
    this.values = (corrected && series.corrected) || series.raw;
    /** Levels were fitted to corrected values, where there are any, and would not match the others. */
    this.hasLevels = corrected || !series.corrected;
    this.count = timeline.records.length - first;
    this.width = 0;

    const most =
      this.values
        .slice(first)
        .flat()
        .reduce((/** @type {number} */ a, b) => Math.max(a, b ?? 0), 0) || 1;
    this.step = gridStep(most, timeline.unit);
    this.most = Math.ceil(most / this.step) * this.step;

    this.plot = svg("svg", { role: "img", "aria-label": `${series.name} over commits` });
    this.cursor = svg("path", { class: "cursor" });
    this.value = html("span", { class: "value" });
    const tag = series.measure === "self" ? html("span", { class: "tag" }, "own code") : null;
    const caption = html("figcaption", {}, html("code", { title: series.name }, series.name), tag, this.value);
    this.element = html("figure", { class: `panel chart ${series.measure}`, tabindex: 0 }, caption, this.plot);
  }

  get spacing() {
    return (this.width - CHART.left - CHART.right) / this.count;
  }

  /** @param {number} record Is kept within the chart. */
  x(record) {
    const slot = Math.max(0, Math.min(this.count, record - this.first + 0.5));
    return Number((CHART.left + slot * this.spacing).toFixed(1));
  }

  /** @param {number} value */
  y(value) {
    return Number((CHART.bottom - ((CHART.bottom - CHART.top) * value) / this.most).toFixed(1));
  }

  /** @param {number} clientX */
  recordAt(clientX) {
    return this.first + Math.floor((clientX - this.plot.getBoundingClientRect().left - CHART.left) / this.spacing);
  }

  /** @param {number} record */
  point(record) {
    this.cursor.setAttribute("d", `M${this.x(record)} ${CHART.top}V${CHART.bottom}`);
    this.value.textContent = amount(this.values[record][0] ?? NaN, this.timeline.unit);
  }

  /** @param {number} width */
  draw(width) {
    this.width = width;
    const own = (/** @type {Move} */ move) => move.series === this.index;
    const changes = this.timeline.changes.filter((change) => own(change) && change.records[2] >= this.first);
    const drifts = this.timeline.drifts.filter((drift) => own(drift) && drift.records[1] > this.first);
    this.plot.replaceChildren(
      ...this.axes(),
      ...this.lines(),
      ...drifts.map((drift) => this.drift(drift)),
      ...changes.map((change, i) => this.change(change, changes[i + 1])),
      this.cursor,
    );
  }

  axes() {
    const { records, unit } = this.timeline;
    const parts = [];
    for (let line = 0; line * this.step <= this.most * 1.001; line++) {
      const y = this.y(line * this.step);
      parts.push(svg("path", { class: "axis", d: `M${CHART.left} ${y}H${this.width - CHART.right}` }));
      parts.push(svg("text", { x: CHART.left - 6, y: y + 4, "text-anchor": "end" }, amount(line * this.step, unit)));
    }
    const stride = Math.ceil(CHART.labelWidth / Math.max(this.spacing, 1e-3));
    for (let record = this.first; record < records.length; record++) {
      const x = this.x(record);
      if (records[record].newMachine) parts.push(svg("text", { x, y: CHART.bottom + 4, "text-anchor": "middle" }, "◆"));
      if ((record - this.first) % stride === 0 && x < this.width - 36)
        parts.push(
          svg("text", { x, y: CHART.height - 6, "text-anchor": "middle" }, records[record].commit.slice(0, 10)),
        );
    }
    return parts;
  }

  /** Dots are strokes of no length, so that all are one element. Where they would crowd, a band gives their range. */
  lines() {
    const rows = this.values.slice(this.first).map((row) => row.filter((value) => value !== null));
    const crowded = this.spacing < CHART.pointSpacing || rows.flat().length > CHART.mostDots;
    const paths = { band: "", runs: "", means: "", points: "" };
    const [upper, lower] = /** @type {string[][]} */ ([[], []]);
    rows.forEach((row, i) => {
      if (this.values[this.first + i][0] === null) return;
      const at = (/** @type {number} */ value) => `${this.x(this.first + i)} ${this.y(value)}`;
      const [mean, ...runs] = row;
      paths.means += `${i > 0 && this.values[this.first + i - 1][0] !== null ? "L" : "M"}${at(mean)}h0`;
      if (crowded) {
        upper.push(at(row.reduce((a, b) => Math.max(a, b))));
        lower.push(at(row.reduce((a, b) => Math.min(a, b))));
      } else {
        paths.runs += runs.map((run) => `M${at(run)}h0`).join("");
        paths.points += `M${at(mean)}h0`;
      }
    });
    if (upper.length > 0) paths.band = `M${[...upper, ...lower.reverse()].join("L")}Z`;
    return Object.entries(paths).map(([name, d]) => svg("path", { class: name, d }));
  }

  /**
   * @param {Move} move
   * @param {string} kind
   */
  mark({ before, after }, kind) {
    const mark = after > before ? "slower" : "faster";
    const size = before > 0 ? signed(after / before - 1, percent) : "new";
    return { group: svg("g", { class: `mark ${mark} ${kind}` }), sign: MARK_SIGNS[mark], size };
  }

  /**
   * @param {Move} change
   * @param {Move | undefined} next
   */
  change(change, next) {
    const [first, earliest, record, latest, end] = change.records;
    const { group, sign, size } = this.mark(change, "change");
    const [left, x] = [this.x(earliest - 0.5), this.x(record - 0.5)];
    const shade = {
      x: left,
      y: CHART.top,
      width: Math.max(2, this.x(latest + 0.5) - left),
      height: CHART.bottom - CHART.top,
    };
    const levels = `M${this.x(first - 0.5)} ${this.y(change.before)}H${x}V${this.y(change.after)}H${this.x(end - 0.5)}`;

    const room = (next ? this.x(next.records[2]) : Infinity) - x;
    const label = [
      sign,
      room > 60 ? size : "",
      room > 170 ? `at ${this.timeline.records[record].commit.slice(0, 10)}` : "",
    ];
    const place =
      !next && x > this.width - 150 ? { x: this.width, "text-anchor": "end" } : { x, "text-anchor": "start" };
    group.append(svg("rect", shade), svg("text", { ...place, y: CHART.top - 7 }, label.join(" ").trim()));
    if (this.hasLevels) group.append(svg("path", { d: levels }));
    return group;
  }

  /** @param {Move} drift */
  drift(drift) {
    const [first, last] = drift.records;
    const { group, sign, size } = this.mark(drift, "drift");
    const start = Math.max(first, this.first);
    const level = drift.before + ((drift.after - drift.before) * (start - first)) / (last - first);
    group.append(svg("text", { x: this.x(last), y: CHART.bottom - 6, "text-anchor": "end" }, `${sign} drift ${size}`));
    if (this.hasLevels)
      group.append(svg("path", { d: `M${this.x(start)} ${this.y(level)}L${this.x(last)} ${this.y(drift.after)}` }));
    return group;
  }
}
