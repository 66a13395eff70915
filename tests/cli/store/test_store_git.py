"""The baseline store in a real repository."""

from store_support import StoreCase

PASS_MISSING = ("--set", "baseline.on_missing=pass")


class Repository(StoreCase):
    def setUp(self):
        super().setUp()
        self.folder /= "origin"
        self.folder.mkdir()
        self.git("init", "--initial-branch=main")

    def commit(self, message, **options):
        self.git("commit", "--allow-empty", "--message", message, **options)
        return self.git("rev-parse", "HEAD")

    def commit_store(self, message):
        self.git("add", "baselines")
        return self.commit(message)

    def enter_clone(self, name, *options):
        clone = self.folder.with_name(name)
        self.git("clone", *options, self.folder.with_name("origin").as_uri(), clone)
        self.folder = clone

    def report(self, spec, *options, **more):
        return " ".join(self.gate(spec, *options, **more).stdout.split())


class Stamps(Repository):
    def stamps(self):
        return [(record["commit"], record["branch"], record["time"]) for record in self.records()]

    def test_from_git(self):
        first = self.commit("first", date="2026-01-01T10:00:00+01:00")
        self.git("tag", "v1")
        second = self.commit("second")
        self.add(1002)
        self.add(1001, "--commit", "v1")
        self.assertEqual(
            self.stamps(), [(first, "main", "2026-01-01T09:00:00Z"), (second, "main", "2026-03-01T10:00:00Z")]
        )
        self.assertEqual([self.parse_of(spec) for spec in ("@v1", "@HEAD", f"@{first[:5]}")], [1001, 1002, 1001])
        self.assertIn("1 commit behind HEAD", self.report("@v1"))
        self.commit("third")
        self.assertIn("has no record", self.gate("@HEAD", *PASS_MISSING, status=2).stderr)

    def test_a_commit_keeps_its_branch(self):
        first = self.commit("first")
        self.add(1000)
        self.git("checkout", "-b", "topic")
        for parse in range(1001, 1009):
            self.add(parse, "--commit", first)
            self.assertEqual(self.records()[0]["branch"], "main")

    def test_a_label_is_not_taken_for_a_hash_or_an_option(self):
        label = self.commit("first")[:4]
        self.add(1000, "--commit", label)
        self.add(1000, "--commit=--output=written")
        self.refusal("show", "@merge-base", "--target-branch=--output=written")
        self.assertEqual(self.commits(), [label, "--output=written"])
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), [".git", "baselines"])

    def test_a_detached_head_takes_its_branch_from_the_ci(self):
        head = self.commit("first")
        self.git("checkout", "--detach")
        pull = {"GITHUB_SHA": head, "GITHUB_REF": "refs/pull/7/merge", "GITHUB_HEAD_REF": "topic"}
        for suite, (variables, branch) in enumerate(
            (
                ({}, None),
                ({"GITHUB_REF": "refs/heads/release/2", "GITHUB_HEAD_REF": ""}, "release/2"),
                ({"GITHUB_REF": "refs/tags/v1"}, None),
                (pull, "topic"),
                ({"CI_COMMIT_BRANCH": "trunk"}, "trunk"),
                ({"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "topic"}, "topic"),
            )
        ):
            done = self.add(1000, "--suite", suite, env=variables)
            self.assertEqual([(r["commit"], r["branch"]) for r in self.records("--suite", suite)], [(head, branch)])
            self.assertEqual("trial merge" in done.stderr, variables is pull)

    def test_from_the_ci_alone(self):
        self.folder = self.folder.parent
        self.add(1000, env={"CI_COMMIT_SHA": "a" * 40, "CI_COMMIT_TIMESTAMP": "2026-01-31T16:47:55-08:00"})
        self.assertEqual(self.stamps(), [("a" * 40, None, "2026-02-01T00:47:55Z")])

    def test_ancestry_beats_the_clock(self):
        commits = []
        for number, day in enumerate((3, 1, 5, 5, 5, 5)):
            commits.append(self.commit(number, date=f"2026-01-0{day}T00:00:00Z"))
            self.add(1000 + number)
        self.add(1000, "--commit", "f" * 40, "--time", "2026-01-04")
        self.assertEqual(self.commits(), [*commits[:2], "f" * 40, *commits[2:]])
        self.assertEqual(self.parse_of("@latest"), 1005)


class MergeBase(Repository):
    """main is recorded at 0, 1 and 4; topic leaves it at 3, and is recorded too."""

    def setUp(self):
        super().setUp()
        self.store = ("--store", self.folder / "baselines")
        self.main = []
        for number in range(5):
            self.main.append(self.commit(number))
            if number in (0, 1, 4):
                self.add(1000 + number)
        self.git("checkout", "-b", "topic", self.main[3])
        self.commit("topic 1")
        self.add(1010)
        self.commit("topic 2")

    def test_the_nearest_recorded_ancestor(self):
        report = self.report("@merge-base")
        self.assertIn(f"commit {self.main[1][:12]}", report)
        self.assertIn(f"2 commits behind the merge base with main ({self.main[3][:12]})", report)
        self.git("merge", "main", "--message", "catch up")
        self.assertEqual(self.parse_of("@merge-base"), 1004)

    def test_a_record_far_back(self):
        self.git("checkout", "main")
        for number in range(40):
            self.commit(number)
        self.assertIn("40 commits behind", self.report("@merge-base"))

    def test_the_nearest_of_two_merged_lines(self):
        self.git("checkout", "main")
        self.commit(5)
        self.add(1005, "--commit", self.commit(6))
        self.git("checkout", "topic")
        self.add(1011, "--commit", self.commit("topic 3", date="2026-04-01T00:00:00Z"))
        self.git("checkout", "main")
        for number in (7, 8):
            self.add(1000 + number, "--commit", self.commit(number))
        self.git("merge", "topic", "--message", "merge")
        self.assertEqual(self.parse_of("@merge-base"), 1008)

    def test_the_target_branch(self):
        self.git("branch", "old", self.main[0])
        self.assertEqual(self.parse_of("@merge-base", "--target-branch", "old"), 1000)
        self.assertEqual(self.parse_of("@merge-base", env={"GITHUB_BASE_REF": "old"}), 1000)
        self.assertIn(
            "target branch mian", self.gate("@merge-base", "--target-branch", "mian", *PASS_MISSING, status=2).stderr
        )
        self.git("branch", "--move", "main", "master")
        self.assertEqual(self.parse_of("@merge-base"), 1001)

    def test_no_recorded_ancestor(self):
        self.add(1010, "--suite", "new")
        self.assertIn("no commit is recorded", self.gate("@merge-base", "--suite", "new", status=2).stderr)
        self.gate("@merge-base", "--suite", "new", *PASS_MISSING)

    def test_a_shallow_clone_never_passes(self):
        self.git("checkout", "main")
        for name, *options in (
            ("a", "--depth=1"),
            ("b", "--depth=1", "--no-single-branch"),
            ("c", "--depth=3", "--no-single-branch"),
        ):
            self.enter_clone(name, "--branch=topic", *options)
            message = self.gate("@merge-base", *self.store, *PASS_MISSING, status=2).stderr
            self.assertIn("shallow", message)
            self.assertIn("fetch-depth: 0", message)
        self.git("fetch", "--deepen=2")
        self.assertEqual(self.parse_of("@merge-base", *self.store), 1001)

    def test_a_pull_request_without_its_target_branch(self):
        self.git("checkout", "-b", "trial", "main")
        self.git("merge", "topic", "--message", "trial")
        self.enter_clone("runner", "--depth=2", "--branch=trial")
        github = {
            "GITHUB_SHA": self.git("rev-parse", "HEAD"),
            "GITHUB_REF": "refs/pull/7/merge",
            "GITHUB_BASE_REF": "main",
        }
        self.assertEqual(self.parse_of("@merge-base", *self.store, env=github), 1004)
        self.enter_clone("gitlab", "--single-branch", "--branch=topic")
        gitlab = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_DIFF_BASE_SHA": self.main[3]}
        self.assertEqual(self.parse_of("@merge-base", *self.store, env=gitlab), 1001)

    def test_the_window_keeps_to_the_line_of_ancestry(self):
        files = {record["commit"]: self.folder / record["files"][0] for record in self.records()}
        files[self.main[4]].write_bytes(b"")
        self.gate("@HEAD~1")
        files[self.main[0]].write_bytes(b"")
        self.assertIn(files[self.main[0]].name, self.gate("@HEAD~1", status=2).stderr)


class StoreInGit(Repository):
    def test_two_branches_merge(self):
        first = self.commit("first")
        self.add(1000)
        self.add(999, "--commit", "ancient", "--time", "2020-01-01")
        self.profgate("baseline", "pin", "release", "HEAD")
        self.commit_store("store")
        for parse, branch in ((1001, "left"), (1002, "right")):
            self.git("checkout", "-b", branch, "main")
            self.commit(branch)
            self.add(parse)
            self.add(1010, "--commit", first)
            self.profgate("baseline", "pin", "release", "HEAD")
            self.profgate("baseline", "pin", branch, "HEAD")
            self.profgate("baseline", "prune", "--older-than", "2021-01-01")
            self.commit_store(branch)
        self.git("merge", "left", "--message", "merge")
        self.profgate("baseline", "verify")
        self.assertEqual([record["runs"] for record in self.records()], [2, 1, 1])
        self.assertEqual([self.parse_of(pin) for pin in ("@left", "@right", "@release")], [1001, 1002, 1002])

    def test_a_crlf_checkout(self):
        self.commit("first")
        self.add(1000)
        self.profgate("baseline", "pin", "release", "HEAD")
        self.write("baselines/.gitattributes", "* text\n")
        self.commit_store("store")
        self.enter_clone("windows", "--config", "core.autocrlf=true")
        self.assertIn("text: unset", self.git("check-attr", "text", self.records()[0]["files"][0]))
        self.assertTrue(any(content.endswith(b"\r\n") for content in self.files().values()))
        self.profgate("baseline", "verify")
        self.assertEqual(self.parse_of("@release"), 1000)
