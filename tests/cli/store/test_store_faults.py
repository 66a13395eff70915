"""Kills, full disks and crowds lose nothing and leave no half record."""

import resource
import subprocess
import time

from store_support import StoreCase, folded
from support import ENVIRONMENT, PROFGATE


class Faults(StoreCase):
    def start(self, *arguments, **options):
        command = [PROFGATE, "baseline", *map(str, arguments)]
        no_git = ENVIRONMENT | {"PATH": str(self.folder)}  # so that the fault hits the writer itself
        return subprocess.Popen(command, cwd=self.folder, env=no_git, stdout=subprocess.DEVNULL, **options)

    def write_large(self):
        return self.write("large", "".join(f"main;f{n * 7919 % 100003} {n + 1}\n" for n in range(8000)))

    def assert_sound(self, earlier):
        """A file system with no nameless files may keep a hidden .tmp file after a kill; nothing reads it."""
        self.profgate("baseline", "verify")
        self.assertLessEqual(earlier.items(), self.files().items())

    def test_a_kill_at_any_moment(self):
        large = self.write_large()
        started = time.monotonic()
        self.assertEqual(self.start("add", large, "--commit", "whole").wait(), 0)
        duration, earlier, killed = time.monotonic() - started, self.files(), 0
        for step in range(40):
            writer = self.start("add", large, "--commit", f"try-{step}")
            time.sleep(duration * step / 36)
            writer.kill()
            killed += writer.wait() != 0
            if writer.returncode == 0:
                self.assertIn(f"try-{step}", self.commits())
        self.assertGreater(killed, 0)
        self.assert_sound(earlier)
        self.profgate("baseline", "add", large, "--commit", "try-0")

    def test_a_full_disk(self):
        large = self.write_large()
        self.profgate("baseline", "add", large, "--commit", "v1", "--time", "2026-01-01")
        earlier = self.files()
        (size,) = map(len, earlier.values())
        adding = ("add", large, "--commit", "v2", "--time", "2026-01-01")
        for room, arguments in ((0, adding), (4096, adding), (size - 20, adding), (20, ("pin", "release", "v1"))):
            writer = self.start(
                *arguments,
                stderr=subprocess.PIPE,
                preexec_fn=lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
            )
            self.assertIn(b"cannot write", writer.communicate()[1])
            self.assertEqual(writer.returncode, 2)
            self.assertEqual(self.files(), earlier)

    def crowd(self, commands):
        writers = [self.start(*command) for command in commands]
        self.assertEqual([writer.wait() for writer in writers], [0] * len(writers))
        self.assert_sound({})

    def test_twenty_writers(self):
        runs = [self.write(f"run-{n}", folded(1000 + n)) for n in range(20)]
        self.crowd(("add", run, "--commit", run.name) for run in runs)
        self.assertEqual(sorted(self.commits()), sorted(run.name for run in runs))
        self.crowd(("add", run, "--commit", "shared", "--suite", "one") for run in runs)
        self.assertEqual([record["runs"] for record in self.records("--suite", "one")], [20])
        self.crowd(("add", runs[0], "--commit", "same", "--suite", "twins") for _ in runs)
        self.assertEqual([(r["runs"], len(r["files"])) for r in self.records("--suite", "twins")], [(1, 1)])
        self.crowd(("pin", f"pin-{run.name}", run.name) for run in runs)
        self.assertTrue(all(record["pins"] == [f"pin-{record['commit']}"] for record in self.records()))
