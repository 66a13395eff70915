"""Chooses what a job does: `profgate check`, a gate against the store, or a new baseline."""

import argparse
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from base_commit import fetch_history, find_base, is_on_main
from data_branch import DataBranch, PushRefused
from fetch import fetch_ancestors, fetch_files
from git import Checkout, Repository
from job import Job
from log import annotate, as_plain_text, say
from recording import record_head
from reports import Reports
from settings import Failure, Settings

SCRIPTS = Path(__file__).resolve().parent
POLICY_OPTIONS = ("--config", "--set")
NO_BASE = "so there is nothing to compare"  # as `check` says of a base that lacks every benchmark


@dataclass(frozen=True)
class Outcome:
    verdict: str
    status: int = 0


def find_program(name: str) -> str:
    if not name:
        say("building profgate")
        if subprocess.call(["bash", str(SCRIPTS.parent / "build")], stdin=subprocess.DEVNULL) != 0:
            raise Failure("building profgate failed; the job's log has the output")
        return str(SCRIPTS.parents[1] / "build" / "profgate")
    path = shutil.which(name)
    if not path:
        raise Failure(f"the input program names nothing that can be run: {name!r}")
    return os.path.abspath(path)


def among(options: list[str], *names: str) -> list[str]:
    """The input args is meant for a gate; `baseline` takes only some of its options."""
    parser = argparse.ArgumentParser(prog="the input args", add_help=False, allow_abbrev=False)
    for name in names:
        parser.add_argument(name, dest=name, action="append", default=[])
    found = vars(parser.parse_known_args(options)[0])
    return [f"{name}={value}" for name, values in found.items() for value in values]


def on_each_side(step: str, command: str) -> str:
    """The blank keeps the quote off the first word, by which profgate knows `go test`."""
    return shlex.join(["bash", str(SCRIPTS / "side"), step, f" {command}"])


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

    @property
    def clone(self) -> Repository:
        return Repository(self.checkout.top, self.job.remote)

    def check(self, base: str) -> Outcome:
        settings = self.settings
        added = fetch_files(self.clone, base, self.job.remote.url)
        arguments = [f"--base={base}", f"--out-dir={self.reports.runs}"]
        if settings.runs:
            arguments.append(f"--runs={settings.runs}")
        if settings.first_run_passes:
            arguments.append("--set=baseline.on_missing=pass")
        if settings.record:
            added |= {f"PROFGATE_{side.upper()}_DIR": str(self.work / side) for side in ("base", "head")}
            added["PROFGATE_BASE_COMMIT"] = base
            arguments += [f"--build={on_each_side('build', settings.build)}", "--"]
            arguments.append(on_each_side("record", settings.record))
        try:
            return self.judge("check", arguments, added)
        except Failure as failure:
            lacking, found, _ = str(failure).partition(f", {NO_BASE}")
            if not found:
                raise
            return self.without_base(lacking)

    def record_head(self) -> str:
        return record_head(self.settings, self.reports.runs, self.work)

    def data_branch(self) -> DataBranch:
        name = self.settings.data_branch
        if name in (self.job.main_branch, self.job.target, self.job.branch):
            raise Failure(f"the branch {name} holds code; name another in the input data-branch")
        return DataBranch(self.checkout.scratch(self.work / "data", self.job.remote), name)

    def against_store(self, base: str) -> Outcome:
        data = self.data_branch()
        data.check_out(data.remote_tip())
        if not (data.store / self.settings.suite).exists():
            return self.without_base(f"the branch {data.name} has no record of the suite {self.settings.suite}")
        history = fetch_history(self.job, self.checkout, base, self.work)
        arguments = [f"--store={data.store}", f"--target-branch={self.job.target}"]
        return self.judge("gate", [*arguments, "--", "@merge-base", self.record_head()], {"GIT_DIR": str(history)})

    def store(self, data: DataBranch, action: str, arguments: list[str], added: dict[str, str]) -> Outcome:
        suite, head = self.settings.suite, self.checkout.head[:12]

        def add() -> None:
            if self.profgate(["baseline", action, f"--store={data.store}", f"--suite={suite}", *arguments], added) != 0:
                raise Failure("profgate could not add the runs to the store")

        data.update(add, f"Record {suite} for {head}")
        self.reports.write_message("profgate: baseline recorded", f"Commit {head}, on the branch {data.name}.")
        return Outcome("recorded")

    def add_runs(self) -> Outcome:
        data, given = self.data_branch(), self.settings.options
        stamp = [f"--commit={self.checkout.head}", f"--branch={self.job.branch}", f"--time={self.checkout.time}"]
        options = among(given, *POLICY_OPTIONS, "--input-format", "--metric") + ["--lenient"] * ("--lenient" in given)
        return self.store(data, "add", [*options, *stamp, "--", self.record_head()], {})

    def record_baseline(self) -> Outcome:
        """No gate depends on these records, so a job that may not push does not turn the main branch red."""
        data = self.data_branch()
        added = fetch_ancestors(self.clone, self.checkout.head, self.job.remote.url)
        options = among(self.settings.options, *POLICY_OPTIONS, "--benchmark", "--budget")
        try:
            return self.store(data, "record", [*options, "HEAD"], added)
        except PushRefused as refusal:
            return self.skip("no baseline was recorded", str(refusal))

    def skip(self, headline: str, reason: str) -> Outcome:
        annotate("warning", f"{headline}: {reason}")
        self.reports.write_message(f"profgate: {headline}", reason)
        return Outcome("skipped")

    def without_base(self, reason: str) -> Outcome:
        if not self.settings.first_run_passes:
            raise Failure(f"{reason}, {NO_BASE}; to let that through, set first-run: pass")
        return self.skip("nothing was compared", reason)

    def run(self) -> Outcome:
        on_main = is_on_main(self.job, self.checkout)
        if on_main and self.settings.uses_store:
            return self.add_runs()
        if on_main and not self.settings.record:
            return self.record_baseline()
        base = find_base(self.job, self.checkout, self.work)
        if base != self.checkout.head:
            return self.against_store(base) if self.settings.uses_store else self.check(base)
        if self.job.request:
            raise Failure(f"the checkout is a commit of {self.job.target}, without the request's changes")
        if on_main:
            return self.without_base(f"commit {base[:12]} is the first of {self.job.target}")
        return self.skip("nothing was compared", f"commit {base[:12]} adds nothing to {self.job.target}")
