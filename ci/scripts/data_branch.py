"""The store, as the folder `baselines` on a branch that shares no history with the code."""

import random
import time
from collections.abc import Callable
from pathlib import Path

from git import Repository
from log import say
from settings import Failure, first_pause

STORE = "baselines"
MOST_RACES = 30  # someone wins each race, so this many jobs can finish at once
MOST_REFUSALS = 3


class PushRefused(Failure):
    pass


class DataBranch:
    def __init__(self, clone: Repository, name: str) -> None:
        self.clone = clone
        self.name = name
        self.ref = clone.branch_ref(name)
        self.store: Path = clone.folder / STORE

    def remote_tip(self) -> str:
        """Empty if there is no such branch. A remote that does not answer is an error, never a first run."""
        rows = [line.split("\t") for line in self.clone.git("ls-remote", "origin", self.ref).split("\n")]
        return next((row[0] for row in rows if row[1:] == [self.ref]), "")

    def check_out(self, tip: str) -> None:
        """Drops whatever was not pushed."""
        if tip:
            self.clone.fetch("--depth=1", self.ref)
            self.clone.git("reset", "--quiet", "--hard", "FETCH_HEAD")
        self.store.mkdir(exist_ok=True)

    def commit(self, message: str) -> bool:
        self.clone.git("add", "--force", STORE)
        if self.clone.attempt("diff", "--cached", "--quiet").returncode == 0:
            return False
        self.clone.git("commit", "--quiet", f"--message={message} [skip ci]")
        return True

    def push(self, tip: str) -> str:
        """Pushes on top of `tip`, and returns the new tip if another job got there first, else nothing."""
        for refusal in range(MOST_REFUSALS):
            time.sleep(first_pause() * refusal)
            done = self.clone.attempt("push", "--quiet", "origin", f"HEAD:{self.ref}")
            if done.returncode == 0:
                return ""
            if (moved := self.remote_tip()) not in (tip, ""):
                return moved
        raise PushRefused(
            f"cannot push to the branch {self.name}; give the job write access to it. {done.stderr.strip()}"
        )

    def update(self, change: Callable[[], None], message: str) -> None:
        """Makes the change on the newest tip, and again after each lost race. Never forces a push."""
        tip = self.remote_tip()
        for race in range(MOST_RACES):
            self.check_out(tip)
            change()
            if not self.commit(message) or not (tip := self.push(tip)):
                return
            say(f"another job pushed to {self.name} first; trying again")
            time.sleep(first_pause() * random.uniform(0, min(race + 1, 8)))
        raise Failure(f"other jobs pushed to the branch {self.name} first, {MOST_RACES} times; run this one again")
