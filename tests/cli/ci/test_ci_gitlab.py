"""The GitLab template. What it shares with the Action is tested there."""

from xml.etree import ElementTree

from ci_server import JOB_TOKEN
from ci_support import HARMLESS, HOSTILE, SLOWER, Project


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

    def test_a_merged_result_is_compared_with_the_targets_tip(self):
        tip = self.commit(self.main, self.first, SLOWER)
        job = self.merge_request(HARMLESS, fork_point=tip)
        job.env |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": self.first, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": tip}
        self.api.fail("", 500)
        self.run_template(job, 0)

    def test_an_error_shows_in_junit(self):
        run = self.run_template(self.merge_request(SLOWER), 2, build="exit 1")
        self.assertIn("building the head failed", ElementTree.parse(run.junit).find(".//error").text)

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
