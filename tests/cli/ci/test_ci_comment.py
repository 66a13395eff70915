"""The one comment, and an API that misbehaves."""

import time

from ci_server import BOT, TOKEN
from ci_support import HARMLESS, SLOWER, Project

MARKER = "<!-- profgate suite=default -->\n"
WRITES = "(POST|PATCH|PUT) .*(comments|notes)"


class Comments:
    """What holds on both services. `publish` posts a report that a gate has left."""

    def publish(self, text="report", suite="default", **variables):
        self.write(f"{self.reports}/profgate-reports/{suite}/report.md", text)
        status, log = self.call_script("publish.py", self.job, variables | {"PROFGATE_SUITE": suite})
        self.assertEqual(status, 0, log)
        return log

    def texts(self):
        return [body.split("\n")[1] for body in self.api.bodies()]

    def test_each_suite_keeps_one(self):
        for text, suite in (("a", "default"), ("b", "default-2"), ("c", "default")):
            self.publish(text, suite)
        self.assertEqual(self.texts(), ["c", "b"])

    def test_only_its_own_is_found_among_pages_of_others(self):
        others = [("visitor", MARKER + "copied"), (None, MARKER + "deleted account"), (BOT, f"quoted:\n{MARKER}")] * 40
        own = [self.api.add(*comment) for comment in [*others, (BOT, MARKER + "old"), *others]][len(others)]
        self.publish("new")
        self.assertTrue(self.api.comments.pop(own)[1].startswith(MARKER + "new"))
        self.assertEqual(self.api.bodies(), [body for _, body in others * 2])

    def test_a_double_is_removed(self):
        for _ in range(2):
            self.api.add(BOT, MARKER + "old")
        self.publish("new")
        self.assertEqual(self.texts(), ["new"])

    def test_passing_faults_are_retried_and_make_no_double(self):
        self.api.fail("GET .*page", 403, headers={"Retry-After": "0"}, times=1)
        self.api.fail("GET .*page", 0, times=1)
        self.api.fail(WRITES, 502, times=1, takes_effect=True)
        self.assertIn("up to date", self.publish())
        self.assertEqual(self.texts(), ["report"])

    def test_nothing_is_written_unless_the_whole_list_was_read(self):
        for _ in range(101):
            self.api.add("visitor", "\nwords")
        for answer in ((500,), (200, b"<html>"), (200, b'{"a": 1}'), (302, b"", {"Location": f"{self.api.url}/moved"})):
            self.api.faults.clear()
            self.api.fail("page=2", *answer)
            self.assertIn("missing or out of date", self.publish())
        self.assertEqual(self.texts(), ["words"] * 101)
        self.assertNotIn("GET /moved", self.api.calls)

    def test_no_call_without_a_token_an_address_or_the_wish(self):
        self.assertIn("no comment without", self.publish(PROFGATE_TOKEN=""))
        self.assertIn("is not set", self.publish(GITHUB_API_URL="", CI_API_V4_URL=""))
        self.publish(PROFGATE_COMMENT="false")
        self.assertEqual(self.api.calls, [])


class OnGitHub(Comments, Project):
    def setUp(self):
        super().setUp()
        self.job = self.pull_request(SLOWER)
        self.reports = self.job.env["RUNNER_TEMP"]
        self.job.env |= {"PROFGATE_TOKEN": TOKEN, "GITHUB_STEP_SUMMARY": str(self.folder / "summary")}

    def test_a_read_only_token_leaves_the_summary_and_the_verdict(self):
        self.api.fail(WRITES, 403)
        run = self.run_action(self.job, 1)
        self.assertIn("parse", run.summary)
        self.assertIn("::notice title=profgate::the token may not comment", run.log)
        self.assertEqual(sum(call.startswith("POST /repos") for call in self.api.calls), 1)

    def test_a_rate_limit_is_waited_out_and_the_pass_replaced(self):
        self.api.add(BOT, MARKER + "PASS")
        reset = int(time.time()) + 1
        used_up = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(reset)}
        self.api.fail("graphql", 200, {"errors": [{"type": "RATE_LIMITED"}]}, used_up, times=1)
        self.api.fail("GET .*page", 403, {"message": "You have exceeded a secondary rate limit."}, times=1)
        self.api.fail(WRITES, 403, headers=used_up, times=1)
        self.publish("FAIL")
        self.assertEqual(self.texts(), ["FAIL"])
        self.assertGreaterEqual(time.time(), reset)

    def test_a_long_rate_limit_is_no_missing_permission(self):
        self.api.fail("", 403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": int(time.time()) + 3000})
        self.assertRegex(self.publish(), "::warning .*out of date.*rate limit")
        self.assertEqual(len(self.api.calls), 1)

    def test_a_broken_api_changes_no_verdict(self):
        self.api.fail("", 503)
        run = self.run_action(self.pull_request(HARMLESS), 0)
        self.assertIn("::warning title=profgate::the comment is missing", run.log)


class OnGitLab(Comments, Project):
    def setUp(self):
        super().setUp()
        self.job = self.merge_request(HARMLESS)
        self.reports = self.job.clone
