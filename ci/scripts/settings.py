"""The inputs of the Action and of the template. Both hand each one over as the variable PROFGATE_NAME."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path


class Failure(Exception):
    """Ends the job with status 2. The text may be posted in a comment, so it never quotes a build's output."""


def variable(name: str) -> str:
    return os.environ.get(name, "")


def required(name: str) -> str:
    if not variable(name):
        raise Failure(f"{name} is not set; the CI service should have set it")
    return variable(name)


def given(name: str, default: str = "") -> str:
    return variable("PROFGATE_" + name.upper().replace("-", "_")).strip() or default


def choice(name: str, *words: str) -> str:
    """The first word is the default."""
    word = given(name, words[0])
    if word not in words:
        raise Failure(f"the input {name} takes {' or '.join(words)}, not {word!r}")
    return word


def read_suite() -> str:
    """Checked before profgate sees it, since it also names a folder and goes into the comment's marker."""
    name = given("suite", "default")
    if not re.fullmatch(r"[A-Za-z0-9_+][A-Za-z0-9._+-]{0,99}", name):
        raise Failure(f"the input suite takes up to 100 letters, digits and . _ + -, not {name!r}")
    return name


def first_pause() -> float:
    """Seconds before the first retry of a push or an API call."""
    return float(given("retry-seconds", "1"))


@dataclass(frozen=True)
class Settings:
    uses_store: bool
    build: str
    record: str
    profiles: str
    runs: int | None
    suite: str
    folder: Path
    options: list[str]
    data_branch: str
    first_run_passes: bool
    program: str


def read_runs() -> int | None:
    runs = given("runs")
    if runs and not re.fullmatch(r"[1-9][0-9]{0,5}", runs):
        raise Failure(f"the input runs takes a whole number above 0, not {runs!r}")
    return int(runs) if runs else None


def read_options() -> list[str]:
    try:
        words = shlex.split(given("args"))
    except ValueError as error:
        raise Failure(f"the input args cannot be split into words: {error}") from None
    return [f"--config={given('config')}", *words] if given("config") else words


def read_settings() -> Settings:
    settings = Settings(
        uses_store=choice("mode", "turns", "store") == "store",
        build=given("build"),
        record=given("record"),
        profiles=given("profiles"),
        runs=read_runs(),
        suite=read_suite(),
        folder=Path(given("working-directory", ".")).resolve(),
        options=read_options(),
        data_branch=given("data-branch", "profgate-data"),
        first_run_passes=choice("first-run", "fail", "pass") == "pass",
        program=given("program"),
    )
    if settings.profiles and (settings.record or not settings.uses_store):
        raise Failure("the input profiles needs mode: store, and takes the place of record")
    if (settings.record or (settings.uses_store and not settings.profiles)) and "{out}" not in settings.record:
        raise Failure("the input record must be a shell command that writes one profile to {out}")
    if settings.build and not (settings.record or settings.profiles):
        raise Failure("the input build goes with record; a [benchmark] section has its own key build")
    if not settings.folder.is_dir():
        raise Failure(f"the input working-directory names no folder: {settings.folder}")
    return settings
