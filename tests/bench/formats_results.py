"""Writes a profile as a harness's results: each stack is a benchmark with three repeats, and a sample a microsecond."""

import json
from collections.abc import Iterator

from synthetic import Profile


def _benchmarks(profile: Profile) -> Iterator[tuple[str, list[float]]]:
    for frame, samples in enumerate(profile.samples):
        if samples:
            yield f"Benchmark{frame}", [samples * factor for factor in (0.99e-6, 1e-6, 1.01e-6)]


def go_bench(profile: Profile) -> Iterator[str]:
    for name, times in _benchmarks(profile):
        yield from (f"{name}-8\t1000\t{time * 1e9:.0f} ns/op\n" for time in times)


def hyperfine(profile: Profile) -> Iterator[str]:
    yield json.dumps({"results": [{"command": name, "times": times} for name, times in _benchmarks(profile)]})


def hyperfine_csv(profile: Profile) -> Iterator[str]:
    yield "command,mean,stddev,median,user,system,min,max\n"
    for name, (least, mean, most) in _benchmarks(profile):
        yield f"{name},{mean},{most - mean},{mean},{mean},0,{least},{most}\n"


def google_benchmark(profile: Profile) -> Iterator[str]:
    entries = [
        {"name": name, "run_type": "iteration", "real_time": time, "time_unit": "s"}
        for name, times in _benchmarks(profile)
        for time in times
    ]
    yield json.dumps({"benchmarks": entries})


def jmh(profile: Profile) -> Iterator[str]:
    yield json.dumps(
        [
            {"benchmark": name, "primaryMetric": {"scoreUnit": "s/op", "rawData": [[time] for time in times]}}
            for name, times in _benchmarks(profile)
        ]
    )


def pytest_benchmark(profile: Profile) -> Iterator[str]:
    yield json.dumps({"benchmarks": [{"name": name, "stats": {"data": times}} for name, times in _benchmarks(profile)]})


def criterion(profile: Profile) -> Iterator[str]:
    """One file is one benchmark, so here all stacks are its repeats."""
    times = [time * 1e9 for _, repeats in _benchmarks(profile) for time in repeats]
    yield json.dumps({"sampling_mode": "Flat", "iters": [1] * len(times), "times": times})
