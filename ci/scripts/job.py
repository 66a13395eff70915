"""What GitHub or GitLab says about this job. Every address comes from the service's variables; none has a default."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from settings import Failure, given, required, variable


@dataclass(frozen=True)
class Remote:
    url: str
    user: str
    token: str = field(repr=False)


@dataclass(frozen=True)
class Job:
    on_github: bool
    remote: Remote
    token: str = field(repr=False)  # for the API
    commit: str  # what the service means to test; the user may have checked out another
    branch: str  # empty for a request or a tag
    main_branch: str
    request: str  # the number of the pull or merge request, if there is one
    target: str  # the branch to be merged into
    trial_merge: bool  # the first parent of `commit` is then the target
    base: str  # where `commit` meets the target, if the service tells
    before: str  # where the branch was before this push
    url: str


def on_github() -> bool:
    return variable("GITHUB_ACTIONS") == "true"


def reports_folder(suite: str) -> Path:
    """GitLab takes artifacts from the project's folder only."""
    return Path(required("RUNNER_TEMP" if on_github() else "CI_PROJECT_DIR"), "profgate-reports", suite)


def take_secret(name: str) -> str:
    """Keeps it from the commands that the job starts."""
    return os.environ.pop(name, "").strip()


def github_job(token: str) -> Job:
    event = json.loads(Path(required("GITHUB_EVENT_PATH")).read_bytes())
    pull, group = event.get("pull_request", {}), event.get("merge_group", {})
    repository = f"{required('GITHUB_SERVER_URL')}/{required('GITHUB_REPOSITORY')}"
    ref = variable("GITHUB_REF")
    branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") and not pull else ""
    # A schedule may come without the repository's details, but it always runs on the default branch.
    default_branch = branch if "schedule" in event else event.get("repository", {}).get("default_branch", "")
    main_branch = given("main-branch", default_branch)
    return Job(
        on_github=True,
        remote=Remote(f"{repository}.git", "x-access-token", token),
        token=token,
        commit=required("GITHUB_SHA"),
        branch=branch,
        main_branch=main_branch,
        request=str(pull.get("number", "")),
        target=pull.get("base", {}).get("ref") or group.get("base_ref", "").removeprefix("refs/heads/") or main_branch,
        trial_merge=ref.startswith("refs/pull/") and ref.endswith("/merge"),
        base=group.get("base_sha", ""),
        before=event.get("before", ""),
        url=f"{repository}/actions/runs/{required('GITHUB_RUN_ID')}",
    )


def open_request() -> str:
    """In a branch's pipeline, the first of its merge requests in this project. They are listed as `group/app!7`."""
    listed = (entry.rpartition("!") for entry in variable("CI_OPEN_MERGE_REQUESTS").split(","))
    return next((number for path, _, number in listed if path == variable("CI_PROJECT_PATH")), "")


def gitlab_job(token: str) -> Job:
    # A fork's pipeline runs in the fork, but the target branch and the store are in the request's project.
    project = variable("CI_MERGE_REQUEST_PROJECT_URL") or required("CI_PROJECT_URL")
    git_token = take_secret("PROFGATE_PUSH_TOKEN") or variable("CI_JOB_TOKEN")
    branch, main_branch = variable("CI_COMMIT_BRANCH"), given("main-branch", variable("CI_DEFAULT_BRANCH"))
    return Job(
        on_github=False,
        remote=Remote(f"{project}.git", "gitlab-ci-token", git_token),
        token=token,
        commit=required("CI_COMMIT_SHA"),
        branch=branch,
        main_branch=main_branch,
        request=variable("CI_MERGE_REQUEST_IID") or (open_request() if branch != main_branch else ""),
        target=variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME") or main_branch,
        trial_merge=False,
        # The first is set only where the pipeline runs on the merged result.
        base=variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") or variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
        before=variable("CI_COMMIT_BEFORE_SHA"),
        url=required("CI_JOB_URL"),
    )


def read_job() -> Job:
    token = take_secret("PROFGATE_TOKEN")
    if on_github():
        return github_job(token)
    if variable("GITLAB_CI") == "true":
        return gitlab_job(token)
    raise Failure("this is neither GitHub Actions nor GitLab CI; elsewhere, call profgate itself")
