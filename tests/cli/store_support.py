"""Shared by the tests of the baseline store."""

import subprocess

from support import ENVIRONMENT, Case

GIT_ENVIRONMENT = ENVIRONMENT | {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_SYSTEM": "/dev/null",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
}


def folded(parse):
    return f"main;parse {parse}\nmain;emit 500\n"


class StoreCase(Case):
    """Each record is told from the others by the cost of `parse`."""

    def add(self, parse, *options, **more):
        return self.profgate("baseline", "add", "-", *options, stdin=folded(parse).encode(), **more)

    def parse_of(self, spec, *options, **more):
        functions = self.json("show", spec, *options, **more)["functions"]
        return next(f["self"] for f in functions if f["name"] == "parse")

    def records(self, *options, **more):
        return self.json("baseline", "list", *options, **more)["records"]

    def commits(self, *options):
        return [record["commit"] for record in self.records(*options)]

    def files(self):
        """Every file of the store, temporary ones too."""
        paths = (self.folder / "baselines").rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file() and path.name != ".gitattributes"}

    def gate(self, spec, *options, parse=1000, **more):
        return self.profgate("gate", spec, "-", *options, stdin=folded(parse).encode(), **more)

    def git(self, *words, date="2026-03-01T10:00:00Z"):
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        done = subprocess.run(
            ["git", *map(str, words)], cwd=self.folder, env=GIT_ENVIRONMENT | dates, capture_output=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout.decode().strip()
