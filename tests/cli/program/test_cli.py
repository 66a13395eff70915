"""The command line itself: usage errors, help, --version and init; and that the man page and completions match it."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from support import ENVIRONMENT, PROFGATE, ROOT, Case

MANUAL = Path(PROFGATE).parent / "manual"
PROFILE = "main;parse 1000\nmain;emit 500\n"


class HelpCase(Case):
    def commands(self):
        listing = self.profgate("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listing.splitlines()]

    def options(self, command):
        listing = self.profgate(command, "--help").stdout.split("\nOptions:\n")[1]
        return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", listing, re.MULTILINE))


class Usage(Case):
    def test_mistakes_exit_2_and_are_named(self):
        self.write("a", PROFILE)
        for arguments, expected in (
            ("", "no command was given"),
            ("gaet a a", "did you mean gate?"),
            ("help nothing", '"nothing" is not a command'),
            ("gate a", "too few operands"),
            ("gate a a a", "give several runs as a folder"),
            ("init extra", "too many operands"),
            ("show a --tpo 3", "did you mean --top?"),
            ("show a --force", "show has no option --force"),
            ("show a --top", "--top needs a value"),
            ("show a --top -1", 'whole number, not "-1"'),
            ("show a --top 99999999999999999999999", "whole number"),
            ("show a --tree=yes", "--tree takes no value"),
            ("show a --format yaml", '"yaml" is not a report format'),
            ("show a --color often", "auto, always or never"),
            ("show a -o report.doc", "report.doc: the name does not tell the format"),
            ("show missing", "missing: "),
        ):
            with self.subTest(arguments):
                message = self.refusal(*arguments.split())
                self.assertIn(expected, message)
                self.assertRegex(message, r"\Aprofgate: .*\n\Z")

    def test_options_stand_anywhere_and_take_either_form(self):
        self.write("a", PROFILE)
        first = self.profgate("show", "a", "--top", "1").stdout
        self.assertEqual(self.profgate("show", "--top=1", "a").stdout, first)
        self.assertNotEqual(self.profgate("show", "a").stdout, first)

    def test_two_dashes_end_the_options(self):
        self.write("--tree", PROFILE)
        self.assertIn("parse", self.profgate("show", "--", "--tree").stdout)

    def test_a_failed_write_is_an_error(self):
        for flag in ("--help", "--version"):
            with self.subTest(flag), open("/dev/full", "w") as full:
                done = subprocess.run([PROFGATE, flag], stdout=full, stderr=subprocess.PIPE, env=ENVIRONMENT)
                self.assertEqual(done.returncode, 2)
                self.assertIn(b"standard output", done.stderr)


class Help(HelpCase):
    def test_version_is_the_projects(self):
        version = re.search(r"project\(profgate VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        self.assertEqual(self.profgate("--version").stdout, f"profgate {version}\n")

    def test_every_command_is_listed(self):
        expected = [
            "check",
            "bisect",
            "show",
            "diff",
            "gate",
            "run",
            "calibrate",
            "baseline",
            "history",
            "convert",
            "init",
        ]
        self.assertEqual(self.commands(), expected)

    def test_every_way_to_ask_gives_the_same_help(self):
        for ways in (["--help", "-h", "help"], ["gate --help", "gate a -h", "help gate"]):
            self.assertEqual(len({self.profgate(*way.split()).stdout for way in ways}), 1, ways)

    def test_help_needs_no_valid_policy(self):
        self.write("profgate.ini", "[nonsense\n")
        self.assertIn("Usage: profgate gate", self.profgate("gate", "--help").stdout)

    def test_each_command_has_examples_that_use_its_own_options(self):
        for command in self.commands():
            with self.subTest(command):
                examples = self.profgate(command, "--help").stdout.partition("Examples:\n")[2].split("\nOptions:")[0]
                calls = re.findall(rf"profgate {command}\b([^|\n]*)", re.sub(r"'[^']*'|\\\n", "", examples))
                self.assertTrue(calls)
                self.assertLessEqual(set(re.findall(r"--[\w-]+", " ".join(calls))), self.options(command))


class Init(Case):
    def test_the_file_holds_the_defaults(self):
        self.write("a", PROFILE)
        self.write("b", PROFILE.replace("1000", "2000"))
        by_default = self.json("gate", "a", "b", status=1)["findings"]
        self.assertIn("Wrote profgate.ini", self.profgate("init").stdout)
        by_file = self.json("gate", "a", "b", status=1)["findings"]
        for key in ("rule", "function", "interval", "p_adjusted"):
            self.assertEqual([finding[key] for finding in by_file], [finding[key] for finding in by_default])

    def test_an_existing_file_is_replaced_only_by_force(self):
        policy = self.write("profgate.ini", "[broken\n")
        self.assertIn("--force", self.refusal("init"))
        self.assertEqual(policy.read_text(), "[broken\n")
        self.profgate("init", "--force")
        self.assertIn("[gate]", policy.read_text())

    def test_output_goes_where_it_is_sent(self):
        printed = self.profgate("init", "-o", "-").stdout
        self.profgate("init", "-o", "other.ini")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["other.ini"])
        self.assertEqual((self.folder / "other.ini").read_text(), printed)


class ManPage(HelpCase):
    def setUp(self):
        super().setUp()
        self.page = re.sub(r"\\f[BIR]", "", (MANUAL / "profgate.1").read_text()).replace("\\-", "-")

    def test_it_has_every_command(self):
        self.assertEqual(re.findall(r"^\.SS (.*)", self.page, re.MULTILINE), self.commands())

    def test_each_option_names_the_commands_that_take_it(self):
        commands = self.commands()
        documented = {command: set() for command in commands}
        for option, takers in re.findall(r"^\.TP\n(?:-\w, )?(--[\w-]+).*\n.*\n\[(.*)\]", self.page, re.MULTILINE):
            named = set(re.findall(r"\w+", takers))
            for command in commands:
                if (command in named) != takers.startswith("all commands"):
                    documented[command].add(option)
        self.assertEqual(documented, {command: self.options(command) for command in commands})

    @unittest.skipUnless(shutil.which("groff"), "needs groff")
    def test_groff_has_no_warning(self):
        done = subprocess.run(["groff", "-man", "-ww", "-z", MANUAL / "profgate.1"], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))


class Completions:
    """What holds in every shell. `complete` gives the candidates for the last word of a line."""

    def shell(self, *arguments):
        env = ENVIRONMENT | {"HOME": str(self.folder / ".home")}
        done = subprocess.run(arguments, cwd=self.folder, env=env, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.stderr, "")
        return {line.split("\t")[0].rstrip("/") for line in done.stdout.splitlines()}

    def test_commands(self):
        self.assertEqual(self.complete("profgate "), set(self.commands()))
        self.assertEqual(self.complete("profgate help ga"), {"gate"})

    def test_options(self):
        for command in self.commands():
            with self.subTest(command):
                self.assertEqual(self.complete(f"profgate {command} --"), self.options(command))

    def test_values_and_operands(self):
        self.write("runs/1.folded", PROFILE)
        self.write("rules.ini", "")
        for line, expected in (
            ("convert a --to ", {"folded", "pprof", "csv"}),
            ("gate --format j", {"json", "junit"}),
            ("show --input-format spe", {"speedscope"}),
            ("gate --store ru", {"runs"}),
            ("gate --config rul", {"rules.ini"}),
            ("gate -o rul", {"rules.ini"}),
            ("gate --top ", set()),
            ("gate @", {"@latest", "@merge-base"}),
            ("gate --tree ru", {"runs", "rules.ini"}),
            ("baseline pr", {"prune"}),
            ("baseline add run", {"runs"}),
            ("check -- rul", {"rules.ini"}),
            ("check @", set()),
            ("init rul", set()),
        ):
            with self.subTest(line):
                self.assertEqual(self.complete(f"profgate {line}"), expected)


class Bash(Completions, HelpCase):
    DRIVER = """source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _profgate profgate "${@: -1}" "${@: -2:1}"; for word in "${COMPREPLY[@]}"; do echo "$word"; done"""

    def complete(self, line):
        return self.shell("bash", "-c", self.DRIVER, MANUAL / "profgate.bash", *line.split(" "))


@unittest.skipUnless(shutil.which("fish"), "needs fish")
class Fish(Completions, HelpCase):
    def complete(self, line):
        return self.shell("fish", "-c", "source $argv[1]; complete -C $argv[2]", MANUAL / "profgate.fish", line)


@unittest.skipUnless(shutil.which("zsh"), "needs zsh")
class Zsh(Completions, HelpCase):
    # zsh completes only on a terminal. This types the line into one, and notes what each compadd matches.
    SETUP = """fpath=(~ $fpath); autoload compinit; compinit -uD; autoload _profgate; compdef _profgate profgate
        compadd() {
            local -a found
            (( ${@[(I)-[OAD]]} )) || builtin compadd -O found "$@"
            (( $#found )) && print -rl -- $found >> ~/found
            builtin compadd "$@"
        }
        finish() { zle complete-word; print -n 'fin''ished' }; zle -N finish; bindkey '^T' finish
        unsetopt auto_list"""
    DRIVER = r"""zmodload zsh/zpty; : > ~/found; zpty terminal zsh -fi
        zpty -w terminal 'source ~/setup; print rea""dy'; zpty -r terminal _ '*ready*'
        zpty -wn terminal "$0"$'\C-t'; zpty -r terminal _ '*finished*'; zpty -d terminal; cat ~/found"""

    def complete(self, line):
        self.write(".home/setup", self.SETUP)
        self.write(".home/_profgate", (MANUAL / "profgate.zsh").read_text())
        return self.shell("zsh", "-fc", self.DRIVER, line)
