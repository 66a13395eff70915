"""Seeded profiles of made-up programs."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

NOUNS = ("account", "block", "buffer", "cursor", "document", "index", "journal", "ledger", "message", "session")
VERBS = ("append", "check", "decode", "encode", "flush", "load", "lookup", "merge", "parse", "resolve", "scan")

# Each subsystem under `main` has this many stacks, so a larger profile is wider but no deeper.
SUBSYSTEM_STACKS = 500


@dataclass
class Profile:
    """A call tree. Frame 0 is `main`, and each frame is followed by all that it calls."""

    names: list[str] = field(default_factory=lambda: ["main"])
    function: list[int] = field(default_factory=lambda: [0])
    parent: list[int] = field(default_factory=lambda: [-1])
    depth: list[int] = field(default_factory=lambda: [0])
    samples: list[int] = field(default_factory=lambda: [0])

    def add_function(self, name: str) -> int:
        self.names.append(name)
        return len(self.names) - 1

    def add_frame(self, parent: int, function: int, samples: int = 0) -> int:
        self.function.append(function)
        self.parent.append(parent)
        self.depth.append(self.depth[parent] + 1)
        self.samples.append(samples)
        return len(self.parent) - 1

    def inclusive(self) -> list[int]:
        sums = self.samples.copy()
        for frame in range(len(sums) - 1, 0, -1):
            sums[self.parent[frame]] += sums[frame]
        return sums

    def stacks(self) -> Iterator[tuple[list[int], int]]:
        """The functions from the root down to each frame that has samples, and those samples."""
        path: list[int] = []
        for function, depth, samples in zip(self.function, self.depth, self.samples, strict=True):
            path[depth:] = [function]
            if samples:
                yield path.copy(), samples

    def walk(self) -> Iterator[tuple[int, bool]]:
        """Each frame as it is entered (True) and left (False)."""
        path: list[int] = []
        for frame, depth in enumerate(self.depth):
            while len(path) > depth:
                yield path.pop(), False
            path.append(frame)
            yield frame, True
        for frame in reversed(path):
            yield frame, False


def plain_name(number: int) -> str:
    """Valid in every format. The number is in letters, because profgate takes counters out of names."""
    letters = "".join(chr(ord("a") + number // 26**place % 26) for place in range(5))
    return f"{VERBS[number % len(VERBS)]}_{NOUNS[number % len(NOUNS)]}_{letters}"


def mixed_name(number: int) -> str:
    """As C++, Java, Go, Rust or C would spell it."""
    plain, package = plain_name(number), NOUNS[number // 7 % len(NOUNS)]
    kind = package.title() + NOUNS[number // 70 % len(NOUNS)].title()
    return (
        f"{package}::Table<std::map<std::string, {kind}, std::less<std::string> > >::{plain}",
        f"org/example/{package}/{kind}Manager.{plain}",
        f"example.org/shop/{package}.(*{kind}).{plain}",
        f"shop::{package}::{kind}::{plain}",
        plain,
    )[number % 5]


def _split(rng: random.Random, stacks: int) -> list[int]:
    cuts = sorted(rng.sample(range(1, stacks), min(stacks - 1, rng.randint(1, 2))))
    return [end - start for start, end in zip([0, *cuts], [*cuts, stacks], strict=True)]


def program(
    stacks: int, seed: int, *, mixed_names: bool = False, layers: int = 1000, chain: int = 3, width: int = 0
) -> Profile:
    """Chains of up to `chain` calls that fork, about one function for each stack, and a few hot leaves.

    A function belongs to one layer, and calls into the next. Stacks deeper than `layers` start again at the first,
    which makes the call graph cyclic. With a `width`, a layer has that many functions however many the stacks.
    """
    rng, profile = random.Random(seed), Profile()
    name = mixed_name if mixed_names else plain_name
    known: dict[tuple[int, int], int] = {}
    width = width or max(4, stacks // 20)
    pending = [(0, min(SUBSYSTEM_STACKS, stacks - done)) for done in range(0, stacks, SUBSYSTEM_STACKS)]
    called: set[tuple[int, int]] = set()
    while pending:
        frame, share = pending.pop()
        for _ in range(rng.randint(1, chain)):
            layer, pick = profile.depth[frame] % layers, int(width * rng.random() ** 2)
            while (frame, pick) in called:
                pick += 1
            called.add((frame, pick))
            if (layer, pick) not in known:
                known[layer, pick] = profile.add_function(name(len(profile.names)))
            frame = profile.add_frame(frame, known[layer, pick])
        if share == 1:
            profile.samples[frame] = min(int(rng.paretovariate(1.1)), 5000)
        else:
            pending += [(frame, part) for part in _split(rng, share)]
    return profile


def fan(names: Sequence[str], samples: Sequence[int]) -> Profile:
    """`main` calls each function, and they call nothing."""
    profile = Profile()
    for name, count in zip(names, samples, strict=True):
        profile.add_frame(0, profile.add_function(name), count)
    return profile


def tower(depth: int, functions: int) -> Profile:
    """One stack that goes round a number of functions, with samples at every level."""
    profile = Profile(names=["main", *map(plain_name, range(functions))])
    for level in range(depth):
        profile.add_frame(level, 1 + level % functions, 10 + level % 7)
    return profile


def rerun(profile: Profile, seed: int, *, regressed: bool = False) -> Profile:
    """Another run, with counting noise. If it regressed, the first tenth of the frames cost 50% more."""
    rng = random.Random(seed)
    slow = len(profile.samples) // 10 if regressed else 0
    means = [count * 1.5 for count in profile.samples[:slow]] + profile.samples[slow:]
    return replace(profile, samples=[max(1, round(rng.gauss(mean, mean**0.5))) if mean else 0 for mean in means])


def renamed(profile: Profile, every: int) -> Profile:
    names = [f"{name}_impl" if i % every == every - 1 else name for i, name in enumerate(profile.names)]
    return replace(profile, names=["main", *names[1:]])


def inlined(profile: Profile, every: int) -> Profile:
    """Every so many frames become part of their callers."""
    result = Profile(names=profile.names)
    moved = [0]
    for frame in range(1, len(profile.parent)):
        parent = moved[profile.parent[frame]]
        moved.append(parent if frame % every == 0 else result.add_frame(parent, profile.function[frame]))
        result.samples[moved[frame]] += profile.samples[frame]
    return result


def wrapped(profile: Profile, every: int) -> Profile:
    """Puts a new function of its own above every so many frames."""
    result = Profile(names=profile.names.copy())
    moved = [0]
    for frame in range(1, len(profile.parent)):
        parent = moved[profile.parent[frame]]
        if frame % every == 0:
            parent = result.add_frame(parent, result.add_function(f"with_{plain_name(frame)}"), 1)
        moved.append(result.add_frame(parent, profile.function[frame], profile.samples[frame]))
    return result
