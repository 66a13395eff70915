"""Recording real programs: each profiler, and each way in which a shared core could mislead."""

import csv
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from check_support import CheckCase
from support import SANITIZED

# CHANGE is the body of main; spin(N) is N million steps.
C = """#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>
static _Thread_local volatile long sink;
#define spin(n) for (long i = 0; i < (n) * 1000000L; i++) sink += i
__attribute__((noinline)) void parse(int n) { spin(n); }
__attribute__((noinline)) void *emit(void *unused) { spin(20); return unused; }
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(void) { CHANGE; }
"""
BUILD = ("--build", "cc -O1 -g -pthread app.c -o app")

PYTHON = """def parse():
    for i in range(COUNT):
        i % 7
def emit():
    for i in range(4000000):
        i % 7
parse()
emit()
"""

NODE = """function parse() { let h = 1; for (let i = 0; i < COUNT; i++) h = (h * 31 ^ i) | 0; return h; }
function emit() { let h = 1; for (let i = 0; i < 1e8; i++) h = (h * 33 ^ i) | 0; return h; }
console.log(parse(), emit());
"""

GO = """package app

import "testing"

var sink []byte

//go:noinline
func parse() {
	for i := 0; i < COUNT; i++ {
		sink = make([]byte, 4096)
	}
}

func BenchmarkParse(b *testing.B) {
	for i := 0; i < b.N; i++ {
		parse()
	}
}
"""


def works(*words):
    return shutil.which(words[0]) and subprocess.run(words, capture_output=True, check=False).returncode == 0


@unittest.skipIf(SANITIZED, "the programs under test are not profgate")
class LiveCase(CheckCase):
    def edit(self, name, text, mark, before, after):
        self.write(name, text.replace(mark, str(before)))
        self.commit_to_main()
        self.write(name, text.replace(mark, str(after)))

    def configure(self, **keys):
        self.write("profgate.ini", "[benchmark app]\n" + "".join(f"{k} = {v}\n" for k, v in keys.items()))

    def edit_c(self, before, after, **keys):
        self.configure(build=BUILD[1], run="./app", **keys)
        self.edit("app.c", C, "CHANGE", before, after)

    def live(self, *arguments, **options):
        return self.check(*arguments, command=None, **options)

    def forbid(self, program):
        self.write(f"../bin/{program}", "#!/bin/sh\necho 'Permission denied' >&2\nexit 1\n").chmod(0o755)
        self.env["PATH"] = f"{self.outside}/bin:{Path(sys.executable).parent}:/usr/bin:/bin"

    def assert_noted(self, report, text):
        self.assertIn(text, "\n".join(report["notes"]))


class Profilers(LiveCase):
    @unittest.skipUnless(works("perf", "stat", "-e", "cpu-clock", "true"), "needs perf")
    def test_perf_needs_no_frame_pointers_and_the_runs_gate_alike_later(self):
        self.edit_c("parse(10); emit(0)", "parse(30); emit(0)")
        report = self.live("--out-dir", "../out", status=1)
        self.assertEqual(report["findings"][0]["path"][-2:], ["main", "parse"])
        self.assert_noted(report, "by perf, together on one core")
        self.assertEqual((self.outside / "out/edited.txt").read_text(), "main\n")
        again = self.json("gate", "../out/base", "../out/head", status=1)
        for key in ("function", "base", "head", "p_adjusted", "limit"):
            self.assertEqual(again["findings"][0].get(key), report["findings"][0].get(key))

    @unittest.skipUnless(works("perf", "stat", "-e", "cpu-clock", "true"), "needs perf")
    def test_perf_gets_through_libc_in_a_program_that_a_shell_starts(self):
        """Whether it would fail depends on where each process has libc, so the command is short and repeated."""
        self.edit_c("parse(1)", "static char s[32]; for (int i = 0; i < 99999; i++) gcvt(i / 7.0, 17, s)")
        functions = self.live("--runs", 1, status=None)["functions"]
        in_main = sum(function["inclusive"][1] for function in functions if function["name"] == "main")
        self.assertGreater(in_main, 0.9 * sum(function["self"][1] for function in functions))

    def test_without_perf_cpu_time_alone_decides(self):
        self.forbid("perf")
        self.edit_c("parse(10)", "parse(30)")
        report = self.live(status=1)
        self.assert_noted(report, "perf did not work here, so this goes by CPU time alone")
        self.assertEqual([finding["rule"] for finding in report["findings"]], ["total"])
        self.configure(build=BUILD[1], run="./app", profiler="perf")
        self.assertIn("perf_event_paranoid", self.refusal("check"))

    @unittest.skipUnless(shutil.which("valgrind"), "needs valgrind")
    def test_callgrind_needs_one_round(self):
        self.edit_c("parse(1)", "parse(2)", profiler="callgrind")
        report = self.live(status=1)
        self.assertEqual((report["findings"][0]["function"], report["sides"][0]["runs"]), ("parse", 1))

    @unittest.skipUnless(shutil.which("py-spy"), "needs py-spy")
    def test_py_spy_names_the_function(self):
        self.configure(run=f"{sys.executable} app.py && sleep 0.2", profiler="python")
        self.edit("app.py", PYTHON, "COUNT", 4000000, 16000000)
        report = self.live(status=1)
        self.assertEqual(report["findings"][0]["function"], "parse")
        self.assert_noted(report, "py-spy")

    def test_python_falls_back_on_cprofile(self):
        self.forbid("py-spy")
        self.configure(run=f"{sys.executable} app.py")
        self.edit("app.py", PYTHON, "COUNT", 2000000, 6000000)
        report = self.live(status=1)
        self.assertEqual(report["findings"][0]["function"], "parse")
        self.assert_noted(report, "by cProfile")

    @unittest.skipUnless(shutil.which("node"), "needs Node")
    def test_a_wall_clock_profiler_gives_cpu_time(self):
        self.configure(run="node app.js")
        self.edit("app.js", NODE, "COUNT", "5e7", "2e8")
        report = self.live("--out-dir", "../out", status=1)
        self.assertEqual(report["findings"][0]["function"], "parse")
        with (self.outside / "out/rounds.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["schedule"] == "together" and row["side"] == "head"]
        for row, total in zip(rows, report["sides"][1]["run_totals"], strict=True):
            self.assertAlmostEqual(total, float(row["cpu_seconds"]) / float(row["work"]), places=4)


class Traps(LiveCase):
    def test_new_waiting_fails(self):
        self.edit_c("parse(1); usleep(50000)", "parse(1); usleep(250000)", profiler="none")
        report = self.live("--set", "total.max_increase=50%", status=1)
        self.assertEqual(report["findings"][0]["metric"], "wall_time")

    @unittest.skipUnless(len(os.sched_getaffinity(0)) > 1, "needs two cores")
    def test_lost_parallelism_fails(self):
        start, join = "pthread_t t; pthread_create(&t, 0, emit, 0);", "pthread_join(t, 0);"
        self.edit_c(f"{start} emit(0); {join}", f"{start} {join} emit(0);", profiler="none")
        report = self.live("--set", "total.max_increase=20%", status=None)
        self.assertNotEqual(report["verdict"], "pass")
        self.assertIn("wall_time", [change["metric"] for change in report["findings"] + report["other_changes"]])

    def test_copies_that_fail_on_a_lock_take_turns(self):
        lock = 'if (flock(open(getenv("LOG"), O_CREAT, 0600), LOCK_EX | LOCK_NB)) return 1; '
        self.edit_c(lock + "parse(10)", lock + "parse(100)", profiler="none")
        self.assert_noted(self.live(status=1), "so they take turns")

    def test_a_program_that_runs_for_a_fixed_time_never_passes(self):
        loop = "for (double end = now() + 0.5; now() < end;) parse(%d)"
        self.edit_c(loop % 1, loop % 2, profiler="none")
        base = "./app; echo 'main;f 1000' > {out}"
        subprocess.run(BUILD[1], shell=True, cwd=self.folder, check=True)
        words = ("run", "--together", "--base", base, "--head", base, "--out-dir", "../out", "--runs", 2)
        self.profgate(*words, status=None)
        # Whether the core was really shared is up to the machine's load, so the times are set.
        rows = [
            "1,alone,{},0.5,0.5,0,1,1,0,0,0",
            "1,together,{},0.25,0.5,0,1,1,0,1,0",
            "2,together,{},0.25,0.5,0,1,1,0,1,0",
        ]
        rounds = self.outside / "out/rounds.csv"
        lines = [rounds.read_text().split()[0], *(row.format(side) for row in rows for side in ("base", "head"))]
        rounds.write_text("\n".join(lines) + "\n")
        self.assertIn("fixed time", self.json("gate", "../out/base", "../out/head", status=3)["doubts"][0])
        rounds.write_text("\n".join(lines[:-1]) + "\n")
        self.assertIn("rounds.csv", self.refusal("gate", "../out/base", "../out/head"))

    def test_code_from_outside_the_sides_is_refused(self):
        self.forbid("py-spy")
        self.configure(run=f'{sys.executable} "{self.folder}/app.py"')
        self.edit("app.py", PYTHON, "COUNT", 1, 2)
        self.assertIn("both sides run the same code", self.refusal("check"))

    def test_a_crash_is_named(self):
        self.edit_c("parse(1)", "raise(SIGSEGV)")
        self.assertRegex(self.refusal("check"), "head command.* crashed")

    def test_sides_share_a_core_and_a_padding_but_no_temporary_folder(self):
        note = 'echo {} ${{#PROFGATE_PADDING}} $(nproc) $TMPDIR >> "$LOG"; echo "main;f 1000" > {{out}}'
        sides = ("--base", note.format("base"), "--head", note.format("head"))
        self.profgate("run", "--together", *sides, "--runs", 4, "--seed", 1, "--out-dir", "../out", status=None)
        lines = [line.split() for line in self.log.read_text().splitlines()]
        paddings = [sorted(line[1] for line in lines if line[0] == side) for side in ("base", "head")]
        self.assertEqual(paddings[0], paddings[1])
        self.assertGreater(len(set(paddings[0])), 3)
        self.assertGreaterEqual(sum(line[2] == "1" for line in lines), 8)
        self.assertEqual(len({line[3] for line in lines}), len(lines))
        self.assertEqual([line[3] for line in lines if Path(line[3]).exists()], [])
        report = self.json("calibrate", "../out/base", "../out/head")
        self.assertEqual([gate["runs"] for gate in report["gates"]][:2], [1, 3])
        self.assertNotIn("[noise]", report["ini"])


@unittest.skipUnless(shutil.which("go"), "needs Go")
class Go(LiveCase):
    def setUp(self):
        super().setUp()
        self.env["GOCACHE"] = subprocess.check_output(["go", "env", "GOCACHE"], text=True).strip()
        self.write("go.mod", "module example.com/app\n\ngo 1.19\n")
        self.configure(run="go test -bench .")
        self.edit("app_test.go", GO, "COUNT", 100, 200)

    def test_more_bytes_a_call_fail(self):
        self.assertIn("parse", self.live("--metric", "alloc_bytes", status=1)["findings"][0]["function"])

    def test_run_fixes_the_count(self):
        self.write("old/go.mod", (self.folder / "go.mod").read_text())
        self.write("old/app_test.go", GO.replace("COUNT", "100"))
        head = "go test -bench . -memprofile {out}"
        words = ("--base", f"cd old && {head}", "--head", head, "--metric", "alloc_bytes", "--runs", 2)
        self.assertIn("parse", self.json("run", *words, status=1)["findings"][0]["function"])

    def test_profiles_of_an_unknown_count_never_pass(self):
        words = ["go", "test", "-bench", ".", "-benchtime", "300ms", "-cpuprofile", "cpu"]
        subprocess.run(words, cwd=self.folder, capture_output=True, check=True)
        self.assertIn("go test -bench runs for a fixed time", self.json("gate", "cpu", "cpu", status=3)["doubts"][0])
        self.assertNotIn("fixed time", self.profgate("gate", "cpu", "cpu", "--work", "1,1", status=None).stdout)
