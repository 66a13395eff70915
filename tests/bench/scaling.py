"""Checks that ten times the input takes at most twelve times the CPU time and memory."""

import argparse
import json
import shutil
from fnmatch import fnmatch
from pathlib import Path

from formats import WRITERS, save
from measure import (
    Bench,
    BenchError,
    Job,
    Word,
    bytes_in,
    marked,
    mebibytes,
    megabytes,
    print_heading,
    print_row,
    seconds,
)
from scaling_cases import CASES, Case

REPEATS = 3
GROWTH, LIMIT = 10, 12
VERDICTS = (0, 1, 3)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", nargs="*", default=["*"], metavar="CASE", help="a name from the table, or a pattern")


def _write_sides(bench: Bench, case: Case, count: int, folder: Path) -> list[Path]:
    sides = []
    for side, runs in zip(("base", "head"), case.make(count, bench.seed), strict=True):
        files = [save(run, WRITERS[case.format], folder / side / f"run-{i}") for i, run in enumerate(runs)]
        sides.append(files[0] if len(files) == 1 else folder / side)
    return sides


def _check_format(bench: Bench, case: Case, side: Path) -> None:
    shown = json.loads(bench.output(bench.profgate, "show", side, "--format", "json"))
    if shown["format"] != case.format or not shown["total"]:
        raise BenchError(f"{case.name}: read as {shown['format']}, with a total of {shown['total']}")


def _measure(bench: Bench, case: Case) -> bool:
    folder, count = bench.folder / case.name, bench.sized(case.count, least=2 if case.unit == "runs" else 20)
    inputs = [_write_sides(bench, case, n, folder / str(n)) for n in (count, count * GROWTH)]
    _check_format(bench, case, inputs[0][0])
    # The shortest of a few brief runs falls in a fast spell of the machine more often than that of long ones does.
    # So the small input is timed over as much work as the large one, unless --size asks for a quick look.
    runs = min(GROWTH, bench.sized(GROWTH, least=1))
    commands: list[list[Word]] = [[bench.profgate, *case.command, *sides] for sides in inputs]
    small, large = bench.race([Job([commands[0]] * runs, VERDICTS), Job([commands[1]], VERDICTS)])
    small_cpu = small.cpu / runs
    time, memory = large.cpu / small_cpu, large.peak_bytes / small.peak_bytes
    print_row(
        case.name,
        f"{count * GROWTH:,} {case.unit}, {megabytes(bytes_in(inputs[1][0]))}",
        f"{seconds(small_cpu)} to {seconds(large.cpu)}",
        marked(f"{time:.1f}x", time <= LIMIT),
        f"{mebibytes(small.peak_bytes)} to {mebibytes(large.peak_bytes)}",
        marked(f"{memory:.1f}x", memory <= LIMIT),
    )
    bench.discard(folder)
    return max(time, memory) <= LIMIT


def run(bench: Bench, options: argparse.Namespace) -> bool:
    for pattern in options.cases:
        if not any(fnmatch(case.name, pattern) for case in CASES):
            raise BenchError(f"no case matches {pattern}; there are {', '.join(case.name for case in CASES)}")
    print_heading("Case", "Larger input, a side", "CPU time", "Growth", "Peak memory", "Growth")
    met = True
    for case in CASES:
        if not any(fnmatch(case.name, pattern) for pattern in options.cases):
            continue
        if case.format == "perf-data" and not shutil.which("perf"):
            print_row(case.name, "not measured: needs perf", "", "", "", "")
        else:
            met &= _measure(bench, case)
    return met
