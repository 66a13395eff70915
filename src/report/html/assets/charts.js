// The charts of one timeline, which share a cursor over the commits.

/** @import { Subject } from "./series.js" */
/** @import { Timeline } from "./types.js" */
import { Chart } from "./chart.js";
import { byId, html } from "./dom.js";
import { act } from "./keys.js";

export class Charts {
  /**
   * @param {Timeline} timeline
   * @param {() => void} onPin The reader selected a commit, or let go of it.
   */
  constructor(timeline, onPin) {
    this.timeline = timeline;
    this.onPin = onPin;
    this.grid = byId("charts", HTMLDivElement);
    this.first = 0;
    this.record = timeline.records.length - 1;
    /** The cursor follows the pointer only until a commit is selected. */
    this.pinned = false;
    /** @type {Chart[]} */
    this.charts = [];
    new ResizeObserver(() => this.draw()).observe(byId("controls", HTMLFormElement));
  }

  /**
   * @param {Timeline} timeline
   * @param {{subject: Subject, remark: string}[]} wanted
   * @param {{corrected: boolean, first: number}} choice
   */
  show(timeline, wanted, choice) {
    this.timeline = timeline;
    this.first = choice.first;
    this.charts = wanted.map(({ subject, remark }) => new Chart(timeline, subject, choice, remark));
    for (const chart of this.charts) this.listenTo(chart);
    this.grid.replaceChildren(...this.charts.map((chart) => chart.element));
    this.draw();
  }

  /** @param {Chart} chart */
  listenTo(chart) {
    const under = (/** @type {Event} */ event) =>
      this.within(chart.recordAt(/** @type {MouseEvent} */ (event).clientX));
    const step = (/** @type {number} */ by) => () => this.pin(this.record + by, true);
    chart.plot.addEventListener("pointermove", (event) => this.pinned || this.point(under(event), false));
    chart.plot.addEventListener("click", (event) =>
      this.pin(under(event), !this.pinned || under(event) !== this.record),
    );
    chart.element.addEventListener("keydown", (event) =>
      act(event, {
        ArrowLeft: step(-1),
        ArrowRight: step(1),
        Home: step(-Infinity),
        End: step(Infinity),
        Escape: () => this.pin(this.record, false),
      }),
    );
  }

  draw() {
    const widths = this.charts.map((chart) => chart.plot.getBoundingClientRect().width);
    this.charts.forEach((chart, i) => chart.width === widths[i] || chart.draw(widths[i]));
    this.point(this.record, this.pinned);
  }

  /** @param {number} record */
  within(record) {
    return Math.max(this.first, Math.min(this.timeline.records.length - 1, record));
  }

  /**
   * @param {number} record
   * @param {boolean} pinned
   */
  pin(record, pinned) {
    this.point(record, pinned);
    this.onPin();
  }

  /**
   * @param {number} record
   * @param {boolean} pinned
   */
  point(record, pinned) {
    this.record = this.within(record);
    this.pinned = pinned;
    this.grid.classList.toggle("pinned", pinned);
    for (const chart of this.charts) chart.point(this.record);
    const { commit, time, branch, runs, cpu } = this.timeline.records[this.record];
    const facts = [time, branch, `${runs} run${runs === 1 ? "" : "s"}`, cpu].filter(Boolean).join(" · ");
    byId("commit", HTMLElement).replaceChildren(
      html("code", {}, commit),
      html("span", { class: "quiet" }, facts),
      html("span", { class: pinned ? "tag" : "tag unseen" }, "selected"),
    );
  }
}
