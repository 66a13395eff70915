"""Writes a profile in the JSON formats. A sample is one millisecond."""

import json
from collections.abc import Iterator
from itertools import accumulate

from synthetic import Profile


def _sampled_frames(profile: Profile) -> tuple[list[int], list[int]]:
    frames = [frame for frame, samples in enumerate(profile.samples) if samples]
    return frames, [profile.samples[frame] for frame in frames]


def speedscope(profile: Profile) -> Iterator[str]:
    stacks, weights = zip(*profile.stacks(), strict=True)
    yield json.dumps(
        {
            "shared": {"frames": [{"name": name, "file": "shop.py", "line": 1} for name in profile.names]},
            "profiles": [{"type": "sampled", "unit": "milliseconds", "samples": stacks, "weights": weights}],
        }
    )


def cpuprofile(profile: Profile) -> Iterator[str]:
    """Node 1 is V8's root, so frame 0 is node 2."""
    children: list[list[int]] = [[] for _ in range(len(profile.parent) + 1)]
    for frame, parent in enumerate(profile.parent):
        children[parent + 1].append(frame + 2)
    calls = [{"functionName": name, "url": "file:///srv/app/shop.js", "lineNumber": 1} for name in profile.names]
    frames = [{"functionName": "(root)", "url": "", "lineNumber": -1}, *(calls[f] for f in profile.function)]
    sampled, weights = _sampled_frames(profile)
    yield json.dumps(
        {
            "nodes": [{"id": i + 1, "callFrame": call, "children": children[i]} for i, call in enumerate(frames)],
            "startTime": 0,
            "endTime": 1000 * sum(weights),
            "samples": [frame + 2 for frame in sampled],
            "timeDeltas": [0, *(1000 * weight for weight in weights[:-1])],
        }
    )


def chrome_trace(profile: Profile) -> Iterator[str]:
    """Complete events in the order in which they end, as tracers write them."""
    starts = [0, *accumulate(profile.samples)]
    inclusive = profile.inclusive()
    yield '{"traceEvents": [\n'
    for frame, entered in profile.walk():
        if not entered:
            times = f'"ts":{starts[frame] * 1000},"dur":{inclusive[frame] * 1000}'
            event = f'{{"ph":"X","name":"{profile.names[profile.function[frame]]}","pid":1,"tid":1,{times}}}'
            yield event + (",\n" if frame else "]}\n")


def firefox(profile: Profile) -> Iterator[str]:
    sampled, weights = _sampled_frames(profile)
    functions = list(range(len(profile.names)))
    thread = {
        "samples": {"weightType": "samples", "stack": sampled, "weight": weights},
        "stackTable": {"prefix": [None, *profile.parent[1:]], "frame": profile.function},
        "frameTable": {"func": functions},
        "funcTable": {"name": functions, "resource": [-1] * len(functions)},
        "stringArray": profile.names,
    }
    yield json.dumps({"meta": {"interval": 1, "preprocessedProfileVersion": 49}, "libs": [], "threads": [thread]})


def ghc_json(profile: Profile) -> Iterator[str]:
    total = sum(profile.samples)
    centres = [{"id": i, "label": n, "module": "Main", "src_loc": "Main.hs:1:1-9"} for i, n in enumerate(profile.names)]
    yield f'{{"program": "shop", "total_ticks": {total}, "tick_interval": 1000, "total_alloc": {total * 4096},\n'
    yield f'"cost_centres": {json.dumps(centres)},\n"profile": '
    for frame, entered in profile.walk():
        if entered:
            comma, ticks = "," if profile.parent[frame] != frame - 1 else "", profile.samples[frame]
            figures = f'"entries": 1, "alloc": {ticks * 4096}, "ticks": {ticks}'
            yield f'{comma}{{"id": {profile.function[frame]}, {figures}, "children": ['
        else:
            yield "]}\n"
    yield "}\n"
