import assert from "node:assert/strict";
import test from "node:test";
import { chosen, column, framesInRow, open, profgate, writePage, writeSide } from "./support.js";

/** Each name as bytes in Latin-1, and how it should read if that differs. */
const NAMES = [
  ["</script><img src=x onerror=alert(1)>"],
  ["<!--<script>"],
  ["</title></code></pre><b>bold"],
  ['" onmouseover="alert(2)'],
  ["&lt &#60 a|b `c` @team =1+1"],
  ["__proto__"],
  ["bell\x07", "bell\\x07"],
  ["bad\xff\xfe", "bad\\xff\\xfe"],
  ["flip\xe2\x80\xaeped", "flip\\u202eped"],
  ["gr\xc3\xb6\xc3\x9fe", "größe"],
];
const READABLE = NAMES.map((name) => name[name.length - 1]);

/** @param {number} first The weight of the first name. */
function profile(first) {
  return Buffer.from(NAMES.map(([name], i) => `main;${name} ${i === 0 ? first : 10007 + i}\n`).join(""), "latin1");
}

const base = writeSide("<i>base", [profile(10001), profile(10103)]);
const head = writeSide("head", [profile(40001), profile(40103)]);
const failed = writePage(1, "gate", base, head, "--raw-names");

test("hostile names are inert and readable", async (t) => {
  const page = await open(t, failed);
  assert.ok((await page.title()).includes(READABLE[0]));
  assert.equal(await page.innerText("h1 code"), READABLE[0]);
  assert.equal(await page.innerText(".masthead code"), "<i>base");
  assert.equal(await chosen(page), READABLE[0]);
  assert.deepEqual((await column(page, 1)).sort(), ["main", ...READABLE].sort());
  assert.ok(READABLE[2] in (await framesInRow(page, 2)));
  assert.equal(await page.locator("img, [onerror], [onmouseover], main b:not(.masthead > b)").count(), 0);
  assert.equal(await page.locator("script").count(), 2);
});

test("so they are in a history", async (t) => {
  for (let day = 1; day <= 8; day++) {
    const record = ["--commit", `c${day}`, "--branch", READABLE[0], "--time", `2026-01-0${day}T00:00:00Z`];
    profgate(0, "baseline", "add", day < 5 ? base : head, ...record);
  }
  const page = await open(t, writePage(0, "history", "--raw-names"));
  assert.ok((await page.locator("figcaption code").allTextContents()).includes(READABLE[0]));
  assert.ok((await page.innerText("#commit")).includes(READABLE[0]));
  assert.equal(await page.locator("img").count(), 0);
});

test("the page's policy admits no other script", async (t) => {
  const page = await open(t, failed);
  const policy = await page.getAttribute("meta[http-equiv=Content-Security-Policy]", "content");
  assert.match(policy ?? "", /^default-src 'none';/);
  const refusal = page.waitForEvent("console");
  await page.evaluate(() =>
    document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" })),
  );
  await refusal;
  assert.match(page.complaints.pop() ?? "", /Content Security Policy/);
  assert.notEqual(await page.title(), "ran");
});
