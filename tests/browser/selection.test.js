// One selection that all views follow, and that the URL keeps.

/** @import { Tab } from "./browser.js" */
import assert from "node:assert/strict";
import test from "node:test";
import { open } from "./browser.js";
import { chosen, clickFrame, column, framesInRow } from "./graph.js";
import { writePage } from "./program.js";
import { base, failed, head, same } from "./sides.js";

/**
 * All that shows where the reader is.
 * @param {Tab} tab
 */
async function viewIn(tab) {
  return {
    texts: await tab.texts("#graph-title, #details h3, #found, .switch :checked + span, #functions code"),
    search: await tab.value("#search"),
    frames: Object.keys(await framesInRow(tab, 2)),
  };
}

test("the keyboard moves, zooms and switches views", async (t) => {
  const tab = await open(t, failed);
  await tab.focus(".finding a");
  await tab.press("Enter", "ArrowUp");
  assert.equal(await chosen(tab), "parse");
  await tab.press("ArrowRight");
  assert.equal(await chosen(tab), "emit");
  await tab.press("Enter");
  assert.deepEqual(Object.keys(await framesInRow(tab, 3)), ["write", "escape"]);
  await tab.press("ArrowDown", "Escape");
  assert.equal(await chosen(tab), "write");
  assert.ok("read" in (await framesInRow(tab, 3)));

  await tab.press("/", "h", "a", "s", "Enter");
  assert.equal(await chosen(tab), "hash");
  assert.deepEqual(await column(tab, "Function"), ["hash"]);
  assert.equal(await tab.text("#found"), "1 function, 20% of head (inclusive)");

  await tab.focus("#flame");
  await tab.press("r");
  const callers = await framesInRow(tab, 1);
  assert.deepEqual(Object.keys(callers), ["parse", "check"]);
  assert.ok(Math.abs(callers.parse.width / callers.check.width - 5) < 0.4);
  await tab.press("ArrowDown", "e");
  assert.equal(await tab.text("#graph-title"), "Callees of parse");
  assert.deepEqual(Object.keys(await framesInRow(tab, 1)).sort(), ["hash", "read"]);
});

test("a search selects its match, whose callers and callees are not dimmed", async (t) => {
  const tab = await open(t, failed);
  const subjects = () => tab.texts("#graph-title, #details h3 code, #functions .selected code");
  await tab.search("emit");
  assert.equal((await framesInRow(tab, 2)).link.fill, "dimmed");
  await tab.click("label", "Callees");
  assert.deepEqual(await subjects(), ["Callees of emit", "emit", "emit"]);
  assert.equal((await framesInRow(tab, 1)).write.fill, "frame");
  await tab.click("label", "Callers");
  await tab.search("read");
  assert.deepEqual(await subjects(), ["Callers of read", "read", "read"]);
  assert.equal((await framesInRow(tab, 1)).parse.fill, "frame");
});

test("the scale, the measure and the head change neither the subject, the selection nor the zoom", async (t) => {
  const tab = await open(t, writePage(0, "diff", base, same, head));
  await tab.click("label", "Callers");
  await clickFrame(tab, 1, "check", 2);
  for (const change of [() => tab.press("a"), () => tab.press("s"), () => tab.choose("#side", "head 1: same")]) {
    await change();
    assert.deepEqual(await tab.texts("#graph-title, #details h3 code"), ["Callers of hash", "check"]);
    assert.deepEqual(Object.keys(await framesInRow(tab, 1)), ["check"]);
  }
});

test("Back, Forward, a reload and a shared link bring back the view", async (t) => {
  const tab = await open(t, failed);
  const first = await viewIn(tab);
  await clickFrame(tab, 2, "emit", 2);
  const zoomed = await viewIn(tab);
  assert.deepEqual(zoomed.frames, ["emit"]);
  await tab.search("esc");
  const searched = await viewIn(tab);
  assert.deepEqual([searched.frames, await chosen(tab)], [["emit"], "escape"]);

  await tab.travel(-1);
  assert.deepEqual(await viewIn(tab), zoomed);
  await tab.travel(-1);
  assert.deepEqual((await viewIn(tab)).frames, first.frames);
  await tab.travel(2);
  await tab.page.reload();
  assert.deepEqual(await viewIn(tab), searched);

  await tab.search("e");
  await tab.click("th button", "Function");
  await tab.press("r", "s", "a");
  await clickFrame(tab, 1, "emit");
  const shared = await viewIn(tab);
  await tab.visit(failed, await tab.hash());
  assert.deepEqual(await viewIn(tab), shared);
  assert.ok(await tab.inSight("#flame"));
});

test("a link may name just a function, and what the page lacks is ignored", async (t) => {
  const tab = await open(t, failed);
  await tab.visit(failed, "#view=callees&function=check");
  assert.equal(await tab.text("#graph-title"), "Callees of check");
  await tab.visit(failed, "#view=callers&function=gone&node=99&zoom=-4&trail=x&head=7&metric=__proto__&sort=%&open=9");
  assert.deepEqual(await tab.texts("#graph-title, #details h3 code"), ["Call tree", "all"]);
});

test("a held key does not outrun the browser's limit on changing the URL", async (t) => {
  const tab = await open(t, failed);
  await tab.page.$eval("#flame", (flame) => {
    for (let i = 0; i <= 220; i++)
      flame.dispatchEvent(new KeyboardEvent("keydown", { key: i % 2 ? "ArrowDown" : "ArrowUp" }));
    flame.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  });
  await tab.page.waitForFunction(() => location.hash.includes("function=emit"));
});
