"""Runs commands, takes their time and memory, and prints tables."""

import os
import platform
import re
import resource
import shlex
import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20

# A CI service's variables and the user's git settings would change what profgate does.
ENVIRONMENT = {key: value for key, value in os.environ.items() if not key.startswith(("CI", "GIT"))} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_SYSTEM": os.devnull,
}

Word = str | Path


class BenchError(Exception):
    """Something could not be measured."""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_bytes: int


@dataclass(frozen=True)
class Job:
    """Commands that run one after the other and are timed as one."""

    commands: Sequence[Sequence[Word]]
    statuses: Sequence[int] = (0,)


@dataclass(frozen=True)
class Bench:
    profgate: Path
    folder: Path  # holds the inputs, and is every command's working folder
    keep: bool
    repeats: int
    size: float
    seed: int

    def sized(self, count: int, least: int) -> int:
        return max(least, round(count * self.size))

    def discard(self, inputs: Path) -> None:
        if not self.keep:
            shutil.rmtree(inputs)

    def output(self, *command: Word, stdin: str = "") -> str:
        """Runs a command that is not timed."""
        done = subprocess.run(
            command, cwd=self.folder, env=ENVIRONMENT, input=stdin, capture_output=True, text=True, check=False
        )
        _check(command, done, (0,))
        return done.stdout

    def race(self, jobs: Sequence[Job]) -> list[Cost]:
        """Times the jobs in turns, so that a slow spell of the machine hits all alike.

        Each gets its shortest times, since other work only ever adds to them, and its largest memory.
        """
        rounds = [[self._time_job(job) for job in jobs] for _ in range(self.repeats)]
        return [
            Cost(min(c.wall for c in costs), min(c.cpu for c in costs), max(c.peak_bytes for c in costs))
            for costs in zip(*rounds, strict=True)
        ]

    def _time_job(self, job: Job) -> Cost:
        costs = [self._time_command(command, job.statuses) for command in job.commands]
        return Cost(sum(c.wall for c in costs), sum(c.cpu for c in costs), max(c.peak_bytes for c in costs))

    def _time_command(self, command: Sequence[Word], statuses: Sequence[int]) -> Cost:
        # Linux counts a parent's memory in the peak of its child, so a small program has to start the command.
        if not shutil.which("time"):
            raise BenchError("GNU time is missing; install the package `time`")
        cpu, wall = _children_cpu(), time.perf_counter()
        done = subprocess.run(
            ["time", "--quiet", "--format=\n%M", *command],
            cwd=self.folder,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        wall, cpu = time.perf_counter() - wall, _children_cpu() - cpu
        _check(command, done, statuses)
        return Cost(wall, cpu, int(done.stderr.split()[-1]) * 1024)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _check(command: Sequence[Word], done: subprocess.CompletedProcess[str], statuses: Sequence[int]) -> None:
    if done.returncode not in statuses:
        raise BenchError(f"`{shlex.join(map(str, command))}` exited with {done.returncode}: {done.stderr.strip()}")


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else platform.machine()}, load {os.getloadavg()[0]:.1f}"


def bytes_in(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


def seconds(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.2f} s"


def mebibytes(count: int) -> str:
    return f"{count / MIB:.0f} MiB"


def megabytes(count: int) -> str:
    return f"{count / 1e6:.1f} MB"


def marked(text: str, met: bool) -> str:
    return text if met else f"**{text}** (missed)"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")
