"""Checks what a store of 1,000 records costs `history` and `gate @latest`."""

import argparse
import json
import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from formats import WRITERS, save
from measure import Bench, BenchError, Cost, Job, bytes_in, marked, mebibytes, print_heading, print_row, seconds
from synthetic import program, rerun

REPEATS = 5
RECORDS, FEW_RECORDS, RUNS, STACKS = 1000, 20, 5, 200
POOL = 300  # the different runs of one version, from which each record draws


def _write_runs(bench: Bench, *, regressed: bool) -> list[Path]:
    profile = program(bench.sized(STACKS, least=20), bench.seed)
    profile = replace(profile, samples=[count * 10 for count in profile.samples])
    folder = bench.folder / ("slow" if regressed else "fast")
    seeds = [2 * (bench.seed + i) + regressed for i in range(bench.sized(POOL, least=30))]
    return [save(rerun(profile, s, regressed=regressed), WRITERS["folded"], folder / f"{s}.folded") for s in seeds]


def _make_commits(bench: Bench, count: int) -> list[str]:
    """A repository in the working folder, with one commit an hour. Oldest first."""
    script = "".join(
        f"commit refs/heads/main\ncommitter bench <bench@example.invalid> {1700000000 + 3600 * i} +0000\ndata 0\n\n"
        for i in range(count)
    )
    bench.output("git", "init", "--quiet", "--initial-branch=main")
    bench.output("git", "fast-import", "--quiet", stdin=script)
    return bench.output("git", "rev-list", "--reverse", "main").split()


def _fill(bench: Bench, store: str, records: Sequence[tuple[str, list[Path]]]) -> None:
    def add(record: tuple[str, list[Path]]) -> str:
        commit, runs = record
        return bench.output(bench.profgate, "baseline", "add", *runs, "--commit", commit, "--store", store)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, records))


def _print_comparison(name: str, cost: Cost, other_name: str, other: Cost, limit: int) -> bool:
    wall, cpu = cost.wall / other.wall, cost.cpu / other.cpu
    print_row(
        *(name, seconds(cost.wall), mebibytes(cost.peak_bytes), other_name, seconds(other.wall)),
        *(marked(f"{wall:.2f}x", wall <= limit), f"{cpu:.2f}x", f"{limit}x"),
    )
    return wall <= limit


def run(bench: Bench, _options: argparse.Namespace) -> bool:
    count, rng = bench.sized(RECORDS, least=FEW_RECORDS), random.Random(bench.seed)
    fast, slow = _write_runs(bench, regressed=False), _write_runs(bench, regressed=True)
    commits = _make_commits(bench, count)
    records = [(commit, rng.sample(fast if i < count // 2 else slow, RUNS)) for i, commit in enumerate(commits)]
    _fill(bench, "many", records)
    _fill(bench, "few", records[-FEW_RECORDS:])
    (bench.folder / "head").mkdir()
    for file in rng.sample(slow, RUNS):
        (bench.folder / "head" / file.name).write_bytes(file.read_bytes())

    found = json.loads(bench.output(bench.profgate, "history", "--store", "many", "--format", "json"))
    if len(found["records"]) != count or commits[count // 2] not in [change["commit"] for change in found["changes"]]:
        raise BenchError("history did not read every record and find the step, so its time would mean nothing")

    history, verify, gate, gate_few = bench.race(
        [
            Job([[bench.profgate, "history", "--store", "many"]]),
            Job([[bench.profgate, "baseline", "verify", "--store", "many"]]),
            *(Job([[bench.profgate, "gate", "@latest", "head", "--store", s]], (0, 1, 3)) for s in ("many", "few")),
        ]
    )
    print(f"{count:,} records of {RUNS} runs, {bytes_in(bench.folder / 'many') / count / 1000:.0f} kB each\n")
    print_heading("Command", "Time", "Peak memory", "Against", "Its time", "Ratio", "Ratio in CPU time", "Target")
    met = _print_comparison("`history`", history, "`baseline verify`", verify, 3)
    return _print_comparison("`gate @latest`", gate, f"the same with {FEW_RECORDS} records", gate_few, 2) and met
