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
LAYER_WIDTH = 500  # which makes about 20,000 functions


@dataclass(frozen=True)
class Peer:
    program: str
    commands: Callable[[str, Path, Path], Sequence[Sequence[Word]]]  # from the program's path, the base and the head
    slow: bool = False  # it takes long enough to meet all of the machine's spells in one run, and is not repeated


DIFFFOLDED = Peer("difffolded.pl", lambda tool, base, head: [["perl", tool, base, head]])
STACKCOLLAPSE = Peer("stackcollapse-perf.pl", lambda tool, *sides: [["perl", tool, side] for side in sides], slow=True)
INFERNO_DIFF = Peer("inferno-diff-folded", lambda tool, base, head: [[tool, base, head]])
INFERNO_COLLAPSE = Peer("inferno-collapse-perf", lambda tool, *sides: [[tool, side] for side in sides])
PPROF = Peer("pprof", lambda tool, base, head: [[tool, "-top", "-diff_base", base, head]], slow=True)
JFR = Peer("jfr", lambda tool, base, _: [[tool, "print", "--json", base]], slow=True)


@dataclass(frozen=True)
class Contest:
    name: str
    writer: Writer
    stacks: int
    least_ratios: dict[Peer, int]
    most_bytes: int


CONTESTS = (
    Contest("folded", formats_text.folded_sorted, 55000, {DIFFFOLDED: 7, INFERNO_DIFF: 3}, 48 * MIB),
    Contest("folded-shuffled", formats_text.folded_shuffled, 55000, {DIFFFOLDED: 4, INFERNO_DIFF: 3}, 48 * MIB),
    Contest("perf", formats_text.perf, 55000, {STACKCOLLAPSE: 66, INFERNO_COLLAPSE: 3}, 48 * MIB),
    Contest("pprof", formats_binary.pprof, 200000, {PPROF: 30}, 100 * MIB),
    Contest("jfr", formats_jfr.long_recording, 55000, {JFR: 10}, 200 * MIB),
)


def add_options(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(contest.name for contest in CONTESTS)
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=f"any of {names}; all by default")
    parser.add_argument("--pairs", type=Path, metavar="DIR", help="has base.* and head.* in a folder for each input")
    parser.add_argument("--tools", action="append", default=[], metavar="DIR", help="is searched before PATH")


def _find_peer(bench: Bench, peer: Peer, folders: Sequence[str]) -> str | None:
    path = os.pathsep.join([os.path.abspath(folder) for folder in [*folders, *os.get_exec_path()]])
    found = shutil.which(peer.program, os.R_OK if peer.program.endswith(".pl") else os.X_OK, path)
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
    profile = program(stacks, seed, mixed_names=True, chain=4, width=LAYER_WIDTH)
    return {"base": rerun(profile, seed), "head": rerun(profile, seed + 1, regressed=True)}


def _generated_pair(bench: Bench, contest: Contest) -> list[Path]:
    runs = _large_runs(bench.sized(contest.stacks, least=20), bench.seed)
    folder = bench.folder / contest.name  # it names the files' ending too, since jfr reads only *.jfr
    return [save(run, contest.writer, folder / f"{side}.{contest.name}") for side, run in runs.items()]


def _measure(bench: Bench, contest: Contest, base: Path, head: Path, folders: Sequence[str]) -> bool:
    tools = {peer: _find_peer(bench, peer, folders) for peer in contest.least_ratios}
    jobs = {peer: Job(peer.commands(tool, base, head)) for peer, tool in tools.items() if tool}
    quick = [peer for peer in jobs if not peer.slow]
    command: list[Word] = ["show", base] if JFR in tools else ["diff", base, head]  # that peer compares nothing
    for side in (base, head):
        side.read_bytes()  # into the page cache
    ours, *others = bench.race([Job([[bench.profgate, *command]]), *(jobs[peer] for peer in quick)])
    theirs = dict(zip(quick, others, strict=True))
    theirs |= {peer: replace(bench, repeats=1).race([job])[0] for peer, job in jobs.items() if peer.slow}
    met = lean = ours.peak_bytes <= contest.most_bytes
    for peer, least_ratio in contest.least_ratios.items():
        peer_time, ratio, peer_memory = "not found", "", ""
        if cost := theirs.get(peer):
            fast = cost.wall / ours.wall >= least_ratio
            peer_time, peer_memory = seconds(cost.wall), mebibytes(cost.peak_bytes)
            ratio = marked(f"{cost.wall / ours.wall:.1f}x", fast)
            met &= fast
        print_row(
            f"{contest.name}, {megabytes(base.stat().st_size)}",
            peer.program,
            *(seconds(ours.wall), peer_time, ratio, f"{least_ratio}x"),
            *(marked(mebibytes(ours.peak_bytes), lean), mebibytes(contest.most_bytes), peer_memory),
        )
    return met


def run(bench: Bench, options: argparse.Namespace) -> bool:
    names = [contest.name for contest in CONTESTS]
    if unknown := [name for name in options.inputs if name not in names]:
        raise BenchError(f"there is no input {unknown[0]}; there are {', '.join(names)}")
    wanted = options.inputs or names
    contests = [c for c in CONTESTS if c.name in wanted and (not options.pairs or (options.pairs / c.name).is_dir())]
    if not contests:
        raise BenchError(f"{options.pairs} has no folder named {' or '.join(wanted)}")
    print_heading(
        "Input, a side", "Peer", "profgate", "Peer's time", "Faster", "Target", "Peak memory", "Target", "Peer's memory"
    )
    met = True
    for contest in contests:
        base, head = _ready_pair(options.pairs / contest.name) if options.pairs else _generated_pair(bench, contest)
        met &= _measure(bench, contest, base, head, options.tools)
        if not options.pairs:
            bench.discard(base.parent)
    return met
