"""Small programs to check. Each runs for under half a second, a tenth to a fifth of it in the function `scan`."""

from dataclasses import dataclass

USUAL_PASSES = 100


@dataclass(frozen=True)
class Program:
    needs: str  # the compiler or interpreter
    file: str
    comment: str
    build: str
    run: str
    template: str  # PASSES says how much `scan` does

    def source(self, passes: int = USUAL_PASSES, remark: str = "") -> str:
        return f"{self.comment} {remark}\n{self.template.replace('PASSES', str(passes))}"

    @property
    def planted_line(self) -> int:
        return self.template[: self.template.index("PASSES")].count("\n") + 2

    @property
    def policy(self) -> str:
        return f"[benchmark app]\nrun = {self.run}\n" + (f"build = {self.build}\n" if self.build else "")


C = r"""#include <math.h>
#include <stdlib.h>
#include <string.h>
#define STAGE __attribute__((noinline)) static void
enum { SIDE = 256, WORDS = 4000 };
static volatile double sink;
static float image[SIDE][SIDE], blurred[SIDE][SIDE];
static char words[WORDS][12];
STAGE shade(int frame) {
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) image[y][x] = sinf((float)(x * y + frame)) + expf((float)-x / SIDE);
}
STAGE blur(void) {
    for (int y = 3; y < SIDE - 3; y++)
        for (int x = 3; x < SIDE - 3; x++) {
            float sum = 0;
            for (int i = 0; i < 49; i++) sum += image[y + i / 7 - 3][x + i % 7 - 3];
            blurred[y][x] = sum / 49;
        }
    sink = blurred[9][9];
}
STAGE match(void) {
    for (int i = 0; i < WORDS; i++)
        for (int j = 0; j < 90; j++) sink += strcmp(words[i], words[(i + j * 41) % WORDS]) < 0;
}
STAGE scan(void) {
    static unsigned counts[1024];
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 0; i < 13000; i++) counts[(unsigned)(image[i % SIDE][(i + pass) % SIDE] * 200 + 300) % 1024]++;
    sink = counts[300];
}
int main(void) {
    for (int i = 0; i < WORDS * 11; i++) words[i / 11][i % 11] = (char)('a' + rand() % 4);
    for (int frame = 0; frame < 45; frame++) { shade(frame); blur(); match(); scan(); }
}
"""

CPP = r"""#include <queue>
#include <regex>
#include <set>
#include <vector>
static volatile long sink;
static std::vector<std::vector<int>> roads(20000);
[[gnu::noinline]] void route() {
    std::vector<int> best(roads.size(), 1 << 30);
    std::priority_queue<std::pair<int, int>> open;
    for (open.push({0, 0}); !open.empty();) {
        auto [cost, town] = open.top();
        open.pop();
        for (int next : roads[town])
            if (next % 17 - cost < best[next]) open.push({-(best[next] = next % 17 - cost), next});
    }
    sink = best[5];
}
[[gnu::noinline]] void gather() {
    std::set<int> seen;
    for (size_t town = 0; town < roads.size(); town++) seen.insert(roads[town][0]);
    sink = seen.size();
}
[[gnu::noinline]] void check() {
    static const std::regex plate("[A-Z]+-[0-9]*7");
    for (int i = 0; i < 5000; i++) sink += std::regex_match("AB-" + std::to_string(i), plate);
}
[[gnu::noinline]] void scan() {
    unsigned town = 0;
    for (int pass = 0; pass < PASSES; pass++)
        for (int step = 0; step < 1000; step++) town = roads[town][(town + step) % 4];
    sink = town;
}
int main() {
    for (unsigned i = 0; i < 4 * roads.size(); i++) roads[i / 4].push_back(i * 2654435761u % roads.size());
    for (int day = 0; day < 36; day++) { route(); gather(); check(); scan(); }
}
"""

RUST = r"""use std::{collections::BTreeMap, hint::black_box};
#[inline(never)]
fn write() -> String {
    (0..20000u64).map(|i| format!("{},{:.2}\n", i * 7919 % 5003, i as f64 / 3.0)).collect()
}
#[inline(never)]
fn sum(text: &str) {
    let mut totals = BTreeMap::new();
    for (key, value) in text.lines().filter_map(|line| line.split_once(',')) {
        *totals.entry(key).or_insert(0.0) += value.parse::<f64>().unwrap();
    }
    black_box(totals);
}
#[inline(never)]
fn scan(text: &[u8]) {
    let (mut low, mut high) = (1u32, 0u32);
    for pass in 0..PASSES {
        for &byte in &text[pass..pass + 5000] { low = (low + byte as u32) % 65521; high = (high + low) % 65521; }
    }
    black_box((low, high));
}
fn main() {
    for _ in 0..36 { let text = write(); sum(&text); scan(text.as_bytes()); }
}
"""

NODE = r"""const text = Array.from({length: 12000}, (_, i) => (i * 7919 % 2503).toString(36)).join(" ");
function count() {
  const counts = new Map();
  for (const word of text.split(" ")) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts.size;
}
function mark() { return text.replace(/\b1\w+/g, word => `<b>${word}</b>`).length; }
function pack() { return atob(btoa(text.slice(0, 4000))).toUpperCase().split("").reverse().join("").length; }
function scan() {
  let vowels = 0;
  for (let pass = 0; pass < PASSES; pass++)
    for (let i = pass; i < pass + 1500; i++) vowels += 0x104111 >> (text.charCodeAt(i) - 97) & 1;
  return vowels;
}
let sum = 0;
for (let page = 0; page < 150; page++) for (const stage of [count, mark, pack, scan]) sum += stage();
process.exitCode = +Number.isNaN(sum);
"""

PYTHON = r"""import heapq, re
log = [f"10.0.{i % 7}.{i * 31 % 251} GET /item/{i * 17 % 389} {i * 7919 % 1009}" for i in range(2500)]
def parse():
    return [re.match(r"(\S+) \S+ (\S+) (\d+)", line).groups() for line in log]
def rank(rows):
    return heapq.nlargest(500, rows, key=lambda row: int(row[2]))
def group(rows):
    pages = {}
    for host, page, size in rows * 3:
        pages.setdefault(page, set()).add(host)
def scan(rows):
    slow = 0
    for first in range(PASSES):
        for host, page, size in rows[first:first + 200]:
            slow += len(size) > 2
for _ in range(60):
    rows = parse()
    rank(rows), group(rows), scan(rows)
"""

PROGRAMS = {
    "c": Program("cc", "app.c", "//", "cc -O2 -g app.c -o app -lm", "./app", C),
    "c++": Program("c++", "app.cpp", "//", "c++ -O2 -g app.cpp -o app", "./app", CPP),
    "rust": Program("rustc", "app.rs", "//", "rustc -O -g app.rs", "./app", RUST),
    "node": Program("node", "app.js", "//", "", "node app.js", NODE),
    "python": Program("python3", "app.py", "#", "", "python3 app.py", PYTHON),
}
