"""Finds the commit to compare with, and fetches its history, however shallow the checkout is."""

from pathlib import Path

from git import Checkout
from job import Job
from settings import Failure

COMMITS_ONLY = "--filter=tree:0"


def is_on_main(job: Job, checkout: Checkout) -> bool:
    """A job that the main branch started may still have checked out something else."""
    return job.branch != "" and job.branch == job.main_branch and checkout.head == job.commit


def merge_base(job: Job, checkout: Checkout, folder: Path) -> str:
    if not job.target:
        raise Failure("cannot tell which branch to compare with; name it in the input main-branch")
    history = checkout.scratch(folder, job.remote)
    history.fetch(COMMITS_ONLY, f"{history.branch_ref(job.target)}:refs/target", checkout.head)
    done = history.attempt("merge-base", checkout.head, "refs/target")
    if done.returncode != 0:
        raise Failure(f"commit {checkout.head[:12]} and the branch {job.target} share no history")
    return done.stdout.strip()


def find_base(job: Job, checkout: Checkout, work: Path) -> str:
    """The checkout's own commit if nothing comes before it, or if the target branch has it already."""
    as_told = checkout.head == job.commit
    if is_on_main(job, checkout):
        return job.before if job.before.strip("0") else [*checkout.parents, checkout.head][0]
    if as_told and job.trial_merge and len(checkout.parents) == 2:
        return checkout.parents[0]
    if as_told and job.base:
        return job.base
    return merge_base(job, checkout, work / "merge-base")


def fetch_history(job: Job, checkout: Checkout, commit: str, work: Path) -> Path:
    """Returns a GIT_DIR in which @merge-base is `commit`, with all its ancestors."""
    history = checkout.scratch(work / "history", job.remote)
    history.fetch(COMMITS_ONLY, f"{commit}:refs/remotes/origin/{job.target}")
    history.git("update-ref", "--no-deref", "HEAD", commit)
    # Or git would ask the remote for each recorded commit that is no ancestor.
    history.git("config", "--remove-section", "remote.origin")
    return history.folder / ".git"
