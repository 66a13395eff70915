"""Runs ci/action.yml and ci/gitlab.yml step by step, as the services document it, on a project with a local remote."""

import contextlib
import functools
import io
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from check_support import BENCH, COMMAND
from ci_server import JOB_TOKEN, LOGINS, TOKEN, Server
from support import ENVIRONMENT, PROFGATE, ROOT, Case

TO_JSON = "import json, sys, yaml; json.dump(list(yaml.safe_load_all(sys.stdin)), sys.stdout)"
SCRIPTS = ROOT / "ci" / "scripts"
GIT_CONFIG = """
[uploadpack]
allowFilter = true
[maintenance]
auto = false
[receive]
autoGc = false
[fastimport]
unpackLimit = 0
"""
ARTIFACT_URL = "https://artifacts.invalid/1"
HOSTILE = "-x/$(touch${IFS}pwned)`id`;'\"&|<a>%0A#é"


def costs(parse):
    return f"parse {parse}\nemit 50000\nscan 40000\nload 30000\n"


def quick(given):
    return {"record": COMMAND, "runs": 1, "args": "" if given.get("mode") == "store" else "--warmup 0"} | given


SLOWER = {"costs": costs(1_000_000)}
HARMLESS = {"README": "words"}


@functools.cache
def read_yaml(text):
    """The documents in `text`. Debian installs PyYAML for its own Python, which need not be this one."""
    for python in (sys.executable, "/usr/bin/python3"):
        done = subprocess.run([python, "-c", TO_JSON], input=text, capture_output=True, text=True, check=False)
        if "No module named 'yaml'" not in done.stderr:
            assert done.returncode == 0, done.stderr
            return json.loads(done.stdout)
    raise AssertionError("these tests need PyYAML: apt-get install python3-yaml")


def action():
    return read_yaml((ROOT / "ci" / "action.yml").read_text())[0]


def template():
    header, jobs = read_yaml((ROOT / "ci" / "gitlab.yml").read_text())
    return header["spec"]["inputs"], jobs


def interpolate(value, pattern, look_up):
    if isinstance(value, dict):
        return {interpolate(k, pattern, look_up): interpolate(v, pattern, look_up) for k, v in value.items()}
    if isinstance(value, list):
        return [interpolate(item, pattern, look_up) for item in value]
    return re.sub(pattern, lambda match: look_up(match[1]), value) if isinstance(value, str) else value


def fill_inputs(declared, given):
    given = {name.replace("_", "-"): str(value) for name, value in given.items()}
    assert set(given) <= set(declared), f"no such input: {set(given) - set(declared)}"
    return {name: given[name] if name in given else entry["default"] for name, entry in declared.items()}


def obeyed_commands(log):
    """The lines that GitHub's runner would act on."""
    log = re.sub(r"(?ms)^::stop-commands::(\w+)$.*?^::\1::$", "", log)
    return [line for line in log.splitlines() if line.lstrip().startswith("::") or "##[" in line]


class Project(Case):
    """A remote whose branch `main` has one commit, and the API beside it. Nothing else can be reached."""

    main = "main"
    upload_fails = False
    clock = 1_700_000_000

    def setUp(self):
        super().setUp()
        # Without its site packages, Python starts sooner, and the scripts have only the standard library.
        python = self.script("bin/python3", f'exec "{sys.executable}" -S "$@"')
        self.env = {name: value for name, value in ENVIRONMENT.items() if not name.lower().endswith("_proxy")} | {
            "GIT_CONFIG_GLOBAL": str(self.write("gitconfig", GIT_CONFIG)),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "file",
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "PROFGATE_RETRY_SECONDS": "0.001",
            "PATH": f"{python.parent}:{ENVIRONMENT['PATH']}",
        }
        self.api = Server(self.folder / "server", self.env)
        self.addCleanup(self.api.stop)
        self.server_url = (self.folder / "server").as_uri()
        self.remote = self.folder / "server" / "team" / "app.git"
        self.git("init", "--bare", "--template=", self.remote, cwd=self.folder)
        self.first = self.commit(self.main, None, {"bench.sh": BENCH, "costs": costs(100000)})

    def script(self, name, text):
        path = self.write(name, f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    def git(self, *arguments, cwd=None, stdin=""):
        command, cwd = ["git", *map(str, arguments)], cwd or self.remote
        done = subprocess.run(command, cwd=cwd, env=self.env, input=stdin, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.strip()

    def commit(self, branch, parent, files, merge=None, repository=None):
        """Commits straight into the remote. A file's content may be None, or a tuple of one commit for a submodule."""
        ref = branch if branch.startswith("refs/") else f"refs/heads/{branch}"
        self.clock += 3600
        lines = [f"commit {ref}", f"committer test <test@invalid> {self.clock} +0000", "data 0"]
        lines += [f"{word} {commit}" for word, commit in (("from", parent), ("merge", merge)) if commit]
        lines += [f"D {name}" for name, text in files.items() if text is None]
        for name, text in ((name, text) for name, text in files.items() if text is not None):
            inline = f"100755 inline {name}\ndata {len(str(text).encode())}\n{text}"
            lines.append("M " + (f"160000 {text[0]} {name}" if isinstance(text, tuple) else inline))
        self.git("fast-import", "--quiet", "--force", cwd=repository, stdin="\n".join(lines) + "\n")
        return self.git("rev-parse", ref, cwd=repository)

    def check_out(self, commit, shallow=True):
        """As both services do: one commit, and no branch."""
        clone = Path(tempfile.mkdtemp(dir=self.folder)) / "app"
        self.git("init", "--template=", clone, cwd=self.folder)
        self.git("fetch", "--depth=1" if shallow else "--tags", self.remote.as_uri(), commit, cwd=clone)
        self.git("checkout", "--detach", commit, cwd=clone)
        return clone

    def over_http(self):
        self.server_url = self.api.url
        self.env |= {"GIT_ALLOW_PROTOCOL": "file:http"}

    def github(self, name, ref, commit, event):
        clone = self.check_out(commit)
        event = {"repository": {"default_branch": self.main}} | event
        (clone.parent / "event.json").write_text(json.dumps(event))
        variables = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(ROOT / "ci"),
            "GITHUB_API_URL": self.api.url,
            "GITHUB_GRAPHQL_URL": f"{self.api.url}/graphql",
            "GITHUB_SERVER_URL": self.server_url,
            "GITHUB_REPOSITORY": "team/app",
            "GITHUB_RUN_ID": "99",
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(clone.parent / "event.json"),
            "GITHUB_REF": ref,
            "GITHUB_SHA": commit,
            "GITHUB_BASE_REF": event.get("pull_request", {}).get("base", {}).get("ref", ""),
            "RUNNER_TEMP": tempfile.mkdtemp(dir=clone.parent),
        }
        return SimpleNamespace(clone=clone, commit=commit, env=variables)

    def pull_request(self, files, fork_point=None):
        tip = self.git("rev-parse", f"refs/heads/{self.main}")
        head = self.commit("topic", fork_point or tip, files)
        merge = self.commit("refs/pull/7/merge", tip, files, merge=head)
        event = {"pull_request": {"number": 7, "base": {"ref": self.main}}}
        return self.github("pull_request", "refs/pull/7/merge", merge, event)

    def push(self, commit, branch=None, before="0" * 40):
        return self.github("push", f"refs/heads/{branch or self.main}", commit, {"before": before})

    def shell(self, script, job, env):
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
            cwd=job.clone,
            env=self.env | job.env | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            check=False,
        )
        for secret in (TOKEN, JOB_TOKEN, *LOGINS):
            self.assertNotIn(secret, done.stdout)
        return done

    def call_script(self, name, job, env):
        """The status and the log of one script, run in this process, since starting Python is most of a short step."""
        log, status = io.StringIO(), 0
        with (
            mock.patch.dict(os.environ, self.env | job.env | env, clear=True),
            mock.patch.object(sys, "path", [str(SCRIPTS), *sys.path]),
            contextlib.redirect_stdout(log),
            contextlib.redirect_stderr(log),
        ):
            try:
                runpy.run_path(str(SCRIPTS / name), run_name="__main__")
            except SystemExit as end:
                status = end.code
        for word in ("Traceback", TOKEN):
            self.assertNotIn(word, log.getvalue())
        return status, log.getvalue()

    def run_step(self, step, job, context, run):
        """Returns the step's exit status."""
        condition = re.fullmatch(r"\$\{\{ !cancelled\(\) && (\S+) != '' \}\}", step["if"]) if "if" in step else None
        if not (context.get(condition[1]) if condition else run.status == 0):
            return 0
        step = interpolate(step, r"\$\{\{ (\S+) \}\}", lambda name: context.get(name, ""))
        if "uses" in step:
            run.uploads[step["with"]["name"]] = sorted(path.name for path in Path(step["with"]["path"]).iterdir())
            context[f"steps.{step['id']}.outputs.artifact-url"] = "" if self.upload_fails else ARTIFACT_URL
            return int(self.upload_fails)
        files = {name: job.clone.parent / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        for path in files.values():
            path.write_text("")
        done = self.shell(step["run"], job, step["env"] | {name: str(path) for name, path in files.items()})
        for line in files["GITHUB_OUTPUT"].read_text().splitlines():
            name, value = line.split("=", 1)
            context[f"steps.{step['id']}.outputs.{name}"] = value
        run.log += done.stdout
        run.summary += files["GITHUB_STEP_SUMMARY"].read_text()
        return done.returncode

    def run_gate(self, job, status, **given):
        """Only the Action's first step, which saves time where the summary and the comment do not matter."""
        run = self.run_action(job, status, steps=1, **given)
        run.report = run.outputs["markdown"] and Path(run.outputs["markdown"]).read_text()
        return run

    def run_action(self, job, status, steps=None, **given):
        inputs = fill_inputs(action()["inputs"], {"program": PROFGATE} | quick(given))
        context = {f"inputs.{name}": value.replace("${{ github.token }}", TOKEN) for name, value in inputs.items()}
        run = SimpleNamespace(status=0, log="", summary="", uploads={})
        for step in action()["runs"]["steps"][:steps]:
            step_status = self.run_step(step, job, context, run)
            run.status = run.status or (0 if step.get("continue-on-error") else step_status)
        values = {name: output["value"] for name, output in action()["outputs"].items()}
        run.outputs = interpolate(values, r"\$\{\{ (\S+) \}\}", lambda name: context.get(name, ""))
        self.assertEqual(run.status, status, run.log)
        self.assertNotIn("Traceback", run.log)
        return run

    def gitlab(self, commit, variables):
        clone = self.check_out(commit)
        variables = {
            "GITLAB_CI": "true",
            "CI_API_V4_URL": f"{self.api.url}/api/v4",
            "CI_PROJECT_URL": f"{self.server_url}/team/app",
            "CI_PROJECT_ID": "42",
            "CI_PROJECT_PATH": "team/app",
            "CI_PROJECT_DIR": str(clone),
            "CI_JOB_URL": f"{self.server_url}/team/app/-/jobs/99",
            "CI_JOB_TOKEN": JOB_TOKEN,
            "CI_DEFAULT_BRANCH": self.main,
            "CI_COMMIT_SHA": commit,
            "CI_COMMIT_BEFORE_SHA": "0" * 40,
            "PROFGATE_TOKEN": TOKEN,
        } | variables
        return SimpleNamespace(clone=clone, commit=commit, env=variables)

    def merge_request(self, files, fork_point=None):
        fork_point = fork_point or self.first
        variables = {
            "CI_MERGE_REQUEST_IID": "7",
            "CI_MERGE_REQUEST_PROJECT_ID": "42",
            "CI_MERGE_REQUEST_PROJECT_URL": f"{self.server_url}/team/app",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": self.main,
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": fork_point,
        }
        return self.gitlab(self.commit("topic", fork_point, files), variables)

    @functools.cached_property
    def source(self):
        """A repository of the scripts, in which ci/build only links to the program under test."""
        folder = self.folder / "source"
        shutil.copytree(SCRIPTS, folder / "ci" / "scripts")
        self.write("source/ci/build", f'cd "$(dirname "$0")/.." && mkdir build && ln -s "{PROFGATE}" build/profgate\n')
        self.git("init", "--template=", cwd=folder)
        self.git("add", ".", cwd=folder)
        self.git("-c", "user.name=test", "-c", "user.email=test@invalid", "commit", "-m", "scripts", cwd=folder)
        return folder.as_uri()

    def run_template(self, job, status, **given):
        declared, jobs = template()
        inputs = fill_inputs(declared, {"source": self.source} | quick(given))
        (definition,) = interpolate(jobs, r"\$\[\[ inputs\.(\S+) \]\]", inputs.__getitem__).values()
        variables = {name: entry["value"] for name, entry in definition["variables"].items()}
        done = self.shell("\n".join(definition["script"]), job, variables)
        self.assertEqual(done.returncode, status, done.stdout)
        self.assertNotIn("Traceback", done.stdout)
        artifacts = definition["artifacts"]
        kept = status == 0 or artifacts.get("when") == "always"
        files = sorted(file.name for path in artifacts["paths"] for file in (job.clone / path).glob("*") if kept)
        return SimpleNamespace(log=done.stdout, artifacts=files, junit=job.clone / artifacts["reports"]["junit"])

    def snapshot(self, clone):
        return {path: path.read_bytes() for path in clone.rglob("*") if path.is_file()}

    def recorded(self, branch="profgate-data"):
        """The suite and commit of each record on the data branch."""
        names = self.git("ls-tree", "-r", "--name-only", f"refs/heads/{branch}")
        return sorted(re.findall(r"(?m)^baselines/(.+)/\w+-(\w+)-\w+\.csv\.gz$", names))
