"""pstats dumps, written by Python's own marshal module."""

import marshal

from support import Case

MAIN, WORK = ("app.py", 1, "main"), ("app.py", 9, "wörk")
TABLE = {MAIN: (1, 1, 0.5, 2.0, {}), WORK: (3, 2**40, 1.5, 1.5, {MAIN: (2**40, 3, 1.5, 1.5)})}


class Dumps(Case):
    def functions(self, dump, metric="time"):
        shown = self.json("show", "-", "--raw-names", "--metric", metric, stdin=dump)
        return {f["name"]: (f["self"], f["inclusive"]) for f in shown["functions"]}

    def test_every_marshal_version_is_read(self):
        for version in range(marshal.version + 1):
            with self.subTest(version=version):
                dump = marshal.dumps(TABLE, version)
                self.assertEqual(self.functions(dump), {"main": (0.5, 2), "wörk": (1.5, 1.5)})
                self.assertEqual(self.functions(dump, "calls")["wörk"][0], 2**40)

    def test_namesakes_go_by_what_stands_above_them(self):
        def dump(shift):
            build, figures = ("~", 0, "<built-in method builtins.__build_class__>"), (1, 1, 0.0, 0.0)
            table = {build: (2, 2, 0.0, 0.0, {})}
            for line, name in (10, "Reader"), (20, "Writer"):
                table["app.py", line + shift, name] = (*figures, {build: figures})
            for line, name, seconds in (
                (1, "<lambda>", 1.0),
                (11, "open", 2.0),
                (12, "<lambda>", 3.0),
                (13, "<lambda>", 4.0),
                (15, "step", 5.0),
                (21, "step", 6.0),
            ):
                table["app.py", line + shift, name] = (1, 1, seconds, seconds, {})
            table["other.py", 1, "step"] = (1, 1, 7.0, 7.0, {})
            return marshal.dumps(table)

        wanted = {"<lambda>(#1)": 1, "open": 2, "<lambda>(after open)": 3, "<lambda>(after open #2)": 4}
        wanted |= {"step(after Reader)": 5, "step(after Writer)": 6, "step": 7}
        for shift in 0, 6:
            self.assertEqual({name: own for name, (own, _) in self.functions(dump(shift)).items() if own}, wanted)

    def test_a_sampled_dump_counts_samples_and_joins_lines(self):
        first, second = ("app.py", 20, "visit"), ("app.py", 21, "visit")
        table = {
            MAIN: (60, 100, 6.0, 10.0, {}),
            first: (10, 40, 1.0, 4.0, {MAIN: 40}),
            second: (30, 30, 3.0, 3.0, {first: 30}),
            ("__sampled__",): True,
        }
        dump = marshal.dumps(table)
        self.assertEqual(self.functions(dump), {"main": (6, 10), "visit": (4, 4)})
        self.assertEqual(self.functions(dump, "samples"), {"main": (60, 100), "visit": (40, 40)})
        self.assertEqual(self.json("show", "-", stdin=dump)["noise"], "sampled")

    def test_a_cut_anywhere_is_refused(self):
        dump = marshal.dumps(TABLE)
        for length in range(3, len(dump), 3):
            self.assertIn("cut off", self.refusal("show", "-", stdin=dump[:length]))

    def test_faults_are_named(self):
        endless = []
        endless.append(endless)
        faults = {
            "code object": marshal.dumps({("profile", 0, compile("1", "app.py", "eval")): TABLE[MAIN]}),
            "follow the end": marshal.dumps(TABLE) * 2,
            "not four numbers": marshal.dumps({MAIN: (1, 1, "slow", 1.0, {})}),
            "out of range": marshal.dumps({MAIN: (1, 1, float("nan"), 1.0, {})}),
            "leads nowhere": marshal.dumps({MAIN: endless}),
            "nest too deeply": b"{)\x03" + b")\x01" * 100,
            "cut off": b"{)\x03(\xff\xff\xff\x7f",
        }
        for cause, dump in faults.items():
            with self.subTest(cause=cause):
                self.assertIn(cause, self.refusal("show", "-", stdin=dump))
