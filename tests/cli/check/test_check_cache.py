"""The snapshots of `check`: when a build is reused, and what an interruption leaves."""

import os
import pty
import signal
import subprocess
import time
from pathlib import Path

from check_support import COMMAND, SLOW, CheckCase
from support import ENVIRONMENT, PROFGATE

BUILD = ("--build", 'echo "$PWD" >>"$LOG"; cp costs built')
BUILT = "sh bench.sh {out} built"

# Waits while $HOLD exists, and writes on meanwhile.
HELD = ("--build", 'echo $$ >>"$LOG"; while test -e "$HOLD"; do echo junk 1 >built; sleep 0.05; done; cp costs built')


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Reuse(CheckCase):
    def test_each_side_is_built_once_in_paths_of_one_length(self):
        self.write("notes", "")
        self.check(*BUILD, command=BUILT)
        self.check(*BUILD, command=BUILT)
        head, base = self.logged()
        self.assertEqual(len(head), len(base))
        self.assertEqual(self.snapshots(), sorted([Path(head), Path(base)]))
        self.write("costs", SLOW)
        self.assert_blames_parse(*BUILD, command=BUILT)
        self.assertEqual(self.logged(), [head, base, head])

    def test_another_environment_or_toolchain_builds_again(self):
        tools = self.outside / "tools"
        tools.mkdir()
        os.utime(tools, (0, 0))
        self.env["PATH"] = f"{tools}:{ENVIRONMENT['PATH']}"
        self.check(*BUILD)
        self.check(*BUILD, env={"OLDPWD": "/", "COLUMNS": "50"})
        self.assertEqual(len(self.logged()), 2)
        self.check(*BUILD, env={"CFLAGS": "-O0"})
        self.assertEqual(len(self.logged()), 4)
        (tools / "cc").touch()
        self.check(*BUILD, env={"CFLAGS": "-O0"})
        self.assertEqual(len(self.logged()), 6)

    def test_what_a_benchmark_did_to_its_folder_is_undone(self):
        self.check(*BUILD, command=f"touch left; {BUILT}")
        self.check(*BUILD, command=f"test ! -e left; {BUILT}")
        self.assertEqual(len(self.logged()), 2)
        for snapshot in self.snapshots():
            (snapshot / "built").write_text("parse 1500\nsort 9000\n")
        self.write("costs", SLOW)
        self.assert_blames_parse(*BUILD, command=BUILT)

    def test_the_cache_is_bounded(self):
        for number in range(9):
            self.check("--build", f"mkdir -p out/{number}; chmod -R a-w out")
        self.assertEqual(len([path for path in self.cache.iterdir() if path.is_dir()]), 16)
        self.assertFalse(list(self.cache.glob("*/tree/out/0")))
        self.assertEqual(len(list(self.cache.glob("*/tree/out/8"))), 2)

    def test_a_cache_inside_the_repository_is_not_used(self):
        self.check(*BUILD, env={"XDG_CACHE_HOME": str(self.folder / ".cache"), "TMPDIR": str(self.outside)})
        self.assertEqual(self.git("status", "--porcelain"), "")
        self.assertTrue(self.logged()[0].startswith(str(self.outside / "profgate-cache-")))


class Interruptions(CheckCase):
    def setUp(self):
        super().setUp()
        self.hold = self.outside / "hold"
        self.hold.touch()
        self.addCleanup(self.hold.unlink, missing_ok=True)
        self.env["HOLD"] = str(self.hold)
        self.write("costs", SLOW)

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def start(self, stderr=subprocess.DEVNULL):
        """Returns the process of a check once it is held up in a build, and the id of that build."""
        builds = len(self.logged())
        process = subprocess.Popen(
            ["env", "--default-signal=INT", PROFGATE, "check", *HELD, BUILT],
            cwd=self.folder,
            env=ENVIRONMENT | self.env | {"TERM": "xterm"},
            stdout=subprocess.DEVNULL,
            stderr=stderr,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        self.wait_for(lambda: len(self.logged()) > builds)
        return process, int(self.logged()[-1])

    def test_ctrl_c_leaves_no_process_and_no_snapshot(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            process, build = self.start()
            process.send_signal(number)
            self.assertEqual(process.wait(), -number)
            self.assertFalse(is_running(build))
            self.assertEqual([path for path in self.cache.iterdir() if path.is_dir()], [])

    def test_the_build_of_a_killed_check_is_never_used(self):
        process, build = self.start()
        process.kill()
        process.wait()
        (abandoned,) = self.snapshots()
        self.wait_for(lambda: not is_running(build))
        self.assert_blames_parse(*BUILD, command=BUILT)
        self.assertEqual(len(self.logged()), 3, f"{abandoned} was not built again")
        self.hold.unlink()
        before = len(self.logged())
        self.assert_blames_parse(*HELD, command=BUILT, env={"TERM": "xterm"})
        self.assertEqual(len(self.logged()), before + 2)

    def test_two_checks_at_once(self):
        processes = [self.start()[0] for _ in range(2)]
        self.hold.unlink()
        self.assertEqual([process.wait() for process in processes], [1, 1])

    def test_a_terminal_shows_the_stage(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process, _ = self.start(stderr=terminal)
        os.close(terminal)
        shown = b""
        while b"s  building the working tree" not in shown:
            shown += os.read(screen, 4096)
        self.assertNotIn(b"\n", shown)
        self.hold.unlink()
        self.assertEqual(process.wait(), 1)

    def test_a_log_gets_plain_lines(self):
        messages = self.profgate("check", *BUILD, COMMAND, status=1).stderr
        self.assertIn("profgate: building the working tree\nprofgate: building the base (", messages)
