"""The changed line that `check` gives for a finding."""

import shutil
import subprocess
import unittest

from support import ENVIRONMENT, Case

C = """#include "limits.h"
static int twice(int n)
{
    return 2 * n;
}

static void other(void)
{
    rest(1); /* other */
}

static void work(int rounds,
                 int step)
{
    cache();
#ifdef TRACE
    trace();
#endif
again:
    for (int i = 0; i < ROUNDS; i++)
        sum += twice(table[i]) * scale; /* hot */
    finish(1);
}

int main(void)
{
    other(); /* to other */
    work(20, 1); /* to work */
}
"""
HEADER = "#define ROUNDS \\\n    20\n#define UNUSED 1\nstatic const int scale = 3;\n"
PYTHON = """class Parser:
    def other(self):
        rest(1)  # /* other */

    def work(self):
        for item in items:
            total += item  # /* hot */
        cache.keep()

    def later(self):
        pass

def main():
    Parser().other()  # /* to other */
    Parser().work()  # /* to work */
"""
CHAIN = """def repeat():
    size = {}
    up(size)
    down(size)
def work():
    repeat()
def main():
    other()
    work()

up = down = other = print
"""


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


def profile(file, text, cost):
    """What callgrind would write, by the marks in the source. Without a file it has no lines."""
    at = {mark: line_of(text, f"/* {mark} */") if file else 0 for mark in ("other", "hot", "to other", "to work")}
    return (
        f"events: Ir\nfl={file or '???'}\nfn=main\ncfn=other\ncalls=1 1\n{at['to other']} 90000\n"
        f"cfn=work\ncalls=1 1\n{at['to work']} {cost}\nfn=other\n{at['other']} 90000\nfn=work\n{at['hot']} {cost}\n"
    )


class Repository(Case):
    def git(self, *words):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        subprocess.run(["git", *identity, *words], cwd=self.folder, env=ENVIRONMENT, check=True, capture_output=True)

    def setUp(self):
        super().setUp()
        self.env = {"XDG_CACHE_HOME": str(self.folder / "cache")}
        self.folder /= "project"
        self.folder.mkdir()
        self.git("init", "-b", "main")

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "Start")

    def check(self, *options):
        return self.profgate("check", "--runs", 2, "--warmup", 0, *options, status=1, env=self.env).stdout

    def finding(self):
        return self.json("check", "--runs", 2, "--warmup", 0, status=1, env=self.env)["findings"][0]


class Typed(Repository):
    def edit(self, *edits, text=C, file="app.c", renamed=None, known=True):
        """Commits the text, then makes the edits in it or in the header, and doubles the cost of work."""
        header = HEADER
        self.write("profgate.ini", "[benchmark app]\nrecord = cp profile {out}\nschedule = turns\n")
        for cost in (10000, 20000):
            self.write(file, text)
            self.write("limits.h", header)
            self.write("profile", profile(known and file, text, cost))
            if cost == 20000:
                return text
            self.commit()
            for old, new in edits:
                self.assertIn(old, text + header)
                text, header = text.replace(old, new), header.replace(old, new)
            if renamed:
                (self.folder / file).unlink()
                file = renamed
        return text

    def expect(self, part, *edits, **options):
        with self.subTest(edits):
            text = self.edit(*edits, **options)
            file = options.get("renamed") or options.get("file", "app.c")
            self.assertEqual(self.finding()["changed"], part and {"file": file, "line": line_of(text, part)})

    def test_the_function_comes_before_its_caller_and_the_nearest_edit_first(self):
        caller, far, near = ("work(20", "work(40"), ("cache()", "cache(0)"), ("i++", "i += 1")
        self.expect("work(40", caller, ("rest(1)", "rest(2)"))
        self.expect("cache(0)", caller, far)
        self.expect("i += 1", caller, far, near)
        self.expect("long step", ("int step", "long step"))

    def test_an_edit_elsewhere_or_of_a_comment_is_none(self):
        self.expect(
            None, ("rest(1)", "rest(2)"), ("    cache();", "    /* Why. */\n\n    cache();"), ("UNUSED 1", "UNUSED 2")
        )
        self.assertIn("  changed   no changed line lies on this path", self.check())

    def test_macros_and_constants_that_the_function_uses(self):
        for edit, line in ((("    20", "    40"), 2), (("scale = 3", "scale = 4"), 4)):
            self.edit(edit)
            self.assertEqual(self.finding()["changed"], {"file": "limits.h", "line": line})
        self.assertIn("  changed   limits.h:4 (used by work)   static const int scale = 4;\n", self.check())

    def test_a_function_that_was_inlined_without_a_trace(self):
        self.expect("slow(n)", ("2 * n", "slow(n)"))

    def test_the_edited_link_of_a_chain_of_calls_is_named(self):
        self.write("profgate.ini", "[benchmark app]\nrecord = cp profile {out}\nschedule = turns\n")
        for size in (10000, 30000):
            self.commit()
            self.write("app.py", CHAIN.format(size))
            chain = "main (app.py:9);work (app.py:6);repeat (app.py:{});{} (app.py:11) {}\n"
            stacks = chain.format(3, "up", size) + chain.format(4, "down", size)
            self.write("profile", stacks + "main (app.py:8);other (app.py:11) 200000\n")
        finding = self.finding()
        self.assertEqual((finding["function"], finding["figures_of"]), ("repeat", "work"))
        self.assertEqual(finding["changed"], {"file": "app.py", "line": 2})
        self.assertEqual({grown["line"] for grown in finding["lines"]}, {3, 4})
        self.assertIn("called    under work, whose figures these are", self.check())

    def test_removed_code(self):
        self.expect("#ifdef", ("    cache();\n", ""))
        self.assertIn("  changed   code removed next to app.c:15   #ifdef TRACE\n", self.check())
        self.expect("total +=", ("        cache.keep()\n", ""), text=PYTHON, file="app.py")

    def test_a_method_ends_where_the_next_begins(self):
        self.expect("sorted", ("in items", "in sorted(items)"), text=PYTHON, file="app.py")
        self.expect(None, ("pass", "return"), ("rest(1)", "rest(2)"), text=PYTHON, file="app.py")

    def test_a_function_with_no_file_is_found_by_name(self):
        self.expect("i += 1", ("i++", "i += 1"), ("rest(1)", "rest(2)"), known=False)

    def test_lines_follow_the_diff_through_a_rename_to_an_odd_name(self):
        name = 'new "dir"/caf\u00e9 \\ app.c'
        text = self.edit(("#include", "/* 1 */\n/* 2 */\n#include"), ("i++", "i += 1"), renamed=name)
        finding = self.finding()
        self.assertEqual(finding["changed"], {"file": name, "line": line_of(text, "i += 1")})
        self.assertEqual(finding["lines"], [{"file": name, "line": line_of(text, "hot"), "base": 10000, "head": 20000}])

    def test_the_user_s_settings_for_diffs_change_nothing(self):
        settings = self.write("../gitconfig", "[diff]\nnoprefix = true\nexternal = false\n[color]\nui = always\n")
        self.env |= {"GIT_CONFIG_GLOBAL": str(settings), "GIT_DIFF_OPTS": "-u9"}
        self.expect("cache(0)", ("cache()", "cache(0)"))

    def test_reports_show_it_and_annotate_it(self):
        self.edit(("work(20", "work(40"))
        self.assertIn("  changed   app.c:28 (in main)   work(40, 1); /* to work */\n", self.check())
        self.assertIn("::error file=app.c,line=28,", self.check("--format", "github"))


PROGRAM = """#include "step.h"
static volatile int sink;
__attribute__((noinline)) static void work(void) {
  for (int i = 0; i < 100000; i++)
    step(&sink);
}
int main(void) {
  work();
  for (int i = 0; i < 2000000; i++)
    sink++;
}
"""
STEP = "static inline void step(volatile int *sink) {\n  for (int i = 0; i < 3; i++)\n    ++*sink;\n}\n"


@unittest.skipUnless(shutil.which("cc") and shutil.which("valgrind"), "needs a C compiler and Valgrind")
class Real(Repository):
    def test_an_edit_in_a_header_that_is_inlined(self):
        record = "valgrind -q --tool=callgrind --callgrind-out-file={out} ./app"
        build = "cc -O2 -gdwarf-4 app.c -o app"
        self.write("profgate.ini", f"[benchmark app]\nbuild = {build}\nrecord = {record}\nschedule = turns\n")
        self.write("app.c", PROGRAM)
        self.write("step.h", STEP)
        self.commit()
        self.write("step.h", STEP.replace("< 3", "< 9"))
        finding = self.finding()
        self.assertEqual((finding["function"], finding["file"]), ("work", "app.c"))
        self.assertEqual(finding["changed"], {"file": "step.h", "line": 2})
        self.assertIn("step.h", [line["file"] for line in finding["lines"]])
