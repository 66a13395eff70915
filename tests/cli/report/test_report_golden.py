"""Whole reports against the files in tests/golden. UPDATE_GOLDEN=1 rewrites those; read the diff before committing.

The profiles count instructions, so no figure here depends on the statistics.
"""

import os
import shutil

from support import ROOT, Case

GOLDEN = ROOT / "tests" / "golden"
PAIR = ("base.callgrind", "head.callgrind")

REPORTS = {
    "gate.txt": (1, "gate", *PAIR),
    "gate.json": (1, "gate", *PAIR, "--format", "json"),
    "gate.csv": (1, "gate", *PAIR, "--format", "csv"),
    "gate.md": (1, "gate", *PAIR, "--format", "markdown"),
    "gate.xml": (1, "gate", *PAIR, "--format", "junit"),
    "gate.github": (1, "gate", *PAIR, "--format", "github"),
    "gate-two-metrics.txt": (1, "gate", *PAIR, "--set", "gate.metric=Ir,Dr"),
    "pass.txt": (0, "gate", PAIR[0], PAIR[0]),
    "diff-tree.txt": (0, "diff", *PAIR, "--tree"),
    "diff-three-sides.txt": (0, "diff", *PAIR, PAIR[0]),
    "show-tree.txt": (0, "show", PAIR[0], "--tree"),
    "show.json": (0, "show", PAIR[0], "--format", "json"),
    "show.csv": (0, "show", PAIR[0], "--format", "csv"),
    "show.md": (0, "show", PAIR[0], "--format", "markdown"),
}


class Golden(Case):
    maxDiff = None

    def test_reports_are_unchanged(self):
        for name in (*PAIR, "profgate.ini"):
            shutil.copy(GOLDEN / name, self.folder)
        for name, (status, *arguments) in REPORTS.items():
            with self.subTest(name):
                done = self.profgate(*arguments, "--config", "profgate.ini", status=status, env={"COLUMNS": "80"})
                if os.environ.get("UPDATE_GOLDEN"):
                    (GOLDEN / name).write_text(done.stdout, encoding="utf-8")
                self.assertEqual(done.stdout, (GOLDEN / name).read_text(encoding="utf-8"))
