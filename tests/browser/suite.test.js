// Several benchmarks in one page.

import assert from "node:assert/strict";
import test from "node:test";
import { PHONE, open } from "./browser.js";
import { chosen, column } from "./graph.js";
import { checkPage, writePage, writeSide } from "./program.js";

/** @param {Record<string, number>} functions */
function costs(functions) {
  return `events: Ir\n${Object.entries(functions)
    .map(([name, cost]) => `fn=${name}\n1 ${cost}\n`)
    .join("")}`;
}

const before = {
  better: costs({ tidy: 50000 }),
  load: costs({ read: 10000, rest: 90000 }),
  quiet: costs({ idle: 50000 }),
  save: costs({ hash: 30000, write: 70000 }),
};
const policy = Object.keys(before).map((name) => `[benchmark ${name}]\nrecord = cp ${name} {out}\n`);
const suite = checkPage(
  1,
  { ...before, "profgate.ini": policy.join("") },
  {
    better: costs({ tidy: 40000 }),
    load: costs({ read: 20000, rest: 90000 }),
    save: costs({ hash: 90000, write: 70000 }),
  },
);

test("a suite is one page, worst first, with a graph for each benchmark", async (t) => {
  const tab = await open(t, suite);
  assert.deepEqual(await tab.texts("#suite tbody th"), ["save", "load", "quiet", "better"]);
  assert.deepEqual(await tab.texts("#suite .badge"), ["FAIL", "FAIL", "PASS", "PASS"]);
  assert.match(await tab.text("#suite tbody tr:last-child"), /50k → 40k, -20%/);
  assert.deepEqual([await tab.value("#benchmark"), await chosen(tab)], ["save", "hash"]);

  await tab.click(".finding a", "read");
  assert.deepEqual([await tab.value("#benchmark"), await chosen(tab)], ["load", "read"]);
  assert.match(await tab.text(".overview"), /^Benchmark load: Total Ir: 100k → 110k/);
  await tab.click("#suite a", "quiet");
  assert.deepEqual(await column(tab, "Function"), ["idle"]);
  await tab.choose("#benchmark", "better");
  await tab.page.reload();
  assert.deepEqual([await tab.text("#suite .selected th"), await column(tab, "Function")], ["better", ["tidy"]]);
});

test("a suite fits a phone", async (t) => {
  const tab = await open(t, suite, PHONE);
  assert.equal(await tab.count("#suite tbody tr"), 4);
  assert.deepEqual(await tab.cutOff("#suite, #suite td, #controls > *"), []);
});

test("a harness's benchmarks go from the worst ratio to the best, whichever way is better", async (t) => {
  const invocations = (/** @type {string} */ name, /** @type {Record<string, number>} */ times) =>
    writeSide(
      name,
      [1, 1.004, 0.997, 1.002, 0.995].map((noise) =>
        Object.entries(times)
          .map(([bench, ns]) => `Benchmark${bench} 1000 ${ns * noise} ns/op ${1e6 / ns / noise} MB/s\n`)
          .join(""),
      ),
    );
  const base = invocations("harness-base", { Big: 90000, Gain: 50000, Same: 700, Tiny: 10 });
  const head = invocations("harness-head", { Big: 120000, Gain: 10000, Same: 700, Tiny: 30 });
  const tab = await open(t, writePage(1, "gate", base, head));
  const order = ["BenchmarkTiny", "BenchmarkBig", "BenchmarkSame", "BenchmarkGain"];
  assert.deepEqual(await column(tab, "Benchmark"), order);
  assert.deepEqual([await tab.texts("#flame"), await tab.cutOff("#functions")], [[], []]);
  await tab.page.select("#metric", "1");
  assert.deepEqual(await column(tab, "Benchmark"), order);
  assert.deepEqual(await tab.texts("#functions span.slower"), ["▼ -67%", "▼ -25%"]);
  await tab.click("#functions button", "Gain");
  assert.deepEqual([await chosen(tab), await tab.text("#details .faster")], ["BenchmarkGain", "▲ +400%"]);
});
