import assert from "node:assert/strict";
import test from "node:test";
import { chosen, column, framesInRow, noisyRuns, open, press, writePage, writeSide } from "./support.js";

const STEADY = {
  "main;parse;read": 20000,
  "main;emit;write": 15000,
  "main;emit;escape": 9000,
  "main;check;types": 12000,
  "main;check;names": 8000,
  "main;link": 11000,
  "main;sort": 7000,
};
const BASE = {
  ...STEADY,
  "main;parse;hash": 10000,
  "main;check;hash": 2000,
  "main;pack": 14000,
  "main;sort;cache": 5000, // under `main` its cost would count as having moved to `hash`
  "main;old_plan;cost": 6000,
};
const HEAD = {
  ...STEADY,
  "main;parse;hash": 20000,
  "main;check;hash": 4000,
  "main;pack": 7000,
  "main;new_plan;cost": 6000,
};

const base = writeSide("base", noisyRuns(BASE, 5, 1));
const head = writeSide("head", noisyRuns(HEAD, 5, 2));
const same = writeSide("same", noisyRuns(BASE, 5, 3));
const failed = writePage(1, "gate", base, head, "--set", "normalize.rename=old_plan -> new_plan");

test("without scripts, the page says what, how much, how sure and what to do", async (t) => {
  const page = await open(t, failed, { javaScriptEnabled: false });
  assert.match(await page.innerText("h1"), /^FAIL hash is (9\d|10\d)% slower/);
  assert.match(await page.innerText(".finding"), /95% interval[^]*main > parse > hash/);
  assert.match(await page.innerText(".next pre"), /^\[accept hash\]\nmatch = hash\n/);
  assert.equal(await page.isVisible("#explorer"), false);
});

test("colour follows the statistics, and removed frames keep their room", async (t) => {
  const page = await open(t, failed);
  const stages = await framesInRow(page, 2);
  assert.equal(stages.parse.fill, "slower-soft");
  assert.equal(stages.pack.fill, "faster-soft");
  assert.deepEqual([stages.emit.fill, stages.link.fill, stages.new_plan.fill], ["frame", "frame", "frame"]);
  const leaves = await framesInRow(page, 3);
  assert.ok(Math.abs(leaves.cache.width / leaves.write.width - 5 / 15) < 0.04);
  assert.match(await page.innerText("#functions"), /cache\s+removed/);
  assert.match(await page.innerText("#functions"), /new_plan\s+was old_plan/);

  // The blamed function is coloured on its lesser path too.
  await page.click("#flame-canvas", { position: { x: stages.check.x + 5, y: 55 }, clickCount: 2 });
  const callees = await framesInRow(page, 3);
  assert.deepEqual(
    Object.entries(callees).map(([name, { fill }]) => `${name} ${fill}`),
    ["types frame", "names frame", "hash blamed"],
  );
});

test("noise stays grey", async (t) => {
  const page = await open(t, writePage(0, "gate", base, same));
  assert.match(await page.innerText("h1"), /^PASS/);
  for (const row of [1, 2, 3])
    assert.deepEqual(new Set(Object.values(await framesInRow(page, row)).map(({ fill }) => fill)), new Set(["frame"]));
  assert.equal(await page.locator("#functions .mark:not(.none)").count(), 0);
});

test("findings and other changes link to their frames, whose runs are dots", async (t) => {
  const page = await open(t, failed);
  assert.equal(await chosen(page), "hash");
  await page.click("summary:text('Improved')");
  await page.click(".remarks a:has-text('pack')");
  assert.equal(await chosen(page), "pack");
  const dots = async (/** @type {string} */ side) =>
    (await page.locator(`.dots .${side}`).allTextContents()).map(parseFloat);
  const [before, after] = [await dots("base"), await dots("head")];
  assert.deepEqual([before.length, after.length], [5, 5]);
  assert.ok(before.every((k) => Math.abs(k - 14) < 0.3) && after.every((k) => Math.abs(k - 7) < 0.2));
  assert.ok(new Set(after).size > 1);

  await page.click(".finding a");
  assert.equal(await chosen(page), "hash");
  assert.match(await page.innerText("#details"), /On this path[^]*On all paths/);
});

test("the keyboard moves, zooms and switches views", async (t) => {
  const page = await open(t, failed);
  await page.focus(".finding a");
  await press(page, "Enter", "ArrowUp");
  assert.equal(await chosen(page), "parse");
  await press(page, "ArrowRight");
  assert.equal(await chosen(page), "emit");
  await press(page, "Enter");
  assert.deepEqual(Object.keys(await framesInRow(page, 3)), ["write", "escape"]);
  await press(page, "ArrowDown", "Escape");
  assert.equal(await chosen(page), "write");
  assert.ok("read" in (await framesInRow(page, 3)));

  await press(page, "/", "h", "a", "s", "Enter");
  assert.equal(await chosen(page), "hash");
  assert.deepEqual(await column(page, 1), ["hash"]);
  assert.match(await page.innerText("#found"), /^1 function, 20%$/);

  await page.focus("#flame");
  await press(page, "r");
  assert.equal(await page.innerText("#graph-title"), "Callers of hash");
  const callers = await framesInRow(page, 1);
  assert.deepEqual(Object.keys(callers), ["parse", "check"]);
  assert.ok(Math.abs(callers.parse.width / callers.check.width - 5) < 0.4);
  await press(page, "ArrowDown", "e");
  assert.equal(await page.innerText("#graph-title"), "Callees of parse");
  assert.deepEqual(Object.keys(await framesInRow(page, 1)).sort(), ["hash", "read"]);
});

test("the table sorts, and follows the measure and the scale", async (t) => {
  const page = await open(t, failed);
  assert.equal((await column(page, 1))[0], "hash");
  assert.match((await column(page, 6))[0], /^\+\d+% to \+\d+%$/);
  await page.click("th button:text('Head')");
  assert.deepEqual((await column(page, 1)).slice(0, 2), ["main", "parse"]);
  await page.click("label:has-text('Share')");
  assert.equal((await column(page, 3))[0], "100%");
  await page.click("label:has-text('Self')");
  assert.deepEqual((await column(page, 1)).slice(0, 2), ["hash", "read"]);
  assert.equal((await framesInRow(page, 2)).parse.fill, "frame");

  await page.focus("th button:text('Function')");
  await press(page, "Enter", "Enter");
  assert.equal((await column(page, 1))[0], "write");
  assert.equal(await page.getAttribute("th", "aria-sort"), "descending");
  await page.click("#functions button:has-text('sort')");
  assert.equal(await chosen(page), "sort");
});

test("with three sides, the reader chooses the head", async (t) => {
  const page = await open(t, writePage(0, "diff", base, same, head));
  assert.equal(await page.inputValue("#side"), "2");
  assert.equal((await framesInRow(page, 2)).pack.fill, "faster-soft");
  await page.selectOption("#side", { label: "same" });
  assert.equal((await framesInRow(page, 2)).pack.fill, "frame");
});

test("metrics can be switched, and paths that are estimates say so", async (t) => {
  const profile =
    "# callgrind format\nevents: Ir Dr\n\nfn=main\n1 100 7\ncfn=work\ncalls=1 1\n1 900 3\n\nfn=work\n1 900 3\n\ntotals: 1000 10\n";
  const page = await open(t, writePage(0, "show", writeSide("edges", [profile])));
  assert.ok(await page.isVisible(".if-estimated"));
  assert.equal(await page.isVisible("#side"), false);
  assert.deepEqual(
    [await column(page, 1), await column(page, 2)],
    [
      ["work", "main"],
      ["900", "100"],
    ],
  );
  await page.selectOption("#metric", { label: "Dr" });
  assert.deepEqual(
    [await column(page, 1), await column(page, 2)],
    [
      ["main", "work"],
      ["7", "3"],
    ],
  );
});

test("an empty profile gives a page that works", async (t) => {
  const page = await open(t, writePage(0, "show", writeSide("empty", ["# callgrind format\nevents: Ir\ntotals: 0\n"])));
  assert.match(await page.innerText(".remarks"), /^Warnings/);
  await page.focus("#flame");
  await press(page, "ArrowDown", "Enter", "r", "a", "/", "x", "Enter");
  assert.equal(await page.innerText("#found"), "No match");
  assert.equal(await chosen(page), "all");
});

test("the graph follows the theme, and the page fits a phone", async (t) => {
  const page = await open(t, failed, { colorScheme: "dark", viewport: { width: 360, height: 700 } });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await page.click("#theme");
  assert.notEqual(await background(), dark);
  assert.equal((await framesInRow(page, 3)).read.fill, "frame");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});
