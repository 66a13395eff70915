// The page of `history`.

/** @import { Tab } from "./browser.js" */
import assert from "node:assert/strict";
import test from "node:test";
import { DESKTOP, PHONE, open } from "./browser.js";
import { noisyRuns, storeCommits, withoutScript, writePage } from "./program.js";

const STEADY = { "main;read": 20000, "main;emit": 15000, "main;check": 12000, "main;link": 11000, "main;sort": 7000 };

storeCommits(
  "days",
  Array.from({ length: 16 }, (_, i) => {
    const day = 10 + i;
    const moving = { "main;front;parse": day < 18 ? 10000 : 15000, "main;creep": 5000 + 200 * day };
    return [`c${day}`, noisyRuns({ ...STEADY, "main;front;scan": 14000, ...moving }, 3, day)];
  }),
);
const history = writePage(0, "history", "--suite", "days");

const LONG = "com.example.storage.index.SegmentedInvertedIndexWriter.flushPendingDocuments";
const release = (/** @type {number} */ day) => `release-2026.01.${10 + day}-nightly`;
storeCommits(
  "releases",
  Array.from({ length: 14 }, (_, day) => {
    const steady = Array.from({ length: 20 }, (__, i) => `fn=steady${i}\n1 ${9000 + i}\n`).join("");
    const cost = day < 9 ? 20000 : [60000, 30000, 90000, 40000, 80000][day - 9];
    return [release(day), [`events: Ir D1mr\n${steady}fn=${LONG}\n1 ${cost}\nfn=miss\n1 0 ${day < 7 ? 50 : 80}\n`]];
  }),
);
const releases = writePage(0, "history", "--suite", "releases");

/**
 * The labels that overprint another, or leave their chart.
 * @param {Tab} tab
 */
function misplacedLabels(tab) {
  return tab.page.$$eval(".chart svg", (charts) =>
    charts.flatMap((chart) => {
      const frame = chart.getBoundingClientRect();
      const labels = [...chart.querySelectorAll("text")].map((text) => ({ text, box: text.getBoundingClientRect() }));
      const meet = (/** @type {DOMRect} */ a, /** @type {DOMRect} */ b) =>
        a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
      return labels
        .filter(
          ({ box }) => box.left < frame.left - 1 || box.right > frame.right + 1 || labels.some((l) => meet(box, l.box)),
        )
        .map(({ text }) => text.textContent);
    }),
  );
}

test("without scripts, the page names the commit and the function", async (t) => {
  const tab = await open(t, withoutScript(history));
  assert.match(await tab.text(".findings"), /\+(4[89]|5[012])%\s+parse rose at c18[^]*\(threshold 0.0\d+\)/);
});

test("a change links to its chart, where the keyboard walks the commits", async (t) => {
  const tab = await open(t, history);
  await tab.click(".finding a", "parse");
  assert.equal(await tab.text(".chart:focus code"), "parse");
  assert.match(await tab.text(".chart:focus .change text"), /^▲ \+\d+% at c18$/);
  const value = async () => Math.round(parseFloat(await tab.text(".chart:focus .value")));
  assert.deepEqual([await tab.text("#commit code"), await value()], ["c18", 15]);
  assert.match(await tab.text(".chart:focus .run-values"), /^Runs: 1[45](\.\d)?k, 1[45](\.\d)?k, 1[45](\.\d)?k$/);
  await tab.press("ArrowLeft");
  assert.deepEqual([await tab.text("#commit code"), await value()], ["c17", 10]);
  await tab.press("End", "ArrowRight");
  assert.equal(await tab.text("#commit code"), "c25");

  await tab.click(".finding a", "creep drifted up from c10 to c25");
  assert.match(await tab.text(".chart:focus .drift text"), /^▲ drift \+4\d%$/);
});

test("a function has one chart, and a search finds whatever the summary names", async (t) => {
  const tab = await open(t, history);
  const titles = await tab.texts("figcaption code");
  assert.deepEqual(titles, [...new Set(titles)]);
  await tab.search("EMIT");
  assert.deepEqual(await tab.texts("figcaption code"), ["emit"]);
  assert.equal(await tab.count(".chart .mark"), 0);
  assert.equal(await tab.page.$eval(".chart .runs", (dots) => dots.getAttribute("d")?.match(/M/g)?.length), 16 * 3);
  await tab.search("nothing");
  assert.match(await tab.text("#none"), /--match/);
  assert.deepEqual(await tab.texts("figcaption code"), ["total"]);

  storeCommits(
    "chain",
    [1, 2, 3, 4, 5, 6].map((day) => {
      const wide = Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`main;part${i}`, 3000 + i]));
      const cost = day < 4 ? 5000 : 10000;
      return [`c${day}`, noisyRuns({ ...wide, "main;outer;inner;left": cost, "main;outer;inner;right": cost }, 3, day)];
    }),
  );
  await tab.visit(writePage(0, "history", "--suite", "chain"));
  assert.match(await tab.text(".findings"), /down to left/);
  await tab.search("left");
  assert.match(await tab.text(".chart:last-child"), /^outer[^]*left is on the path of this change[^]*▲ \+\d+% at c4/);
});

test("a clicked commit stays selected, and the URL keeps it with the search", async (t) => {
  const tab = await open(t, history);
  await tab.hover(".total svg", { x: 70, y: 80 });
  assert.equal(await tab.text("#commit code"), "c10");
  await tab.click(".total svg", "", { x: 170, y: 80 });
  await tab.hover(".total svg", { x: 900, y: 80 });
  assert.equal(await tab.text("#commit code"), "c11");
  await tab.search("so");
  await tab.page.reload();
  assert.deepEqual(await tab.texts("#commit code, figcaption code"), ["c11", "sort"]);
  await tab.travel(-1);
  await tab.focus(".total");
  await tab.press("Escape");
  await tab.hover(".total svg", { x: 70, y: 80 });
  assert.equal(await tab.text("#commit code"), "c10");
});

for (const size of [DESKTOP, PHONE])
  test(`${size.width} pixels wide, labels stay apart and names stay whole`, async (t) => {
    const tab = await open(t, releases, size);
    assert.equal(await tab.count(".chart:nth-child(2) .change"), 5);
    assert.deepEqual(await misplacedLabels(tab), []);
    assert.equal((await tab.texts(".total .commit"))[0], release(0));
    assert.ok((await tab.texts("figcaption code")).includes(LONG));
    assert.deepEqual(await tab.cutOff("code, figcaption, #commit, #controls > *"), []);

    await tab.focus("#more");
    await tab.press("Enter");
    assert.equal(await tab.count(".chart:nth-child(14):focus"), 1);
    assert.ok(await tab.inSight(":focus figcaption"));
  });

test("a change in another metric links to that metric's chart, and the summary follows", async (t) => {
  const tab = await open(t, releases);
  assert.match(await tab.text(".overview"), /^Ir from/);
  await tab.click(".finding a", "miss");
  assert.equal(await tab.value("#subject"), "D1mr");
  assert.match(await tab.text(".overview"), /^D1mr from/);
  assert.equal(await tab.text(".chart:focus .change text"), `▲ +60% at ${release(7)}`);
});
