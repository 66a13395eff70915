"""The Action, the template, the scripts, the examples and the docs agree on the inputs."""

import re

from ci_support import action, fill_inputs, read_yaml, template
from support import ROOT, Case

SCRIPTS = "".join(path.read_text() for path in (ROOT / "ci" / "scripts").glob("*.py"))
DOCS = (ROOT / "docs" / "ci.md").read_text()
ONLY_GITLAB = {"source", "ref", "stage"}


def variable(name):
    return "PROFGATE_" + name.upper().replace("-", "_")


def mappings(value):
    """Every mapping within `value`."""
    children = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    return [value] * isinstance(value, dict) + [found for child in children for found in mappings(child)]


class Wiring(Case):
    def setUp(self):
        super().setUp()
        self.steps = action()["runs"]["steps"]
        self.gitlab_inputs, jobs = template()
        (self.job,) = jobs.values()
        self.shared = set(action()["inputs"]) - {"token"}

    def test_the_scripts_read_exactly_the_inputs(self):
        read = set(re.findall(r'\b(?:given|choice)\("([a-z-]+)"', SCRIPTS))
        self.assertEqual(read - {"report-url", "retry-seconds"}, self.shared)

    def test_the_action_passes_each_input(self):
        expected = {variable(name): f"${{{{ inputs.{name} }}}}" for name in action()["inputs"]}
        self.assertEqual(self.steps[0]["env"], expected)

    def test_the_template_passes_each_input_unexpanded(self):
        names = set(self.gitlab_inputs) - {"stage"}
        expected = {variable(name): {"value": f"$[[ inputs.{name} ]]", "expand": False} for name in names}
        self.assertEqual(self.job["variables"], expected)

    def test_both_have_the_same_inputs_and_defaults(self):
        self.assertEqual(set(self.gitlab_inputs), self.shared | ONLY_GITLAB)
        for name in self.shared:
            self.assertEqual(self.gitlab_inputs[name]["default"], action()["inputs"][name]["default"], name)

    def test_nothing_is_pasted_into_a_shell_line(self):
        for line in [step.get("run", "") for step in self.steps] + self.job["script"]:
            self.assertNotRegex(line, r"\$\{\{|\$\[\[|\beval\b")

    def test_the_scripts_know_no_address(self):
        self.assertNotRegex(SCRIPTS + "".join(self.job["script"]), r"://\w")

    def test_the_docs_list_every_input_and_output(self):
        listed = set(re.findall(r"`([a-z-]+)`", "".join(re.findall(r"(?m)^\| `[^|]*\|", DOCS))))
        self.assertLessEqual({*action()["inputs"], *action()["outputs"], *ONLY_GITLAB}, listed)

    def test_examples_give_real_inputs(self):
        texts = [path.read_text() for path in (ROOT / "ci" / "examples").glob("*.yml")]
        texts += re.findall(r"(?s)```yaml\n(.*?)```", DOCS)
        uses = []
        for found in mappings(read_yaml("\n---\n".join(texts))):
            if "/profgate/" in found.get("uses", ""):
                uses.append(fill_inputs(action()["inputs"], found.get("with", {})))
            if "/profgate/" in found.get("remote", ""):
                uses.append(fill_inputs(self.gitlab_inputs, found["inputs"]))
        self.assertGreaterEqual(len(uses), len(texts))
        for inputs in uses:
            self.assertRegex(inputs["record"], r"^$|\{out\}|\$\{\{ env\.")
