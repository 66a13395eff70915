import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { chosen, column, framesInRow, noisyRuns, open, press, writePage, writeSide } from "./support.js";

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
  const page = await open(t, small(writePage(1, "gate", base, head, ...rule)));
  assert.match(await page.innerText("#folded"), /the smallest \d+k of 1\.0\dM call paths/);
  assert.equal(await chosen(page), "needle");
  assert.equal((await framesInRow(page, 4)).needle.fill, "blamed");
  await page.fill("#search", "f1999");
  assert.equal((await column(page, 1)).length, 11);
});

test("very long names lose their middle", async (t) => {
  const side = writeSide("long", [bush(1500, 6000, (id) => `start${id}_${"<\u00e9".repeat(600)}_end${id}`)]);
  const page = await open(t, small(writePage(0, "show", side, "--raw-names")));
  assert.match(await page.innerText("#folded"), /the middle of names/);
  assert.match((await column(page, 1))[0], /^start(\d+)_.*\.\.\..*_end\1$/);
});

test("many runs keep their dots for what matters", async (t) => {
  const stacks = Object.fromEntries(Array.from({ length: 1500 }, (_, i) => [`main;f${i}`, 1000 + i]));
  const base = writeSide("many-base", noisyRuns({ ...stacks, "main;hot": 100_000 }, 250, 1));
  const head = writeSide("many-head", noisyRuns({ ...stacks, "main;hot": 200_000 }, 250, 2));
  const page = await open(t, small(writePage(1, "gate", base, head)));
  assert.match(await page.innerText("#folded"), /the dots of all but 200 runs a side/);
  assert.equal(await page.locator(".dots circle").count(), 400);
});

test("a finding under 100,000 frames can be reached in every view", async (t) => {
  const deep = Array.from({ length: 100_000 }, (_, i) => `level${i % 1000}`).join(";");
  const others = "main;left 30011\nmain;right 20021\n";
  const base = writeSide("deep-base", [`main;${deep};steady 10007\nmain;${deep};bottom 10009\n${others}`]);
  const head = writeSide("deep-head", [`main;${deep};steady 10007\nmain;${deep};bottom 50021\n${others}`]);
  const page = await open(t, small(writePage(1, "gate", base, head)));
  assert.equal(await chosen(page), "bottom");
  await page.focus("#flame");
  await press(page, "r", "ArrowDown");
  assert.equal(await chosen(page), "level999");
  await press(page, "s", "r", "e", "t", "Home");
  assert.deepEqual(Object.keys(await framesInRow(page, 2)), ["level0", "left", "right"]);
});
