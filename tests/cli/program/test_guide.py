"""Runs the commands that the README and docs/guide.md show."""

import re
import shlex
import shutil
import subprocess
import unittest

from check_support import CheckCase
from support import ENVIRONMENT, PROFGATE, ROOT, SANITIZED, Case

PROGRAM = """static volatile long sink;
int main(void) {
    for (long i = 0; i < %d; i++) sink += i;
}
"""


@unittest.skipIf(SANITIZED, "the program under test is not profgate")
class OwnRepository(CheckCase):
    """The commands for a reader's own project: `main` is three times as slow as v1.2, and the edit three times more."""

    def test_every_command_gives_its_verdict(self):
        self.write("Makefile", "bench: bench.c\n\tcc -O1 -g bench.c -o bench\n")
        self.write("bench.c", PROGRAM % 1e7)
        self.commit()
        self.git("tag", "v1.2")
        self.write("bench.c", PROGRAM % 3e7)
        self.commit_to_main()
        slower = self.git("rev-parse", "--short", "main")
        self.write("bench.c", PROGRAM % 9e7)
        for name, side in {"before": "base", "after": "head", "base": "base", "head": "head"}.items():
            shutil.copytree(ROOT / "tests/demo" / side, self.folder / name)
        expected = {
            "check": (1, "FAIL: "),
            "init": (0, "profgate check"),
            "bisect": (0, slower),
            "diff": (0, "find_slot"),
            "gate": (1, "FAIL: find_slot"),
            "baseline": (0, ""),
            "history": (0, slower),
        }
        text = (ROOT / "docs/guide.md").read_text() + (ROOT / "README.md").read_text()
        shown = re.findall(r"(?m)(?:^    |^\$ |(?:\||run|then) `)profgate ([a-z][^`#\n]*)", text)
        commands = list(dict.fromkeys(tuple(shlex.split(command)) for command in shown))
        commands.sort(key=lambda words: words[0] == "history")  # it reads what the others stored
        self.assertEqual({words[0] for words in commands}, expected.keys())
        for words in commands:
            with self.subTest(words):
                status, said = expected[words[0]]
                done = self.profgate(*words, status=status)
                self.assertIn(said, done.stdout)


class RecordedRuns(Case):
    def test_the_guides_blocks_work_as_described_in_one_shell(self):
        blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "guide.md").read_text(), re.DOTALL)
        (self.folder / "build").mkdir()
        (self.folder / "build" / "profgate").symlink_to(PROFGATE)
        (self.folder / "tests").symlink_to(ROOT / "tests")
        # A gate that should fail must not get past `|| test $? = 1` by passing.
        script = "".join(f"{block}echo '<<end>>'\n" for block in blocks).replace(" || test", " && exit 9 || test")
        done = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=self.folder,
            env=ENVIRONMENT | {"TMPDIR": str(self.folder)},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout[-2000:] + done.stderr)
        said = dict(zip(blocks, done.stdout.split("<<end>>\n"), strict=False))

        def output_of(command):
            return next(output for block, output in said.items() if command in block)

        self.assertIn("FAIL: find_slot", output_of("-o comment.md"))
        self.assertIn("PASS", output_of("[accept cheaper-hash]"))
        self.assertIn("FAIL: find_slot", output_of("gate @latest"))
        self.assertRegex(output_of("profgate history"), r"slow-4[^\n]*\n?[^\n]*find_slot")
        written = {path.name for path in self.folder.glob("tmp*/*.*")}
        self.assertEqual(written, {"diff.html", "comment.md", "history.html"})
