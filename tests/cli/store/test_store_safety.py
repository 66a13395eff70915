"""Slips that must neither spoil a record nor lose one."""

from store_support import StoreCase, folded


class EditedTree(StoreCase):
    def setUp(self):
        super().setUp()
        self.write("src/app.c", "1")
        self.write("run.folded", folded(1))
        self.git("init", "--initial-branch=main")
        self.add(900, "--commit", "old", "--time", "2020-01-01")
        self.git("add", ".")
        self.git("commit", "--message=one")

    def test_an_edited_tree_is_not_its_commit(self):
        self.write("src/app.c", "2")
        for _ in ("edited", "staged"):
            self.assertIn("src/app.c has uncommitted changes", self.add(1000, status=2).stderr)
            self.git("add", ".")
        self.assertEqual(self.commits(), ["old"])
        self.add(1000, "--commit", "HEAD")
        self.assertEqual(self.parse_of("@HEAD"), 1000)

    def test_the_runs_the_store_and_new_files_are_no_edit(self):
        self.write("run.folded", folded(1000))
        self.write("build/app", "new")
        self.profgate("baseline", "prune", "--keep", 0)
        self.profgate("baseline", "add", "run.folded")
        self.assertEqual(self.commits(), [self.git("rev-parse", "HEAD")])


class Latest(StoreCase):
    def test_another_topic_is_no_baseline(self):
        self.git("init", "--initial-branch=main")
        self.git("commit", "--allow-empty", "--message=one")
        self.add(1000)
        self.git("checkout", "-b", "slow")
        self.git("commit", "--allow-empty", "--message=two", date="2026-03-02T10:00:00Z")
        self.add(3000)
        self.git("commit", "--allow-empty", "--amend", "--message=again", date="2026-03-02T11:00:00Z")
        self.assertEqual(self.parse_of("@latest"), 3000)
        self.git("checkout", "-b", "mine", "main")
        self.assertEqual(self.parse_of("@latest"), 1000)


class Pruning(StoreCase):
    def setUp(self):
        super().setUp()
        for day, commit in enumerate(("main-1", "main-2", "topic-1", "topic-2"), 1):
            self.add(1000 + day, "--commit", commit, "--branch", commit[:-2], "--time", f"2020-01-0{day}")

    def test_keep_counts_within_each_branch(self):
        self.profgate("baseline", "prune", "--keep", 1)
        self.assertEqual(self.commits(), ["main-2", "topic-2"])

    def test_age_alone_leaves_the_target_branch_a_baseline(self):
        self.profgate("baseline", "prune", "--older-than", "1d")
        self.assertEqual(self.commits(), ["main-2"])
