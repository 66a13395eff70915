"""The GitLab template. What it shares with the Action is tested there."""

from xml.etree import ElementTree

from ci_server import JOB_TOKEN
from ci_support import HARMLESS, HOSTILE, SLOWER, Project, template
from support import Case


class Pipelines(Case):
    """GitLab makes a pipeline only if some job that the rules admit is in a stage other than .pre and .post."""

    def pipelines(self, tests_run_in):
        inputs, jobs = template()
        (job,) = jobs.values()
        stage = job["stage"].replace("$[[ inputs.stage ]]", inputs["stage"]["default"])
        holds = {'$CI_PIPELINE_SOURCE == "merge_request_event"': "request", "$CI_COMMIT_BRANCH": "branch"}
        gated = {holds[rule["if"]] for rule in job["rules"]}
        made = tests_run_in | (set() if stage in (".pre", ".post") else gated)
        return made, made & gated

    def test_the_job_joins_each_pipeline_of_the_project_and_makes_none(self):
        for kinds in ({"branch"}, {"request"}, {"branch", "request"}):
            self.assertEqual(self.pipelines(kinds), (kinds, kinds))


class Template(Project):
    main = HOSTILE

    def test_a_regression_fails_with_a_note_and_artifacts(self):
        job = self.merge_request(SLOWER)
        self.commit(self.main, self.first, SLOWER)
        run = self.run_template(job, 1, suite="cpu", runs="")
        self.assertIn("report.html", run.artifacts)
        self.assertIn("parse", ElementTree.parse(run.junit).find(".//testcase[failure]").get("name"))
        (note,) = self.api.bodies()
        self.assertIn("/-/jobs/99/artifacts/file/profgate-reports/cpu/report.html)", note)
        self.assertNotIn("title=", run.log)
        self.assertEqual(self.git("status", "--short", "--", ":!profgate-*", cwd=job.clone), "")

    def test_a_branchs_pipeline_gates_it_and_writes_to_its_request(self):
        variables = {"CI_COMMIT_BRANCH": "topic", "CI_OPEN_MERGE_REQUESTS": "other/app!3,team/app!7"}
        self.run_template(self.gitlab(self.commit("topic", self.first, SLOWER), variables), 1)
        self.assertIn("parse", self.api.bodies()[0])

    def test_a_merged_result_is_compared_with_the_targets_tip(self):
        tip = self.commit(self.main, self.first, SLOWER)
        job = self.merge_request(HARMLESS, fork_point=tip)
        job.env |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": self.first, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": tip}
        self.api.fail("", 500)
        self.run_template(job, 0)

    def test_an_error_shows_in_junit(self):
        run = self.run_template(self.merge_request(SLOWER), 2, build="exit 1")
        self.assertIn("does not build", ElementTree.parse(run.junit).find(".//error").text)

    def test_the_store_is_pushed_over_http_and_serves_a_fork(self):
        self.over_http()
        push = self.gitlab(self.first, {"CI_COMMIT_BRANCH": self.main})
        push.env |= {"CI_JOB_TOKEN": "may-not-push", "PROFGATE_PUSH_TOKEN": JOB_TOKEN}
        self.run_template(push, 0, mode="store", build="env")
        self.assertEqual(self.recorded(), [("default", self.first)])
        job = self.merge_request(SLOWER)
        job.env |= {"CI_PROJECT_URL": f"{self.api.url}/visitor/app", "PROFGATE_TOKEN": ""}
        self.assertIn("no comment without PROFGATE_TOKEN", self.run_template(job, 1, mode="store").log)
        self.assertEqual(list(self.folder.rglob("pwned")), [])
