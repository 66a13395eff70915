// One series over commits, with its change points and drifts.

/** @import { Subject } from "./series.js" */
/** @import { Move, Timeline } from "./types.js" */
import { html, svg } from "./dom.js";
import { amount, arrow, percent, signed } from "./format.js";
import { placeLabels, textWidth, withinWidth } from "./labels.js";

const CHART = {
  height: 170,
  left: 60,
  right: 6,
  top: 22,
  bottom: 146,
  labelGap: 40,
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
   * @param {Subject} subject
   * @param {{corrected: boolean, first: number}} choice `first` is the oldest record to show.
   * @param {string} remark Why a search shows it, if not for its name.
   */
  constructor(timeline, subject, { corrected, first }, remark) {
    const { series } = subject;
    this.timeline = timeline;
    this.subject = subject;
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
    this.runs = html("p", { class: "run-values quiet" });
    const tags = subject.tags.map((tag) => html("span", { class: "tag" }, tag));
    this.element = html(
      "figure",
      { class: `panel chart ${series.measure}`, tabindex: 0 },
      html("figcaption", {}, html("span", {}, html("code", {}, series.name), ...tags), this.value),
      remark ? html("p", { class: "remark quiet" }, remark) : null,
      this.plot,
      this.runs,
    );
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
    const [mean, ...runs] = this.values[record].map((value) => amount(value ?? NaN, this.timeline.unit));
    this.value.textContent = mean;
    this.runs.textContent = runs.length > 0 ? `Runs: ${runs.join(", ")}` : "";
  }

  /** @param {number} width */
  draw(width) {
    this.width = width;
    const marks = [
      ...this.subject.changes.filter(({ records }) => records[2] >= this.first).map((change) => this.change(change)),
      ...this.subject.drifts.filter(({ records }) => records[1] > this.first).map((drift) => this.drift(drift)),
    ];
    placeLabels(marks, "mark", CHART.left, width).forEach((label, i) => {
      if (label) marks[i].group.append(svg("text", { x: label.x, y: CHART.top - 7 }, label.text));
    });
    this.plot.replaceChildren(
      ...this.grid(),
      ...this.commits(),
      ...this.machines(),
      ...this.lines(),
      ...marks.map(({ group }) => group),
      this.cursor,
    );
  }

  grid() {
    const { unit } = this.timeline;
    const parts = [];
    for (let line = 0; line * this.step <= this.most * 1.001; line++) {
      const y = this.y(line * this.step);
      parts.push(svg("path", { class: "axis", d: `M${CHART.left} ${y}H${this.width - CHART.right}` }));
      parts.push(svg("text", { x: CHART.left - 6, y: y + 4, "text-anchor": "end" }, amount(line * this.step, unit)));
    }
    return parts;
  }

  /** As many names as fit in full, each under a tick. */
  commits() {
    const names = this.timeline.records.slice(this.first).map(({ commit }) => commit);
    const longest = names.reduce((a, b) => (b.length > a.length ? b : a));
    const stride = Math.ceil((textWidth(longest, "axis") + CHART.labelGap) / Math.max(this.spacing, 1e-3));
    const wanted = [...names.keys()]
      .filter((i) => i % stride === 0)
      .map((i) => {
        const [tick, text] = [this.x(this.first + i), withinWidth(names[i], "axis", this.width)];
        return { tick, x: tick - textWidth(text, "axis") / 2, texts: [text] };
      });
    return placeLabels(wanted, "axis", 0, this.width).flatMap((label, i) =>
      label
        ? [
            svg("path", { class: "tick", d: `M${wanted[i].tick} ${CHART.bottom}v5` }),
            svg("text", { class: "commit", x: label.x, y: CHART.height - 4 }, label.text),
          ]
        : [],
    );
  }

  machines() {
    const wanted = this.timeline.records.flatMap(({ newMachine }, record) =>
      newMachine && record >= this.first ? [{ x: this.x(record) - textWidth("◆", "axis") / 2, texts: ["◆"] }] : [],
    );
    return placeLabels(wanted, "axis", 0, this.width).flatMap((label) =>
      label ? [svg("text", { x: label.x, y: CHART.bottom + 4 }, label.text)] : [],
    );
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
    const mark = after > before === this.timeline.higherIsBetter ? "faster" : "slower";
    const size = before > 0 ? signed(after / before - 1, percent) : "new";
    return { group: svg("g", { class: `mark ${mark} ${kind}` }), sign: arrow(after > before), size };
  }

  /** @param {Move} change */
  change(change) {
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
    group.append(svg("rect", shade));
    if (this.hasLevels) group.append(svg("path", { d: levels }));
    const { commit } = this.timeline.records[record];
    return { group, x: x - 5, texts: [sign, `${sign} ${size}`, `${sign} ${size} at ${commit}`] };
  }

  /** @param {Move} drift */
  drift(drift) {
    const [first, last] = drift.records;
    const { group, sign, size } = this.mark(drift, "drift");
    const start = Math.max(first, this.first);
    const level = drift.before + ((drift.after - drift.before) * (start - first)) / (last - first);
    if (this.hasLevels)
      group.append(svg("path", { d: `M${this.x(start)} ${this.y(level)}L${this.x(last)} ${this.y(drift.after)}` }));
    return { group, x: this.x((start + last) / 2), texts: [sign, `${sign} drift ${size}`] };
  }
}
