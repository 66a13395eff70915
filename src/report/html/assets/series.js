// Chooses the charts of a timeline: one for each function, and those that answer a search.

/** @import { Move, Series, Timeline } from "./types.js" */

/**
 * What one chart shows.
 * @typedef {object} Subject
 * @property {Series} series
 * @property {number[]} stands The series that it stands for.
 * @property {Move[]} changes
 * @property {Move[]} drifts
 * @property {string[]} tags What tells it from other charts of that name.
 */

/**
 * @param {Series} a
 * @param {Series} b
 */
function haveSameMeans(a, b) {
  return a.raw.every(([mean], record) => mean === b.raw[record][0]);
}

/**
 * A function's own cost and its inclusive cost both get a chart only if they differ, and both have moved.
 * @param {Timeline} timeline
 */
export function subjectsOf(timeline) {
  /** @type {Subject[]} */
  const subjects = [];
  /** @type {Map<string, Subject[]>} */
  const byName = new Map();
  timeline.series.forEach((series, index) => {
    const [changes, drifts] = [timeline.changes, timeline.drifts].map((all) => all.filter((m) => m.series === index));
    const namesakes = byName.get(series.name) ?? [];
    const twin = namesakes.find((other) => other.series.module === series.module);
    if (twin && (changes.length + drifts.length === 0 || haveSameMeans(twin.series, series))) {
      twin.stands.push(index);
      twin.changes.push(...changes);
      twin.drifts.push(...drifts);
      return;
    }
    const subject = { series, stands: [index], changes, drifts, tags: [] };
    subjects.push(subject);
    if (series.measure !== "total") byName.set(series.name, [...namesakes, subject]);
  });
  for (const { series, tags } of subjects) {
    const others = (byName.get(series.name) ?? []).filter((other) => other.series !== series);
    if (series.module && others.some((other) => other.series.module !== series.module)) tags.push(series.module);
    if (series.measure === "self") tags.push("own code");
    else if (others.some((other) => other.series.measure === "self")) tags.push("with what it calls");
  }
  return subjects;
}

/**
 * The charts with a matching name, and then those of the changes for which the summary names a match.
 * @param {Subject[]} subjects
 * @param {string} text
 */
export function subjectsFound(subjects, text) {
  const query = text.trim().toLowerCase();
  const holds = (/** @type {string} */ name) => name.toLowerCase().includes(query);
  const found = subjects.flatMap((subject) => {
    if (holds(subject.series.name) || holds(subject.series.module)) return [{ subject, remark: "" }];
    const named = [...subject.changes, ...subject.drifts].flatMap((move) => move.named).find(holds);
    return named ? [{ subject, remark: `${named} is on the path of this change.` }] : [];
  });
  return found.sort((a, b) => Number(a.remark !== "") - Number(b.remark !== ""));
}
