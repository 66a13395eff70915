import assert from "node:assert/strict";
import test from "node:test";
import { noisyRuns, open, press, profgate, writePage, writeSide } from "./support.js";

const STEADY = { "main;read": 20000, "main;emit": 15000, "main;check": 12000, "main;link": 11000, "main;sort": 7000 };

for (let day = 10; day < 26; day++) {
  const moving = { "main;parse": day < 18 ? 10000 : 15000, "main;creep": 5000 + 200 * day };
  const side = writeSide(`day${day}`, noisyRuns({ ...STEADY, ...moving }, 3, day));
  profgate(0, "baseline", "add", side, "--commit", `c${day}`, "--branch", "main", "--time", `2026-01-${day}T00:00:00Z`);
}
const history = writePage(0, "history");

test("without scripts, the page names the commit and the function", async (t) => {
  const page = await open(t, history, { javaScriptEnabled: false });
  assert.match(await page.innerText(".findings"), /\+(4[89]|5[012])%\s+parse rose at c18/);
});

test("a change links to its chart, where the keyboard walks the commits", async (t) => {
  const page = await open(t, history);
  await page.click(".finding a:has-text('parse')");
  const chart = page.locator(".chart:focus");
  assert.equal(await chart.locator("code").innerText(), "parse");
  assert.match((await chart.locator(".change").textContent()) ?? "", /^▲ \+\d+% at c18$/);
  const value = async () => Math.round(parseFloat(await chart.locator(".value").innerText()));
  assert.deepEqual([await page.innerText("#commit code"), await value()], ["c18", 15]);
  await press(page, "ArrowLeft");
  assert.deepEqual([await page.innerText("#commit code"), await value()], ["c17", 10]);
  await press(page, "End", "ArrowRight");
  assert.equal(await page.innerText("#commit code"), "c25");
});

test("search narrows the charts, and a steady function has no mark", async (t) => {
  const page = await open(t, history);
  await page.fill("#search", "EMIT");
  assert.deepEqual(await page.locator("figcaption code").allTextContents(), ["emit"]);
  assert.equal(await page.locator(".chart .mark").count(), 0);
  assert.equal((await page.getAttribute(".chart .runs", "d"))?.match(/M/g)?.length, 16 * 3);
});

test("a change in another metric links to that metric's chart", async (t) => {
  for (const [day, misses] of [50, 50, 80].entries()) {
    const side = writeSide(`misses${day}`, [`events: Ir D1mr\nfn=parse\n1 1000 ${misses}\nfn=sort\n1 9000 50\n`]);
    profgate(0, "baseline", "add", side, "--suite", "two", "--commit", `c${day}`, "--time", `2026-01-1${day}`);
  }
  const page = await open(t, writePage(0, "history", "--suite", "two"));
  assert.equal(await page.locator(".chart .mark").count(), 0);
  await page.click(".finding a:has-text('parse')");
  assert.equal(await page.inputValue("#subject"), "D1mr");
  assert.match((await page.textContent(".chart:focus .change")) ?? "", /\+60% at c2$/);
});

test("a drift is told and drawn", async (t) => {
  const page = await open(t, history);
  await page.click(".finding a:has-text('creep drifted up from c10 to c25')");
  assert.match((await page.textContent(".chart:focus .drift")) ?? "", /^▲ drift \+4\d%$/);
});
