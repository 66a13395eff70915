"""The baseline store on its own, with no repository around it."""

import csv
import gzip
import io
import json

from store_support import StoreCase, folded
from support import FIXTURES

PASS_MISSING = ("--set", "baseline.on_missing=pass")


class Adding(StoreCase):
    def test_the_same_runs_change_nothing_and_others_add(self):
        self.write("runs/1.folded", folded(1000))
        self.write("runs/2.folded", folded(1010))
        self.profgate(
            "baseline", "add", "runs", "--commit", "v1", "--branch", "main", "--time", "2026-03-01T12:00+02:00"
        )
        before = self.files()
        self.write("again/b.txt", folded(1000))
        self.write("again/a.txt", folded(1010))
        self.assertIn("nothing changed", self.profgate("baseline", "add", "again", "--commit", "v1").stdout)
        self.assertEqual(self.files(), before)

        self.write("again/c.txt", folded(1050))
        self.profgate("baseline", "add", "again/a.txt", "again/c.txt", "--commit", "v1")
        self.assertLess(before.items(), self.files().items())
        (record,) = self.records()
        self.assertEqual((record["runs"], record["branch"], record["time"]), (3, "main", "2026-03-01T10:00:00Z"))
        self.assertEqual(self.parse_of("@v1"), 1020)

    def test_equal_runs_of_one_side_all_count(self):
        for count in (2, 3, 1):
            self.profgate("baseline", "add", *[self.write("run", folded(1000))] * count, "--commit", "v1")
        self.assertEqual(self.records()[0]["runs"], 3)

    def test_records_from_two_copies_of_a_store_share_their_runs(self):
        self.add(1000, "--commit", "v1")
        self.add(1000, "--commit", "v1", "--store", "other")
        for path in (self.folder / "other/default").glob("*.gz"):
            path.rename(self.folder / "baselines/default" / path.name)
        self.assertEqual([(r["runs"], len(r["files"])) for r in self.records()], [(1, 2)])

    def test_useless_runs_are_refused(self):
        self.write("zero.folded", "main;parse 0\n")
        self.assertIn("empty", self.refusal("baseline", "add", "zero.folded", "--commit", "v1"))
        self.assertIn("--commit", self.add(1000, status=2).stderr)
        self.assertIn("not a time", self.add(1000, "--commit", "v1", "--time", "noon", status=2).stderr)
        self.assertIn("prune", self.add(1000, "--commit", "v1", "--dry-run", status=2).stderr)
        self.assertEqual(self.files(), {})
        self.add(1000, "--commit", "v1")
        other = FIXTURES / "callgrind/plain.callgrind"
        self.assertIn("no metric in common", self.refusal("baseline", "add", other, "--commit", "v1"))

    def test_names_stay_inside_the_store(self):
        for commit in ("../../up", "/root/x", "--all", "a b%41", "=1+1"):
            self.add(1000, f"--commit={commit}")
            self.assertEqual(self.parse_of(f"@{commit}"), 1000)
        self.assertEqual({path.parent for path in self.files()}, {self.folder / "baselines/default"})
        for name in ("..", "../x", "a/b", ".hidden"):
            self.add(1000, "--commit", "v1", "--suite", name, status=2)
            self.refusal("baseline", "pin", name, "latest")
        for commit in ("", "latest", "a\nb", "x" * 300):
            self.add(1000, "--commit", commit, status=2)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["baselines"])
        rows = list(csv.DictReader(io.StringIO(self.profgate("baseline", "list", "--format", "csv").stdout)))
        self.assertEqual([row["commit"] for row in rows][3:], ["a b%41", "'=1+1"])

    def test_no_git_is_needed(self):
        no_git = {"env": {"PATH": str(self.folder)}}
        self.add(1000, "--commit", "abcdef01", **no_git)
        self.add(1010, "--commit", "abcdef00", **no_git)
        self.assertEqual(self.parse_of("@latest", **no_git), 1010)
        self.gate("@latest", **no_git)
        self.assertIn("git is not installed", self.gate("@merge-base", *PASS_MISSING, status=2, **no_git).stderr)

    def test_suites_are_apart(self):
        self.add(1000, "--commit", "v1")
        self.add(2000, "--commit", "v1", "--suite", "slow")
        self.assertEqual((self.parse_of("@v1"), self.parse_of("@v1", "--suite", "slow")), (1000, 2000))
        self.assertIn("other suites: default, slow", self.refusal("show", "@v1", "--suite", "slwo"))
        self.assertIn("2 records and 0 pins in 2 suites", self.profgate("baseline", "verify").stdout)


class Choosing(StoreCase):
    def test_latest_commits_and_pins(self):
        self.add(1002, "--commit", "abcd2222", "--time", "2026-03-02")
        self.add(1001, "--commit", "abcd1111", "--time", "2026-03-01")
        self.assertEqual((self.parse_of("@latest"), self.parse_of("@abcd1")), (1002, 1001))
        self.assertIn("could be abcd1111 or abcd2222", self.refusal("show", "@abcd"))
        self.profgate("baseline", "pin", "release", "abcd1")
        self.assertEqual(self.parse_of("@release"), 1001)
        self.assertIn("Moved", self.profgate("baseline", "pin", "release", "@latest").stdout)
        self.assertEqual([record["pins"] for record in self.records()], [[], ["release"]])
        self.assertIn("did you mean @release", self.gate("@relaese", *PASS_MISSING, status=2).stderr)
        for name, commit in (("latest", "abcd1"), ("abcd2222", "abcd1"), ("next", "nowhere")):
            self.refusal("baseline", "pin", name, commit)
        self.profgate("baseline", "unpin", "release")
        self.refusal("baseline", "unpin", "release")
        self.refusal("show", "@release")

    def test_the_gate_names_its_record(self):
        self.add(1000, "--commit", "v1", "--branch", "main")
        self.assertIn("commit v1 (main, ", self.gate("@latest", parse=3000, status=1).stdout)

    def test_an_empty_store_passes_only_if_the_policy_says_so(self):
        self.assertIn("baseline add", self.gate("@latest", status=2).stderr)
        done = self.gate("@latest", *PASS_MISSING)
        self.assertIn("empty", done.stdout + done.stderr)
        self.assertEqual(self.records(), [])
        self.refusal("baseline", "verify")

    def test_another_profiler_or_rate_gets_a_warning(self):
        def profile(interval):
            frame = {"functionName": "work", "url": "", "lineNumber": 0}
            nodes = [
                {"id": 1, "callFrame": frame | {"functionName": "(root)"}, "children": [2]},
                {"id": 2, "callFrame": frame},
            ]
            count = 1_000_000 // interval
            content = {
                "nodes": nodes,
                "startTime": 0,
                "endTime": 1_000_000,
                "samples": [2] * count,
                "timeDeltas": [interval] * count,
            }
            return self.write(f"{interval}.cpuprofile", json.dumps(content))

        def warnings(head):
            return " ".join(self.json("diff", "@v1", head)["warnings"])

        self.profgate("baseline", "add", profile(1000), "--commit", "v1")
        self.assertNotIn("@v1 has another", warnings(profile(1100)))
        self.assertIn("@v1 has another sampling rate", warnings(profile(250)))
        self.assertIn("@v1 comes from another profiler", warnings(self.write("head.folded", "work 1000\n")))


class Pruning(StoreCase):
    def setUp(self):
        super().setUp()
        for day in range(1, 6):
            self.add(1000 + day, "--commit", f"v{day}", "--time", f"2020-01-0{day}")
        self.profgate("baseline", "pin", "first", "v1")

    def test_by_count(self):
        before = self.files()
        self.assertIn("Would remove v3", self.profgate("baseline", "prune", "--keep", 2, "--dry-run").stdout)
        self.refusal("baseline", "prune")
        self.assertEqual(self.files(), before)
        self.profgate("baseline", "prune", "--keep", 2)
        self.assertEqual(self.commits(), ["v1", "v4", "v5"])

    def test_by_age(self):
        self.add(1000, "--commit", "today")
        self.profgate("baseline", "prune", "--older-than", "2020-01-03", "--keep", 1)
        self.assertEqual(self.commits(), ["v1", "v3", "v4", "v5", "today"])
        self.profgate("baseline", "prune", "--older-than", "30d", "--keep", 2)
        self.assertEqual(self.commits(), ["v1", "v5", "today"])
        self.profgate("baseline", "unpin", "first")
        self.profgate("baseline", "prune", "--older-than", "30d")
        self.assertEqual(self.commits(), ["today"])

    def test_a_damaged_pin_stops_it(self):
        (pin,) = (self.folder / "baselines/default/pins").iterdir()
        pin.write_text(pin.read_text().replace("commit,v1", "commit,v2"))
        before = self.files()
        self.assertIn(pin.name, self.refusal("baseline", "prune", "--keep", 1))
        self.assertEqual(self.files(), before)


class Damage(StoreCase):
    def setUp(self):
        super().setUp()
        self.add(1000, "--commit", "v1")
        self.add(1010, "--commit", "v2")
        self.old, self.new = sorted(self.files())
        self.text = gzip.decompress(self.new.read_bytes())

    def assert_named(self, path, cause):
        for message in (
            self.gate("@latest", *PASS_MISSING, status=2).stderr,
            self.refusal("baseline", "verify"),
            self.refusal("baseline", "list"),
        ):
            self.assertIn(path.name, message)
            self.assertIn(cause, message)

    def test_changed_content(self):
        packed = self.new.read_bytes()
        for content, cause in (
            (packed[:-9], ""),
            (packed[:60] + bytes([packed[60] ^ 1]) + packed[61:], ""),
            (b"", "damaged"),
            (self.text.replace(b",1010", b",1011"), "checksum"),
            (self.text[: self.text.index(b"end,")], "cut off"),
            (self.text.replace(b"profgate-record,1", b"profgate-record,3"), "version 3"),
            (self.old.read_bytes(), "misnamed"),
        ):
            self.new.write_bytes(content)
            self.assert_named(self.new, cause)

    def test_changed_name(self):
        for name in ("renamed.txt", self.new.name.replace("-v2-", "-v3-"), "3" + self.new.name[1:]):
            self.new = self.new.rename(self.new.with_name(name))
            self.assert_named(self.new, "misnamed")

    def test_verify_names_every_fault(self):
        self.profgate("baseline", "pin", "release", "v1")
        self.new.write_bytes(b"")
        self.old.rename(self.folder / "baselines" / self.old.name)
        message = self.refusal("baseline", "verify")
        for part in (self.new.name, self.old.name, "the pin release points at commit v1", "3 faulty files"):
            self.assertIn(part, message)

    def test_only_the_window_is_opened(self):
        self.old.write_bytes(b"")
        self.assertEqual(self.parse_of("@latest"), 1010)
        self.assertIn(self.old.name, self.gate("@latest", status=2).stderr)
        for number in range(3, 8):
            self.add(1000 + number, "--commit", f"v{number}")
        self.gate("@latest", "--set", "baseline.window=6")
        self.gate("@latest", "--set", "baseline.window=7", status=2)

    def test_unrelated_files_are_left_alone(self):
        others = [
            self.write(f"baselines/{name}", "a,b\n") for name in ("README.md", "default/.keep", "default/notes.csv")
        ]
        self.profgate("baseline", "verify")
        self.profgate("baseline", "prune", "--keep", 1)
        self.assertEqual(set(self.files()), {self.new, *others})

    def test_an_unpacked_record_with_crlf_opens(self):
        self.new.unlink()
        self.new.with_suffix("").write_bytes(self.text.replace(b"\n", b"\r\n"))
        self.assertEqual(self.parse_of("@latest"), 1010)


class FirstVersion(StoreCase):
    """Every release must read tests/fixtures/store-v1. Never write it anew."""

    store = ("--store", FIXTURES / "store-v1")

    def figures(self, *arguments):
        shown = self.json("show", *arguments, *self.store)
        return shown["total"], {f["name"]: (f["self"], f["inclusive"]) for f in shown["functions"]}

    def test_it_opens_whole(self):
        self.assertIn("5 records and 1 pin in 3 suites", self.profgate("baseline", "verify", *self.store).stdout)
        listed = [(r["commit"], r["time"], r["branch"], r["runs"], r["pins"]) for r in self.records(*self.store)]
        self.assertEqual(
            listed,
            [
                ("v1.0", "2026-01-05T09:00:00Z", "main", 3, ["release"]),
                ("topic/2", "2026-01-06T09:00:00Z", None, 1, []),
            ],
        )

    def test_stacks(self):
        self.assertEqual(
            self.figures("@release"), (1520, {"main": (0, 1520), "parse": (1020, 1020), "emit": (500, 500)})
        )
        self.assertEqual(self.figures("@latest", "--raw-names")[1]['=größe<a, "b">%'], (0.125, 0.125))

    def test_edges(self):
        total, functions = self.figures("@latest", "--suite", "edges")
        self.assertEqual((total, functions), (1000, {"main": (100, 1000), "parse": (600, 900), "lex": (300, 300)}))

    def test_inclusive_only(self):
        total, functions = self.figures("@latest", "--suite", "inclusive")
        self.assertEqual((total, functions), (None, {"main": (None, 90), "parse": (None, 60)}))

    def test_another_machine_gets_a_warning(self):
        warnings = self.json("diff", "@release", self.write("head", folded(1000)), *self.store)["warnings"]
        self.assertIn("another kind of machine (Example CPU, 4 cores)", " ".join(warnings))
