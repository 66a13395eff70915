// Pages that must leave things out to stay small.

import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { open } from "./browser.js";
import { chosen, column, framesInRow } from "./graph.js";
import { noisyRuns, writePage, writeSide } from "./program.js";

/** @param {string} file */
function small(file) {
  assert.ok(fs.statSync(file).size < 5_000_000, `${fs.statSync(file).size} bytes`);
  return file;
}

/**
 * Random stacks of eight frames, nearly all distinct.
 * @param {number} count
 * @param {number} functions
 * @param {(id: number) => string} name
 */
function bush(count, functions, name) {
  let state = 1;
  const random = (/** @type {number} */ range) => (state = (state * 48271) % 2147483647) % range;
  const stack = () => Array.from({ length: 8 }, (_, depth) => name(random(depth < 2 ? 20 : functions))).join(";");
  return Array.from({ length: count }, () => `main;${stack()} ${1 + random(200)}\n`).join("");
}

test("a million paths fold, but not the tiny one that broke a rule", async (t) => {
  const stacks = bush(170_000, 20_000, (id) => `f${id}`);
  const base = writeSide("bush-base", [`${stacks}main;a;b;needle 10\n`]);
  const head = writeSide("bush-head", [`${stacks}main;a;b;needle 90\n`]);
  const rule = ["gate.alpha=off", "rule tiny.match=needle", "rule tiny.max_increase=5%"].flatMap((text) => [
    "--set",
    text,
  ]);
  const tab = await open(t, small(writePage(1, "gate", base, head, ...rule)));
  assert.match(await tab.text("#folded"), /the smallest \d+k of 1\.0\dM call paths/);
  assert.equal(await chosen(tab), "needle");
  assert.equal((await framesInRow(tab, 4)).needle.fill, "blamed");
  await tab.search("f1999");
  assert.equal((await column(tab, "Function")).length, 11);

  // The tally is that of the whole profile, not of the paths that the page has.
  const lines = stacks.trimEnd().split("\n");
  const cost = (/** @type {RegExp} */ pattern) =>
    lines.reduce((sum, line) => sum + (pattern.test(line) ? Number(line.split(" ")[1]) : 0), 0);
  const tally = async () => [...(await tab.text("#found")).matchAll(/[\d.]+(?=%)/g)].map(Number);
  const [several, one] = [/;f1999\d?[; ]/, /;f19990[; ]/].map((pattern) => (100 * cost(pattern)) / cost(/./));
  const [least, most] = await tally();
  assert.ok(least < several && several < 1.05 * most && most < 1.05 * several, `${least} to ${most} for ${several}`);
  await tab.press("0");
  assert.deepEqual(await tally(), [Number(one.toPrecision(1))]);
});

test("very long names lose their middle", async (t) => {
  const side = writeSide("long", [bush(1500, 6000, (id) => `start${id}_${"<\u00e9".repeat(600)}_end${id}`)]);
  const tab = await open(t, small(writePage(0, "show", side, "--raw-names")));
  assert.match(await tab.text("#folded"), /the middle of names/);
  assert.match((await column(tab, "Function"))[0], /^start(\d+)_.*\.\.\..*_end\1$/);
});

test("many runs keep their dots for what matters", async (t) => {
  const stacks = Object.fromEntries(Array.from({ length: 1500 }, (_, i) => [`main;f${i}`, 1000 + i]));
  const base = writeSide("many-base", noisyRuns({ ...stacks, "main;hot": 100_000 }, 250, 1));
  const head = writeSide("many-head", noisyRuns({ ...stacks, "main;hot": 200_000 }, 250, 2));
  const tab = await open(t, small(writePage(1, "gate", base, head)));
  assert.match(await tab.text("#folded"), /the dots of all but 200 runs a side/);
  assert.equal(await tab.count("#details .dots circle"), 400);
});

test("a finding under 100,000 frames can be reached in every view", async (t) => {
  const deep = Array.from({ length: 100_000 }, (_, i) => `level${i % 1000}`).join(";");
  const others = "main;left 30011\nmain;right 20021\n";
  const base = writeSide("deep-base", [`main;${deep};steady 10007\nmain;${deep};bottom 10009\n${others}`]);
  const head = writeSide("deep-head", [`main;${deep};steady 10007\nmain;${deep};bottom 50021\n${others}`]);
  const tab = await open(t, small(writePage(1, "gate", base, head)));
  assert.equal(await chosen(tab), "bottom");
  await tab.focus("#flame");
  await tab.press("r", "ArrowDown");
  assert.equal(await chosen(tab), "level999");
  await tab.press("s", "r", "e", "t", "Home");
  assert.deepEqual(Object.keys(await framesInRow(tab, 2)), ["level0", "left", "right"]);
});
