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

    def test_namesakes_that_call_each_other_count_once(self):
        first, second = ("app.py", 20, "visit"), ("app.py", 30, "visit")
        table = {
            MAIN: (1, 1, 6.0, 10.0, {}),
            first: (1, 2, 2.0, 4.0, {MAIN: (1, 1, 1.0, 4.0), second: (1, 0, 1.0, 2.0)}),
            second: (1, 2, 2.0, 3.0, {first: (2, 1, 2.0, 3.0)}),
        }
        self.assertEqual(self.functions(marshal.dumps(table))["visit"], (4, 4))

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
