"""What `check` takes for the base and the head, in every kind of checkout."""

import shutil

from check_support import COMMAND, SLOW, CheckCase


class Sides(CheckCase):
    def test_an_uncommitted_edit_fails_and_a_comment_passes(self):
        self.write("notes", "words")
        self.assertEqual(self.check()["warnings"], [])
        self.write("costs", SLOW)
        self.assertEqual(self.assert_blames_parse()["findings"][0]["file"], "costs")

    def test_the_base_is_the_merge_base(self):
        self.git("switch", "main")
        self.write("costs", "parse 1500\nsort 5000\n")
        self.commit()
        self.git("switch", "change")
        self.write("costs", SLOW)
        self.commit()
        self.assert_blames_parse()
        self.assertEqual(self.check("--base", "main", status=1)["findings"][0]["function"], "sort")
        self.git("branch", "--move", "main", "master")
        self.git("switch", "--detach")
        self.assert_blames_parse()

    def test_no_change_at_all_is_pointed_out(self):
        self.assertIn("--base HEAD~", self.check()["warnings"][0])

    def test_untracked_files_count_and_deleted_and_ignored_ones_do_not(self):
        self.write("gone", "")
        self.write(".gitignore", "ignored\n")
        self.commit_to_main()
        (self.folder / "gone").unlink()
        self.write("ignored", "")
        self.write("new", "").chmod(0o755)
        self.check("--build", 'echo * >>"$LOG"; test ! -e new || test -x new')
        self.assertEqual(self.logged(), ["bench.sh costs new", "bench.sh costs gone"])

    def test_edits_that_git_was_told_to_overlook_count(self):
        for flag in ("assume-unchanged", "skip-worktree"):
            with self.subTest(flag):
                self.git("update-index", f"--{flag}", "costs")
                self.write("costs", SLOW)
                self.assert_blames_parse()
                self.git("update-index", f"--no-{flag}", "costs")

    def test_the_repository_is_left_as_it_was(self):
        self.write("costs", "stashed 1\n")
        self.git("stash")
        self.write("staged", "one")
        self.git("add", "staged")
        self.git("update-index", "--split-index")
        self.git("config", "core.splitIndex", "true")
        self.write("staged", "two")
        self.write("untracked", "three")
        self.write("costs", SLOW)
        hook = self.write(".git/hooks/post-index-change", '#!/bin/sh\necho hook >>"$LOG"\n')
        hook.chmod(0o755)

        def everything():
            return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

        before = everything()
        self.assert_blames_parse("--build", "git add --all; git tag mine; touch built")
        as_in_a_hook = {"GIT_DIR": str(self.folder / ".git"), "GIT_INDEX_FILE": str(self.folder / ".git/index")}
        self.assert_blames_parse("--build", "git add --all; git tag mine", env=as_in_a_hook)
        self.assertEqual(everything(), before)
        self.assertEqual(self.logged(), [])

    def test_a_build_can_ask_git_for_the_version(self):
        self.git("tag", "--annotate", "--message", "One", "v1")
        self.write("costs", SLOW)
        self.assert_blames_parse("--build", 'git describe --dirty >>"$LOG"')
        self.assertEqual(self.logged(), ["v1-dirty", "v1"])

    def test_mistakes_have_their_remedy(self):
        self.assertIn('git knows no commit "nope"', self.refusal("check", "--base", "nope", COMMAND))
        self.assertIn("profgate init", self.refusal("check"))
        self.git("branch", "--move", "main", "trunk")
        self.assertIn("--target-branch", self.refusal("check", COMMAND))
        self.check("--target-branch", "trunk")
        self.git("switch", "--orphan", "empty")
        self.assertIn("no commit yet", self.refusal("check", COMMAND))
        shutil.rmtree(self.folder / ".git")
        self.assertIn("needs git and a working tree", self.refusal("check", COMMAND))


class Checkouts(CheckCase):
    def test_a_subfolder(self):
        for name in ("bench.sh", "costs"):
            self.write(f"svc/{name}", (self.folder / name).read_text())
        self.write("svc/profgate.ini", f"[benchmark one]\nrecord = {COMMAND}\n")
        self.commit_to_main()
        self.write("svc/costs", SLOW)
        self.folder /= "svc"
        self.assertEqual(self.assert_blames_parse()["findings"][0]["file"], "svc/costs")
        self.folder /= "deeper"
        self.folder.mkdir()
        self.assert_blames_parse(command=None)

    def test_a_linked_worktree(self):
        self.git("worktree", "add", "../linked")
        self.folder = self.outside / "linked"
        self.write("costs", SLOW)
        self.assert_blames_parse()

    def test_a_shallow_clone(self):
        self.write("costs", SLOW)
        self.commit()
        self.git("clone", "--depth=1", "--no-single-branch", self.folder.as_uri(), "../clone")
        self.folder = self.outside / "clone"
        self.assertIn("git fetch --unshallow", self.refusal("check", "--target-branch", "main", COMMAND))
        self.assertIn("git fetch --unshallow", self.refusal("check", "--base", "HEAD~", COMMAND))
        self.assert_blames_parse("--base", "origin/main", "--build", "git log")

    def test_a_sparse_checkout_gives_both_sides_every_file(self):
        self.write("data/input", "")
        self.commit_to_main()
        self.git("sparse-checkout", "set", "--sparse-index", "other")
        self.assertFalse((self.folder / "data").exists())
        self.write("costs", SLOW)
        self.assert_blames_parse("--build", "test -e data/input")

    def test_sha256(self):
        shutil.rmtree(self.folder / ".git")
        self.git("init", "-b", "main", "--object-format=sha256")
        self.commit()
        self.write("costs", SLOW)
        self.assert_blames_parse("--build", "git log")

    def test_filters_such_as_lfs_apply_to_both_sides(self):
        self.git("config", "filter.packed.clean", "base64")
        self.git("config", "filter.packed.smudge", "base64 -d")
        self.git("config", "filter.packed.required", "true")
        self.write(".gitattributes", "costs filter=packed\n")
        self.git("add", "--renormalize", "costs")
        self.commit_to_main()
        self.write("costs", SLOW)
        self.assert_blames_parse()
        self.git("config", "filter.packed.smudge", "false")
        self.assertIn("Git LFS", self.refusal("check", "--build", "true", COMMAND))
        self.assertEqual(len(self.snapshots()), 2)


class Submodules(CheckCase):
    command = "sh bench.sh {out} lib/costs"

    def setUp(self):
        super().setUp()
        self.git("clone", ".", "../library")
        self.git("submodule", "add", "--name", "library", self.outside / "library", "lib")
        self.commit_to_main()

    def test_an_edit_and_a_new_commit_count(self):
        self.write("lib/costs", SLOW)
        self.assertEqual(self.assert_blames_parse(command=self.command)["findings"][0]["file"], "lib/costs")
        self.commit(cwd=self.folder / "lib")
        self.commit()
        self.assert_blames_parse(command=self.command)

    def test_the_base_keeps_one_that_the_head_replaced(self):
        self.git("rm", "lib")
        self.write("lib/costs", SLOW)
        self.assert_blames_parse(command=self.command)

    def test_one_that_was_never_fetched(self):
        self.git("clone", "--branch", "main", ".", "../clone")
        self.folder = self.outside / "clone"
        self.assertIn("git submodule update", self.check()["warnings"][0])
        self.assertIn("git submodule update", self.refusal("check", "--build", "cat lib/costs", COMMAND))

    def test_one_that_lacks_the_commit_of_the_base(self):
        self.git("update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
        self.git("commit", "-m", "Point elsewhere")
        message = self.refusal("check", "--base", "HEAD", self.command)
        self.assertIn("lib/: the submodule lacks the commit 111111111111; run `git fetch` there", message)
