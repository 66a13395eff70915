"""Writes a profile in the formats that hold callers and callees in place of stacks."""

import marshal
from collections.abc import Iterator

from synthetic import Profile


class Graph:
    """Samples by function, and inclusive samples by call. Every sample counts as one call too."""

    def __init__(self, profile: Profile) -> None:
        self.own = [0] * len(profile.names)
        self.callers: list[dict[int, int]] = [{} for _ in profile.names]
        self.callees: list[dict[int, int]] = [{} for _ in profile.names]
        for frame, (function, cost) in enumerate(zip(profile.function, profile.inclusive(), strict=True)):
            self.own[function] += profile.samples[frame]
            if frame:
                caller = profile.function[profile.parent[frame]]
                cost += self.callers[function].get(caller, 0)
                self.callers[function][caller] = self.callees[caller][function] = cost
        self.inclusive = [own + sum(calls.values()) for own, calls in zip(self.own, self.callees, strict=True)]


def callgrind(profile: Profile) -> Iterator[str]:
    graph = Graph(profile)
    unnamed = dict(enumerate(profile.names))

    def mention(function: int) -> str:
        return f"({function + 1}) {unnamed.pop(function, '')}".rstrip()

    total = sum(graph.own) * 1000
    yield f"# callgrind format\nversion: 1\npositions: line\nevents: Ir\nsummary: {total}\n\nfl=(1) shop.c\n"
    for function, own in enumerate(graph.own):
        yield f"fn={mention(function)}\n{function % 900 + 1} {own * 1000}\n"
        for callee, cost in graph.callees[function].items():
            yield f"cfn={mention(callee)}\ncalls={cost} 1\n* {cost * 1000}\n"
    yield f"\ntotals: {total}\n"


def gprof(profile: Profile) -> Iterator[str]:
    """For a call graph with no cycle."""
    graph = Graph(profile)
    total, running = sum(graph.own), 0
    yield "Flat profile:\n\nEach sample counts as 0.01 seconds.\n"
    yield "  %   cumulative   self              self     total\n"
    yield " time   seconds   seconds    calls   s/call   s/call  name\n"
    for function in sorted(range(len(graph.own)), key=lambda f: -graph.own[f]):
        own, calls = graph.own[function], graph.inclusive[function]
        running += own
        times = f"{100 * own / total:6.2f} {running / 100:9.2f} {own / 100:8.2f}"
        yield f"{times} {calls:8} {own / calls / 100:8.2f} {0.01:8.2f}  {profile.names[function]}\n"

    def call(callee: int, cost: int, named: int) -> str:
        own = graph.own[callee] * cost / graph.inclusive[callee]
        times = f"{own / 100:20.2f} {(cost - own) / 100:7.2f}"
        return f"{times} {cost:7}/{graph.inclusive[callee]:<7}     {profile.names[named]} [{named + 1}]\n"

    yield "\n\t\t\tCall graph\n\n\n"
    yield f"granularity: each sample hit covers 2 byte(s) for 0.01% of {total / 100:.2f} seconds\n\n"
    yield f"index % time    self  children    called     name\n{'':49}<spontaneous>\n"
    for function, (own, inclusive) in enumerate(zip(graph.own, graph.inclusive, strict=True)):
        index, called = f"[{function + 1}]", inclusive if function else ""
        times = f"{100 * inclusive / total:5.1f} {own / 100:7.2f} {(inclusive - own) / 100:7.2f}"
        yield from (call(function, cost, caller) for caller, cost in graph.callers[function].items())
        yield f"{index:6} {times} {called:7}         {profile.names[function]} {index}\n"
        yield from (call(callee, cost, callee) for callee, cost in graph.callees[function].items())
        yield "-" * 47 + "\n"
    yield "\f\nIndex by function name\n\n"
    yield from (f"  [{function + 1}] {name}\n" for function, name in enumerate(profile.names))


def pstats(profile: Profile) -> Iterator[bytes]:
    graph = Graph(profile)
    keys = [(f"/srv/app/part{f % 50}.py", f % 900 + 1, name) for f, name in enumerate(profile.names)]

    def figures(function: int, cost: int) -> tuple[int, int, float, float]:
        return cost, cost, graph.own[function] * cost / graph.inclusive[function] / 1000, cost / 1000

    yield marshal.dumps(
        {
            key: (*figures(f, graph.inclusive[f]), {keys[c]: figures(f, cost) for c, cost in graph.callers[f].items()})
            for f, key in enumerate(keys)
        },
        4,
    )
