"""The inputs that `scaling` makes ten times larger, each in one respect."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from formats import WRITERS
from synthetic import Profile, fan, inlined, plain_name, program, renamed, rerun, tower, wrapped

Sides = tuple[list[Profile], list[Profile]]  # the runs of the base and of the head

STACKS = 2000
REPORTS = ("text", "json", "csv", "markdown", "html", "junit", "github")
STRICT = ("--set", "frames.min_share=0%", "--set", "frames.max_increase=1%")
PAIRED = ("gate", "--paired", *STRICT)
EXACT_STACKS = ("gate", "--metric", "alloc_bytes", *STRICT)
RULE = ("gate", "--set", "rule all.match=*", "--set", "rule all.max_increase=3%")
ACCEPT = ("gate", *STRICT, "--set", "accept all.match=*_*", "--set", "accept all.up_to=200%")


@dataclass(frozen=True)
class Case:
    name: str
    unit: str
    count: int  # of units in the smaller input
    make: Callable[[int, int], Sides]  # from a count and a seed
    format: str = "pprof"
    command: tuple[str, ...] = ("gate",)


def _pair(profile: Profile, seed: int) -> Sides:
    return [rerun(profile, seed)], [rerun(profile, seed + 1, regressed=True)]


@lru_cache(maxsize=2)
def _plain(stacks: int, seed: int) -> Sides:
    return _pair(program(stacks, seed), seed)


def _cyclic(stacks: int, seed: int) -> Sides:
    return _pair(program(stacks, seed, layers=10), seed)


def _runs(runs: int, seed: int) -> Sides:
    profile = program(1000, seed)
    return [rerun(profile, seed + i) for i in range(runs)], [
        rerun(profile, seed + runs + i, regressed=True) for i in range(runs)
    ]


def _wrappers(stacks: int, seed: int) -> Sides:
    base, head = _plain(stacks, seed)
    return base, [wrapped(head[0], 5)]


def _inlining(stacks: int, seed: int) -> Sides:
    base, head = _plain(stacks, seed)
    return base, [inlined(head[0], 7)]


def _renames(stacks: int, seed: int) -> Sides:
    base, head = _plain(stacks, seed)
    return base, [renamed(head[0], 4)]


def _siblings(functions: int, seed: int, first: int = 0) -> Profile:
    names = [plain_name(first + i) for i in range(functions)]
    return rerun(fan(names, [20 + i % 200 for i in range(functions)]), seed)


def _replaced_siblings(functions: int, seed: int) -> Sides:
    return [_siblings(functions, seed)], [_siblings(functions, seed + 1, first=functions)]


def _renamed_siblings(functions: int, seed: int) -> Sides:
    return [_siblings(functions, seed)], [renamed(_siblings(functions, seed + 1), 1)]


def _changed_siblings(functions: int, seed: int) -> Sides:
    return _pair(_siblings(functions, seed), seed)


def _deep(depth: int, seed: int) -> Sides:
    return _pair(tower(depth, depth), seed)


def _recursive(depth: int, seed: int) -> Sides:
    return _pair(tower(depth, 3), seed)


def _changed_levels(depth: int, seed: int, runs: int = 1) -> Sides:
    """Each level has samples enough to show its own change: four in five grow or shrink."""
    profile, rng, factors = tower(depth, depth), random.Random(seed), (1.8, 1.5, 1, 0.5, 0.2)
    base = replace(profile, samples=[count * 10000 for count in profile.samples])
    head = replace(base, samples=[round(count * rng.choice(factors)) for count in base.samples])
    return [rerun(base, seed + i) for i in range(runs)], [rerun(head, seed + runs + i) for i in range(runs)]


def _one_deep_stack(depth: int, _seed: int) -> Sides:
    profile = tower(depth, depth)
    base, head = (replace(profile, samples=[0] * depth + [samples]) for samples in (1000, 2000))
    return [base], [head]


CASES = [
    *(Case(f"format/{name}", "stacks", STACKS, _plain, name, ("diff",)) for name in WRITERS),
    *(Case(f"report/{name}", "stacks", STACKS, _plain, command=("gate", "--format", name)) for name in REPORTS),
    Case("report/tree", "stacks", STACKS, _plain, command=("diff", "--tree")),
    Case("one-sided/wrappers", "stacks", STACKS, _wrappers),
    Case("one-sided/inlined", "stacks", STACKS, _inlining),
    Case("one-sided/renamed", "stacks", STACKS, _renames),
    Case("one-sided/one-caller", "functions", 5000, _replaced_siblings),
    Case("one-sided/one-caller-renamed", "functions", 5000, _renamed_siblings),
    Case("exact/call-graph", "stacks", STACKS, _plain, "callgrind", ("gate", *STRICT)),
    Case("exact/stacks", "stacks", STACKS, _plain, "ghc-json", EXACT_STACKS),
    Case("exact/wrappers", "stacks", STACKS, _wrappers, "ghc-json", EXACT_STACKS),
    Case("exact/inlined", "stacks", STACKS, _inlining, "ghc-json", EXACT_STACKS),
    Case("exact/one-caller", "functions", 5000, _changed_siblings, "callgrind", ("gate", *STRICT)),
    Case("policy/rule", "stacks", STACKS, _inlining, command=RULE),
    Case("policy/accept", "functions", 5000, _changed_siblings, "callgrind", ACCEPT),
    Case("runs", "runs", 10, _runs),
    Case("many-runs", "runs", 100, _runs),
    Case("cycles", "stacks", STACKS, _cyclic, "callgrind"),
    Case("depth/one-stack", "frames", 5000, _one_deep_stack, "folded"),
    Case("depth/every-level", "frames", 5000, _deep, "firefox"),
    Case("depth/recursion", "frames", 5000, _recursive, "firefox"),
    Case("depth/call-graph", "frames", 5000, _deep, "callgrind"),
    Case("depth/changed", "frames", 2000, partial(_changed_levels, runs=5), "firefox", ("gate", *STRICT)),
    Case("depth/changed-paired", "frames", 2000, partial(_changed_levels, runs=5), "firefox", PAIRED),
    Case("depth/changed-exact", "frames", 2000, _changed_levels, "ghc-json", EXACT_STACKS),
]
