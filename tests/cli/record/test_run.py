"""`profgate run`, with shell commands that stand in for a profiler."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

from support import ENVIRONMENT, FIXTURES, PROFGATE, Case, dump

# Usage: fake.sh SIDE PARSE OUT. Notes its turn, and writes a profile that differs a little from the last.
FAKE = """echo "$1" >> turns
n=$(wc -l < turns)
echo "chatter from $1"; echo "complaint from $1" >&2
printf 'main;parse %d\\nmain;emit %d\\nmain;load %d\\nmain;sort %d\\nmain;save %d\\n' \\
    $(($2 + n * 7 % 23)) $((9001 + n * 5 % 19)) $((7003 + n * 3 % 17)) $((5003 + n % 13)) $((3001 + n % 7)) > "$3"
"""
SAME, SLOW, BORDERLINE = 10007, 15013, 11007


def fake(side, parse=SAME, out="{out}"):
    return f"sh fake.sh {side} {parse} {out}"


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class RunCase(Case):
    def setUp(self):
        super().setUp()
        self.write("fake.sh", FAKE)

    def arguments(self, head, *more, base=None):
        return ("run", "--base", base or fake("base"), "--head", head, "--out-dir", "out", *more)

    def turns(self):
        return (self.folder / "turns").read_text().split()

    def kept(self, side, root="out"):
        return sorted(path.name for path in (self.folder / root / side).iterdir())


class Verdicts(RunCase):
    def test_a_regression_stops_early_and_gate_agrees(self):
        done = self.profgate(*self.arguments(fake("head", SLOW), "--format", "json", "-o", "r.md"), status=1)
        report = json.loads(done.stdout)
        self.assertEqual(report["findings"][0]["function"], "parse")
        self.assertRegex(report["notes"][0], "made 5 runs a side .* stopped early because the regression was clear")
        self.assertIn("round 5 of at most 20", done.stderr)
        self.assertNotIn("chatter", done.stderr)
        self.assertIn("parse", (self.folder / "r.md").read_text())
        self.assertEqual(len(self.turns()), 12)
        self.assertEqual(self.json("gate", "out/base", "out/head", status=1)["sides"], report["sides"])

    def test_precise_runs_pass_early(self):
        self.assertIn("rule out", self.json(*self.arguments(fake("head")))["notes"][0])
        self.assertEqual(len(self.kept("head")), 5)

    def test_a_change_near_the_limit_takes_every_run(self):
        report = self.json(*self.arguments(fake("head", BORDERLINE - 20), "--runs", 8, "--warmup", 0))
        self.assertIn("the most allowed", report["notes"][0])
        self.assertEqual(len(self.turns()), 16)

    def test_too_few_samples_are_inconclusive(self):
        few = "echo 'main;f 2' > {out}"
        self.profgate(*self.arguments(few, "--runs", 2, base=few), status=3)

    def test_one_round_together_never_passes(self):
        same = "printf 'function,bytes\\nf,10000\\n' > {out}"  # samples would be scaled to the measured CPU time
        report = self.json(*self.arguments(same, "--together", "--runs", 1, base=same), status=3)
        self.assertIn("too few rounds", report["doubts"][0])
        self.assertEqual(self.json("gate", "out/base", "out/head", status=3)["doubts"], report["doubts"])

    def test_exact_metrics_need_one_round(self):
        copy = f"cp '{FIXTURES}/callgrind/plain.callgrind' {{out}}"
        self.assertIn("exact", self.json(*self.arguments(copy, base=copy))["notes"][0])
        self.assertEqual(self.kept("base"), ["001"])

    def test_the_budget_ends_the_runs(self):
        report = self.json(*self.arguments("sleep 1.6; " + fake("head"), "--budget", "3s", "--warmup", 0))
        self.assertRegex(report["notes"][0], "made 1 run .* budget")

    def test_a_drift_rule_is_checked(self):
        self.write(
            "release.folded", "main;parse 2003\nmain;emit 9001\nmain;load 7003\nmain;sort 5003\nmain;save 3001\n"
        )
        self.write("profgate.ini", "[drift release]\npin = release\nmax_increase = 20%\n")
        self.assertIn("store is empty", self.refusal(*self.arguments(fake("head"))))
        self.assertFalse((self.folder / "turns").exists())
        self.profgate("baseline", "add", "release.folded", "--commit", "v1")
        self.profgate("baseline", "pin", "release", "v1")
        report = self.json(*self.arguments(fake("head"), "--runs", 6), status=1)
        self.assertEqual((report["findings"][0]["rule"], report["sides"][0]["runs"]), ("drift release", 6))

    def test_turns_are_shuffled_balanced_and_seeded(self):
        orders = []
        for index, seed in enumerate((1, 1, 2)):
            self.write("turns", "")
            more = ("--out-dir", f"out{index}", "--min-runs", 12, "--runs", 12, "--warmup", 0, "--seed", seed)
            self.profgate(*self.arguments(fake("head"), *more))
            turns = self.turns()
            self.assertEqual({frozenset(turns[i : i + 2]) for i in range(0, 24, 2)}, {frozenset(("base", "head"))})
            self.assertEqual(turns[::2].count("base"), 6)
            orders.append(turns)
        self.assertEqual(orders[0], orders[1])
        self.assertNotEqual(orders[0], orders[2])


class Files(RunCase):
    def test_out_works_in_any_folder_and_any_quotes(self):
        (self.folder / "tmp").mkdir()
        forms = [fake("head", out=out) for out in ("{out}", "'{out}'", '"{out}"')] + [f'sh -c "{fake("head")}"']
        for index, head in enumerate(forms):
            root = f"a b'c\"$(touch oops)`touch oops`;*\\\n{index}"
            self.profgate(*self.arguments(head, "--out-dir", root, "--runs", 1), env={"TMPDIR": f"{self.folder}/tmp"})
            self.assertEqual(self.kept("head", root), ["001"])
        self.assertFalse((self.folder / "oops").exists())
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_only_the_profile_is_kept_as_a_run(self):
        heads = [
            fake("head", out="{out}.raw") + " && cd / && cp {out}.raw {out}",
            fake("head", out="{out}.folded"),
            "mkdir {out} && " + fake("head", out="{out}/cpu.1234"),
        ]
        for index, head in enumerate(heads):
            self.profgate(*self.arguments(head, "--out-dir", index, "--runs", 2))
            self.assertEqual(self.kept("head", str(index)), ["001", "002"])
            self.profgate("gate", f"{index}/base", f"{index}/head")

    def test_a_run_may_be_a_folder_of_parts(self):
        copy = f"cp -r '{FIXTURES}/chplvis/two-locales' {{out}}"
        self.profgate(*self.arguments(copy, "--runs", 2, base=copy))
        self.assertEqual(self.json("gate", "out/base", "out/head")["sides"][1]["runs"], 2)

    def test_every_dump_of_a_run_is_gated_and_kept(self):
        self.write("end", dump(7, 2, last=True, parse=1000))
        self.write("base", dump(7, 1, parse=5000))
        self.write("head", dump(7, 1, parse=9000))
        for index, out in enumerate(("{out}", "{out}.77")):
            base, head = (f"cp end {out}; cp {side} {out}.1" for side in ("base", "head"))
            report = self.json(*self.arguments(head, "--out-dir", index, base=base), status=1)
            self.assertEqual((report["findings"][0]["base"], report["findings"][0]["head"]), (6000, 10000))
            self.assertEqual(self.json("gate", f"{index}/base", f"{index}/head", status=1)["sides"], report["sides"])

    def test_symbols_stay_beside_their_profile(self):
        profile, symbols = FIXTURES / "firefox/samply.json", FIXTURES / "firefox/samply-symbols.json"
        copy = f"cp '{profile}' {{out}}; cp '{symbols}' {{out}}.syms.json"
        self.profgate(*self.arguments(copy, "--runs", 1, base=copy), status=None)
        self.assertEqual(self.kept("head/001"), ["profile", "profile.syms.json"])
        self.assertEqual(self.json("show", "out/head")["runs"], 1)

    def test_a_linked_folder_keeps_its_files(self):
        mine = [self.write("mine/a.1", dump(7, 1, parse=5000)), self.write("mine/a", dump(7, 2, last=True, parse=1))]
        link = 'ln -s "$PWD/mine" {out}'
        self.profgate(*self.arguments(link, base=link))
        self.assertEqual([path.exists() for path in mine], [True, True])
        self.assertEqual(self.json("show", "out/head")["total"], 5001)

    def test_a_report_may_go_into_the_new_folder(self):
        self.profgate(*self.arguments(fake("head"), "--runs", 1, "-o", "out/report.md"))
        self.assertIn("PASS", (self.folder / "out/report.md").read_text())

    def test_each_use_gets_a_new_folder(self):
        for _ in range(2):
            self.profgate("run", "--base", fake("base"), "--head", fake("head"), "--runs", 1)
        self.assertEqual(len(list(self.folder.glob("profgate-runs/*/head/001"))), 2)

    def test_existing_files_are_left_alone(self):
        mine, work = self.write("out/head/mine", "mine"), self.write("out/work/round-001-base.log", "mine")
        self.assertIn("out/head: this exists already", self.refusal(*self.arguments(fake("head"))))
        self.assertEqual((mine.read_text(), (self.folder / "out/base").exists()), ("mine", False))
        mine.parent.rename(self.folder / "elsewhere")
        self.profgate(*self.arguments(fake("head"), "--runs", 1))
        self.assertEqual(work.read_text(), "mine")


class Faults(RunCase):
    def test_bad_usage_runs_nothing(self):
        for head, more, message in [
            ("true", (), "--head has no {out}"),
            ("echo ${out}", (), "--head has no {out}"),
            (fake("head"), ("--runs", 0), "from 1 to"),
            (fake("head"), ("--runs", 3, "--min-runs", 4), "more than --runs"),
            (fake("head"), ("--budget", "soon"), "--budget takes"),
            (fake("head"), ("--format", "pdf"), "not a report format"),
            (fake("head"), ("--head", fake("head")), "--head is given twice"),
        ]:
            self.assertIn(message, self.refusal(*self.arguments(head, *more)))
        self.assertIn("needs --head", self.refusal("run", "--base", fake("base")))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["fake.sh"])

    def test_a_bad_command_is_shown_with_its_last_output(self):
        for ending, message in [
            (fake("head") + "; exit 1", "head command failed with status 1"),
            ("(echo 'main;f 3'; exit 139) | cat > {out}", "failed with status 139"),
            ("(exit 7); " + fake("head"), "failed with status 7"),
            ("yes | head -1 > {out}", "close early"),
            ("kill -KILL $$ # {out}", "ended by signal 9"),
            (": {out}", "wrote no profile"),
            (": > {out}", "exited with status 0"),
            ("printf 'main;f 3\\nmain;g' > {out}", "profile:2"),
            ("echo 'main;f 0' > {out}", "no samples"),
            ("printf 'run,function,time\\n1,f,3\\n2,f,4\\n' > {out}", "2 runs at once"),
        ]:
            with self.subTest(ending):
                head = f"seq 1000; printf '\\033[2J\\n' >&2; {ending}"
                said = self.refusal(*self.arguments(head))
                for part in (head, message, "| 1000\n", "| \\x1b[2J"):
                    self.assertIn(part, said)
                self.assertNotIn("| 900\n", said)

    def test_a_report_that_cannot_be_written_is_refused_first(self):
        self.assertIn("absent/r.md: cannot write", self.refusal(*self.arguments(fake("head"), "-o", "absent/r.md")))
        self.assertFalse((self.folder / "turns").exists())

    def test_a_folder_that_cannot_be_written_is_named_so(self):
        self.folder = Path("/proc/self")
        self.assertIn("--out-dir", self.refusal("run", "--base", fake("base"), "--head", fake("head")))

    def test_runs_that_are_no_repeats_do_not_pass(self):
        vary = 'echo >> {0}; echo "main;$(wc -l < {0} | tr 123 xyz) 1000" > {{out}}'
        words = self.arguments(vary.format("h"), "--runs", 3, "--warmup", 0, base=vary.format("b"))
        self.assertIn("too unlike", self.json(*words, status=3)["doubts"][-1])

    def test_nothing_outlives_its_turn(self):
        stubborn = "setsid sh -c 'trap \"\" TERM; sleep 100 & echo $! $$ >> pids; touch ready; wait' &"
        leave = f"sleep 100 & echo $! >> pids; {stubborn} until rm ready; do sleep 0.01; done; "
        check = 'for pid in $(cat pids); do test ! -e "/proc/$pid"; done; '
        self.write("pids", "")
        self.profgate(*self.arguments(check + leave + fake("head"), "--runs", 1, base=check + fake("base")))
        pids = (self.folder / "pids").read_text().split()
        self.assertEqual((len(pids), [pid for pid in pids if is_alive(pid)]), (6, []))

    def test_a_child_from_before_is_left_alone(self):
        script = 'sleep 100 >/dev/null 2>&1 & echo $! > pid; exec "$@"'
        words = ["sh", "-c", script, "sh", PROFGATE, *self.arguments(fake("head"), "--runs", "1")]
        subprocess.run(words, cwd=self.folder, env=ENVIRONMENT, capture_output=True, check=True)
        pid = int((self.folder / "pid").read_text())
        self.assertTrue(is_alive(pid))
        os.kill(pid, signal.SIGKILL)

    def test_a_late_failure_keeps_the_sound_runs(self):
        head = fake("head") + "; [ $(wc -l < turns) -lt 5 ]"
        self.assertIn("round 3, head", self.refusal(*self.arguments(head, "--warmup", 0)))
        self.assertEqual(self.kept("head"), ["001", "002"])

    def test_a_command_that_hangs_is_stopped_by_the_budget(self):
        hang = "sleep 100 # {out}"
        self.assertIn("whole budget", self.refusal(*self.arguments(hang, "--budget", "0.2s", base=hang)))

    def test_a_signal_stops_all_that_the_command_started(self):
        head = "sh -c 'trap \"\" INT; echo $$ > new; mv new pid; exec sleep 100' & wait # {out}"
        for number in (signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen(
                [PROFGATE, *self.arguments(head)],
                cwd=self.folder,
                env=ENVIRONMENT,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
            ) as program:
                while not (self.folder / "pid").exists():
                    self.assertIsNone(program.poll())
                    time.sleep(0.01)
                program.send_signal(number)
                output, said = program.communicate(timeout=60)
            self.assertEqual((program.returncode, output), (-number, b""))
            self.assertIn(b"interrupted", said)
            pid, deadline = int((self.folder / "pid").read_text()), time.monotonic() + 30
            while is_alive(pid) and time.monotonic() < deadline:
                time.sleep(0.01)
            self.assertFalse(is_alive(pid))
            os.remove(self.folder / "pid")
