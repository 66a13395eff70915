"""The benchmark still runs. Its inputs are tiny here, so its figures mean nothing and are not checked."""

import re
import shutil
import subprocess
import sys
import unittest

from support import ENVIRONMENT, PROFGATE, ROOT, Case


@unittest.skipUnless(shutil.which("time"), "needs GNU time")
class Benchmark(Case):
    def bench(self, *arguments, statuses=(0, 1)):
        tiny = ["--profgate", PROFGATE, "--size", "0.0001", "--repeats", "1"]
        command = [sys.executable, "-B", ROOT / "tests" / "bench", *arguments, *tiny]
        done = subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, capture_output=True, text=True, check=False)
        self.assertIn(done.returncode, statuses, done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        return done

    def rows(self, *arguments):
        lines = [line for line in self.bench(*arguments).stdout.splitlines() if line.startswith("| ")]
        return [line[2:-2].split(" | ") for line in lines[1:]]

    def tools(self, status=0):
        """Stand-ins for the peers, which note how they were called."""
        inferno = ("inferno-diff-folded", "inferno-collapse-perf")
        for name in ("difffolded.pl", "stackcollapse-perf.pl", *inferno, "pprof", "jfr"):
            script = f'#!/bin/sh\necho {name} $# >>"{self.folder}/calls"\nexit {status}\n'
            self.write(f"tools/{name}", script).chmod(0o755)
        return "--tools", "tools"

    def test_scaling_covers_every_format(self):
        formats = re.search(r"Input formats.*\n((?:  .*\n)+)", self.profgate("--help").stdout)[1].split()
        self.assertIn("folded", formats)
        cases = [row[0] for row in self.rows("scaling")]
        self.assertCountEqual([case.removeprefix("format/") for case in cases if case.startswith("format/")], formats)

    @unittest.skipUnless(shutil.which("perl"), "needs perl")
    def test_peers_run_beside_profgate(self):
        rows = self.rows("peers", *self.tools())
        inputs = ["folded"] * 2 + ["folded-shuffled"] * 2 + ["perf"] * 2 + ["pprof", "jfr"]
        self.assertEqual([row[0].split(",")[0] for row in rows], inputs)
        folded = ["difffolded.pl 2", "inferno-diff-folded 2"]
        perf = ["inferno-collapse-perf 1"] * 2 + ["stackcollapse-perf.pl 1"] * 2
        self.assertEqual((self.folder / "calls").read_text().splitlines(), [*folded * 2, *perf, "pprof 4", "jfr 3"])

    def test_a_peer_that_fails_is_not_timed(self):
        self.write("pairs/pprof/base.folded", "main 1\n")
        self.write("pairs/pprof/head.folded", "main 2\n")
        done = self.bench("peers", "--pairs", "pairs", *self.tools(status=7), statuses=[2])
        self.assertIn("exited with 7", done.stderr)

    @unittest.skipUnless(shutil.which("git"), "needs git")
    def test_store(self):
        self.assertEqual([row[0] for row in self.rows("store")], ["`history`", "`gate @latest`"])
