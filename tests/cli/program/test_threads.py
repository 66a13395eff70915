"""Everything that starts a thread. CI also runs these under ThreadSanitizer."""

import os
import pty
import select
import shutil
import subprocess

from read_support import all_cases
from support import ENVIRONMENT, PROFGATE, ROOT, Case

DEMO = ROOT / "tests" / "demo"


class Threads(Case):
    def same_on_any_threads(self, *arguments, status=0):
        one, many = (self.profgate(*arguments, "--threads", count, status=status) for count in (1, 4))
        self.assertEqual((many.stdout, many.stderr), (one.stdout, one.stderr))
        return many

    def test_every_reader_runs_beside_itself(self):
        for name, path in {case["format"]: path for path, case in all_cases() if path.is_file()}.items():
            with self.subTest(name):
                (self.folder / name).mkdir()
                for run in "1234":
                    shutil.copy(path, self.folder / name / run)
                self.same_on_any_threads("show", name, "--format", "json")

    def test_a_gate(self):
        self.same_on_any_threads("gate", DEMO / "base", DEMO / "head", "--format", "json", status=1)

    def test_a_large_comparison_is_the_same_on_one_core(self):
        stacks = [f"main;stage_{i % 7};step_{i % 5000}x;leaf_{i % 11}" for i in range(55000)]
        for side, factor in (("base", 1), ("head", 2)):
            self.write(side, "".join(f"{stack} {factor if 'stage_3' in stack else 1}\n" for stack in stacks))
        many = self.profgate("diff", "base", "head", "--format", "json")
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, {min(cores)})
        self.assertEqual(self.profgate("diff", "base", "head", "--format", "json").stdout, many.stdout)

    def test_the_first_bad_run_is_the_one_named(self):
        for run in range(8):
            self.write(f"runs/{run}", "" if run in (3, 4, 7) else "main;parse 10\n" * 2000)
        self.assertIn("runs/3", self.same_on_any_threads("show", "runs", status=2).stderr)

    def test_the_store(self):
        for commit in range(1, 7):
            run = DEMO / "base" / f"{commit}.perf.txt.gz"
            self.profgate("baseline", "add", run, "--commit", f"v{commit}", "--time", f"2026-01-0{commit}T00:00:00Z")
        self.same_on_any_threads("baseline", "verify")
        self.same_on_any_threads("history", "--format", "json")
        self.same_on_any_threads("diff", "@latest", DEMO / "head", "--format", "json")

    def test_progress_shows_on_a_terminal_and_is_wiped(self):
        try:
            screen, terminal = pty.openpty()
        except OSError:
            self.skipTest("needs a pseudo-terminal, which a bare chroot lacks")
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)

        def shown():
            self.assertTrue(select.select([screen], [], [], 120)[0], "nothing was drawn")
            return os.read(screen, 65536)

        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
        env = ENVIRONMENT | {"TERM": "xterm"}
        with subprocess.Popen([PROFGATE, "show", "-"], cwd=self.folder, env=env, **pipes) as process:
            self.assertRegex(shown(), rb"\ds  \w")
            report = process.communicate(b"main;parse 10\n")[0]
        self.assertEqual(process.returncode, 0)
        self.assertIn(b"parse", report)
        while not shown().endswith(b"\r\x1b[K"):
            pass
