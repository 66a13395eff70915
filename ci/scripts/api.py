"""JSON over HTTP, for the one comment."""

import http.client
import json
import re
import urllib.error
import urllib.request
from collections.abc import Iterator
from email.message import Message
from typing import Any

TIMEOUT_SECONDS = 20
MOST_PAGES = 200


class ApiError(Exception):
    def __init__(self, text: str, status: int = 0, retry_after: str = "") -> None:
        """`status` is 0 if there was no usable answer."""
        super().__init__(text)
        self.wait = int(retry_after) if retry_after.isdecimal() else 0
        # GitHub also answers 403 to a client that is too fast, and then says how long to wait.
        self.passing = status in (0, 408, 429) or status >= 500 or retry_after != ""
        self.denied = status in (401, 403, 404) and not self.passing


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
            with self.opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                return json.loads(response.read() or "null"), response.headers
        except urllib.error.HTTPError as error:
            text = f"{method} {url} was answered with status {error.code}"
            raise ApiError(text, error.code, error.headers.get("Retry-After", "")) from None
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise ApiError(f"{method} {url} got no usable answer ({error})") from None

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
