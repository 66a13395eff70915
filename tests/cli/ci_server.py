"""A stand-in on loopback for the comment APIs of GitHub and GitLab, and for git over HTTP."""

import base64
import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "secret-for-the-api"
JOB_TOKEN = "secret-for-the-job"
LOGINS = [base64.b64encode(x.encode()).decode() for x in (f"x-access-token:{TOKEN}", f"gitlab-ci-token:{JOB_TOKEN}")]
BOT = "github-actions[bot]"
NOTES = "/api/v4/projects/42/merge_requests/7/notes"
LISTS = ("/repos/team/app/issues/7/comments", NOTES)
ITEMS = {"/repos/team/app/issues/comments": "PATCH", NOTES: "PUT"}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, content, headers=None):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(data)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def serve_git(self, url, data):
        if self.headers.get_all("Authorization") not in ([f"Basic {login}"] for login in LOGINS):
            return 403, b""
        request = {
            "GIT_PROJECT_ROOT": str(self.server.repositories),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "job",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        env = self.server.environment | request
        done = subprocess.run(["git", "http-backend"], input=data, env=env, capture_output=True, check=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        return 200, content, dict(line.split(": ", 1) for line in head.decode().split("\r\n"))

    def serve_page(self, url):
        query = {name: int(values[0]) for name, values in parse_qs(url.query).items()}
        size, page = min(query.get("per_page", 20), 100), query.get("page", 1)
        on_gitlab = url.path == NOTES
        who, name = ("author", "username") if on_gitlab else ("user", "login")
        comments = sorted(self.server.comments.items(), reverse=on_gitlab)
        items = [{"id": number, "body": body, who: author and {name: author}} for number, (author, body) in comments]
        links = {"first": 1} | ({"next": page + 1} if page * size < len(items) else {})
        link = ", ".join(f'<{self.server.url}{url.path}?page={to}>; rel="{kind}"' for kind, to in links.items())
        return 200, items[(page - 1) * size : page * size], {"Link": link}

    def serve_api(self, url, data):
        call, (collection, _, number) = (self.command, url.path), url.path.rpartition("/")
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if call == ("POST", "/graphql") and "viewer" in json.loads(data)["query"]:
            return 200, {"data": {"viewer": {"login": BOT}}}
        if call == ("GET", "/api/v4/user"):
            return 200, {"username": BOT}
        if self.command == "GET" and url.path in LISTS:
            return self.serve_page(url)
        if self.command == "POST" and url.path in LISTS:
            return 201, {"id": self.server.add(BOT, json.loads(data)["body"])}
        if collection in ITEMS and self.command == ITEMS[collection]:
            self.server.comments[int(number)][1] = json.loads(data)["body"]
            return 200, {"id": int(number)}
        if collection in ITEMS and self.command == "DELETE":
            del self.server.comments[int(number)]
            return 204, b""
        return 404, {"message": "Not Found"}

    def serve(self):
        url, data = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if ".git/" in url.path:
            return self.answer(*self.serve_git(url, data))
        call = f"{self.command} {self.path}"
        self.server.calls.append(call)
        fault = next((f for f in self.server.faults if f["times"] and re.search(f["pattern"], call)), None)
        if not fault:
            return self.answer(*self.serve_api(url, data))
        fault["times"] -= 1
        if fault["takes_effect"]:
            self.serve_api(url, data)
        return self.answer(*fault["answer"]) if fault["answer"][0] else None

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = serve


class Server(ThreadingHTTPServer):
    def __init__(self, repositories, environment):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.environment = repositories, environment
        self.comments, self.calls, self.faults = {}, [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def add(self, author, body):
        number = max(self.comments, default=1000) + 1
        self.comments[number] = [author, body]
        return number

    def bodies(self):
        return [body for _, body in self.comments.values()]

    def fail(self, pattern, status, content=b"{}", headers=None, times=1000, takes_effect=False):
        """Answers the calls that match with `status`; with 0, hangs up."""
        answer = (status, content, headers)
        self.faults.append({"pattern": pattern, "answer": answer, "times": times, "takes_effect": takes_effect})
