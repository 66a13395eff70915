// Starts the page of `history`: charts that share one cursor over the commits.

/** @import { Timeline } from "./types.js" */
import { Chart } from "./chart.js";
import { byId, html, pageData } from "./dom.js";
import { startTheme } from "./theme.js";

const CHARTS_AT_ONCE = 13;
const FEW_COMMITS = 50;

class Charts {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.timelines = [timeline, ...(timeline.others ?? [])];
    this.subject = byId("subject", HTMLSelectElement);
    this.subject.append(...this.timelines.map(({ title }) => html("option", {}, title)));
    this.subject.hidden = this.timelines.length === 1;
    this.grid = byId("charts", HTMLDivElement);
    this.search = byId("search", HTMLInputElement);
    this.span = byId("span", HTMLSelectElement);
    this.more = byId("more", HTMLButtonElement);
    this.record = timeline.records.length - 1;
    this.first = 0;
    this.shown = CHARTS_AT_ONCE;
    /** @type {Chart[]} */
    this.charts = [];

    byId("timeline", HTMLElement).hidden = false;
    const form = byId("controls", HTMLFormElement);
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", () => this.build());
    this.more.addEventListener("click", () => {
      this.shown += CHARTS_AT_ONCE - 1;
      this.build();
    });
    addEventListener("resize", () => this.draw());
    this.build();
  }

  build() {
    this.timeline = this.timelines[this.subject.selectedIndex];
    const { series, records } = this.timeline;
    byId("speed-choice", HTMLElement).hidden = !series.some((one) => one.corrected);
    byId("span-choice", HTMLElement).hidden = records.length <= FEW_COMMITS;
    const query = this.search.value.trim().toLowerCase();
    const wanted = [...series.keys()].filter((index) => series[index].name.toLowerCase().includes(query));
    this.first = Math.max(0, records.length - Number(this.span.value));
    const choice = { corrected: byId("corrected", HTMLInputElement).checked, first: this.first };
    this.charts = wanted.slice(0, this.shown).map((index) => new Chart(this.timeline, index, choice));
    for (const chart of this.charts) {
      chart.element.addEventListener("pointermove", (event) => this.point(chart.recordAt(event.clientX)));
      chart.element.addEventListener("pointerdown", (event) => this.point(chart.recordAt(event.clientX)));
      chart.element.addEventListener("keydown", (event) => this.press(event));
    }
    this.grid.replaceChildren(...this.charts.map((chart) => chart.element));
    this.more.hidden = wanted.length <= this.shown;
    this.more.textContent = `Show more (${this.charts.length} of ${wanted.length})`;
    this.draw();
  }

  draw() {
    const widths = this.charts.map((chart) => chart.plot.clientWidth);
    this.charts.forEach((chart, i) => chart.draw(widths[i]));
    this.point(this.record);
  }

  /** @param {number} record */
  point(record) {
    const { records } = this.timeline;
    this.record = Math.max(this.first, Math.min(records.length - 1, record));
    for (const chart of this.charts) chart.point(this.record);
    const { commit, time, branch, runs, cpu } = records[this.record];
    const facts = [time, branch, `${runs} run${runs === 1 ? "" : "s"}`, cpu].filter(Boolean).join(" · ");
    byId("commit", HTMLElement).replaceChildren(html("code", {}, commit), html("span", { class: "quiet" }, facts));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (step === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.point(this.record + step);
  }

  /** @param {DOMStringMap} link */
  follow(link) {
    const series = Number(link.series);
    this.subject.selectedIndex = Number(link.timeline);
    this.search.value = "";
    this.span.selectedIndex = 0;
    this.shown = Math.max(this.shown, series + 1);
    this.record = Number(link.record);
    this.build();
    this.charts[series].element.focus();
  }
}

function startHistory() {
  startTheme();
  const charts = new Charts(/** @type {Timeline} */ (pageData()));
  for (const link of document.querySelectorAll("a"))
    link.addEventListener("click", (event) => {
      event.preventDefault();
      charts.follow(link.dataset);
    });
}

startHistory();
