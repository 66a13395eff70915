"""A repository to check. Its benchmark is a script whose costs are exact, so that no test depends on the clock."""

import signal
import subprocess

from support import ENVIRONMENT, PROFGATE, Case

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]

# Usage: sh bench.sh OUT COSTS, where each line of COSTS is a function and its instructions.
BENCH = r"""
out=$1 costs=$2
{
    printf 'creator: callgrind-3.19.0\nevents: Ir\nfl=%s\n' "$PWD/$costs"
    total=0
    while read -r name cost; do
        printf 'fn=%s\n1 %s\n' "$name" "$cost"
        total=$((total + cost))
    done <"$costs"
    echo "totals: $total"
} >"$out"
"""
COMMAND = "sh bench.sh {out} costs"
# Ends the command that `interrupt` started, once, at a commit with the file `stop`.
STOPPING_BUILD = 'if [ -e stop ] && mkdir "$LOG.d"; then kill $(cat "$LOG.pid"); sleep 5; fi'
SLOW = "parse 1500\nsort 9000\n"


class CheckCase(Case):
    """`folder` is a repository on the branch `change`, which starts at `main`; `outside` is a folder around it."""

    def setUp(self):
        super().setUp()
        self.outside = self.folder
        self.folder = self.outside / "it's a project"
        self.cache = self.outside / "cache" / "profgate"
        self.log = self.outside / "log"
        self.env = {"XDG_CACHE_HOME": str(self.cache.parent), "LOG": str(self.log), "GIT_CONFIG_GLOBAL": "/dev/null"}
        self.write("bench.sh", BENCH)
        self.write("costs", "parse 1000\nsort 9000\n")
        self.git("init", "-b", "main")
        self.commit()
        self.git("switch", "-c", "change")

    def git(self, *arguments, cwd=None):
        done = subprocess.run(
            [*GIT, *map(str, arguments)],
            cwd=cwd or self.folder,
            env=ENVIRONMENT | self.env,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.strip()

    def commit(self, cwd=None):
        self.git("add", "--all", cwd=cwd)
        self.git("commit", "--allow-empty", "-m", "Work", cwd=cwd)

    def commit_to_main(self):
        self.commit()
        self.git("branch", "--force", "main")

    def profgate(self, *arguments, env=None, **options):
        return super().profgate(*arguments, env=self.env | (env or {}), **options)

    def interrupt(self, *arguments):
        """Runs a command with STOPPING_BUILD among its arguments."""
        words = "sh", "-c", 'echo $$ >"$LOG.pid"; exec "$0" "$@"', PROFGATE, *map(str, arguments)
        done = subprocess.run(words, cwd=self.folder, env=ENVIRONMENT | self.env, capture_output=True, check=False)
        self.assertEqual(done.returncode, -signal.SIGTERM, done.stderr)

    def check(self, *arguments, command=COMMAND, **options):
        """The JSON report of a check of `command`, or of the policy's benchmarks if that is None."""
        return self.json("check", *arguments, *([command] if command else []), **options)

    def assert_blames_parse(self, *arguments, **options):
        report = self.check(*arguments, status=1, **options)
        first = report["findings"][0]
        self.assertEqual((first["function"], first["base"], first["head"]), ("parse", 1000, 1500))
        return report

    def logged(self):
        return self.log.read_text().splitlines() if self.log.exists() else []

    def snapshots(self):
        return sorted(self.cache.glob("*/tree"))
