"""What the gprof, GHC and callgrind readers make of damage, and of functions that share a name."""

import json
import re

from support import FIXTURES, Case


def fixture(name):
    return (FIXTURES / name).read_text(encoding="utf-8")


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


class Tables(Case):
    def show(self, text, *options):
        return self.json("show", self.write("run", text), "--raw-names", *options)

    def refuse(self, text):
        return self.refusal("show", self.write("run", text))

    def said(self, text, *options):
        done = self.profgate("show", self.write("run", text), *options)
        return done.stdout + done.stderr

    def modules(self, name, function):
        shown = self.show(fixture(name))
        return {f["module"]: f["self"] for f in shown["functions"] if f["name"] == function}

    def test_no_cut_loses_cost_unnoticed(self):
        for name in (
            "gprof/flat.txt",
            "gprof/graph.txt",
            "ghc/ticks.prof",
            "ghc/percentages.prof",
            "ghc/pasted.txt",
            "callgrind/plain.callgrind",
            "callgrind/walk.cachegrind",
            "callgrind/xdebug3.callgrind",
        ):
            text = fixture(name)
            total, refused = self.show(text)["total"], 0
            for end in (*range(40, len(text), len(text) // 25), len(text.rstrip())):
                with self.subTest(file=name, end=end):
                    done = self.profgate("show", self.write("cut", text[:end]), "--format", "json", status=None)
                    if done.returncode == 2 and end < len(text.rstrip()):
                        self.assertRegex(done.stderr, "^profgate: .*cut[:0-9]*: .+; .+")
                        refused += 1
                        continue
                    self.assertEqual(done.returncode, 0, done.stderr)
                    functions = json.loads(done.stdout)["functions"]
                    self.assertAlmostEqual(sum(f["self"] for f in functions), total, delta=total * 0.002)
            self.assertGreater(refused, 0, name)

    def test_a_cut_names_its_cause(self):
        for name, before, cause in (
            ("gprof/full.txt", "[5]     22.7", "middle of an entry"),
            ("gprof/full.txt", "index % time", "before a table"),
            ("gprof/graph.txt", "                              730800", 'entry of "fib"'),
            ("gprof/flat.txt", " 18.21", "ends at 45.5%"),
            ("ghc/ticks.prof", "  größe ", "hold 614 ticks"),
            ("ghc/ticks.prof", "COST CENTRE  MODULE  ", "before its tree"),
            ("callgrind/plain.callgrind", "totals:", '"totals:"'),
            ("callgrind/xdebug3.callgrind", "summary:", '"summary:"'),
            ("callgrind/lsprof.callgrind", "12 70", "middle of a call"),
        ):
            with self.subTest(file=name, before=before):
                text = fixture(name)
                self.assertRegex(self.refuse(text[: text.index(before)]), f"{re.escape(cause)}.*cut off")

    def test_a_malformed_line_is_named_or_skipped(self):
        for name, before in (
            ("gprof/full.txt", " 18.21"),
            ("gprof/full.txt", "[5]     22.7"),
            ("ghc/ticks.prof", "  checksum "),
            ("callgrind/xdebug3.callgrind", "12 200"),
        ):
            for junk in ("warning: disk nearly full\n", "1.5 oops\n"):
                with self.subTest(file=name, before=before, junk=junk):
                    text = fixture(name)
                    damaged = text.replace(before, junk + before, 1)
                    self.assertIn(f"run:{line_of(text, before)}: ", self.refuse(damaged))
                    shown = self.show(damaged, "--lenient")
                    self.assertEqual(shown["functions"], self.show(text)["functions"])
                    self.assertIn("skipped 1 malformed line", self.said(damaged, "--lenient"))

    def test_a_missing_line_is_noticed(self):
        for name, line, cause in (
            ("gprof/flat.txt", r".* even\n", "cumulative"),
            ("ghc/percentages.prof", r"  checksum .*\n", "of the time"),
            ("callgrind/two-positions.callgrind", r"jfi=.*\n", "no earlier line"),
            ("callgrind/xdebug3.callgrind", r"7 700 96\n", "cost of the call"),
        ):
            with self.subTest(file=name):
                self.assertIn(cause, self.refuse(re.sub(line, "", fixture(name))))
        self.assertIn(
            "add up to 17614", self.refuse(fixture("callgrind/plain.callgrind").replace(": 17614", ": 19000"))
        )

    def test_blank_lines_change_nothing(self):
        for name in ("gprof/full.txt", "gprof/bsd.txt", "ghc/ticks.prof", "callgrind/instr.callgrind"):
            with self.subTest(file=name):
                text = fixture(name)
                for changed in (text.replace("\n", "\n \n"), re.sub("\n+", "\n", text)):
                    self.assertEqual(self.show(changed), self.show(text))

    def test_two_reports_in_one_file_are_refused(self):
        for name in ("gprof/full.txt", "ghc/ticks.prof"):
            self.assertIn("a second", self.refuse(fixture(name) * 2))

    def test_raw_gprof_data_gets_its_command(self):
        self.assertIn("gprof -b PROGRAM gmon.out", self.refusal("show", FIXTURES / "gprof" / "gmon.out"))

    def test_static_functions_stay_apart(self):
        for name in ("gprof/full.txt", "gprof/lines.txt", "gprof/file-names.txt"):
            self.assertEqual(self.modules(name, "mix"), {"shop.c": 0.04, "other.c": 0.04})
        self.assertEqual(self.modules("callgrind/plain.callgrind", "mix"), {"walk.c": 6610, "other.c": 8020})

    def test_compressed_contexts_are_the_same_functions(self):
        shown = self.show(fixture("callgrind/mangled.callgrind"))
        self.assertEqual(
            {f["name"]: (f["module"].split("/")[-1], f["self"], f["inclusive"]) for f in shown["functions"]},
            {"main": ("w.c", 10, 100), "walk": ("w.c", 50, 90), "strlen": ("libc.so.6", 40, 40)},
        )

    def test_a_system_library_is_hidden_by_its_name(self):
        shown = self.json("show", FIXTURES / "callgrind/mangled.callgrind", "--hide", "libc.so:*")
        self.assertEqual({f["name"]: f["self"] for f in shown["functions"]}, {"main": 10, "walk": 90})

    def test_a_cost_centre_may_have_no_name(self):
        text = fixture("ghc/ticks.prof")
        before = {f["name"]: (f["self"], f["inclusive"]) for f in self.show(text)["functions"]}
        before["[unknown]"] = before.pop("checksum")
        after = self.show(text.replace("checksum", " " * len("checksum")))["functions"]
        self.assertEqual({f["name"]: (f["self"], f["inclusive"]) for f in after}, before)

    def test_one_function_is_not_split(self):
        self.assertEqual(self.modules("callgrind/walk.cachegrind", "even"), {"walk.c": 78})
        self.assertEqual(self.modules("callgrind/xdebug2.callgrind", "release"), {"lib.php": 0.0015})

    def test_a_lost_tree_is_admitted(self):
        self.assertNotIn("indentation", self.said(fixture("ghc/pasted.txt")))
        self.assertIn("lost its indentation", self.said(fixture("ghc/pasted-with-source.txt")))

    def test_table_rows_are_read_like_plain_lines(self):
        text = fixture("ghc/pasted.txt")
        self.assertEqual(self.show(re.sub(r"(?m)^.+$", r"| \g<0> | |", text)), self.show(text))
