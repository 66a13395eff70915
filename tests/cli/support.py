"""Shared by the tests that run the program. PROFGATE names the program; ctest sets it."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
PROFGATE = str(Path(os.environ.get("PROFGATE", ROOT / "build" / "profgate")).resolve())
SANITIZED = any(mark in Path(PROFGATE).read_bytes() for mark in (b"__asan_init", b"__tsan_init"))

# What a CI service or the user's shell sets must not reach the program under test.
FOREIGN = ("GITHUB_", "CI", "GITLAB_", "GIT_", "BUILDKITE", "JENKINS", "NO_COLOR", "COLUMNS", "PROFGATE_")
ENVIRONMENT = {key: value for key, value in os.environ.items() if not key.startswith(FOREIGN)} | {
    "ASAN_OPTIONS": "exitcode=99:allocator_may_return_null=1",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
}


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


def dump(process, part, thread=None, last=False, **costs):
    """One of the files of a run, as callgrind writes them."""
    head = f"creator: callgrind-3.19.0\npid: {process}\npart: {part}\n" + (f"thread: {thread}\n" if thread else "")
    head += f"desc: Trigger: {'Program termination' if last else 'Client Request'}\nevents: Ir\n"
    return head + "".join(f"fn={name}\n1 {cost}\n" for name, cost in costs.items()) + f"totals: {sum(costs.values())}\n"


class Case(unittest.TestCase):
    """Gives each test an empty working folder."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def profgate(self, *arguments, status=0, stdin=b"", env=None):
        """Runs the program and checks its exit status, unless that is None. Output comes back as text."""
        done = subprocess.run(
            [PROFGATE, *map(str, arguments)],
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            env=ENVIRONMENT | (env or {}),
            timeout=300,
            check=False,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr + done.stdout[:2000])
        return done

    def json(self, *arguments, **options):
        done = self.profgate(*arguments, "--format", "json", **options)
        return json.loads(done.stdout, parse_constant=refuse_constant)

    def refusal(self, *arguments, **options):
        """Runs a command that must exit 2 with no result, and returns its message."""
        done = self.profgate(*arguments, status=2, **options)
        self.assertEqual(done.stdout, "")
        return done.stderr
