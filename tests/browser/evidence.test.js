// What one click on a finding shows: its lines and its rounds.

import assert from "node:assert/strict";
import test from "node:test";
import { PHONE, open } from "./browser.js";
import { checkPage, noisyRuns, withoutScript, writePage, writeSide } from "./program.js";
import { BASE } from "./sides.js";

const POLICY = "[benchmark app]\nrecord = cp costs {out}\n";
const MARKUP = '</td></script><img src=x onerror="alert(1)">';
const SOURCE = `def other():
    rest()

def work(items):
    start("${MARKUP}")
    for item in items[:10]:
        total += item
    finish()
`;
const EDITED = `import os\n\n${SOURCE.replace("items[:10]", "items")}`;

/**
 * What callgrind would write for a version of SOURCE.
 * @param {number} shift How far its lines have moved down.
 * @param {number} loop The cost of the loop's body.
 */
function profile(shift, loop) {
  const costs = `${5 + shift} 300\n${6 + shift} ${loop / 10}\n${7 + shift} ${loop}\n`;
  return `events: Ir\nfl=app.py\nfn=other\n${2 + shift} 90000\nfn=work\n${costs}`;
}

const checked = checkPage(
  1,
  { "profgate.ini": POLICY, "app.py": SOURCE, costs: profile(0, 2000) },
  { "app.py": EDITED, costs: profile(2, 9000) },
);

const LINES = [
  ["", "", "6", "def work(items):"],
  ["300", "300", "7", `    start("${MARKUP}")`],
  ["200", "", "−6", "    for item in items[:10]:"],
  ["", "900", "+8", "    for item in items:"],
  ["2k", "9k", "9", "        total += item"],
  ["", "", "10", "    finish()"],
].flat();

test("one click shows the changed lines beside their cost on both sides, as text, and a link keeps that", async (t) => {
  const tab = await open(t, checked, PHONE);
  assert.deepEqual(await tab.texts(".lines td"), []);
  await tab.unfold("Show the changed lines");
  assert.deepEqual(await tab.texts(".lines td"), LINES);
  assert.deepEqual(await tab.texts(".lines .grew .number"), ["9"]);
  assert.equal(await tab.count("img"), 0);
  assert.deepEqual(await tab.cutOff(".lines, .lines code"), []);
  await tab.visit(checked, await tab.hash());
  assert.deepEqual(await tab.texts(".lines td"), LINES);
});

test("the lines need no script", async (t) => {
  const tab = await open(t, withoutScript(checked));
  await tab.unfold("Show the changed lines");
  assert.deepEqual(await tab.texts(".lines td"), LINES);
});

test("lines removed from a caller are shown with that caller's costs, before the lines that grew", async (t) => {
  const source = "def work():\n    look_up()\n\ndef main():\n    warm()\n    work()\n";
  const costs = (/** @type {string} */ warm, /** @type {number} */ call, /** @type {number} */ work) =>
    `events: Ir\nfl=app.py\nfn=main\n4 90000\n${warm}cfn=work\ncalls=1 2\n${call} ${work}\nfn=work\n2 ${work}\n`;
  const page = checkPage(
    1,
    { "profgate.ini": POLICY, "app.py": source, costs: costs("5 70\n", 6, 2000) },
    { "app.py": source.replace("    warm()\n", ""), costs: costs("", 5, 9000) },
  );
  const tab = await open(t, page);
  await tab.unfold("Show the changed lines");
  assert.deepEqual(
    (await tab.texts(".lines tbody tr")).map((row) => row.replace(/\s+/g, " ").trim()),
    [
      "app.py: the cost of main, with what it calls",
      "90k 90k 4 def main():",
      "70 −5 warm()",
      "2k 9k 5 work()",
      "app.py: the cost of work, without what it calls",
      "1 def work():",
      "2k 9k 2 look_up()",
    ],
  );
});

test("one click plots the rounds as pairs, each base with its own head", async (t) => {
  const speeds = [1, 1.6, 0.8, 1.3, 2, 1.1];
  const rounds = (/** @type {string} */ name, /** @type {number} */ pack) =>
    writeSide(
      name,
      speeds.map((speed, round) => {
        const stacks = Object.entries(BASE).filter(([stack]) => stack !== "main;pack");
        const steady = noisyRuns(Object.fromEntries(stacks.map(([stack, n]) => [stack, n * speed])), 1, pack + round);
        return `${steady}main;pack ${Math.round(pack * speed)}\n`;
      }),
    );
  const tab = await open(t, writePage(1, "gate", rounds("round-base", 20000), rounds("round-head", 25000), "--paired"));
  await tab.unfold("Show the rounds");
  assert.match(await tab.text(".evidence .runs > p"), /higher in 6 of 6 rounds, run together/);
  const [before, after] = await tab.page.evaluate(() =>
    ["base", "head"].map((side) =>
      [...document.querySelectorAll(`.evidence .pairs .${side}`)].map((dot) => dot.getBoundingClientRect().toJSON()),
    ),
  );
  assert.ok(before.every((dot, i) => Math.abs(dot.x - after[i].x) < 2 && dot.y > after[i].y));
  const order = (/** @type {number[]} */ values) => [...values.keys()].sort((a, b) => values[a] - values[b]);
  assert.deepEqual(order(before.map(({ y }) => -y)), order(speeds));
  await tab.unfold("Each round's values", ".evidence");
  assert.deepEqual(await tab.texts(".evidence .values tr:nth-child(2) td"), ["2", "32k", "40k", "+25%"]);
  assert.equal(await tab.count("#details .pairs .pair"), 6);
});
