"""The Action, running `check`."""

import hashlib
import json
import re
from pathlib import Path

from check_support import BENCH, COMMAND
from ci_support import ARTIFACT_URL, HARMLESS, HOSTILE, SLOWER, Project, costs, obeyed_commands

SECTIONS = "".join(f"[benchmark {name}]\nrecord = sh bench.sh {{out}} {name}\n" for name in ("costs", "more"))
# Names its source as Python does, from the folder where it runs. The cost is the number in that file.
RELATIVE = "printf 'events: Ir\\nfl=bench.py\\nfn=parse\\n1 %s\\n' $(cat bench.py weight | tr -dc 0-9) >{out}"


def base_of(run):
    return re.search(r"the base is (\w+)", run.log)[1]


def files_of(snapshot):
    return {
        path: content for path, content in snapshot.items() if not re.search(r"/\.git/(objects/|shallow)", str(path))
    }


class Verdicts(Project):
    def test_a_regression_fails_and_is_reported_everywhere(self):
        job = self.pull_request(SLOWER)
        before = self.snapshot(job.clone)
        run = self.run_action(job, 1, runs="")
        self.assertEqual((run.outputs["verdict"], run.outputs["status"]), ("fail", "1"))
        self.assertEqual(json.loads(Path(run.outputs["json"]).read_text())["findings"][0]["function"], "parse")
        self.assertIn(Path(run.outputs["html"]).name, run.uploads["profgate-default"])
        self.assertRegex(run.summary, r"^### .*FAIL.*parse")
        self.assertIn(f"({ARTIFACT_URL})", run.summary)
        self.assertEqual(self.api.bodies(), [f"<!-- profgate suite=default -->\n{run.summary}"])
        commands = obeyed_commands(run.log)
        self.assertTrue(any(line.startswith("::error ") and "parse" in line for line in commands), commands)
        self.assertEqual(files_of(self.snapshot(job.clone)), files_of(before))
        left = {path.name for path in Path(job.env["RUNNER_TEMP"]).iterdir()}
        self.assertEqual(left, {"profgate-reports", "profgate-runs"})
        self.profgate("gate", Path(run.outputs["runs"], "base"), Path(run.outputs["runs"], "head"), status=1)

    def test_sections_need_no_input_and_share_one_comment(self):
        self.commit("main", self.first, {"profgate.ini": SECTIONS, "more": "sort 1000\nmix 9000\n"})
        run = self.run_action(
            self.pull_request(SLOWER | {"more": "sort 5000\nmix 9000\n"}), 1, record="", runs="", args=""
        )
        (comment,) = self.api.bodies()
        for name, function in (("costs", "parse"), ("more", "sort")):
            self.assertIn(function, comment)
            self.assertRegex(run.log, f"(?m)^::error file={name},line=1,.*{function}")

    def test_annotations_lead_from_the_top_of_the_repository(self):
        files = {"bench.py": "other = 0\n", "svc/bench.py": "def parse():\n    work(1000)\n", "svc/weight": ""}
        tip = self.commit("main", self.first, files)
        inputs = {"working_directory": "svc", "record": RELATIVE}
        job = self.pull_request({"bench.py": "other = 1\n", "svc/bench.py": "def parse():\n    work(9000)\n"})
        self.assertIn("::error file=svc/bench.py,line=2,", self.run_gate(job, 1, **inputs).log)
        self.run_gate(self.push(tip), 0, mode="store", **inputs)
        self.assertIn("::error file=svc/bench.py,", self.run_gate(job, 1, mode="store", **inputs).log)

    def test_inconclusive_keeps_its_status_and_the_policy_decides(self):
        job = self.pull_request({"lenient.ini": "[gate]\non_inconclusive = pass\n"})
        few = "echo 'main;parse 3' >{out}"
        self.assertEqual(self.run_gate(job, 3, record=few).outputs["verdict"], "inconclusive")
        run = self.run_gate(job, 0, record=few, args="--warmup 0 --hide '$(touch pwned)'", config="lenient.ini")
        self.assertEqual(run.outputs["verdict"], "inconclusive")
        self.assertEqual(list(self.folder.rglob("pwned")), [])

    def test_an_error_replaces_an_earlier_pass_without_quoting_the_log(self):
        job = self.pull_request(HARMLESS)
        self.upload_fails = True
        self.assertEqual(self.run_action(job, 0).outputs["verdict"], "pass")
        self.assertNotIn("Full report", self.api.bodies()[0])
        for inputs in ({"build": "echo hush$((6*7)) >&2; exit 1"}, {"record": "echo hush$((6*7)) >&2; false {out}"}):
            run = self.run_action(job, 2, **inputs)
            self.assertEqual((run.outputs["verdict"], run.outputs["html"], run.uploads), ("error", "", {}))
            self.assertIn("hush42", run.log)
            (comment,) = self.api.bodies()
            self.assertIn("ERROR", comment)
            self.assertNotIn("hush42", comment)

    def test_a_status_without_a_report_is_no_verdict(self):
        job = self.pull_request(HARMLESS)
        for status in (0, 1):
            run = self.run_gate(job, 2, program=self.script("odd", f"echo ::error::x; exit {status}"))
            self.assertIn("no report to match", run.report)
            self.assertIn("\n::error::x\n", run.log)
            self.assertNotIn("::error::x", obeyed_commands(run.log))
        self.assertIn("the input program ", self.run_gate(job, 2, program="no-such-program").report)

    def test_bad_inputs_are_named(self):
        job = self.pull_request(HARMLESS)
        bad = {"mode": "both", "runs": "0", "suite": "../x", "record": "true", "args": "'", "comment": "no"}
        bad |= {"profiles": "runs", "working-directory": "nowhere", "first-run": "x"}
        job.env |= {"GITHUB_OUTPUT": str(self.folder / "output")}
        for name, value in (bad | {"build": "make"}).items():
            with self.subTest(name):
                status, log = self.call_script("gate.py", job, {f"PROFGATE_{name.upper().replace('-', '_')}": value})
                self.assertEqual(status, 2)
                self.assertIn(f"::error title=profgate::the input {name} ", log)


class Bases(Project):
    def test_each_side_is_built_in_its_folder_and_the_base_is_the_targets_tip(self):
        tip = self.commit("main", self.first, SLOWER)
        job = self.pull_request(HARMLESS, fork_point=self.first)
        self.commit("main", tip, {"later": ""})
        job.env["LOG"] = str(self.folder / "log")
        build = 'words=(is bash)\necho "$PROFGATE_SIDE" >built\ncp "$PROFGATE_HEAD_DIR/README" copied'
        record = f'echo $PROFGATE_SIDE $(cat built copied; git rev-parse HEAD) >>"$LOG"; {COMMAND}'
        self.run_gate(job, 0, build=build, record=record)
        seen = set((self.folder / "log").read_text().splitlines())
        self.assertEqual(seen, {f"base base words{tip}", f"head head words{job.commit}"})

    def test_a_push_to_main_is_compared_with_what_came_before(self):
        self.assertIn("nothing to compare", self.run_gate(self.push(self.first), 2).report)
        tip = self.commit("main", self.commit("main", self.first, SLOWER), HARMLESS)
        self.run_gate(self.push(tip, before=self.first), 1)

    def test_a_merge_queue_names_its_base(self):
        ahead = self.commit("ahead", self.first, SLOWER)
        event = {"merge_group": {"base_sha": ahead, "base_ref": "refs/heads/main"}}
        commit = self.commit("queue", ahead, HARMLESS)
        self.run_gate(self.github("merge_group", "refs/heads/queue", commit, event), 0)

    def test_a_request_is_never_compared_with_itself(self):
        job = self.pull_request(SLOWER)
        job.clone = self.check_out(self.first)
        self.assertIn("without the request's changes", self.run_gate(job, 2).report)
        job.env["GITHUB_EVENT_NAME"] = "pull_request_target"
        self.assertIn("use pull_request", self.run_gate(job, 2).report)

    def test_no_base_is_no_pass_unless_asked_for(self):
        job = self.pull_request({"new/bench.sh": BENCH, "new/costs": costs(1)})
        self.assertIn("first-run: pass", self.run_gate(job, 2, working_directory="new").report)
        run = self.run_gate(job, 0, working_directory="new", first_run="pass")
        self.assertEqual(run.outputs["verdict"], "skipped")
        self.assertRegex(run.log, "::warning .*nothing was compared.*has no folder new")


class Checkouts(Project):
    """The base gets what actions/checkout gave the head."""

    def test_submodules_with_ssh_addresses_come_over_http(self):
        self.over_http()
        library = self.remote.with_name("library.git")
        self.git("init", "--bare", "--template=", "--initial-branch=main", library)
        old = self.commit("main", None, {"costs": costs(100000)}, repository=library)
        new = self.commit("main", old, SLOWER, repository=library)
        addresses = {"kept": "git@127.0.0.1:team/library.git", "gone": "../library.git", "empty": "../none.git"}
        modules = "".join(f'[submodule "{name}"]\npath = {name}\nurl = {url}\n' for name, url in addresses.items())
        self.commit("main", self.first, {".gitmodules": modules} | dict.fromkeys(addresses, (old,)))
        job = self.pull_request({"kept": (new,), "gone": None})
        self.git("clone", "--depth=1", library.as_uri(), "kept", cwd=job.clone)
        self.git("remote", "set-url", "origin", addresses["kept"], cwd=job.clone / "kept")
        build = "[ $PROFGATE_SIDE = head ] || ls gone/costs"
        self.run_gate(job, 1, build=build, record="sh bench.sh {out} kept/costs")

    def test_lfs_files_are_pointers_on_both_sides_or_on_neither(self):
        def pointer(text):
            name = hashlib.sha256(text.encode()).hexdigest()
            self.write(self.remote / "lfs" / "objects" / name[:2] / name[2:4] / name, text)
            return f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize {len(text)}\n"

        self.git("lfs", "install", "--skip-repo", cwd=self.folder)
        self.env["GIT_LFS_SKIP_SMUDGE"] = "1"
        files = {".gitattributes": "*.bin filter=lfs\n", "a.bin": pointer("old\n"), "b.bin": pointer("large\n")}
        self.commit("main", self.first, files)
        job = self.pull_request({"a.bin": pointer("new\n")})
        del self.env["GIT_LFS_SKIP_SMUDGE"]
        build = f'echo $(head -qc 3 a.bin; echo; head -qc 3 b.bin) >"{self.folder}/$PROFGATE_SIDE"'
        for expected in (["ver ver\n", "ver ver\n"], ["old ver\n", "new ver\n"]):
            self.run_gate(job, 0, build=build)
            self.assertEqual([(self.folder / side).read_text() for side in ("base", "head")], expected)
            self.git("lfs", "pull", "--include=a.bin", self.remote.as_uri(), cwd=job.clone)


class HostileNames(Project):
    main = HOSTILE

    def test_a_shallow_branch_finds_a_distant_merge_base(self):
        fork = tip = head = self.commit(self.main, self.first, HARMLESS)
        for step in range(2):
            tip = self.commit(self.main, tip, {"a": str(step)})
            head = self.commit(f"{HOSTILE}2", head, {"b": str(step)} | SLOWER)
        self.assertEqual(base_of(self.run_action(self.push(head, f"{HOSTILE}2"), 1)), fork[:12])
        self.assertEqual(self.api.calls, [])
        self.assertEqual(list(self.folder.rglob("pwned")), [])
