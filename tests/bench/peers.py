"""Times a whole `profgate diff` beside the peers that are installed."""

import argparse
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import formats_binary
import formats_jfr
import formats_text
from formats import Writer, save
from measure import MIB, Bench, BenchError, Job, Word, marked, mebibytes, megabytes, print_heading, print_row, seconds
from synthetic import Profile, program, rerun

REPEATS = 3


@dataclass(frozen=True)
class Peer:
    program: str
    commands: Callable[[str, Path, Path], Sequence[Sequence[Word]]]  # from the program's path, the base and the head


DIFFFOLDED = Peer("difffolded.pl", lambda tool, base, head: [["perl", tool, base, head]])
STACKCOLLAPSE = Peer("stackcollapse-perf.pl", lambda tool, base, head: [["perl", tool, base], ["perl", tool, head]])
PPROF = Peer("pprof", lambda tool, base, head: [[tool, "-top", "-diff_base", base, head]])
JFR = Peer("jfr", lambda tool, base, _: [[tool, "print", "--json", base]])


@dataclass(frozen=True)
class Contest:
    name: str
    writer: Writer
    stacks: int
    peer: Peer
    least_ratio: int
    most_bytes: int


CONTESTS = (
    Contest("folded", formats_text.folded_sorted, 55000, DIFFFOLDED, 5, 64 * MIB),
    Contest("folded-shuffled", formats_text.folded_shuffled, 55000, DIFFFOLDED, 3, 64 * MIB),
    Contest("perf", formats_text.perf, 55000, STACKCOLLAPSE, 30, 64 * MIB),
    Contest("pprof", formats_binary.pprof, 200000, PPROF, 12, 200 * MIB),
    Contest("jfr", formats_jfr.long_recording, 55000, JFR, 10, 200 * MIB),
)


def add_options(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(contest.name for contest in CONTESTS)
    parser.add_argument("--pairs", type=Path, metavar="DIR", help=f"has base.* and head.* in folders named {names}")
    parser.add_argument("--tools", action="append", default=[], metavar="DIR", help="is searched before PATH")


def _find_peer(bench: Bench, peer: Peer, folders: Sequence[str]) -> str | None:
    path = os.pathsep.join([os.path.abspath(folder) for folder in [*folders, *os.get_exec_path()]])
    found = shutil.which(peer.program, os.X_OK if peer in (PPROF, JFR) else os.R_OK, path)
    go = shutil.which("go", path=path)
    if found or peer is not PPROF or not go:
        return found
    try:  # With -n, go names the program in its cache, so neither go nor its compiler is timed.
        return bench.output("env", "GOTOOLCHAIN=local", go, "tool", "-n", "pprof").strip()
    except BenchError as error:
        print(f"bench: {error}", file=sys.stderr)
        return None


def _ready_pair(folder: Path) -> list[Path]:
    found = [list(folder.resolve().glob(f"{side}.*")) for side in ("base", "head")]
    if any(len(files) != 1 for files in found):
        raise BenchError(f"{folder} must hold one base.* and one head.*")
    return [files[0] for files in found]


@lru_cache(maxsize=1)
def _large_runs(stacks: int, seed: int) -> dict[str, Profile]:
    profile = program(stacks, seed, mixed_names=True, chain=4)
    return {"base": rerun(profile, seed), "head": rerun(profile, seed + 1, regressed=True)}


def _generated_pair(bench: Bench, contest: Contest) -> list[Path]:
    runs = _large_runs(bench.sized(contest.stacks, least=20), bench.seed)
    return [save(run, contest.writer, bench.folder / contest.name / f"{side}.profile") for side, run in runs.items()]


def _measure(bench: Bench, contest: Contest, base: Path, head: Path, tool: str | None) -> bool:
    for side in (base, head):
        side.read_bytes()  # into the page cache
    jobs = [Job(contest.peer.commands(tool, base, head))] if tool else []
    if contest.peer is JFR:  # It compares nothing, and is too slow to repeat.
        [ours], theirs = bench.race([Job([[bench.profgate, "show", base]])]), replace(bench, repeats=1).race(jobs)
    else:
        ours, *theirs = bench.race([Job([[bench.profgate, "diff", base, head]]), *jobs])
    fast, lean = True, ours.peak_bytes <= contest.most_bytes
    peer_time, ratio, peer_memory = "not found", "", ""
    for cost in theirs:
        fast = cost.wall / ours.wall >= contest.least_ratio
        peer_time, peer_memory = seconds(cost.wall), mebibytes(cost.peak_bytes)
        ratio = marked(f"{cost.wall / ours.wall:.1f}x", fast)
    print_row(
        f"{contest.name}, {megabytes(base.stat().st_size)}",
        contest.peer.program,
        *(seconds(ours.wall), peer_time, ratio, f"{contest.least_ratio}x"),
        *(marked(mebibytes(ours.peak_bytes), lean), mebibytes(contest.most_bytes), peer_memory),
    )
    return fast and lean


def run(bench: Bench, options: argparse.Namespace) -> bool:
    contests = [contest for contest in CONTESTS if not options.pairs or (options.pairs / contest.name).is_dir()]
    if not contests:
        raise BenchError(f"{options.pairs} has no folder named {' or '.join(contest.name for contest in CONTESTS)}")
    tools = [_find_peer(bench, contest.peer, options.tools) for contest in contests]
    print_heading(
        "Input, a side", "Peer", "profgate", "Peer's time", "Faster", "Target", "Peak memory", "Target", "Peer's memory"
    )
    met = True
    for contest, tool in zip(contests, tools, strict=True):
        base, head = _ready_pair(options.pairs / contest.name) if options.pairs else _generated_pair(bench, contest)
        met &= _measure(bench, contest, base, head, tool)
        if not options.pairs:
            bench.discard(base.parent)
    return met
