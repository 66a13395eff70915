"""JSON over HTTP, for the one comment."""

import http.client
import json
import re
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from email.message import Message
from typing import Any

from settings import first_pause

TIMEOUT_SECONDS = 20
MOST_PAGES = 200


class ApiError(Exception):
    def __init__(self, text: str, status: int = 0, wait: float | None = None) -> None:
        """`status` is 0 if there was no usable answer. `wait` is the time until a rate limit ends."""
        super().__init__(text if wait is None else f"{text}: the rate limit is used up for {wait:.0f} s")
        self.wait = wait or 0
        self.passing = status in (0, 408, 429) or status >= 500 or wait is not None
        self.denied = status in (401, 403, 404) and not self.passing


def rate_limit_wait(headers: Message, body: bytes) -> float | None:
    """GitHub answers 403 both to a client that is too fast and to one without permission."""
    after, reset = headers.get("Retry-After", ""), headers.get("X-RateLimit-Reset", "")
    used_up = headers.get("X-RateLimit-Remaining") == "0"
    if after.isdecimal():
        return int(after)
    if used_up and reset.isdecimal():
        return max(int(reset) - time.time(), 0)
    return 60 * first_pause() if used_up or after or b"rate limit" in body.lower() else None


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would take the token along to the new address."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Api:
    def __init__(self, token: str) -> None:
        if not re.fullmatch(r"[!-~]+", token):
            raise ApiError("the token holds characters that no token has", 400)
        self.opener = urllib.request.build_opener(NoRedirects)
        self.headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": "profgate",
        }

    def exchange(self, method: str, url: str, content: object = None) -> tuple[Any, Message]:
        data = None if content is None else json.dumps(content).encode()
        request = urllib.request.Request(url, data, self.headers, method=method)
        try:
            try:
                response = self.opener.open(request, timeout=TIMEOUT_SECONDS)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                status, body = response.status, response.read()
            answer = json.loads(body or "null") if status < 300 else None
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise ApiError(f"{method} {url} got no usable answer ({error})") from None
        # GraphQL reports its errors, the rate limit among them, with status 200.
        if status >= 300 or (isinstance(answer, dict) and answer.get("errors")):
            text = f"{method} {url} was refused with status {status}"
            raise ApiError(text, status, rate_limit_wait(response.headers, body))
        return answer, response.headers

    def call(self, method: str, url: str, content: object = None) -> Any:
        return self.exchange(method, url, content)[0]

    def items(self, url: str) -> Iterator[Any]:
        """Both services link to the next page. Its address is made here, so that the token goes nowhere else."""
        for page in range(1, MOST_PAGES + 1):
            items, headers = self.exchange("GET", f"{url}?per_page=100&page={page}")
            yield from items
            if 'rel="next"' not in headers.get("Link", ""):
                return
        raise ApiError(f"{url} has more than {MOST_PAGES} pages", 400)
