// What a report says, and how it colours and sorts.

import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { open } from "./browser.js";
import { chosen, clickFrame, column, framesInRow } from "./graph.js";
import { noisyRuns, withoutScript, writePage, writeSide } from "./program.js";
import { HEAD, base, failed, head, same } from "./sides.js";

test("without scripts, the page says what, how much, how sure and what to do", async (t) => {
  const tab = await open(t, withoutScript(failed));
  assert.match(await tab.text("h1"), /^FAIL hash is (9\d|10\d)% slower/);
  assert.match(await tab.text(".finding"), /95% interval\), p < 0.0001 \(threshold 0.0\d+\)[^]*main > parse > hash/);
  assert.match(await tab.text(".next pre"), /^\[accept hash\]\nmatch = hash\n/);
  assert.deepEqual(await tab.texts("#explorer, .evidence"), []);
});

test("colour follows the statistics, and removed frames keep their room", async (t) => {
  const tab = await open(t, failed);
  const stages = await framesInRow(tab, 2);
  assert.equal(stages.parse.fill, "slower-soft");
  assert.equal(stages.pack.fill, "faster-soft");
  assert.deepEqual([stages.emit.fill, stages.link.fill, stages.new_plan.fill], ["frame", "frame", "frame"]);
  const leaves = await framesInRow(tab, 3);
  assert.ok(Math.abs(leaves.cache.width / leaves.write.width - 5 / 15) < 0.04);
  assert.match(await tab.text("#functions"), /cache\s+removed/);
  assert.match(await tab.text("#functions"), /new_plan\s+was old_plan/);

  // The blamed function is coloured on its lesser path too.
  await clickFrame(tab, 2, "check", 2);
  assert.deepEqual(
    Object.entries(await framesInRow(tab, 3)).map(([name, { fill }]) => `${name} ${fill}`),
    ["types frame", "names frame", "hash blamed"],
  );
});

test("noise stays grey, in either theme", async (t) => {
  const tab = await open(t, writePage(0, "gate", base, same));
  const fills = async (/** @type {number} */ row) =>
    new Set(Object.values(await framesInRow(tab, row)).map((f) => f.fill));
  const background = () => tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.match(await tab.text("h1"), /^PASS/);
  for (const row of [1, 2, 3]) assert.deepEqual(await fills(row), new Set(["frame"]));
  assert.equal(await tab.count("#functions .mark:not(.none)"), 0);
  const before = await background();
  await tab.click("#theme");
  assert.notEqual(await background(), before);
  assert.deepEqual(await fills(3), new Set(["frame"]));
});

test("changes link to their frames, where each run and the threshold of p are in reach of the keyboard", async (t) => {
  const tab = await open(t, failed);
  assert.equal(await chosen(tab), "hash");
  assert.match(await tab.text("#details"), /On this path[^]*On all paths/);
  await tab.unfold("Improved");
  await tab.click(".remarks a", "pack");
  assert.equal(await chosen(tab), "pack");
  assert.deepEqual([await tab.count(".dots .base"), await tab.count(".dots .head")], [5, 5]);
  assert.match(
    await tab.text("#details"),
    /Significant: p < 0.0001 \(threshold 0.0\d+\)\s+95% interval -\d+% to -\d+%/,
  );
  assert.match(await tab.text("#functions th:last-child"), /^Adjusted p\s\(threshold 0.0\d+\)$/);

  await tab.press("Tab", "Enter");
  const values = async (/** @type {number} */ n) => (await tab.texts(`#details td:nth-child(${n})`)).map(parseFloat);
  const written = noisyRuns(HEAD, 5, 2).map((run) => Number(/pack (\d+)/.exec(run)?.[1]) / 1000);
  assert.equal((await values(2)).filter((k) => Math.abs(k - 14) < 0.3).length, 5);
  assert.deepEqual(
    await values(3),
    written.map((k) => Number(k.toPrecision(3))),
  );
});

test("the table sorts, and follows the measure and the scale", async (t) => {
  const tab = await open(t, failed);
  assert.equal((await column(tab, "Function"))[0], "hash");
  assert.match((await column(tab, "95% interval"))[0], /^\+\d+% to \+\d+%/);
  await tab.click("th button", "Head");
  assert.deepEqual((await column(tab, "Function")).slice(0, 2), ["main", "parse"]);
  await tab.click("label", "Share");
  assert.equal((await column(tab, "Head"))[0], "100%");
  await tab.click("label", "Self");
  assert.deepEqual((await column(tab, "Function")).slice(0, 2), ["hash", "read"]);
  assert.equal((await framesInRow(tab, 2)).parse.fill, "frame");

  await tab.focus("#functions th button");
  await tab.press("Enter", "Enter");
  assert.equal((await column(tab, "Function"))[0], "write");
  assert.equal(await tab.text("th[aria-sort=descending]"), "Function");
  await tab.click("#functions button", "sort");
  assert.equal(await chosen(tab), "sort");
});

test("a figure at equal speed is corrected, even at the root, and says so", async (t) => {
  const stages = Object.fromEntries(Array.from({ length: 24 }, (_, i) => [`main;stage${i}`, 20000 + 500 * i]));
  const timed = (/** @type {number} */ extra, /** @type {number[]} */ speeds) =>
    speeds.map((speed, run) => {
      const stacks = Object.entries({ ...stages, "main;hot": 30000 + extra }).map(([stack, n]) => [stack, n * speed]);
      return noisyRuns(Object.fromEntries(stacks), 1, extra + run + 1)[0];
    });
  const quick = writeSide("quick", timed(0, [1, 1.2, 0.9, 1.1, 0.8]));
  const slow = writeSide("slow", timed(30000, [1.3, 1.5, 1.2, 1.4, 1.1]));
  const tab = await open(t, writePage(1, "gate", quick, slow));
  assert.match(await tab.text(".finding h2"), /\(\+\d+(\.\d)?k at equal machine speed, /);
  await tab.search("main");
  assert.match((await column(tab, "As measured"))[0], /\+3[56]%$/);
  assert.match((await column(tab, "At equal speed"))[0], /^\+[45](\.\d)?%$/);
  assert.match((await column(tab, "95% interval"))[0], /as measured/);
  assert.match(await tab.text("#details"), /\+3[56]% as measured, \+[45](\.\d)?% at equal speed/);
  await tab.search("hot");
  assert.match((await column(tab, "At equal speed"))[0], /^▲ \+(9\d|10\d)%$/);
});

test("with three sides, the reader chooses the head, which has one name everywhere", async (t) => {
  const tab = await open(t, writePage(0, "diff", base, same, head));
  assert.deepEqual(await tab.texts(".masthead span"), ["base base", "head 1 same", "head 2 head"]);
  assert.match(await tab.text("h1"), /in head 2/);
  assert.equal(await tab.value("#side"), "head 2: head");
  assert.ok((await tab.texts("#functions th")).includes("Head 2"));
  assert.ok((await tab.texts("#details .dots text")).includes("head 2"));
  assert.equal((await framesInRow(tab, 2)).pack.fill, "faster-soft");
  await tab.choose("#side", "head 1: same");
  assert.ok((await tab.texts("#functions th")).includes("Head 1"));
  assert.equal((await framesInRow(tab, 2)).pack.fill, "frame");
});

test("metrics can be switched, and paths that are estimates say so", async (t) => {
  const profile =
    "# callgrind format\nevents: Ir Dr\n\nfn=main\n1 100 7\ncfn=work\ncalls=1 1\n1 900 3\n\nfn=work\n1 900 3\n\ntotals: 1000 10\n";
  const tab = await open(t, writePage(0, "show", writeSide("edges", [profile])));
  const table = async () => [...(await column(tab, "Function")), ...(await column(tab, "Self"))];
  assert.deepEqual(await tab.texts(".if-estimated, #side"), ["≈ paths are estimated"]);
  assert.deepEqual(await table(), ["work", "main", "900", "100"]);
  await tab.choose("#metric", "Dr");
  assert.deepEqual(await table(), ["main", "work", "7", "3"]);
});

test("a heap profile's summary follows the chosen metric", async (t) => {
  const heap = fs.readFileSync(new URL("../fixtures/pprof/go-allocs.pb.gz", import.meta.url));
  const tab = await open(t, writePage(0, "show", writeSide("heap", [heap])));
  const metrics = await tab.page.$$eval("#metric option", (options) => options.map(({ text }) => text));
  assert.equal(metrics.length, 4);
  for (const metric of metrics) {
    await tab.choose("#metric", metric);
    const total = parseFloat(await tab.text("#details .reading"));
    assert.match(await tab.text(".overview"), new RegExp(`^Total ${metric}: ${total}[^\n]*\\s*$`));
  }
});

test("an empty profile gives a page that works", async (t) => {
  const tab = await open(t, writePage(0, "show", writeSide("empty", ["# callgrind format\nevents: Ir\ntotals: 0\n"])));
  assert.match(await tab.text(".remarks"), /^Warnings/);
  await tab.focus("#flame");
  await tab.press("ArrowDown", "Enter", "r", "a", "/", "x", "Enter");
  assert.equal(await tab.text("#found"), "No match");
  assert.equal(await chosen(tab), "all");
});
