"""Writes a profile in the text formats that hold stacks."""

import random
from collections.abc import Iterator

from synthetic import Profile


def folded(profile: Profile) -> Iterator[str]:
    for stack, samples in profile.stacks():
        yield f"{';'.join([profile.names[f] for f in stack])} {samples}\n"


def folded_sorted(profile: Profile) -> list[str]:
    return sorted(folded(profile))


def folded_shuffled(profile: Profile) -> list[str]:
    lines = list(folded(profile))
    random.Random(sum(profile.samples)).shuffle(lines)
    return lines


def csv(profile: Profile) -> Iterator[str]:
    yield "stack,samples\n"
    for stack, samples in profile.stacks():
        yield f'"{";".join([profile.names[f] for f in stack])}",{samples}\n'


def perf(profile: Profile) -> Iterator[str]:
    """One sample for each stack, in random order; its period carries the weight."""
    lines = [
        f"\t    {0x55D0C0001000 + 64 * f:x} {name}+0x{f % 60:x} (/srv/app/lib/libshop{f % 8}.so)\n"
        for f, name in enumerate(profile.names)
    ]
    stacks = list(profile.stacks())
    random.Random(sum(profile.samples)).shuffle(stacks)
    for i, (stack, samples) in enumerate(stacks):
        yield f"shop {4100 + i % 4} {1000 + i / 1000:.6f}: {samples * 1000000:10} cpu-clock:u: \n"
        yield "".join([lines[f] for f in reversed(stack)]) + "\n"


def julia(profile: Profile) -> Iterator[str]:
    yield "Overhead ╎ [+additional indent] Count File:Line  Function\n" + "=" * 57 + "\n"
    inclusive = profile.inclusive()
    for frame, (function, depth) in enumerate(zip(profile.function, profile.depth, strict=True)):
        indent = ("    ╎" * (depth // 5 + 1))[:depth]
        place = f"/srv/app/part{function % 50}.jl:{function % 900 + 1}"
        counts = f"{profile.samples[frame] or '':5}╎{indent}{inclusive[frame]}"
        yield f"{counts} {place}  {profile.names[function]}(n::Int64)\n"
    yield f"Total snapshots: {inclusive[0]}. Utilization: 100% across all threads and tasks.\n"


def ghc(profile: Profile) -> Iterator[str]:
    inclusive = profile.inclusive()
    total, width = inclusive[0], max(profile.depth) + 30
    yield "\tMon Jan  5 09:00 2026 Time and Allocation Profiling Report  (Final)\n\n\t   shop +RTS -P -RTS\n\n"
    yield f"\ttotal time  = {total / 1000:11.2f} secs   ({total} ticks @ 1000 us, 1 processor)\n"
    yield f"\ttotal alloc = {total * 4096:,} bytes  (excludes profiling overheads)\n\n"
    yield "COST CENTRE MODULE SRC %time %alloc  ticks     bytes\n\n\n"
    yield f"{'':{width + 45}}individual      inherited\n"
    yield f"{'COST CENTRE':{width}} MODULE SRC                no.     entries"
    yield "  %time %alloc   %time %alloc  ticks     bytes\n\n"
    for frame, (function, samples) in enumerate(zip(profile.function, profile.samples, strict=True)):
        name, source = " " * profile.depth[frame] + profile.names[function], f"Main.hs:{function % 900 + 1}:1-54"
        own, inherited = f"{100 * samples / total:6.1f}", f"{100 * inclusive[frame] / total:6.1f}"
        figures = f"{own} {own}  {inherited} {inherited} {samples:6} {samples * 4096:9}"
        yield f"{name:{width}} Main   {source:18} {frame + 1:<7} {1:7} {figures}\n"


def chplvis(profile: Profile) -> Iterator[str]:
    """The log of one locale, with a task and a remote read for each frame that has samples."""
    start = 1700000000.0
    yield f"ChplVdebug: ver 1.4 nodes 1 nid 0 tid 1 seq 500.000 {start:.6f} 0.000000 0.000000\n"
    yield f"Tablesize: 1\nfname: 0 shop.chpl\nFIDNsize: {len(profile.names)}\n"
    for function, name in enumerate(profile.names):
        yield f"FIDname: {function} {function + 1} 0 {name}\n"
    now = start
    for task, (function, samples) in enumerate(zip(profile.function, profile.samples, strict=True), 2):
        if samples:
            yield f"task: {now:.6f} 0 {task} 1 L {function + 1} 0 {function}\nBtask: {now:.6f} 0 {task}\n"
            yield f"get: {now:.6f} 0 0 {task} 0x10 0x20 8 {samples} 7 {function + 1} 0\n"
            now += samples / 1000
            yield f"Etask: {now:.6f} 0 {task}\n"
    yield f"End: {now:.6f} {now - start:.6f} 0.000000 0 1\n"
