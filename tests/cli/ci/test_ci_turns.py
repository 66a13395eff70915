"""The Action, recording base and head in the same job."""

import json
from pathlib import Path

from ci_support import ARTIFACT_URL, BENCH, HARMLESS, HOSTILE, SLOWER, Project, costs, obeyed_commands

# A build that leaves word of the commit that it was given.
TELL = 'git rev-parse HEAD >"$PROFGATE_HEAD_DIR/../$PROFGATE_SIDE"'


def built_commit(job, side):
    return (job.clone.parent / side).read_text().strip()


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
        self.assertEqual(self.snapshot(job.clone), before)
        left = {path.name for path in Path(job.env["RUNNER_TEMP"]).iterdir()}
        self.assertEqual(left, {"profgate-reports", "profgate-runs"})
        self.profgate("gate", Path(run.outputs["runs"], "base"), Path(run.outputs["runs"], "head"), status=1)

    def test_a_harmless_change_passes_though_the_upload_fails(self):
        self.upload_fails = True
        run = self.run_action(self.pull_request(HARMLESS), 0)
        self.assertEqual(run.outputs["verdict"], "pass")
        self.assertNotIn("Full report", self.api.bodies()[0])

    def test_inconclusive_keeps_its_status_and_the_policy_decides(self):
        job = self.pull_request({"lenient.ini": "[gate]\non_inconclusive = pass\n"})
        few = "echo 'main;parse 3' >{out}"
        self.assertEqual(self.run_gate(job, 3, record=few, runs=1).outputs["verdict"], "inconclusive")
        run = self.run_gate(job, 0, record=few, runs=1, config="lenient.ini")
        self.assertEqual(run.outputs["verdict"], "inconclusive")

    def test_args_are_split_but_not_expanded(self):
        job = self.pull_request(SLOWER)
        self.run_gate(job, 0, args="--drop 'parse' --hide '$(touch pwned)'")
        self.assertEqual(list(self.folder.rglob("pwned")), [])

    def test_an_error_replaces_an_earlier_pass_without_quoting_the_log(self):
        job = self.pull_request(HARMLESS)
        self.run_action(job, 0)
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

    def test_bad_inputs_are_named(self):
        job = self.pull_request(HARMLESS)
        bad = {"mode": "both", "runs": "0", "suite": "../x", "record": "true", "args": "'", "comment": "no"}
        bad |= {"profiles": "runs", "program": "no-such-program", "working-directory": "nowhere", "first-run": "x"}
        for name, value in bad.items():
            with self.subTest(name):
                self.assertIn(f"::error title=profgate::the input {name} ", self.run_gate(job, 2, **{name: value}).log)


class Bases(Project):
    def test_each_side_is_built_in_its_folder_and_the_base_is_the_targets_tip(self):
        tip = self.commit("main", self.first, SLOWER)
        job = self.pull_request(HARMLESS, fork_point=self.first)
        self.commit("main", tip, {"later": ""})
        self.run_gate(job, 0, build=f"{TELL}\ncp bench.sh built.sh", record='sh built.sh "{out}"')
        self.assertEqual((built_commit(job, "base"), built_commit(job, "head")), (tip, job.commit))

    def test_a_shallow_branch_finds_a_distant_merge_base(self):
        fork = tip = head = self.commit("main", self.first, HARMLESS)
        for step in range(3):
            tip, head = self.commit("main", tip, {"a": str(step)}), self.commit("topic", head, {"b": str(step)})
        job = self.push(head, "topic")
        self.run_action(job, 0, build=TELL)
        self.assertEqual(built_commit(job, "base"), fork)
        self.assertEqual(self.api.calls, [])

    def test_a_push_to_main_is_compared_with_what_came_before(self):
        self.assertEqual(self.run_gate(self.push(self.first), 0).outputs["verdict"], "skipped")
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

    def test_a_new_folder_is_a_first_run(self):
        job = self.pull_request({"new/bench.sh": BENCH, "new/costs": costs(1)})
        self.assertEqual(self.run_gate(job, 0, working_directory="new").outputs["verdict"], "skipped")
        self.run_gate(job, 2, working_directory="new", first_run="fail")

    def test_a_new_benchmark_can_run_on_both_sides(self):
        job = self.pull_request({"new.sh": BENCH} | SLOWER)
        self.assertIn("$PROFGATE_HEAD_DIR", self.run_gate(job, 2, record="sh new.sh {out}").report)
        self.run_gate(job, 1, record='sh "$PROFGATE_HEAD_DIR/new.sh" {out}')

    def test_the_base_has_tags_and_submodules_if_the_checkout_has(self):
        library = self.remote.with_name("library.git")
        self.git("init", "--bare", "--template=", "--initial-branch=main", library)
        pinned = self.commit("main", None, {"part": ""}, repository=library)
        modules = f'[submodule "library"]\npath = library\nurl = {library.as_uri()}\n'
        self.git("tag", "v1", self.first)
        self.commit("main", self.first, {".gitmodules": modules, "library": (pinned,)})
        job = self.pull_request(HARMLESS)
        job.clone = self.check_out(job.commit, shallow=False)
        self.git("submodule", "update", "--init", cwd=job.clone)
        self.run_gate(job, 0, build="git describe --tags; ls library/part")


class HostileNames(Project):
    main = HOSTILE

    def test_branch_names_stay_text(self):
        self.run_gate(self.push(self.commit(f"{HOSTILE}2", self.first, SLOWER), f"{HOSTILE}2"), 1)
        self.assertEqual(list(self.folder.rglob("pwned")), [])
