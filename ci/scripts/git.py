"""Runs git, with the job's token."""

import base64
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from job import Remote
from settings import Failure, variable

TRUST = ("safe.directory", "*")  # in a container job, the checkout belongs to another user
CONFIG = [
    TRUST,
    ("core.hooksPath", os.devnull),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("commit.gpgSign", "false"),
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "300"),
]
COMMITTER = {
    "GIT_AUTHOR_NAME": "profgate",
    "GIT_AUTHOR_EMAIL": "profgate@invalid",
    "GIT_COMMITTER_NAME": "profgate",
    "GIT_COMMITTER_EMAIL": "profgate@invalid",
}


def credentials(remote: Remote | None) -> list[tuple[str, str]]:
    """A header for the whole server, so that it serves submodules too. The empty value drops any earlier header."""
    if not remote or not remote.token or not remote.url.startswith(("https://", "http://")):
        return []
    key = f"http.{'/'.join(remote.url.split('/')[:3])}/.extraHeader"
    secret = base64.b64encode(f"{remote.user}:{remote.token}".encode()).decode()
    return [(key, ""), (key, f"Authorization: Basic {secret}")]


def as_variables(settings: list[tuple[str, str]]) -> dict[str, str]:
    """Settings go through variables, which keeps the token out of arguments and files."""
    first = int(variable("GIT_CONFIG_COUNT") or 0)
    added = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, first):
        added |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return added


def environment(remote: Remote | None) -> dict[str, str]:
    quiet = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
    return os.environ | COMMITTER | quiet | as_variables(CONFIG + credentials(remote))


@dataclass(frozen=True)
class Repository:
    folder: Path
    remote: Remote | None = None

    def attempt(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["git", *arguments],
            cwd=self.folder,
            env=environment(self.remote),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )

    def git(self, *arguments: str) -> str:
        done = self.attempt(*arguments)
        if done.returncode != 0:
            raise Failure(f"git {arguments[0]} failed: {done.stderr.strip()}")
        return done.stdout.removesuffix("\n")

    def fetch(self, *options_and_refs: str) -> None:
        self.git("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "origin", *options_and_refs)

    def branch_ref(self, name: str) -> str:
        """In full, a branch's name cannot pass for an option, a tag or a refspec."""
        ref = f"refs/heads/{name}"
        if self.attempt("check-ref-format", ref).returncode != 0:
            raise Failure(f"{name!r} is not the name of a branch")
        return ref


@dataclass(frozen=True)
class Checkout:
    """The facts about the user's clone."""

    top: Path
    head: str
    parents: list[str]
    time: str
    hash_name: str

    def scratch(self, folder: Path, remote: Remote) -> Repository:
        """An empty repository with the same kind of hash, and `remote` as its origin."""
        folder.mkdir(parents=True)
        repository = Repository(folder, remote)
        repository.git("init", "--quiet", "--template=", f"--object-format={self.hash_name}")
        repository.git("config", "remote.origin.url", remote.url)
        return repository


def read_checkout(folder: Path) -> Checkout:
    clone = Repository(folder)
    done = clone.attempt("rev-parse", "--show-toplevel", "--show-object-format", "HEAD")
    if done.returncode != 0:
        raise Failure(f"check the repository out before this step ({done.stderr.strip()})")
    top, hash_name, head = done.stdout.splitlines()
    # The object itself names the parents that a shallow clone hides.
    header = clone.git("cat-file", "commit", head).split("\n\n")[0].split("\n")
    return Checkout(
        top=Path(top),
        head=head,
        parents=[line.removeprefix("parent ") for line in header if line.startswith("parent ")],
        time=clone.git("show", "--no-patch", "--no-show-signature", "--format=%cI", head),
        hash_name=hash_name,
    )
