"""The first step of ci/action.yml and ci/gitlab.yml: writes the reports, and exits as profgate does.

docs/ci.md describes the inputs, which come from the environment.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from git import TRUST, as_variables, read_checkout
from job import on_github, read_job, reports_folder
from log import annotate, explain, set_output
from pipeline import Gate, Outcome, find_program
from reports import FILES, Reports
from settings import Failure, choice, read_settings, read_suite, variable

ERROR = Outcome("error", 2)


def run_gate(reports: Reports) -> Outcome:
    job, settings = read_job(), read_settings()
    choice("comment", "true", "false")
    if variable("GITHUB_EVENT_NAME") == "pull_request_target":
        raise Failure("on pull_request_target a fork's code would run with write access; use pull_request")
    checkout, program = read_checkout(settings.folder), find_program(settings.program)
    os.environ.update(as_variables([TRUST]))  # for profgate's own git
    parent = variable("RUNNER_TEMP") or None
    with tempfile.TemporaryDirectory(prefix="profgate-", dir=parent, ignore_cleanup_errors=True) as work:
        return Gate(settings, job, checkout, program, reports, Path(work)).run()


def announce(reports: Reports) -> None:
    set_output("suite", reports.folder.name)
    set_output("reports", reports.folder)
    if reports.runs.exists():
        set_output("runs", reports.runs)
    for kind in FILES:
        if reports.path(kind).exists():
            set_output(kind, reports.path(kind))
    if on_github() and reports.path("annotations").exists():
        sys.stdout.buffer.write(reports.path("annotations").read_bytes())


def gate() -> int:
    reports = None
    try:
        reports = Reports(reports_folder(read_suite()))
        reports.clear()
        if reports.runs.exists():
            shutil.rmtree(reports.runs)
        outcome = run_gate(reports)
    except Exception as error:
        message, outcome = explain(error), ERROR
        annotate("error", message)
        if reports:
            reports.write_error(message)
    set_output("verdict", outcome.verdict)
    set_output("status", outcome.status)
    if reports:
        announce(reports)
    return outcome.status


if __name__ == "__main__":
    try:
        sys.exit(gate())
    except Exception as fault:  # Python's own status would be 1, which means a regression
        annotate("error", explain(fault))
        sys.exit(ERROR.status)
