"""The Action, keeping a store on a data branch and comparing with it."""

import functools
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ci_server import LOGINS, TOKEN
from ci_support import HARMLESS, HOSTILE, SLOWER, Project
from support import PROFGATE, dump


class Store(Project):
    def setUp(self):
        super().setUp()
        self.store = functools.partial(self.run_gate, mode="store")


class Gating(Store):
    def test_from_the_first_run_to_a_caught_regression(self):
        request = self.pull_request(SLOWER)
        run = self.store(request, 0, first_run="pass")
        self.assertIn("nothing was compared", run.report)
        self.assertRegex(run.log, "::warning .*nothing was compared")
        self.assertIn("first-run: pass", self.store(request, 2).report)
        self.assertNotIn("profgate-data", self.git("branch"))

        push = self.push(self.first)
        before = [self.snapshot(job.clone) for job in (push, request)]
        self.assertEqual(self.store(push, 0, runs="").outputs["verdict"], "recorded")
        self.assertEqual(self.recorded(), [("default", self.first)])
        self.assertEqual(self.git("rev-list", "--count", "profgate-data"), "1")

        run = self.store(request, 1, runs=6)
        report = json.loads(Path(run.outputs["json"]).read_text())
        self.assertEqual(report["findings"][0]["function"], "parse")
        self.assertEqual([side["runs"] for side in report["sides"]], [5, 6])
        self.assertEqual([self.snapshot(job.clone) for job in (push, request)], before)

    def test_a_shallow_clone_finds_the_nearest_record_before_the_merge_base(self):
        self.store(self.push(self.first), 0)
        tip = self.commit("main", self.commit("main", self.first, {"a": ""}), {"b": ""})
        request = self.pull_request(SLOWER)
        self.store(self.push(self.commit("main", tip, SLOWER)), 0)
        run = self.store(request, 1)
        self.assertRegex(run.log, rf"{self.first[:7]}[\s\S]*2\s+commits\s+behind")

    def test_only_an_empty_suite_is_a_first_run(self):
        request = self.pull_request(SLOWER)
        self.store(self.push(self.commit("main", self.first, HARMLESS)), 0)
        self.assertIn("no commit is recorded", self.store(request, 2, first_run="pass").report)
        self.store(request, 0, suite="new", first_run="pass")

    def test_a_remote_that_does_not_answer_is_no_first_run(self):
        request = self.pull_request(SLOWER)
        self.remote.rename(self.folder / "gone")
        self.assertIn("ls-remote failed", self.store(request, 2).report)

    def test_every_dump_of_a_run_is_recorded(self):
        first, end = self.write("first", dump(7, 1, parse=5000)), self.write("end", dump(7, 2, last=True, parse=10))
        record = f"cp '{first}' {{out}}.1; cp '{end}' {{out}}; touch {{out}}.raw"
        run = self.store(self.push(self.first), 0, record=record, runs=1)
        self.assertEqual(self.json("show", run.outputs["runs"])["total"], 5010)

    def test_a_run_may_add_to_the_name_but_must_write(self):
        job = self.push(self.first)
        self.assertIn("wrote no profile", self.store(job, 2, record="true {out}").report)
        for suite, record in (("a", "echo a 1 >{out}.folded"), ("b", "mkdir {out}; echo a 1 >{out}/cpu")):
            self.store(job, 0, suite=suite, record=record, runs=2)
        self.assertEqual(self.recorded(), [("a", self.first), ("b", self.first)])


class Sections(Project):
    def test_a_push_to_the_main_branch_records_a_baseline(self):
        policy = "".join(f"[benchmark {name}]\nrecord = sh bench.sh {{out}} costs\n" for name in ("parse", "other"))
        first = self.commit("main", self.first, {"profgate.ini": policy})
        job, inputs = self.push(first), {"record": "", "args": "--top 3 --benchmark parse --budget 1m"}
        hook = self.script("server/team/app.git/hooks/pre-receive", "exit 1")
        self.assertRegex(self.run_gate(job, 0, **inputs).log, "::warning .*no baseline was recorded.*write access")
        hook.unlink()
        self.assertEqual(self.run_gate(job, 0, **inputs).outputs["verdict"], "recorded")
        second = self.commit("main", first, HARMLESS)
        self.assertNotIn("warning", self.run_gate(self.push(second), 0, **inputs).log)
        self.assertEqual({commit for _, commit in self.recorded()}, {first, second})


class Recording(Store):
    def test_a_daemon_does_not_outlive_its_run(self):
        pids = self.folder / "pids"
        daemon = f"setsid sh -c 'sleep 60 & echo $! >>{pids}; wait' >/dev/null 2>&1 &"
        record = f"{daemon} until [ -s {pids} ]; do sleep 0.01; done; echo a 1 >{{out}}"
        self.store(self.push(self.first), 0, record=record)
        self.assertFalse(Path("/proc", pids.read_text().strip()).exists())

    def test_jobs_that_race_all_land(self):
        """Each job waits, with the old tip in hand, until all have it: first with no branch, then with one."""
        commits = [self.first]
        for _ in range(3):
            commits.append(self.commit("main", commits[-1], {}))
        for number, group in enumerate((commits[:2], commits[2:])):
            barrier = self.write(f"barrier{number}", "")
            wait = f"echo >>{barrier}; while [ $(wc -l <{barrier}) -lt 2 ]; do sleep 0.02; done"
            program = self.script("waiting", f'{wait}\nexec "{PROFGATE}" "$@"')
            with ThreadPoolExecutor(2) as pool:
                record = functools.partial(self.store, status=0, program=program, runs=1)
                runs = list(pool.map(record, [self.push(commit) for commit in group]))
            self.assertEqual(sum("trying again" in run.log for run in runs), 1)
        self.assertEqual(self.recorded(), sorted(("default", commit) for commit in commits))
        self.assertEqual(self.git("rev-list", "--count", "profgate-data"), "4")
        self.profgate(
            "baseline", "verify", "--store", self.check_out(self.git("rev-parse", "profgate-data")) / "baselines"
        )

    def test_a_refused_push_is_tried_again_and_then_an_error(self):
        tries = self.write("tries", "")
        self.script("server/team/app.git/hooks/pre-receive", f"echo >>{tries}; [ $(wc -l <{tries}) -gt 4 ]")
        self.assertIn("give the job write access", self.store(self.push(self.first), 2, runs=1).report)
        self.store(self.push(self.first), 0, runs=1)
        self.assertEqual(self.recorded(), [("default", self.first)])

    def test_given_profiles_are_added_once_and_read_as_args_say(self):
        job = self.push(self.commit("main", self.first, {"runs/1": "main;parse 5000\nstray\n"}))
        self.store(job, 2, record="", profiles="runs/*")
        for _ in range(2):
            self.store(job, 0, record="", profiles="runs/*", args="--lenient --top 3 --input-format folded")
        self.assertEqual(self.git("rev-list", "--count", "profgate-data"), "1")

    def test_only_the_main_branchs_own_commit_is_recorded(self):
        other = self.commit("topic", self.first, HARMLESS)
        elsewhere = self.push(self.first)
        elsewhere.clone = self.check_out(other)
        for job in (self.push(other, "topic"), elsewhere):
            self.assertEqual(self.store(job, 0, first_run="pass").outputs["verdict"], "skipped")
        self.store(self.push(other, "topic"), 0, main_branch="topic")
        self.assertEqual(self.recorded(), [("default", other)])

    def test_the_data_branch_is_a_branch_and_holds_no_code(self):
        for name in ("main", "a:refs/heads/main", "*"):
            self.store(self.push(self.first), 2, data_branch=name)
        self.assertEqual(self.git("for-each-ref", "--format=%(objectname)"), self.first)

    def test_the_token_opens_the_remote_and_shows_nowhere(self):
        self.over_http()
        job, trace = self.push(self.first), self.folder / "trace"
        job.env["GIT_TRACE"] = str(trace)
        self.store(job, 2, token="another")
        self.store(job, 0, runs=1, record="env; cat ../tmp*/profgate-*/data/.git/config; sh bench.sh {out} costs")
        self.assertEqual(self.recorded(), [("default", self.first)])
        self.assertIn("remote-http", trace.read_text())
        for secret in (TOKEN, *LOGINS):
            self.assertNotIn(secret, trace.read_text())


class HostileNames(Store):
    main = HOSTILE

    def test_branch_names_stay_text(self):
        self.store(self.push(self.first), 0, data_branch=f"{HOSTILE}2")
        self.assertEqual(self.recorded(f"{HOSTILE}2"), [("default", self.first)])
        self.store(self.pull_request(SLOWER), 1, data_branch=f"{HOSTILE}2")
        self.assertEqual(list(self.folder.rglob("pwned")), [])
