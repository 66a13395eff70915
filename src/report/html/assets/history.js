// Starts the page of `history`, and keeps its controls, its charts and the URL in step.

/** @import { Timeline } from "./types.js" */
import { Address, referenceTo, referredTo } from "./address.js";
import { Charts } from "./charts.js";
import { button, byId, html, isFirstVisit, pageData } from "./dom.js";
import { startKeys } from "./keys.js";
import { subjectsFound, subjectsOf } from "./series.js";
import { startTheme } from "./theme.js";

/** The total, and whole rows of two, three or four. */
const FIRST_CHARTS = 13;
const MORE_CHARTS = 12;
const FEW_COMMITS = 50;

class HistoryPage {
  /** @param {Timeline[]} timelines */
  constructor(timelines) {
    this.timelines = timelines;
    this.subjects = timelines.map(subjectsOf);
    this.titles = timelines.map(({ title }) => title);
    this.choice = byId("subject", HTMLSelectElement);
    this.choice.append(...this.titles.map((title) => html("option", {}, title)));
    this.choice.hidden = timelines.length === 1;
    this.search = byId("search", HTMLInputElement);
    this.span = byId("span", HTMLSelectElement);
    this.measured = byId("measured", HTMLInputElement);
    this.more = byId("more", HTMLButtonElement);
    this.shown = FIRST_CHARTS;
    this.charts = new Charts(timelines[0], () => this.save(false));
    this.address = new Address(() => this.restore());
    this.listen();
    this.restore();
  }

  listen() {
    const form = byId("controls", HTMLFormElement);
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => {
      this.build(this.pinnedCommit());
      this.save(target !== this.search || !this.address.params.has("search"));
    });
    this.more.addEventListener("click", () => {
      const firstNew = this.shown;
      this.shown += MORE_CHARTS;
      this.build(this.pinnedCommit());
      this.charts.charts[firstNew].element.focus();
    });
    for (const link of document.querySelectorAll("a"))
      link.addEventListener("click", (event) => {
        event.preventDefault();
        this.follow(link.dataset);
      });
    startKeys(this.search, {});
  }

  /** @param {Timeline} timeline */
  commitsOf({ records }) {
    return records.map(({ commit }) => commit);
  }

  /** By name, which also finds it in another timeline. */
  pinnedCommit() {
    const { pinned, timeline, record } = this.charts;
    return pinned ? referenceTo(this.commitsOf(timeline), record) : null;
  }

  /** @param {boolean} step */
  save(step) {
    const params = {
      of: this.choice.selectedIndex > 0 ? referenceTo(this.titles, this.choice.selectedIndex) : null,
      values: this.measured.checked ? "measured" : null,
      last: this.span.selectedIndex > 0 ? this.span.value : null,
      search: this.search.value || null,
      commit: this.pinnedCommit(),
    };
    this.address.set(params, step);
  }

  restore() {
    const { params } = this.address;
    const spans = [...this.span.options].map(({ value }) => value);
    this.choice.selectedIndex = referredTo(this.titles, params.get("of"), 0);
    this.span.selectedIndex = referredTo(spans, params.get("last"), 0);
    byId(params.get("values") === "measured" ? "measured" : "corrected", HTMLInputElement).checked = true;
    this.search.value = params.get("search") ?? "";
    this.build(params.get("commit"));
  }

  /** @param {string | null} commit The one to select. */
  build(commit) {
    const index = this.choice.selectedIndex;
    const timeline = this.timelines[index];
    const { series, records } = timeline;
    byId("speed-choice", HTMLElement).hidden = !series.some((one) => one.corrected);
    byId("span-choice", HTMLElement).hidden = records.length <= FEW_COMMITS;
    document.querySelectorAll(".overview").forEach((overview, i) => overview.toggleAttribute("hidden", i !== index));

    const found = subjectsFound(this.subjects[index], this.search.value);
    const wanted = found.length > 0 ? found : subjectsFound(this.subjects[index].slice(0, 1), "");
    const first = Math.max(0, records.length - Number(this.span.value));
    this.charts.show(timeline, wanted.slice(0, this.shown), { corrected: !this.measured.checked, first });
    const record = referredTo(this.commitsOf(timeline), commit, -1);
    this.charts.point(record >= first ? record : records.length - 1, record >= first);
    this.more.hidden = wanted.length <= this.shown;
    this.more.textContent = `Show more (${this.charts.charts.length} of ${wanted.length})`;
    byId("none", HTMLElement).hidden = found.length > 0;
    if (found.length === 0) this.explainNoMatch();
  }

  explainNoMatch() {
    const other = this.subjects.findIndex((subjects) => subjectsFound(subjects, this.search.value).length > 0);
    const goThere = () => {
      this.choice.selectedIndex = other;
      this.build(this.pinnedCommit());
      this.save(true);
      this.charts.charts[0].element.focus();
    };
    byId("none", HTMLElement).replaceChildren(
      "No chart here matches. ",
      other >= 0
        ? button(`Show the matches in ${this.titles[other]}`, goThere, { class: "link" })
        : html("span", {}, "To chart any function, run ", html("code", {}, "profgate history --match NAME"), "."),
    );
  }

  /** @param {DOMStringMap} link */
  follow(link) {
    const index = Number(link.timeline);
    const place = this.subjects[index].findIndex(({ stands }) => stands.includes(Number(link.series)));
    this.choice.selectedIndex = index;
    this.search.value = "";
    this.span.selectedIndex = 0;
    this.shown = Math.max(this.shown, place + 1);
    this.build(referenceTo(this.commitsOf(this.timelines[index]), Number(link.record)));
    this.save(true);
    this.charts.charts[place].element.focus();
  }
}

function startHistory() {
  const section = byId("timeline", HTMLElement);
  section.hidden = false;
  startTheme();
  new HistoryPage(/** @type {Timeline[]} */ (pageData()));
  if (location.hash && isFirstVisit()) section.scrollIntoView();
}

startHistory();
