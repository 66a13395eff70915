"""Runs the commands of docs/guide.md, in order, in one shell."""

import re
import subprocess

from support import ENVIRONMENT, PROFGATE, ROOT, Case


class Guide(Case):
    def test_every_command_works_as_described(self):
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
