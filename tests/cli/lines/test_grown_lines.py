"""Where in a function the cost grew, in each format that can tell."""

import json
import os
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from support import Case


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    return b"".join(
        varint(key << 3) + varint(value)
        if isinstance(value, int)
        else varint(key << 3 | 2) + varint(len(value)) + value
        for key, value in fields
    )


def stacks(grown):
    """main calls work and rest. The cost that grows lies on line 12 of work, which recurses from line 14."""
    return [
        ([("main", 3), ("work", 11)], 40000),
        ([("main", 3), ("work", 12)], 10000 + grown),
        ([("main", 3), ("work", 14), ("work", 12)], 10000 + grown),
        ([("main", 4), ("rest", 21)], 500000),
    ]


def frames_of(samples):
    return sorted({frame for stack, _ in samples for frame in stack})


def folded(samples):
    return "".join(";".join(f"{name} (app.py:{line})" for name, line in stack) + f" {n}\n" for stack, n in samples)


def speedscope(samples, exporter="py-spy@0.4.0"):
    frames = frames_of(samples)
    profile = {
        "type": "sampled",
        "unit": "none",
        "samples": [[frames.index(frame) for frame in stack] for stack, n in samples for _ in range(n // 100)],
        "weights": [100 for _, n in samples for _ in range(n // 100)],
    }
    shared = {"frames": [{"name": name, "file": "app.py", "line": line} for name, line in frames]}
    schema = "https://www.speedscope.app/file-format-schema.json"
    return json.dumps({"$schema": schema, "exporter": exporter, "shared": shared, "profiles": [profile]})


def pprof(samples):
    frames, strings = frames_of(samples), ["", "samples", "count", "app.py", "main", "work", "rest"]
    return message(
        (1, message((1, 1), (2, 2))),
        *[(2, message(*[(1, frames.index(f) + 1) for f in reversed(stack)], (2, n))) for stack, n in samples],
        *[
            (4, message((1, i + 1), (4, message((1, strings.index(name)), (2, line)))))
            for i, (name, line) in enumerate(frames)
        ],
        *[(5, message((1, i), (2, i), (4, 3))) for i in (4, 5, 6)],
        *[(6, text.encode()) for text in strings],
    )


def prefixes_of(samples):
    return sorted({tuple(stack[: i + 1]) for stack, _ in samples for i in range(len(stack))})


def firefox(samples):
    frames, prefixes, names = frames_of(samples), prefixes_of(samples), ["main", "work", "rest", "app.py"]
    thread = {
        "stringArray": names,
        "funcTable": {"name": [0, 1, 2], "fileName": [3, 3, 3]},
        "frameTable": {"func": [names.index(name) for name, _ in frames], "line": [line for _, line in frames]},
        "stackTable": {
            "frame": [frames.index(prefix[-1]) for prefix in prefixes],
            "prefix": [prefixes.index(prefix[:-1]) if prefix[:-1] else None for prefix in prefixes],
        },
        "samples": {"stack": [prefixes.index(tuple(s)) for s, _ in samples], "weight": [n for _, n in samples]},
    }
    return json.dumps({"meta": {"preprocessedProfileVersion": 50}, "libs": [], "threads": [thread]})


def cpuprofile(samples):
    paths = prefixes_of([([name for name, _ in stack], n) for stack, n in samples])
    nodes = []
    for path in [(), *paths]:
        ticks = [{"line": s[-1][1], "ticks": n} for s, n in samples if tuple(name for name, _ in s) == path]
        nodes.append(
            {
                "id": len(nodes) + 1,
                "callFrame": {"functionName": path[-1] if path else "(root)", "url": "app.py", "lineNumber": 0},
                "hitCount": sum(tick["ticks"] for tick in ticks),
                "children": [i + 2 for i, child in enumerate(paths) if child[:-1] == path],
                "positionTicks": ticks,
            }
        )
    return json.dumps({"nodes": nodes})


def perf_with_srcline(samples):
    return "".join(
        "app 1 1.000000: 100 cycles:\n"
        + "".join(f"\t {line:x} {name}+0x1 (/gone/app)\n  app.py:{line}\n" for name, line in reversed(stack))
        + "\n"
        for stack, n in samples
        for _ in range(n // 100)
    )


def callgrind(call, first=10, file="app.c"):
    """work spends 50 on its second line, and `call` in a library from its third."""
    return (
        f"events: Ir\nfl={file}\nfn=main\n1 1\ncfn=work\ncalls=1 {first}\n2 {call + 51}\ncfn=rest\ncalls=1 90\n3 9000\n"
        f"fn=rest\n90 9000\nfn=work\n{first} 1\n+1 50\ncob=/usr/lib/libc.so.6\ncfi=???\ncfn=qsort\n"
        f"calls=1 0\n+1 {call}\nob=/usr/lib/libc.so.6\nfl=???\nfn=qsort\n0 {call}\n"
    )


class Lines(Case):
    def finding(self, base="base", head="head"):
        return self.json("gate", base, head, status=1)["findings"][0]

    def places(self, finding):
        return [(line["file"], line["line"], round(line["base"]), round(line["head"])) for line in finding["lines"]]


class Formats(Lines):
    def compare(self, write, **options):
        for side, grown in (("base", 0), ("head", 40000)):
            for run in range(3):
                self.write(f"{side}/{run}", write(stacks(grown), **options))
        return self.finding()

    def test_each_format_gives_the_line_once_under_recursion(self):
        for write in (folded, speedscope, pprof, firefox, cpuprofile, perf_with_srcline):
            with self.subTest(write.__name__):
                finding = self.compare(write)
                self.assertEqual((finding["function"], finding["changed"]), ("work", None))
                self.assertEqual(self.places(finding), [("app.py", 12, 20000, 100000)])

    def test_the_start_of_a_function_is_not_taken_for_a_running_line(self):
        self.assertEqual(self.compare(speedscope, exporter="speedscope@1.20")["lines"], [])

    def test_a_call_has_the_cost_of_its_callee(self):
        self.write("base", callgrind(1000))
        self.write("head", callgrind(2000))
        self.assertEqual(self.places(self.finding()), [("app.c", 12, 1000, 2000)])

    def test_a_function_that_moved_keeps_its_lines(self):
        self.write("base", callgrind(1000, file="/old/app.c"))
        self.write("head", callgrind(2000, first=15, file="/new/app.c"))
        self.assertEqual(self.places(self.finding()), [("/new/app.c", 17, 1000, 2000)])

    def test_a_stored_base_has_no_lines_to_compare_with(self):
        self.write("base", callgrind(1000))
        self.write("head", callgrind(2000))
        self.profgate("baseline", "add", "base", "--commit", "v1")
        self.assertEqual(self.finding(base="@v1")["lines"], [])


class SourceText(Lines):
    def report(self, file, form="text"):
        self.write("base", callgrind(1000, file=file))
        self.write("head", callgrind(2000, file=file))
        return self.profgate("gate", "base", "head", "--format", form, status=1).stdout

    def test_it_stays_text(self):
        (self.folder / ".git").mkdir()
        self.write("app.c", "\n" * 11 + "\tx = `a`</code><script>\x1b[2J ::error @team\n")
        self.assertIn(
            "  grew      app.c:12 (+1k)   x = `a`</code><script>\\x1b[2J \\x3a:error @team\n", self.report("app.c")
        )
        self.assertIn("`` x = `a`</code><script>\\x1b[2J \\x3a:error @team ``", self.report("app.c", "markdown"))
        self.assertIn("<code>x = `a`&lt;/code&gt;&lt;script&gt;\\x1b[2J", self.report("app.c", "html"))
        self.assertIn("::error file=app.c,line=12,", self.report("app.c", "github"))
        case = ElementTree.fromstring(self.report("app.c", "junit")).find(".//testcase")
        self.assertEqual((case.get("file"), case.get("line")), ("app.c", "12"))

    def test_it_is_read_only_inside_the_checkout(self):
        outside = self.write("outside.c", "secret\n" * 20)
        self.folder /= "project"
        for name in (".git/config", ".env", "app.c"):
            self.write(name, "secret\n" * 20)
        (self.folder / "link.c").symlink_to(outside)
        os.mkfifo(self.folder / "pipe.c")
        self.assertIn("secret", self.report("app.c"))
        for name in (outside, "../outside.c", f"{self.folder}/../outside.c", "link.c", "pipe.c", ".env", ".git/config"):
            with self.subTest(name):
                self.assertNotIn("secret", self.report(name))


# Prints the frames of perf's that its two calls would have.
PROGRAM = r"""#include <stdio.h>
extern char __executable_start;
void work(void);
__attribute__((noinline)) void note(void) {
  char *back = __builtin_return_address(0);
  printf("\t %tx work+0x%tx\n", back - &__executable_start, back - (char *)work);
}
static inline __attribute__((always_inline)) void helper(void) {
  note();
}
void work(void) {
  note();
  helper();
}
int main(void) { work(); }
"""


@unittest.skipUnless(shutil.which("cc"), "needs a C compiler")
class Addresses(Lines):
    def setUp(self):
        super().setUp()
        (self.folder / ".git").mkdir()
        self.write("app.c", PROGRAM)
        subprocess.run(["cc", "-g", "app.c", "-o", "app"], cwd=self.folder, check=True)
        self.app = self.folder / "app"
        self.direct, self.inlined = subprocess.check_output([self.app], text=True).splitlines()

    def record(self, name, count, frames):
        def samples(n, text):
            return f"app 1 1.000000: 1 cycles:\n\t 10 read+0x1 (/usr/lib/libc.so.6)\n{text}\n" * n

        rest = samples(3000, f"\t 99 rest+0x1 ({self.app})\n")
        self.write(name, rest + samples(300, f"{self.direct} ({self.app})\n") + samples(count, frames))

    def compare(self, frames):
        for run in range(3):
            self.record(f"base/{run}", 300, frames)
            self.record(f"head/{run}", 1500, frames)
        return self.finding()

    def test_the_binary_gives_the_file_and_the_line_of_the_call_even_if_inlined(self):
        finding = self.compare(f"{self.inlined} ({self.app})\n")
        self.assertEqual((finding["function"], finding["file"], finding["line"]), ("work", "app.c", 11))
        self.assertEqual(self.places(finding), [("app.c", 9, 300, 1500)])

    def test_an_inlined_frame_has_lines_of_its_own(self):
        finding = self.compare(f"{self.inlined.replace('work', 'helper')} (inlined)\n{self.inlined} ({self.app})\n")
        self.assertEqual((finding["function"], finding["line"]), ("helper", 8))
        self.assertEqual(self.places(finding), [("app.c", 9, 300, 1500)])

    def test_a_binary_that_was_built_again_is_not_believed(self):
        self.compare(f"{self.inlined} ({self.app})\n")
        later = (self.folder / "head/2").stat().st_mtime + 10
        os.utime(self.app, (later, later))
        self.assertEqual(self.finding()["lines"], [])

    def test_a_run_folder_keeps_its_lines_when_the_binary_is_gone(self):
        self.compare(f"{self.inlined} ({self.app})\n")
        commands = ("--base", "cp base/0 {out}", "--head", "cp head/0 {out}")
        home = {"HOME": str(self.folder / "home")}  # which reports spell as ~
        options = ("--runs", 3, "--out-dir", self.folder / "home/runs")
        first = self.json("run", *commands, *options, status=1, env=home)["findings"][0]
        self.app.unlink()
        self.assertEqual(self.places(first), [("app.c", 9, 300, 1500)])
        self.assertEqual(self.finding("home/runs/base", "home/runs/head")["lines"], first["lines"])
        self.assertEqual(self.finding()["lines"], [])
