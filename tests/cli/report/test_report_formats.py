"""What each format promises: the same result, the limits of its service, and an accept block that works."""

import json
import re
from collections import Counter

from test_report_inert import NAMES

from report_support import Page, ReportCase, annotations, csv_rows, junit_cases

FORMATS = ("text", "json", "csv", "markdown", "junit", "github")
STEADY = {("main", f"steady{i}"): 4001 + 7 * i for i in range(12)}


class SameResult(ReportCase):
    def test_a_warning_reaches_every_format(self):
        self.regress(["parse"])
        self.write("profgate.ini", "[rule stale]\nmatch = vanished\nmax_increase = 1%\n")
        (warning,) = json.loads(self.gate("json"))["warnings"]
        self.assertEqual(json.loads(csv_rows(self.gate("csv"))[0]["warnings"]), [warning])
        self.assertIn(warning, self.gate("text", env={"COLUMNS": "500"}))
        self.assertIn(warning, self.gate("markdown").replace("`", ""))
        self.assertIn(warning, "".join(text for case in junit_cases(self.gate("junit")) for text in case.itertext()))
        self.assertIn(("warning", {"title": "profgate"}, warning), annotations(self.gate("github")))

    def test_an_inconclusive_gate_never_looks_like_a_pass(self):
        self.sides({("main", "a"): 2, ("main", "b"): 1}, {("main", "a"): 1, ("main", "b"): 2})
        report = {form: self.gate(form, status=3) for form in FORMATS}
        self.assertTrue(report["text"].startswith("INCONCLUSIVE: "))
        self.assertIn("INCONCLUSIVE", report["markdown"].split("\n")[0])
        self.assertEqual({row["verdict"] for row in csv_rows(report["csv"])}, {"inconclusive"})
        self.assertEqual([case[0].tag for case in junit_cases(report["junit"])], ["error"])
        self.assertEqual(annotations(report["github"])[0][0], "error")
        doubt = json.loads(report["json"])["doubts"][0]
        self.assertIn(doubt, " ".join(report["text"].split()))
        self.assertIn(doubt, annotations(report["github"])[0][2])

    def test_a_doubt_is_told_once(self):
        self.sides({("main", "a"): 601, ("main", "b"): 400}, {("main", "a"): 841, ("main", "b"): 560})
        doubts = json.loads(self.gate("json", status=3))["doubts"]
        for form in ("text", "markdown"):
            self.assertEqual(" ".join(self.gate(form, status=3).split()).count("would settle it"), len(doubts))

    def test_a_pass_has_a_shorter_table(self):
        self.sides(STEADY, {stack: value + 1 for stack, value in STEADY.items()})
        self.assertIn("5 of 13 functions", self.gate("text", status=0))
        self.assertIn("10 of 13 functions", self.gate("text", "--top", "10", status=0))

    def test_a_missing_baseline_is_not_shown_as_a_comparison(self):
        self.write("head.folded", "main;a 601\nmain;b 400\n")
        gate = ("gate", "@latest", "head.folded", "--set", "baseline.on_missing=pass", "--tree")
        for form in ("text", "markdown", "github", "html"):
            report = self.profgate(*gate, "--format", form).stdout
            self.assertIn("nothing was compared, as there is no baseline yet", report)
            self.assertNotRegex(report, r'Could have caught|run a side|"comparisons":\[\{')
        self.assertNotIn("inclusive", self.profgate(*gate).stdout)
        self.assertNotIn("the base has", self.profgate(*gate, "--set", "total.max_value=9", status=1).stdout)

    def test_an_inconclusive_gate_that_may_pass_raises_no_error(self):
        self.sides({("main", "a"): 2, ("main", "b"): 1}, {("main", "a"): 1, ("main", "b"): 2})
        lenient = ("--set", "gate.on_inconclusive=pass")
        self.assertEqual([case[0].tag for case in junit_cases(self.gate("junit", *lenient, status=0))], ["skipped"])
        self.assertEqual(annotations(self.gate("github", *lenient, status=0))[0][0], "warning")

    def test_colour_changes_nothing_else(self):
        self.regress(["parse"])
        coloured = self.gate("text", "--color", "always")
        self.assertTrue(coloured.startswith("\x1b[1;31mFAIL:\x1b[0m"))
        self.assertEqual(re.sub(r"\x1b\[[\d;]+m", "", coloured), self.gate("text"))

    def test_csv_and_json_agree(self):
        self.regress(["parse", "emit"])
        functions, rows = json.loads(self.gate("json"))["functions"], csv_rows(self.gate("csv"))
        self.assertEqual(
            [(f["name"], *f["self"], *f["inclusive_delta"]) for f in functions],
            [(r["name"], *(float(r[c]) for c in ("base_self", "head_self", "head_inclusive_delta"))) for r in rows],
        )
        self.assertEqual({r["name"] for r in rows if r["head_change"] == "over_limit"}, {"parse", "emit"})

    def test_unknown_is_not_zero(self):
        self.write(
            "flat.txt",
            "Flat profile:\n\nEach sample counts as 0.01 seconds.\n"
            "  %   cumulative   self              self     total\n"
            " time   seconds   seconds    calls  ms/call  ms/call  name\n"
            " 75.00      3.00     3.00                             parse\n"
            " 25.00      4.00     1.00                             emit\n",
        )
        self.assertIsNone(self.json("show", "flat.txt")["functions"][0]["inclusive"])
        self.assertEqual(csv_rows(self.profgate("show", "flat.txt", "--format", "csv").stdout)[0]["inclusive"], "")
        self.assertRegex(self.profgate("show", "flat.txt").stdout, r"parse +3 s +75% +\? +\?\n")


class Limits(ReportCase):
    def test_a_flood_of_findings(self):
        self.regress([f"f{i}_" + "`|界" * 200 for i in range(300)])
        markdown = self.gate("markdown", "--top", "0", "--tree")
        self.assertLess(len(markdown.encode()), 65536)
        self.assertEqual(markdown.count("<details>"), markdown.count("</details>"))
        self.assertIn("more findings did not fit", markdown)
        found = annotations(self.gate("github"))
        self.assertEqual(Counter(level for level, _, _ in found).most_common(1), [("error", 10)])
        self.assertLessEqual(max(len(message) for _, _, message in found), 4096)
        self.assertLess(max(len(cell) for cell in csv_rows(self.gate("csv"))[0].values()), 32767)
        self.assertLess(self.gate("text").count("\n"), 150)

    def test_junit_names_are_unique(self):
        self.regress(["x" * 300 + middle + "x" * 300 for middle in "abc"] + ["the total"])
        cases = junit_cases(self.gate("junit"))
        self.assertEqual(len({case.get("name") for case in cases}), len(cases))
        failures = [case for case in cases if case.find("failure") is not None]
        self.assertEqual(len(failures), len(json.loads(self.gate("json"))["findings"]))

    def test_annotations_name_files_in_the_checkout_only(self):
        checkout = self.folder.resolve()
        sources = {"near": ("./src/a,b.c", 7), "rooted": (f"{checkout}/lib/b.c", 9), "far": ("/elsewhere/c.h", 3)}
        self.regress(list(sources), sources)
        found = annotations(self.gate("github", env={"GITHUB_WORKSPACE": str(checkout)}))
        places = {p["title"].split()[0]: (p.get("file"), p.get("line")) for _, p, _ in found}
        self.assertEqual([places[name] for name in sources], [("src/a,b.c", "7"), ("lib/b.c", "9"), (None, None)])

    def test_a_huge_tree_is_cut_for_people_and_whole_in_json(self):
        deep = tuple(f"d{i}" for i in range(3000))
        stacks = {("main", f"w{i}", f"leaf{i}"): 50 for i in range(1000)}
        self.sides(stacks | {deep: 100}, stacks | {deep: 9000})
        text = self.profgate("diff", "base.pb", "head.pb", "--tree").stdout
        self.assertLess(text.count("\n"), 100)
        self.assertRegex(text, r"\(\d+ more frames\)\n +d2998 .*\n +d2999 ")
        paths = self.json("diff", "base.pb", "head.pb", "--tree")["paths"]
        self.assertEqual(len(paths), 5001)
        by_id = {path["id"]: path for path in paths}
        (leaf,) = (path for path in paths if path["name"] == "d2999")
        self.assertEqual((by_id[leaf["parent"]]["name"], leaf["self_delta"]), ("d2998", [8900]))
        self.assertEqual([p["path"] for p in self.json("diff", "base.pb", "head.pb")["paths"]], [list(deep)])


class AcceptBlock(ReportCase):
    def paste(self):
        """Adds the block to the policy, which must then pass. Returns the block."""
        (block,) = Page(self.gate("markdown")).blocks
        policy = self.folder / "profgate.ini"
        self.write("profgate.ini", (policy.read_text() if policy.exists() else "") + "\n" + block)
        self.assertTrue(self.gate("text", status=0).startswith("PASS: no regression beyond what is accepted"))
        return block

    def test_a_function_and_no_more(self):
        self.sides(STEADY | {("main", "parse"): 20011}, STEADY | {("main", "parse"): 90001})
        self.assertNotIn("total", self.paste())
        self.sides(STEADY | {("main", "parse"): 20011}, STEADY | {("main", "parse"): 400009})
        self.gate("text", status=1)

    def test_new_code(self):
        self.sides(STEADY, STEADY | {("main", "checksum"): 30011})
        self.assertRegex(self.paste(), r"match = checksum\nup_to = \d+ samples\n")

    def test_the_total(self):
        self.sides(STEADY, {stack: 4 * count + 1 for stack, count in STEADY.items()})
        self.assertIn("total = yes", self.paste())

    def test_an_accept_that_is_outgrown(self):
        self.regress(["parse"])
        self.write("profgate.ini", "[accept parse]\nmatch = parse\nup_to = 20%\nreason = an earlier change\n")
        self.paste()

    def test_a_budget_cannot_be_accepted(self):
        self.sides(STEADY, STEADY)
        self.write("profgate.ini", "[rule tight]\nmatch = steady0\nmax_value = 100 samples\n")
        page = Page(self.gate("markdown"))
        self.assertEqual(page.blocks, [])
        self.assertIn("over budget: 4k samples", page.prose)
        self.assertIn("max_value", page.code)

    def test_a_namesake_is_not_accepted_too(self):
        for side, cost in (("base", 1000), ("head", 3000)):
            self.write(side, f"events: Ir\nfl=a.c\nfn=init\n1 {cost}\nfl=b.c\nfn=init\n1 900000\n")
        done = self.profgate("gate", "base", "head", "--set", "frames.min_share=0", "--format", "markdown", status=1)
        (block,) = Page(done.stdout).blocks
        self.assertIn("match = a.c:init\n", block)
        self.write("profgate.ini", block)
        self.profgate("gate", "base", "head", "--set", "frames.min_share=0")

    def test_awkward_names(self):
        more = ["f(int, char)", "<[u8; 32] as Hash>::hash", "a ; b # c", "'q'", "open[", "x" * 9000, "operator*"]
        self.regress([*NAMES, *more])
        self.paste()
