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


C = r"""#include <stdio.h>
#include <stdlib.h>
#define STAGE __attribute__((noinline)) static void
static volatile unsigned long sink;
static unsigned char text[4096];
static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
STAGE order(void) {
    static int v[30000];
    for (unsigned i = 0; i < 30000; i++) v[i] = (int)(i * 2654435761u % 65537);
    qsort(v, 30000, sizeof *v, by_value);
}
STAGE spell(void) {
    char digits[32];
    for (int i = 0; i < 8000; i++) sink += (unsigned)snprintf(digits, sizeof digits, "%g", i / 7.0);
}
STAGE churn(void) {
    static void *blocks[512];
    for (unsigned i = 0; i < 60000; i++) { free(blocks[i * 7 % 512]); blocks[i * 7 % 512] = malloc(16 + i % 900); }
}
STAGE scan(void) {
    unsigned long h = sink;
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 0; i < 12000; i++) h = (h ^ text[i & 4095]) * 1099511628211u;
    sink = h;
}
int main(void) {
    for (int i = 0; i < 4096; i++) text[i] = (unsigned char)rand();
    for (int r = 0; r < 36; r++) { order(); spell(); churn(); scan(); }
}
"""

CPP = r"""#include <algorithm>
#include <map>
#include <sstream>
#include <vector>
static volatile unsigned long sink;
[[gnu::noinline]] void order() {
    std::vector<unsigned> v(30000);
    for (unsigned i = 0; i < v.size(); i++) v[i] = i * 2654435761u % 65537;
    std::sort(v.begin(), v.end());
    sink = v[7];
}
[[gnu::noinline]] void tally() {
    std::map<std::string, int> counts;
    for (int i = 0; i < 12000; i++) counts[std::to_string(i * 31 % 2003)]++;
    sink = counts.size();
}
[[gnu::noinline]] void spell() {
    std::ostringstream out;
    for (int i = 0; i < 6000; i++) out << i / 7.0 << ' ';
    sink = out.str().size();
}
[[gnu::noinline]] void scan() {
    unsigned long h = sink;
    for (int pass = 0; pass < PASSES; pass++)
        for (unsigned i = 0; i < 8000; i++) h = (h ^ i) * 1099511628211u;
    sink = h;
}
int main() {
    for (int r = 0; r < 45; r++) { order(); tally(); spell(); scan(); }
}
"""

RUST = r"""use std::{collections::HashMap, hint::black_box};
#[inline(never)]
fn order() {
    let mut v: Vec<u32> = (0..80000u32).map(|i| i.wrapping_mul(2654435761) % 65537).collect();
    v.sort();
    black_box(v);
}
#[inline(never)]
fn tally() {
    let mut counts = HashMap::new();
    for i in 0..30000 { *counts.entry((i * 31 % 2003).to_string()).or_insert(0) += 1; }
    black_box(counts);
}
#[inline(never)]
fn scan() {
    let mut h = black_box(1u64);
    for _ in 0..PASSES {
        for i in 0..6000 { h = (h ^ i).wrapping_mul(1099511628211); }
    }
    black_box(h);
}
fn main() {
    for _ in 0..70 { order(); tally(); scan(); }
}
"""

NODE = r"""const records = Array.from({length: 2000}, (_, i) => ({id: i, name: `item ${i * 31 % 997}`}));
function order() { return records.map(r => r.name).sort().length; }
function copy() { return JSON.parse(JSON.stringify(records)).length; }
function match() { return records.filter(r => /m \d*7$/.test(r.name)).length; }
function scan() {
  let h = 1;
  for (let pass = 0; pass < PASSES; pass++)
    for (let i = 0; i < 4000; i++) h = Math.imul(h ^ i, 16777619);
  return h;
}
let sum = 0;
for (let r = 0; r < 200; r++) for (const stage of [order, copy, match, scan]) sum += stage();
process.exitCode = +Number.isNaN(sum);
"""

PYTHON = r"""import json
records = [{"id": i, "name": f"item {i * 31 % 997}"} for i in range(3000)]
def order():
    return sorted(records, key=str)
def copy():
    return json.loads(json.dumps(records))
def tally():
    counts = {}
    for i in range(40000):
        counts[i % 997] = counts.get(i % 997, 0) + 1
def scan():
    h = 1
    for _ in range(PASSES):
        for i in range(300):
            h = (h * 31 + i) % 65521
for _ in range(50):
    order(), copy(), tally(), scan()
"""

PROGRAMS = {
    "c": Program("cc", "app.c", "//", "cc -O2 -g app.c -o app", "./app", C),
    "c++": Program("c++", "app.cpp", "//", "c++ -O2 -g app.cpp -o app", "./app", CPP),
    "rust": Program("rustc", "app.rs", "//", "rustc -O -g app.rs", "./app", RUST),
    "node": Program("node", "app.js", "//", "", "node app.js", NODE),
    "python": Program("python3", "app.py", "#", "", "python3 app.py", PYTHON),
}
