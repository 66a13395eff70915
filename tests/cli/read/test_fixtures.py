"""Reads every fixture, under no name and as people save and paste files.

Each folder of tests/fixtures with an expected.json lists cases:
  file, about    the fixture, and how it was made and what it shows
  format         the reader that must claim it
  metric, total  total may be null; of a harness's results it is the geometric mean
  self, inclusive  raw names to values, summed over modules (optional)
  tolerance      relative (optional)
"""

import gzip

from read_support import RESULT_FORMATS, all_cases, content_of
from support import Case

BINARY_FORMATS = {"jfr", "pprof", "pstats"}


def each_line(text, before="", after=""):
    return "".join(f"{before}{line}{after}\n" for line in text.removesuffix("\n").split("\n"))


HABITS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bare cr": lambda text: text.replace("\n", "\r").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: f"\N{BYTE ORDER MARK}{text}".encode("utf-16-be"),
    "colours": lambda text: each_line(text, "\x1b[1;32m", "\x1b[0m").encode(),
    "github log": lambda text: each_line(text, "2026-03-01T10:20:30.1234567Z ").encode(),
    "jenkins log": lambda text: each_line(text, "[2026-03-01T10:20:30.123Z] ").encode(),
    "markdown": lambda text: f"Seen on version 2\n\n```text\n{each_line(text)}```\nThanks 1\n".encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


class Fixtures(Case):
    def show(self, path, case, **options):
        return self.json("show", path, "--raw-names", "--metric", case["metric"], **options)

    def assert_near(self, got, wanted, case):
        if wanted is None or got is None:
            self.assertEqual(got, wanted)
        else:
            self.assertAlmostEqual(got, wanted, delta=abs(wanted) * case.get("tolerance", 1e-9))

    def test_values_are_right(self):
        cases = list(all_cases())
        self.assertTrue(cases)
        for path, case in cases:
            with self.subTest(file=path.name, metric=case["metric"]):
                shown = self.show(path, case)
                self.assertEqual(shown["format"], case["format"])
                self.assert_near(shown["total"], case["total"], case)
                for field in ("self", "inclusive"):
                    for name, wanted in case.get(field, {}).items():
                        values = [f[field] for f in shown["functions"] if f["name"] == name]
                        self.assertTrue(values, f"{name} is missing")
                        self.assert_near(None if None in values else sum(values), wanted, case)
                if shown["total"] is not None and case["format"] not in RESULT_FORMATS:
                    self.assertLessEqual(sum(f["self"] for f in shown["functions"]), shown["total"] * (1 + 1e-9))

    def test_habits_change_nothing(self):
        for path, case in dict(all_cases()).items():
            if path.is_dir():
                continue
            clean = self.show(path, case)
            data = content_of(path)
            variants = {"nameless": data}
            if case["format"] not in BINARY_FORMATS:
                text = data.decode("utf-16" if data[:2] == b"\xff\xfe" else "utf-8-sig").replace("\r\n", "\n")
                variants |= {name: habit(text) for name, habit in HABITS.items()}
            for name, variant in variants.items():
                with self.subTest(file=path.name, habit=name):
                    shown = self.show("-", case, stdin=variant)
                    self.assertEqual((shown["total"], shown["functions"]), (clean["total"], clean["functions"]))

    def test_text_that_is_not_utf8_is_called_so(self):
        for encoding in "utf-16-le", "utf-16-be", "utf-32", "utf-32-be":
            with self.subTest(encoding=encoding):
                self.assertIn("UTF-8", self.refusal("show", "-", stdin="main;parse 5\n".encode(encoding)))
        table = "function,time (ms)\nparse,5\ngröße,7\n".encode("cp1252")
        self.assertIn("input:3: the text is not UTF-8", self.refusal("show", "-", stdin=table))
        shown = self.json("show", "-", stdin="main;größe 5\n".encode("cp1252"))
        self.assertEqual(shown["total"], 5)
        self.assertIn("is not UTF-8", str(shown["warnings"]))
