"""Plants changes in small programs and runs `check` and `bisect` on them, beside a neighbour that thrashes memory."""

import argparse
import json
import math
import multiprocessing
import random
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from measure import ENVIRONMENT, Bench, BenchError, print_heading, print_row
from programs import PROGRAMS, USUAL_PASSES, Program

REPEATS = 10
PARTS = ("unchanged", "slower", "bisect")
COMMITS = 64
HISTORY_PASSES = 300  # with which `scan` takes a quarter to a third of the time
CRITICAL_T = 2.5  # about 1%, one-sided, for hyperfine's usual numbers of runs


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all")
    parser.add_argument("--program", action="append", choices=PROGRAMS, help="default: all that can be built here")
    parser.add_argument("--by", action="append", type=int, metavar="PERCENT", help="default: 10, 20, 40 and 80")
    parser.add_argument("--turns", action="store_true", help="also record in turns, and time with hyperfine")
    parser.add_argument("--options", default="", type=shlex.split, metavar="WORDS", help="for profgate")
    parser.add_argument("--quiet", action="store_true", help="without the neighbour")


def thrash() -> None:
    block = bytearray(48 << 20)
    while True:
        busy_until = time.monotonic() + random.expovariate(1)
        while time.monotonic() < busy_until:
            block.reverse()
        time.sleep(random.expovariate(1))


@contextmanager
def neighbour(wanted: bool) -> Iterator[None]:
    process = multiprocessing.Process(target=thrash, daemon=True)
    if wanted:
        process.start()
    try:
        yield
    finally:
        if wanted:
            process.kill()


def rate(hits: int, trials: int) -> str:
    """With Wilson's 95% interval."""
    z = statistics.NormalDist().inv_cdf(0.975)
    margin = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    low, high = ((hits + z * z / 2 + sign * margin) / (trials + z * z) for sign in (-1, 1))
    return f"{hits} of {trials} ({abs(low):.0%} to {high:.0%})"


class Project:
    """A repository whose branch `main` has the program."""

    def __init__(self, bench: Bench, name: str, options: Sequence[str]) -> None:
        self.bench, self.options, self.program = bench, options, PROGRAMS[name]
        self.folder = bench.folder / name
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        (self.folder / "profgate.ini").write_text(self.program.policy)
        self.git("init", "-b", "main")
        self.commit(self.program.source())
        self.git("switch", "-c", "change")

    def git(self, *words: str) -> str:
        identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
        return self.bench.output("git", "-C", self.folder, *identity, *words).strip()

    def write(self, source: str) -> None:
        (self.folder / self.program.file).write_text(source)

    def commit(self, source: str) -> str:
        self.write(source)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "Work")
        return self.git("rev-parse", "HEAD")

    def profgate(self, *words: str) -> tuple[Any, float]:
        """The report, and the seconds that it took, builds included."""
        start = time.monotonic()
        done = subprocess.run(
            [self.bench.profgate, *words, *self.options, "--format", "json"],
            cwd=self.folder,
            env=ENVIRONMENT | {"XDG_CACHE_HOME": str(self.bench.folder / "cache")},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode not in (0, 1, 3):
            raise BenchError(f"profgate {words[0]} exited with {done.returncode}: {done.stderr.strip()}")
        if self.bench.keep:
            (self.bench.folder / f"{self.folder.name}-{time.time_ns()}.json").write_text(done.stdout)
        return json.loads(done.stdout), time.monotonic() - start


def names_the_line(report: Any, program: Program) -> bool:
    first = report["findings"][0] if report["findings"] else {}
    place = {"file": program.file, "line": program.planted_line}
    return "scan" in (first.get("function") or "") and first["changed"] == place


def check_unchanged(bench: Bench, projects: Sequence[Project]) -> None:
    print_heading("Only a comment changed", "Failed", "Inconclusive", "Median time")
    for project in projects:
        project.write(project.program.source(remark="Edited."))
        trials = [project.profgate("check") for _ in range(bench.repeats)]
        verdicts = [report["verdict"] for report, _ in trials]
        rates = (rate(verdicts.count(verdict), len(trials)) for verdict in ("fail", "inconclusive"))
        print_row(project.folder.name, *rates, f"{statistics.median(seconds for _, seconds in trials):.0f} s")
    print()


def hyperfine_catches(project: Project, passes: int, seconds: float) -> bool:
    """Whether Welch's test on its times, taken for as long as `seconds`, says that the head is slower."""
    program, times = project.program, []
    for side, count in ("base", USUAL_PASSES), ("head", passes):
        folder = project.bench.folder / side
        folder.mkdir(exist_ok=True)
        (folder / program.file).write_text(program.source(count))
        command = f"cd {shlex.quote(str(folder))} && {program.run}"
        project.bench.output("sh", "-c", f"cd {shlex.quote(str(folder))} && {program.build or ':'}")
        start = time.monotonic()
        project.bench.output("sh", "-c", command)
        runs = max(round(seconds / 2 / (time.monotonic() - start)), 2)
        project.bench.output("hyperfine", f"--runs={runs}", "--export-json", folder / "times.json", command)
        times.append(json.loads((folder / "times.json").read_text())["results"][0]["times"])
    error = math.sqrt(sum(statistics.variance(side) / len(side) for side in times))
    return bool(statistics.mean(times[1]) - statistics.mean(times[0]) > CRITICAL_T * error)


def check_slower(bench: Bench, projects: Sequence[Project], sizes: Sequence[int], turns: bool) -> None:
    print_heading("One function", "Of the total", "Line named", "Median time", *["In turns", "hyperfine"] * turns)
    for project, size in ((project, size) for project in projects for size in sizes):
        passes = USUAL_PASSES * (100 + size) // 100
        project.write(project.program.source(passes))
        trials = [project.profgate("check") for _ in range(bench.repeats)]
        seconds = statistics.median(seconds for _, seconds in trials)
        share = statistics.median(
            max(f["inclusive"][0] for f in report["functions"] if "scan" in f["name"]) / report["sides"][0]["total"]
            for report, _ in trials
        )
        hits = [sum(names_the_line(report, project.program) for report, _ in trials)]
        if turns:
            words = ("check", "--set", "benchmark.app.schedule=turns", "--budget", f"{seconds:.0f}s")
            hits.append(sum(names_the_line(project.profgate(*words)[0], project.program) for _ in trials))
            hits.append(sum(hyperfine_catches(project, passes, seconds) for _ in trials))
        together, *others = (rate(count, len(trials)) for count in hits)
        print_row(f"{project.folder.name} +{size}%", f"+{share * size:.1f}%", together, f"{seconds:.0f} s", *others)
    print()


def make_history(project: Project, rng: random.Random, passes: int) -> str:
    """Returns the commit from which `scan` makes so many passes. Two others, which are not its parent, do not build."""
    guilty = rng.randrange(COMMITS)
    broken = rng.sample([i for i in range(COMMITS - 1) if i not in (guilty - 1, guilty)], 2)
    hashes = [
        project.commit(project.program.source(passes if i >= guilty else HISTORY_PASSES, str(i)) + "(" * (i in broken))
        for i in range(COMMITS)
    ]
    return hashes[guilty]


def bisect(bench: Bench, name: str, options: Sequence[str]) -> None:
    print_heading(f"{COMMITS} commits of {name}", "Right", "Another commit named", "Median time", "Longest")
    rng = random.Random(bench.seed)
    for size, count in (10, bench.repeats), (0, math.ceil(bench.repeats / 5)):
        right, wrong, times = 0, 0, []
        for _ in range(count):
            project = Project(bench, name, options)
            good = project.commit(project.program.source(HISTORY_PASSES))
            guilty = make_history(project, rng, HISTORY_PASSES * (100 + size) // 100)
            report, seconds = project.profgate("bisect", good)
            right += report["commit"] == (guilty if size else None)
            wrong += report["commit"] not in (guilty if size else None, None)
            times.append(seconds)
        title = f"one function +{size}%" if size else "no regression"
        print_row(title, rate(right, count), str(wrong), f"{statistics.median(times):.0f} s", f"{max(times):.0f} s")


def run(bench: Bench, options: argparse.Namespace) -> bool:
    names = options.program or [name for name, program in PROGRAMS.items() if shutil.which(program.needs)]
    parts = options.part or PARTS
    projects = [Project(bench, name, options.options) for name in names]
    with neighbour(not options.quiet):
        if "unchanged" in parts:
            check_unchanged(bench, projects)
        if "slower" in parts:
            check_slower(bench, projects, options.by or (10, 20, 40, 80), options.turns)
        if "bisect" in parts:
            bisect(bench, names[0], options.options)
    return True
