"""The job's log, and the files through which a step speaks to GitHub."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from job import on_github
from settings import Failure, required


def say(text: str) -> None:
    print("profgate:", " ".join(text.split()).replace("##[", "## ["), flush=True)


def annotate(level: str, text: str) -> None:
    if on_github():
        escaped = text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
        print(f"::{level} title=profgate::{escaped}", flush=True)
    else:
        say(f"{level}: {text}")


def explain(error: Exception) -> str:
    if isinstance(error, Failure | OSError):
        return str(error)
    traceback.print_exception(error)
    return f"a fault in profgate's CI scripts ({type(error).__name__}); the job's log has the details"


@contextmanager
def as_plain_text() -> Iterator[None]:
    """Keeps GitHub's runner from obeying what is printed meanwhile, such as a function called `::error::x`."""
    if not on_github():
        yield
        return
    word = os.urandom(16).hex()
    print(f"::stop-commands::{word}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{word}::", flush=True)


def append_to(name: str, text: str) -> None:
    if on_github():
        with open(required(name), "a", encoding="utf-8") as file:
            file.write(text)


def set_output(name: str, value: object) -> None:
    append_to("GITHUB_OUTPUT", f"{name}={value}\n")


def add_to_summary(markdown: str) -> None:
    append_to("GITHUB_STEP_SUMMARY", markdown)
