"""Passwords, queries and home folders reach no report and no store.

tests/fixtures/unredacted/store is run.folded as version 0.1.0 stored it, with all of those. Never write it anew.
"""

import gzip

from support import FIXTURES, Case

RUN = FIXTURES / "unredacted" / "run.folded"
STORE = ("--store", FIXTURES / "unredacted" / "store")


class Redaction(Case):
    def assert_clean(self, text):
        self.assertIn("example.com/a.js", text)
        self.assertNotIn("hush", text)
        self.assertNotIn("/ann", text)

    def test_a_new_record_holds_none(self):
        store = self.folder / "store"
        self.profgate("baseline", "add", RUN, "--commit", "a", "--store", store)
        (record,) = store.glob("*/*.gz")
        self.assert_clean(gzip.decompress(record.read_bytes()).decode())

    def test_an_old_record_shows_none(self):
        self.assert_clean(self.profgate("show", "@old", *STORE, "--raw-names", "--format", "json").stdout)

    def test_an_old_record_still_equals_its_run(self):
        def figures(*arguments):
            shown = self.json("show", *arguments)
            return sorted((f["name"], f["module"], f["self"], f["inclusive"]) for f in shown["functions"])

        self.assertEqual(figures("@old", *STORE), figures(RUN))
        self.assertIn(("draw", "a.js", 300, 700), figures(RUN))
