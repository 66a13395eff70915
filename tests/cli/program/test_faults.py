"""Makes each allocation and each write fail, once and for good, through tests/fault/inject.c.

A command must then either do exactly what it does undisturbed, or exit 2 naming the cause. Either way every file is
whole, in its old state or its new one, and under ASan nothing leaks.

By default an allocation fails only the first time that its place in the code is reached, and only every eighth of
those fails for good too. ALL_FAULTS=1 leaves none out.
"""

import gzip
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from read_support import field, pprof
from support import ENVIRONMENT, FIXTURES, PROFGATE, Case, dump

FAULTY = Path(PROFGATE).with_name("profgate_faulty")
EXHAUSTIVE = bool(os.environ.get("ALL_FAULTS"))
CAUSES = {"memory": rb"out of memory|Cannot allocate memory", "write": rb"No space left on device"}
# The time and the memory that `run` saw its commands take.
MEASURED = re.compile(rb'a side in [\d.]+ s|(?<="peak_rss": ){[^}]*}|(?<=peak resident memory: )[^"]*')
REPORTS = [word for kind in ("txt", "json", "csv", "md", "html") for word in ("-o", f"report.{kind}")]
POLICY = """
[rule parser]
match = main;**;parse*
max_value = 1500
[accept checksum]
match = checksum
reason = integrity
[normalize]
hide = noise
drop = idle
rename = emit -> write
"""
BASE = "main;parse;lex {}\nmain;emit 500\nmain;old_name;leaf 300\nmain;noise 7\nidle 9\nmain;_ZN3app4sortEv 90\n"
HEAD = "main;parse;lex {}\nmain;write 500\nmain;new_name;leaf 300\nmain;checksum 200\nmain;_ZN3app4sortEv 90\n"
# "main;parse 5" and a line end, as one raw block.
ZSTD = b"\x28\xb5\x2f\xfd\x20\x0d\x69\x00\x00main;parse 5\n"


class Outcome(NamedTuple):
    status: int
    stdout: bytes
    files: dict
    stderr: bytes


def files_in(folder):
    """A pin is stamped with the present, which its name and checksum repeat."""
    files = {}
    for path in folder.rglob("*"):
        if path.is_file():
            name, content = str(path.relative_to(folder)), path.read_bytes()
            if path.parent.name == "pins":
                content = re.sub(rb"(?m)^(time|end),.+\n", rb"\1\n", content)
                name = f"pin {content}"
            files[name] = content
    return files


@unittest.skipUnless(FAULTY.exists(), "profgate_faulty is not built")
class Faults(Case):
    places_seen = set()  # noqa: RUF012 - shared on purpose
    library_leaks = False

    def attempt(self, arguments, **fault):
        """Runs the command in a copy of the working folder."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(self.folder, Path(scratch) / "work")
            env = ENVIRONMENT | {f"FAULT_{key.upper()}": str(value) for key, value in fault.items()}
            if "log" in fault or self.library_leaks:  # backtrace() loads a library, which LSan takes for a leak
                env["ASAN_OPTIONS"] += ":detect_leaks=0"
            done = subprocess.run(
                [FAULTY, *arguments], cwd=folder, env=env, capture_output=True, timeout=300, check=False
            )
            return Outcome(done.returncode, MEASURED.sub(b"", done.stdout), files_in(folder), done.stderr)

    def survey(self, arguments, kind):
        """The undisturbed outcome, and the numbers of the calls to fail."""
        with tempfile.NamedTemporaryFile("r") as log:
            clean, calls = self.attempt(arguments, kind=kind, log=log.name), []
            for number, place in enumerate(log, 1):
                if EXHAUSTIVE or kind != "memory" or place not in self.places_seen:
                    calls.append(number)
                    self.places_seen.add(place)
        return clean, calls

    def judge(self, got, clean, before, kind):
        if got[:3] == clean[:3]:
            return
        message = got.stderr.decode(errors="replace")
        self.assertEqual(got.status, -signal.SIGINT if kind == "interrupt" else 2, message + str(got.stdout[:2000]))
        if kind != "interrupt":
            self.assertRegex(got.stderr, CAUSES[kind])
        for name in before.keys() | clean.files.keys() | got.files.keys():
            self.assertIn(got.files.get(name), (before.get(name), clean.files.get(name)), name)

    def withstands(self, *arguments, status=0, kinds=("memory", "write", "interrupt")):
        arguments = [*map(str, arguments), *([] if arguments[0] == "init" else ["--threads", "1"])]
        before = files_in(self.folder)
        for kind in kinds:
            clean, calls = self.survey(arguments, kind)
            self.assertEqual(clean.status, status, clean.stderr)
            lasting = [] if kind == "interrupt" else calls if EXHAUSTIVE or kind == "write" else calls[::8]
            faults = [{"kind": kind, "at": at} for at in calls] + [
                {"kind": kind, "at": at, "lasts": 1} for at in lasting
            ]
            with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
                outcomes = list(pool.map(lambda fault: self.attempt(arguments, **fault), faults))
            for fault, got in zip(faults, outcomes, strict=True):
                with self.subTest(command=" ".join(arguments), **fault):
                    self.judge(got, clean, before, kind)

    def write_sides(self):
        for run in range(3):
            self.write(f"base/{run}", BASE.format(1000 + run))
            self.write(f"head/{run}", HEAD.format(2000 + run))

    def test_faults_really_strike(self):
        self.write_sides()
        for kind, status in ("memory", 2), ("write", 2), ("interrupt", -signal.SIGINT):
            self.assertEqual(self.attempt(["show", "base"], kind=kind, at=1, lasts=True).status, status)

    def test_every_reader(self):
        for listing in sorted(FIXTURES.glob("*/expected.json")):
            for path in sorted(listing.parent.iterdir()):
                if f'"{path.name}"' in listing.read_text() and path.suffix != ".out":
                    self.withstands("show", path, "--format", "csv", kinds=["memory"])

    def test_packed_and_pasted_input(self):
        self.write("runs/zstd", ZSTD)
        self.write("runs/gzip", gzip.compress("```\nmain;parse 7\n```\n".encode("utf-16")))
        # glibc 2.36's glob() frees twice when one of its own last allocations fails, which only ALL_FAULTS reaches.
        self.withstands("show", "runs" if EXHAUSTIVE else "runs/*", kinds=["memory"])

    def test_a_profile_that_drops_frames(self):
        self.library_leaks = True  # glibc's regcomp does, when one of its own allocations fails
        self.write("input", pprof([b"\2\1"]) + field(7, 4))
        self.assertEqual({f["name"]: f["self"] for f in self.json("show", "input")["functions"]}["f"], 1)
        self.withstands("show", "input", kinds=["memory"])

    def test_show(self):
        self.write_sides()
        self.withstands("show", "base", "--tree", *REPORTS, kinds=["memory"])

    def test_diff(self):
        self.write_sides()
        self.withstands("diff", "base/0", "head/0", "head/1", "--tree", "--scale", "total", *REPORTS, kinds=["memory"])
        self.withstands("diff", FIXTURES / "gprof/full.txt", FIXTURES / "gprof/graph.txt", kinds=["memory"])

    def test_gate(self):
        self.write_sides()
        self.write("profgate.ini", POLICY)
        self.write("report.json", "the last report")
        self.withstands("gate", "base", "head", *REPORTS, "-o", "report.xml", "--format", "github", status=1)
        self.withstands("gate", "base", "base", "--set", "total.max_increase=1%")

    def test_benchmarks_in_parts(self):
        for side, cost in (("base", 500), ("head", 900)):
            self.write(f"{side}/parse.1", dump(7, 1, parse=cost))
            self.write(f"{side}/parse", dump(7, 2, last=True, parse=10))
            self.write(f"{side}/sort/out", "")
            self.write(f"{side}/sort/out-01", dump(8, 1, thread=1, last=True, sort=70))
        self.withstands("gate", "base", "head", status=1, kinds=["memory"])
        self.withstands("show", "base/parse", kinds=["memory"])

    def test_calibrate(self):
        for run in range(4):
            self.write(f"runs/{run}", BASE.format(1000 + 10 * run))
        self.withstands("calibrate", "runs", "-o", "noise.json", kinds=["memory"])

    def test_run(self):
        self.write_sides()
        sides = ["--base", "cp base/0 {out}", "--head", "cp head/0 {out}"]
        options = ["--runs", "2", "--min-runs", "2", "--warmup", "0", "--seed", "1", "--out-dir", "../runs"]
        self.withstands("run", *sides, *options, "--format", "json", status=1, kinds=["memory", "write"])

    def test_convert(self):
        for target in "folded", "pprof", "csv":
            self.withstands("convert", FIXTURES / "callgrind/plain.callgrind", "--to", target, "-o", "out")

    def test_init(self):
        self.withstands("init")

    def test_store(self):
        self.write_sides()
        for day, side in enumerate(["base", "base/0", "head"], 1):
            add = ["baseline", "add", side, "--commit", f"v{day}", "--time", f"2026-01-0{day}T00:00:00Z"]
            if day == 1:
                self.withstands(*add)
            self.profgate(*add)
        self.withstands("baseline", "pin", "release", "v1")
        self.profgate("baseline", "pin", "release", "v1")
        self.write("profgate.ini", "[baseline]\non_missing = pass\n[drift old]\npin = release\n")
        self.withstands("gate", "@v2", "head", status=1, kinds=["memory"])
        self.withstands("history", "-o", "report.json", "-o", "report.csv", "-o", "report.html", kinds=["memory"])
        for command in ["list"], ["verify"], ["unpin", "release"], ["prune", "--keep", "1"]:
            self.withstands("baseline", *command)


class Surroundings(Case):
    def setUp(self):
        super().setUp()
        self.write("base", "main;parse 1000.5\nmain;emit 500\n")
        self.write("head", "main;parse 2000.25\nmain;emit 500\n")

    def test_lost_output_is_neither_a_pass_nor_a_regression(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe, open("/dev/full", "wb") as full:
            for stdout in pipe, full:
                for head in "base", "head":
                    command = [PROFGATE, "gate", "base", head]
                    done = subprocess.run(
                        command, cwd=self.folder, env=ENVIRONMENT, stdout=stdout, stderr=subprocess.PIPE, check=False
                    )
                    self.assertEqual(done.returncode, 2)
                    self.assertIn(b"standard output: cannot write", done.stderr)

    def test_ctrl_c_while_reading_leaves_the_old_report(self):
        report = self.write("report.json", "the last report")
        with subprocess.Popen(
            [PROFGATE, "gate", "base", "-", "-o", report],
            cwd=self.folder,
            env=ENVIRONMENT,
            stdin=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
        ) as process:
            process.stdin.write(b"main;parse 1\n" * 100_000)  # returns only once the program is reading
            process.stdin.flush()
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(60), -signal.SIGINT)
        self.assertEqual(files_in(self.folder).keys(), {"base", "head", "report.json"})
        self.assertEqual(report.read_text(), "the last report")

    @unittest.skipUnless(shutil.which("localedef"), "needs localedef")
    def test_decimal_commas_change_nothing(self):
        source = self.write(
            "comma.def", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
        )
        charmap = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
        charmap = self.write("ascii.map", f"<code_set_name> ASCII\nCHARMAP\n{charmap}END CHARMAP\n")
        subprocess.run(
            ["localedef", "-c", "-f", charmap, "-i", source, self.folder / "xx_XX"], capture_output=True, check=False
        )
        comma = {"LOCPATH": str(self.folder), "LC_ALL": "xx_XX"}
        self.assertEqual(subprocess.check_output(["locale", "decimal_point"], env=ENVIRONMENT | comma), b",\n")
        for report in "text", "json", "csv", "markdown", "html", "junit", "github":
            arguments = ["gate", "base", "head", "--set", "frames.max_increase=2.5%", "--format", report]
            self.assertEqual(
                self.profgate(*arguments, status=1, env=comma).stdout, self.profgate(*arguments, status=1).stdout
            )
