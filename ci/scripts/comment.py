"""Keeps one comment for each suite up to date, on a pull request or a merge request."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from api import Api, ApiError
from job import Job
from log import say
from settings import first_pause, required, variable

ATTEMPTS = 4
LONGEST_WAIT = 600  # seconds in all; a runner is paid for while it waits


@dataclass(frozen=True)
class Thread:
    """All that differs between the two services."""

    list_url: str
    item_url: str
    edit_method: str
    author_key: str
    name_key: str
    own_name: Callable[[], str]


def github_thread(api: Api, request: str) -> Thread:
    issues = f"{required('GITHUB_API_URL')}/repos/{required('GITHUB_REPOSITORY')}/issues"

    def own_name() -> str:
        """GET /user is closed to the tokens of apps, of which the workflow's own is one."""
        answer = api.call("POST", required("GITHUB_GRAPHQL_URL"), {"query": "query { viewer { login } }"})
        return str(answer["data"]["viewer"]["login"])

    return Thread(f"{issues}/{request}/comments", f"{issues}/comments", "PATCH", "user", "login", own_name)


def gitlab_thread(api: Api, request: str) -> Thread:
    root = required("CI_API_V4_URL")
    project = variable("CI_MERGE_REQUEST_PROJECT_ID") or required("CI_PROJECT_ID")
    notes = f"{root}/projects/{project}/merge_requests/{request}/notes"
    return Thread(notes, notes, "PUT", "author", "username", lambda: str(api.call("GET", f"{root}/user")["username"]))


def write_once(api: Api, thread: Thread, marker: str, text: str) -> None:
    """Anyone can copy the marker, so the author has to match too."""
    name = thread.own_name()
    own = {
        int(item["id"])
        for item in api.items(thread.list_url)
        if (item.get("body") or "").startswith(marker)
        and (item.get(thread.author_key) or {}).get(thread.name_key) == name
    }
    content = {"body": f"{marker}\n{text}"}
    if not own:
        api.call("POST", thread.list_url, content)
        return
    oldest, *doubles = sorted(own)  # two jobs at once can each have made one
    api.call(thread.edit_method, f"{thread.item_url}/{oldest}", content)
    for double in doubles:
        api.call("DELETE", f"{thread.item_url}/{double}")


def keep_comment(job: Job, suite: str, text: str) -> None:
    """A retry starts with the list again, because a POST that seemed to fail may have made the comment."""
    api = Api(job.token)
    thread = (github_thread if job.on_github else gitlab_thread)(api, job.request)
    deadline = time.monotonic() + LONGEST_WAIT
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return write_once(api, thread, f"<!-- profgate suite={suite} -->", text)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise ApiError("the API's answer is not of the documented form") from None
        except ApiError as error:
            if not error.passing or attempt == ATTEMPTS or time.monotonic() + error.wait > deadline:
                raise
            say(f"{error}; trying again")
            time.sleep(max(error.wait, first_pause() * 2 ** (attempt - 1)))
