"""Builds, records and judges, in turns or against the store."""

import argparse
import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from base_commit import check_out_base, fetch_history, find_base, is_on_main
from data_branch import DataBranch
from git import Checkout
from job import Job
from log import as_plain_text, say
from reports import Reports
from settings import Failure, Settings

SCRIPTS = Path(__file__).resolve().parent
RECORD = ["bash", str(SCRIPTS / "record")]
STORED_RUNS = 5
NEW_BENCHMARK = 'If this change adds the benchmark, run the head\'s copy on both sides: "$PROFGATE_HEAD_DIR/FILE".'


@dataclass(frozen=True)
class Outcome:
    verdict: str
    status: int = 0


def execute(what: str, command: list[str], folder: Path, added: dict[str, str], alone: bool = False) -> None:
    """With `alone`, what the command leaves in the background is stopped, so that it cannot slow the next."""
    say(what)
    env = os.environ | added
    with subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, start_new_session=alone) as process:
        try:
            status = process.wait()
        finally:
            if alone:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    if status != 0:
        raise Failure(f"{what} failed with status {status}; the job's log has its output")


def find_program(name: str) -> str:
    if not name:
        execute("building profgate", ["bash", str(SCRIPTS.parent / "build")], SCRIPTS, {})
        return str(SCRIPTS.parents[1] / "build" / "profgate")
    path = shutil.which(name)
    if not path:
        raise Failure(f"the input program names nothing that can be run: {name!r}")
    return os.path.abspath(path)


def files_of_run(folder: Path) -> list[Path]:
    """As with `profgate run`: {out} with its dumps, threads and symbols, or else whatever the profiler wrote."""
    written = sorted(folder.iterdir())
    if folder / "profile" in written:
        written = [path for path in written if re.fullmatch(r"profile(\.\d+)?(-\d+)?(\.syms\.json)?", path.name)]
    inside = list(written[0].iterdir()) if len(written) == 1 and written[0].is_dir() else written
    return inside if len(inside) <= 1 else written


def keep_run(files: list[Path], place: Path) -> None:
    if len(files) > 1:
        place.mkdir()
    for path in files:
        shutil.move(path, place)


def reading_options(options: list[str]) -> list[str]:
    """Those that `baseline add` needs as well, to read a profile as the gate does."""
    parser = argparse.ArgumentParser(prog="the input args", add_help=False, allow_abbrev=False)
    for name in ("--config", "--set", "--input-format", "--metric"):
        parser.add_argument(name, dest=name, action="append", default=[])
    found = vars(parser.parse_known_args(options)[0])
    kept = [f"{name}={value}" for name, values in found.items() for value in values]
    return kept + [word for word in options if word == "--lenient"]


@dataclass(frozen=True)
class Gate:
    settings: Settings
    job: Job
    checkout: Checkout
    program: str
    reports: Reports
    work: Path

    def profgate(self, arguments: list[str], added: dict[str, str]) -> int:
        """Returns 0, 1 or 3. Anything else is a Failure, with the last thing that profgate itself said."""
        complaint = ""
        command = [self.program, *arguments]
        with (
            as_plain_text(),
            subprocess.Popen(
                command,
                cwd=self.settings.folder,
                env=os.environ | added,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                errors="replace",
            ) as process,
        ):
            for line in process.stderr or ():
                print(line, end="", flush=True)
                if line.startswith("profgate: ") and not line.startswith("profgate: warning: "):
                    complaint = line.removeprefix("profgate: ").strip()
        if process.returncode == 2 and complaint:
            raise Failure(complaint)
        if process.returncode not in (0, 1, 3):
            raise Failure(f"profgate ended with status {process.returncode}")
        return process.returncode

    def judge(self, command: str, arguments: list[str], added: dict[str, str]) -> Outcome:
        self.reports.clear()  # a build may have removed the folder
        options = [*self.settings.options, f"--suite={self.settings.suite}", *self.reports.options()]
        status = self.profgate([command, *options, *arguments], added)
        return Outcome(self.reports.verdict(status), status)

    def build(self, side: str, folders: dict[str, str]) -> None:
        if self.settings.build:
            command = ["bash", "-eo", "pipefail", "-c", self.settings.build]
            folder = Path(folders[f"PROFGATE_{side.upper()}_DIR"])
            execute(f"building the {side}", command, folder, folders | {"PROFGATE_SIDE": side})

    def in_turns(self, base: str) -> Outcome:
        say(f"checking out the base, commit {base[:12]}")
        top = check_out_base(self.job, self.checkout, base, self.work)
        inside = self.settings.folder.relative_to(self.checkout.top)
        if not (top / inside).is_dir():
            return self.without_base(f"The base, commit {base[:12]}, has no folder {inside} yet.")
        folders = {"PROFGATE_BASE_DIR": str(top / inside), "PROFGATE_HEAD_DIR": str(self.settings.folder)}
        arguments = [f"--{side}={shlex.join([*RECORD, side])} {{out}}" for side in ("base", "head")]
        runs = [f"--runs={self.settings.runs}"] if self.settings.runs else []
        try:
            self.build("head", folders)
            self.build("base", folders)
            return self.judge("run", [*arguments, *runs, f"--out-dir={self.reports.runs}"], folders)
        except Failure as failure:
            if re.search(r"the base (command )?failed", str(failure)):
                raise Failure(f"{failure}\n{NEW_BENCHMARK}") from None
            raise

    def record_once(self, what: str, folder: Path, folders: dict[str, str]) -> list[Path]:
        folder.mkdir()
        command = [*RECORD, "head", str(folder / "profile")]
        execute(f"recording {what}", command, self.settings.folder, folders, alone=True)
        files = files_of_run(folder)
        if not files:
            raise Failure(f"{what} wrote no profile to {{out}}")
        return files

    def record_head(self) -> str:
        """Returns the side to give to profgate."""
        folders = {"PROFGATE_HEAD_DIR": str(self.settings.folder)}
        self.build("head", folders)
        if self.settings.profiles:
            return self.settings.profiles
        runs, count = self.reports.runs, self.settings.runs or STORED_RUNS
        runs.mkdir(parents=True)
        if count > 1:
            self.record_once("the warm-up", self.work / "warm-up", folders)
        for number in range(1, count + 1):
            files = self.record_once(f"run {number} of {count}", self.work / f"run-{number}", folders)
            keep_run(files, runs / f"{number:03}")
        return str(runs)

    def data_branch(self) -> DataBranch:
        name = self.settings.data_branch
        if name in (self.job.main_branch, self.job.target, self.job.branch):
            raise Failure(f"the branch {name} holds code; name another in the input data-branch")
        return DataBranch(self.checkout.scratch(self.work / "data", self.job.remote), name)

    def against_store(self, base: str) -> Outcome:
        data = self.data_branch()
        data.check_out(data.remote_tip())
        history = fetch_history(self.job, self.checkout, base, self.work)
        arguments = [f"--store={data.store}", f"--target-branch={self.job.target}"]
        if not (data.store / self.settings.suite).exists():
            arguments.append(f"--set=baseline.on_missing={'pass' if self.settings.first_run_passes else 'fail'}")
        return self.judge("gate", [*arguments, "--", "@merge-base", self.record_head()], {"GIT_DIR": str(history)})

    def add_to_store(self) -> Outcome:
        data, suite, head = self.data_branch(), self.settings.suite, self.checkout.head
        stamp = [f"--commit={head}", f"--branch={self.job.branch}", f"--time={self.checkout.time}"]
        options = [*reading_options(self.settings.options), f"--store={data.store}", f"--suite={suite}", *stamp]
        arguments = ["baseline", "add", *options, "--", self.record_head()]

        def add() -> None:
            if self.profgate(arguments, {}) != 0:
                raise Failure("profgate could not add the runs to the store")

        data.update(add, f"Record {suite} for {head[:12]}")
        self.reports.write_message("profgate: baseline recorded", f"Commit {head[:12]}, on the branch {data.name}.")
        return Outcome("recorded")

    def skip(self, reason: str) -> Outcome:
        say(reason)
        self.reports.write_message("profgate: nothing was compared", reason)
        return Outcome("skipped")

    def without_base(self, reason: str) -> Outcome:
        if not self.settings.first_run_passes:
            raise Failure(reason)
        return self.skip(reason)

    def run(self) -> Outcome:
        if self.settings.uses_store and is_on_main(self.job, self.checkout):
            return self.add_to_store()
        base = find_base(self.job, self.checkout, self.work)
        if base == self.checkout.head and self.job.request:
            raise Failure(f"the checkout is a commit of {self.job.target}, without the request's changes")
        if base == self.checkout.head:
            return self.skip(f"Commit {base[:12]} adds nothing to {self.job.target}, or is its first.")
        return self.against_store(base) if self.settings.uses_store else self.in_turns(base)
