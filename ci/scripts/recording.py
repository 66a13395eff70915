"""Builds and records the checkout alone, for `mode: store`. `profgate check` does it wherever there are two sides."""

import ctypes
import os
import re
import shlex
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from log import say
from settings import Failure, Settings

RUNS = 5
PR_SET_CHILD_SUBREAPER = 36


def children() -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.parent.name))
    return found


def stop_orphans(what: str) -> None:
    """Each one that ends hands its own children to this process."""
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)  # raises once there is no child
            for child in children():
                try:
                    os.kill(child, signal.SIGKILL)
                except PermissionError:
                    raise Failure(f"{what} left process {child} running, which profgate may not stop") from None
                os.waitpid(child, 0)


def execute(what: str, command: str, folder: Path) -> None:
    """What the command leaves running is stopped, daemons too, so that it cannot slow the next."""
    say(what)
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    env = os.environ | {"PROFGATE_SIDE": "head", "PROFGATE_HEAD_DIR": str(folder)}
    try:
        status = subprocess.call(
            ["bash", "-eo", "pipefail", "-c", command], cwd=folder, env=env, stdin=subprocess.DEVNULL
        )
    finally:
        stop_orphans(what)
    if status != 0:
        raise Failure(f"{what} failed with status {status}; the job's log has its output")


def files_of_run(folder: Path) -> list[Path]:
    """As with `profgate run`: {out} with its dumps, threads and symbols, or else whatever the profiler wrote."""
    written = sorted(folder.iterdir())
    if folder / "profile" in written:
        written = [path for path in written if re.fullmatch(r"profile(\.\d+)?(-\d+)?(\.syms\.json)?", path.name)]
    inside = list(written[0].iterdir()) if len(written) == 1 and written[0].is_dir() else written
    return inside if len(inside) <= 1 else written


def record_once(settings: Settings, what: str, folder: Path) -> list[Path]:
    folder.mkdir()
    command = settings.record.replace("{out}", shlex.quote(str(folder / "profile")))
    execute(f"recording {what}", command, settings.folder)
    files = files_of_run(folder)
    if not files:
        raise Failure(f"{what} wrote no profile to {{out}}")
    return files


def record_head(settings: Settings, runs: Path, work: Path) -> str:
    """Returns the side to give to profgate."""
    if settings.build:
        execute("building the head", settings.build, settings.folder)
    if settings.profiles:
        return settings.profiles
    count = settings.runs or RUNS
    runs.mkdir(parents=True)
    if count > 1:
        record_once(settings, "the warm-up", work / "warm-up")
    for number in range(1, count + 1):
        files, place = record_once(settings, f"run {number} of {count}", work / f"run-{number}"), runs / f"{number:03}"
        if len(files) > 1:
            place.mkdir()
        for path in files:
            shutil.move(path, place)
    return str(runs)
