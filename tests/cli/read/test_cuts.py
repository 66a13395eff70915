"""Cuts profiles short. That must be an error, bring a warning or lose nothing, but for the cuts in docs/limits.md.

CUTS=N sets the number of points in each file, and CUT_FOLDER=DIR takes the files from another folder.
"""

import json
import os
import random
import re
from collections import Counter
from pathlib import Path

from read_support import content_of
from support import FIXTURES, Case

POINTS = int(os.environ.get("CUTS", "2"))
FOLDER = Path(os.environ.get("CUT_FOLDER", FIXTURES))
TYPED_LINES = 20


def figures(shown):
    """Without modules, which gprof gives only in the index at its end."""
    sums = Counter()
    for function in shown["functions"]:
        for field in "self", "inclusive":
            sums[function["name"], field] += function[field] or 0
    return shown["total"], {key: round(value, 9) for key, value in sums.items() if value}


def cannot_show(whole, part, data, kept):
    """Whether docs/limits.md lists this cut."""
    name = whole["format"]
    if kept.startswith(b"\xff\xfe"):
        kept = kept.decode("utf-16").encode()
    between_lines = kept.endswith(b"\n") or kept.count(b"\n") < TYPED_LINES
    if part["format"] != name:
        return kept.strip().count(b"\n") == 0
    if name == "callgrind":
        marked = re.search(rb"(?m)^(creator: (callgrind|xdebug)|desc: I1)", data)
        return re.search(rb"totals:.*\s*$|fn={main}\s+summary:", kept) or (between_lines and not marked)
    if name == "perf":
        return kept.endswith(b"\n\n") or (between_lines and not (kept.count(b"\n\n") and data.endswith(b"\n\n")))
    if name == "julia":
        return between_lines and not re.search(rb"(?m)^Total snapshots", data)
    if name == "chrome-trace":
        return kept.lstrip().startswith(b"[")
    if name == "chplvis":
        return b"\nEnd:" in kept
    if name in {"gprof", "ghc"}:
        return part["total"] >= 0.995 * whole["total"]
    if name == "massif":
        return b"heap_tree=peak" in kept
    return name in {"csv", "hyperfine-csv", "memray"} or (name == "folded" and between_lines)


class Cuts(Case):
    def show(self, data):
        done = self.profgate("show", "-", "--raw-names", "--format", "json", stdin=data, status=None)
        self.assertIn(done.returncode, (0, 2), done.stderr)
        return json.loads(done.stdout) if done.returncode == 0 else None

    def test_a_colour_reset_after_the_last_line_is_no_cut(self):
        for lines in 30, 30000:
            data = b"".join(b"\x1b[32mmain;step_%d 5\n" % i for i in range(lines))
            self.assertEqual(self.show(data + b"\x1b[0m")["warnings"], [])
            self.assertIn("cut off", self.show(data[:-1] + b"\x1b[0m")["warnings"][0])

    def test_no_cut_passes_unseen(self):
        refused = 0
        for path in sorted(path for path in FOLDER.rglob("*") if path.is_file()):
            data = content_of(path)
            whole = self.show(data)
            if not whole:
                continue
            chosen = random.Random(path.name).choices(range(1, len(data)), k=POINTS)
            for point in sorted({*chosen, *(data.rfind(b"\n", 0, point) + 1 for point in chosen)} - {0}):
                with self.subTest(file=path.name, point=point):
                    part = self.show(data[:point])
                    refused += part is None
                    if part and figures(part) != figures(whole) and set(part["warnings"]) <= set(whole["warnings"]):
                        self.assertTrue(cannot_show(whole, part, data, data[:point]), data[:point][-200:])
        self.assertGreater(refused, 0)

    def test_a_cut_just_after_more_was_announced(self):
        part = b"# callgrind format\nversion: 1\ncreator: callgrind-3.19\nevents: Ir\nfn=main\n1 5\ntotals: 5\n"
        graph = b"index % time self children called name\n[1] 100.0 0.50 0.00 1 main [1]\n-------------\n"
        for whole, more in (
            (part, b"# callgrind format\n"),
            (part, b"version: 1\ncreator: callg"),
            (graph, b"\nflat profile:\n\n % the percentage of\n"),
        ):
            self.assertTrue(self.show(whole))
            self.assertIn("cut off", self.refusal("show", "-", stdin=whole + more))
        self.assertEqual(self.show(part + part)["total"], 10)

    def test_a_julia_row_cut_after_its_count(self):
        rows = b"".join(b"9 ./app.jl:%d; f%d()\n" % (n, n) for n in range(30))
        self.assertNotIn("may be cut off", " ".join(self.show(rows)["warnings"]))
        self.assertIn("may be cut off", " ".join(self.show(rows + b"1  ")["warnings"]))

    def test_packed_files_show_every_cut(self):
        packed = sorted(FOLDER.rglob("*.gz"))
        self.assertTrue(packed)
        for path in packed:
            data = path.read_bytes()
            for point in len(data) // 2, len(data) - 1:
                with self.subTest(file=path.name, point=point):
                    self.refusal("show", "-", stdin=data[:point])

    def test_signs_of_a_cut_at_the_very_end(self):
        sample = "app 7 1.{:06}: 1000 cpu-clock:\n\t10 leaf (/srv/app)\n\t20 main (/srv/app)\n\n"
        perf = "".join(sample.format(n) for n in range(3))
        folded = "".join(f"main;f{n} 125\n" for n in range(30))
        for whole, lost in (perf, "\t20 main (/srv/app)\n\n"), (perf, "20 main (/srv/app)\n\n"), (folded, "5\n"):
            self.assertEqual(self.show(whole.encode())["warnings"], [])
            self.assertIn("may be cut off", self.show(whole.removesuffix(lost).encode())["warnings"][0])
        self.assertEqual(self.show(b"main;parse 1000\nmain;emit 500")["warnings"], [])
        for end in "fn=parse\n", "totals: 5\n\npart: 2\n":
            self.assertIn("cut off", self.refusal("show", "-", stdin=f"events: Ir\nfn=main\n1 5\n{end}".encode()))
