"""Verdicts and blame under the default policy."""

import json

from gate_support import (
    PROGRAM,
    GateCase,
    blamed,
    folded,
    for_each_kind,
    function,
    others,
    repeated,
    respelt,
    rules,
    slower,
    table,
)


class OneRun(GateCase):
    def typed(self, base, head, *options, verdict):
        return self.judge(self.write("a", base).name, self.write("b", head).name, *options, verdict=verdict)

    def test_a_newcomers_two_files(self):
        report = self.typed("main;parse 1000\nmain;emit 500\n", "main;parse 2000\nmain;emit 500\n", verdict="fail")
        finding = report["findings"][0]
        self.assertEqual(blamed(report), ["parse"])
        self.assertEqual((finding["rule"], finding["path"]), ("frames", ["main", "parse"]))
        self.assertEqual((finding["base"], finding["head"], finding["delta"]), (1000, 2000, 1000))
        self.assertTrue(0 < finding["interval"][0] < 1000 < finding["interval"][1])
        self.assertLessEqual(finding["p_adjusted"], 0.01)
        self.assertTrue(report["comparisons"][0]["spread_assumed"])
        self.assertIn("parse", self.profgate("gate", "a", "b", status=1).stdout.splitlines()[0])
        self.profgate("diff", "a", "b", status=0)

    def test_the_same_files_the_other_way_round(self):
        report = self.typed("main;parse 2000\nmain;emit 500\n", "main;parse 1000\nmain;emit 500\n", verdict="pass")
        self.assertEqual(others(report, "faster")[:1], ["parse"])

    def test_a_small_rise_passes_and_says_what_could_have_been_caught(self):
        report = self.typed(folded(PROGRAM), folded(slower("fold", 1.15)), verdict="pass")
        self.assertEqual(others(report, "unconfirmed"), ["fold"])
        self.assertGreater(report["other_changes"][0]["runs_needed"], 1)
        self.assertGreater(report["comparisons"][0]["detectable_frame"], 0.0165)
        self.assertGreater(report["comparisons"][0]["detectable_total"], 0.05)

    def test_a_large_rise_that_one_run_cannot_confirm_is_inconclusive(self):
        report = self.typed(folded(PROGRAM), folded(repeated("main", 1.4)), verdict="inconclusive")
        self.assertRegex(report["doubts"][0], r"total is up 40%.*\d+ runs")
        self.profgate("gate", "a", "b", status=3)

    def test_a_gross_rise_fails(self):
        self.assertEqual(blamed(self.typed(folded(PROGRAM), folded(slower("hoist", 3)), verdict="fail")), ["hoist"])

    def test_too_few_samples_are_inconclusive(self):
        few = "main;parse 3\nmain;emit 1\n"
        report = self.typed(few, few, verdict="inconclusive")
        self.assertTrue(report["comparisons"][0]["too_few_samples"])
        self.assertIn("too few samples", report["doubts"][0])

    def test_a_few_samples_more_are_no_regression(self):
        self.typed("main;parse 3\nmain;emit 1\n", "main;parse 7\nmain;emit 1\n", verdict="inconclusive")

    def test_periods_do_not_pass_for_samples(self):
        def weighted(*counts):
            return "".join(f"main;f{i} {count * 1001001}\n" for i, count in enumerate(counts))

        self.typed(weighted(1, 2, 1), weighted(5, 2, 1), verdict="inconclusive")


class ExactMetrics(GateCase):
    def test_a_tenth_of_a_percent_in_the_total(self):
        policy = "[total]\nmax_increase = 0.1%\n"
        self.gate(repeated("main", 1.0009), policy=policy, verdict="pass")
        report = self.gate(repeated("main", 1.0011), policy=policy, verdict="fail")
        self.assertEqual(rules(report), ["total"])
        self.assertEqual(report["findings"][0]["path"], [])

    def test_a_tenth_of_a_percent_in_a_function(self):
        policy = "[frames]\nmax_increase = 0.1%\nmin_share = 0%\n"
        self.gate(slower("log", 1.0009), policy=policy, verdict="pass")
        report = self.gate(slower("log", 1.002), policy=policy, verdict="fail")
        self.assertEqual(blamed(report), ["log"])
        self.assertEqual((report["findings"][0]["interval"], report["findings"][0]["p_adjusted"]), ([1, 1], 0))

    def test_a_function_must_pass_both_limits(self):
        self.gate(slower("hoist", 1.1), verdict="pass")
        self.assertEqual(blamed(self.gate(slower("hoist", 1.101), verdict="fail")), ["hoist"])
        self.gate(slower("log", 2.99), verdict="pass")
        self.assertEqual(blamed(self.gate(slower("log", 3), verdict="fail")), ["log"])

    def test_nothing_is_put_down_to_the_machine(self):
        report = self.gate(repeated("main", 1.2), verdict="fail")
        self.assertEqual(rules(report), ["total"])
        self.assertFalse(report["comparisons"][0]["speed_corrected"])

    def test_four_instructions_are_enough(self):
        self.gate({"main": 4}, base={"main": 4}, verdict="pass")


class Blame(GateCase):
    @for_each_kind
    def test_unchanged_code_passes(self, kind):
        self.assertEqual(self.gate(PROGRAM, kind=kind, verdict="pass")["warnings"], [])

    @for_each_kind
    def test_own_code_is_one_finding(self, kind):
        report = self.gate(slower("fold", 1.3), kind=kind, verdict="fail")
        (finding,) = report["findings"]
        self.assertEqual((finding["path"], finding["self_only"]), (["main", "optimise", "fold"], True))
        self.assertAlmostEqual(finding["ratio"], 0.3, delta=0.04)

    @for_each_kind
    def test_a_subtree_is_one_finding_at_its_top(self, kind):
        report = self.gate(repeated("parse", 1.5), kind=kind, verdict="fail")
        self.assertEqual([f["function"] for f in report["findings"]], ["parse", None])
        self.assertFalse(report["findings"][0]["self_only"])

    @for_each_kind
    def test_a_shared_callee_is_one_finding_on_the_path_that_grew_most(self, kind):
        report = self.gate(slower("next_token", 1.4), kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["next_token"])
        self.assertEqual(report["findings"][0]["path"], ["main", "parse", "parse_expr", "next_token"])

    @for_each_kind
    def test_one_call_site_of_a_shared_callee(self, kind):
        report = self.gate(repeated("parse_decl;next_token", 1.8), kind=kind, verdict="fail")
        self.assertEqual([f["path"] for f in report["findings"]], [["main", "parse", "parse_decl", "next_token"]])

    @for_each_kind
    def test_two_regressions_are_two_findings_the_larger_first(self, kind):
        report = self.gate(slower("checksum", 1.4, slower("encode", 1.8)), kind=kind, verdict="fail")
        self.assertEqual([f["function"] for f in report["findings"]], ["encode", "checksum", None])

    @for_each_kind
    def test_a_caller_and_its_callee_both_regress(self, kind):
        report = self.gate(slower("emit", 2, slower("flush", 1.5)), kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["emit", "flush"])

    @for_each_kind
    def test_a_speed_up_elsewhere_hides_nothing(self, kind):
        report = self.gate(slower("encode", 1.5, slower("hoist", 0.5)), kind=kind, verdict="fail")
        self.assertEqual(rules(report), ["frames"])
        self.assertEqual((blamed(report), others(report, "faster")[0]), (["encode"], "hoist"))

    @for_each_kind
    def test_a_speed_up_in_a_sibling_hides_nothing(self, kind):
        report = self.gate(slower("encode", 1.4, slower("flush", 0.2)), kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["encode"])

    @for_each_kind
    def test_a_large_speed_up_blames_nobody(self, kind):
        self.gate(repeated("parse", 0.1, repeated("optimise", 0.2)), kind=kind, verdict="pass")

    @for_each_kind
    def test_an_even_slowdown_fails_the_total_and_names_what_carries_it(self, kind):
        report = self.gate(repeated("main", 1.2), kind=kind, verdict="fail")
        self.assertEqual(rules(report), ["total"])
        self.assertTrue(report["comparisons"][0]["moved_together"])
        self.assertEqual(others(report, "carrier")[0], "hoist")

    @for_each_kind
    def test_recursion_counts_once(self, kind):
        base = PROGRAM | {"main;walk": 3000, "main;walk;walk": 3000, "main;walk;walk;walk": 4000}
        report = self.gate(slower("walk", 1.4, base), base=base, kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["walk"])
        self.assertEqual(function(report, "walk")["inclusive"], function(report, "walk")["self"])

    def test_the_chain_below_a_finding_is_shown(self):
        base = PROGRAM | {"main;send;frame;compress": 9000}
        finding = self.gate(slower("compress", 1.5, base), base=base, verdict="fail")["findings"][0]
        self.assertEqual(finding["path"] + finding["chain"], ["main", "send", "frame", "compress"])

    def test_a_slower_machine_neither_blames_nor_hides(self):
        noise = {"kind": "sampled", "spread": 0.2}
        self.gate(repeated("main", 1.1), "--set", "total.max_unconfirmed=off", verdict="pass", **noise)
        report = self.gate(slower("fold", 1.3, repeated("main", 1.1)), verdict="fail", **noise)
        self.assertEqual(blamed(report), ["fold"])
        self.assertAlmostEqual(report["findings"][0]["ratio"], 0.3, delta=0.05)

    def test_unequal_numbers_of_runs(self):
        for runs in ((1, 8), (8, 1), (2, 2), (3, 10)):
            with self.subTest(runs=runs):
                base = self.record("base", PROGRAM, "sampled", runs[0])
                self.judge(base, self.record("same", PROGRAM, "sampled", runs[1]), verdict="pass")
                head = self.record("head", slower("fold", 1.6), "sampled", runs[1])
                self.assertEqual(blamed(self.judge(base, head, verdict="fail")), ["fold"])


def callgrind(expr=9000, token=11000, token_calls=100, name="next_token"):
    return (
        f"events: Ir\nfl=app.c\nfn=main\n1 1000\ncfn=parse\ncalls=1 10\n2 {expr + token}\n"
        "cfn=emit\ncalls=1 30\n3 79000\n"
        f"fn=parse\n10 {expr}\ncfn={name}\ncalls={token_calls} 20\n11 {token}\n"
        f"fn={name}\n20 {token}\nfn=emit\n30 79000\n"
    )


class WithoutStacks(GateCase):
    def pair(self, base, head, *options, verdict):
        return self.judge(self.write("a", base).name, self.write("b", head).name, *options, verdict=verdict)

    def test_edges_give_estimated_paths_and_a_place_in_the_source(self):
        report = self.pair(callgrind(), callgrind(token=14000), verdict="fail")
        (finding,) = report["findings"]
        self.assertEqual((finding["path"], finding["estimated_path"]), (["main", "parse", "next_token"], True))
        self.assertEqual((finding["file"], finding["line"]), ("app.c", 20))

    def test_called_more_often_or_dearer_per_call(self):
        for calls, words in ((200, "called more often"), (100, "per call")):
            report = self.pair(callgrind(), callgrind(token=22000, token_calls=calls), verdict="fail")
            self.assertEqual(report["findings"][0]["calls"], [100, calls])
            self.assertIn(words, self.profgate("gate", "a", "b", status=1).stdout)

    def test_a_rename_among_edges(self):
        report = self.pair(callgrind(), callgrind(name="advance"), verdict="pass")
        self.assertEqual(function(report, "advance")["old_name"], "next_token")

    def test_flat(self):
        def flat(program):
            return table({s.split(";")[-1]: cost for s, cost in program.items()}).replace("stack", "function", 1)

        self.pair(flat(PROGRAM), flat(PROGRAM), verdict="pass")
        report = self.pair(flat(PROGRAM), flat(slower("hoist", 1.3)), verdict="fail")
        self.assertEqual([f["function"] for f in report["findings"]], ["hoist"])

    def test_inclusive_only(self):
        def totals(parse):
            return f"function,inclusive_ms\nmain,{parse + 900}\nparse,{parse}\nemit,500\nload,300\n"

        self.pair(totals(600), totals(610), verdict="pass")
        report = self.pair(totals(600), totals(2400), verdict="fail")
        self.assertIn("parse", blamed(report))
        self.assertEqual(function(report, "parse")["self"], [None, None])
        self.assertEqual([side["total"] for side in report["sides"]], [None, None])

    def test_flat_against_stacks(self):
        base = table({"parse": 1000, "emit": 500}).replace("stack", "function", 1)
        self.pair(base, table({"main;parse": 1000, "main;emit": 500}), verdict="pass")
        report = self.pair(base, table({"main;parse": 1000, "main;emit": 700}), verdict="fail")
        self.assertEqual(blamed(report), ["emit"])


def speedscope(unit, **weights):
    profile = {"type": "sampled", "name": "run", "unit": unit, "startValue": 0, "endValue": sum(weights.values())}
    profile |= {"samples": [[i] for i in range(len(weights))], "weights": list(weights.values())}
    frames = [{"name": name} for name in weights]
    schema = "https://www.speedscope.app/file-format-schema.json"
    return json.dumps({"$schema": schema, "shared": {"frames": frames}, "profiles": [profile]})


class FaultsOfOtherGates(GateCase):
    def test_growth_from_zero_fails_and_zero_over_zero_does_not(self):
        self.write("a", "app;work 8000\napp;trace 0\napp;unused 0\n")
        self.write("b", "app;work 8000\napp;trace 4400\napp;unused 0\n")
        report = self.judge("a", "b", verdict="fail")
        self.assertEqual(blamed(report), ["trace"])
        self.assertIsNone(report["findings"][0]["ratio"])
        for form in ("text", "csv", "markdown", "junit", "github"):
            self.assertNotRegex(
                self.profgate("gate", "a", "b", "--format", form, status=1).stdout, r"(?i)\b(nan|inf)\b"
            )

    def test_units_are_converted(self):
        self.write("a", speedscope("milliseconds", blur=400, save=300))
        self.write("b", speedscope("seconds", blur=1.2, save=0.3))
        report = self.judge("a", "b", verdict="fail")
        self.assertEqual((blamed(report), others(report, "faster")), (["blur"], []))
        self.assertEqual((function(report, "blur")["self"], report["unit"]), ([0.4, 1.2], "seconds"))

    def test_a_run_with_no_samples_is_refused(self):
        self.write("good.json", speedscope("seconds", blur=1.2))
        self.write("crashed.json", speedscope("seconds"))
        for sides in (("good.json", "crashed.json"), ("crashed.json", "good.json")):
            self.assertRegex(self.refusal("gate", *sides), "crashed.json.*no samples")

    def test_lambdas_align_and_stay_apart(self):
        def profile(first):
            lambdas = (f"App.main;{owner}$$Lambda${first + i}/0x{first + i:016x}.run" for i, owner in enumerate("ABC"))
            return folded({stack: 700 + 100 * i for i, stack in enumerate(lambdas)})

        report = self.judge(self.write("a", profile(11)).name, self.write("b", profile(4711)).name, verdict="pass")
        self.assertEqual([(f["status"], f["inclusive_delta"]) for f in report["functions"]], [("matched", [0])] * 4)


class Sides(GateCase):
    def test_bad_input_is_refused_on_either_side(self):
        self.write("good", folded(PROGRAM))
        self.write("empty", "")
        self.write("garbage", bytes(range(256)) * 8)
        self.write("prose", "The build failed.\nSee the log\n")
        self.write("zeros", "main;parse 0\n")
        self.write("one-bad/1", folded(PROGRAM))
        self.write("one-bad/2", "")
        (self.folder / "bare").mkdir()
        for bad in ("missing", "empty", "garbage", "prose", "zeros", "one-bad", "bare", "none-*"):
            with self.subTest(bad=bad):
                self.assertIn(bad, self.refusal("gate", "good", bad, "--set", "gate.on_inconclusive=pass"))
                self.assertIn(bad, self.refusal("diff", bad, "good"))

    def test_no_metric_in_common(self):
        self.write("a.folded", folded(PROGRAM))
        self.write("b.csv", table(PROGRAM))
        self.assertRegex(self.refusal("gate", "a.folded", "b.csv"), "b.csv.*Ir.*a.folded.*samples")
        self.assertIn("samples", self.refusal("gate", "a.folded", "a.folded", "--metric", "cycles"))

    def test_one_name_in_two_units_is_refused(self):
        self.write("a.csv", table(PROGRAM, "size (bytes, exact)"))
        self.write("b.csv", table(PROGRAM, "size (count, exact)"))
        self.assertIn("b.csv", self.refusal("gate", "a.csv", "b.csv"))

    def test_folders_globs_and_standard_input(self):
        base, head = self.record("base", PROGRAM, "sampled"), self.record("head", slower("fold", 2), "sampled")
        report = self.judge(base, head, verdict="fail")
        self.assertEqual([side["runs"] for side in report["sides"]], [5, 5])
        self.assertAlmostEqual(report["sides"][0]["total"], sum(report["sides"][0]["run_totals"]) / 5)
        self.assertEqual(self.judge(f"{base}/*", f"{head}/[0-4]", verdict="fail")["findings"], report["findings"])
        piped = self.json("gate", base, "-", stdin=(self.folder / head / "0").read_bytes(), status=1)
        self.assertEqual(piped["findings"], self.judge(base, f"{head}/0", verdict="fail")["findings"])
        self.refusal("gate", "-", "-", stdin=folded(PROGRAM).encode())

    @for_each_kind
    def test_each_later_side_is_set_against_the_first(self, kind):
        programs = {"base": PROGRAM, "one": slower("fold", 1.3), "two": slower("encode", 1.4)}
        report = self.json("diff", *(self.record(name, program, kind) for name, program in programs.items()))
        self.assertEqual({(f["side"], f["function"]) for f in report["findings"]}, {(1, "fold"), (2, "encode")})
        self.assertEqual(others(report, "faster"), [])
        self.assertEqual(len(function(report, "fold")["self"]), 3)


class Warnings(GateCase):
    def test_the_same_profile_twice(self):
        self.write("a", folded(PROGRAM))
        self.write("b", folded(PROGRAM))
        self.assert_warns(self.judge("a", "b", verdict="pass"), "identical")

    @for_each_kind
    def test_a_collapsed_head(self, kind):
        self.assert_warns(self.gate(repeated("main", 0.05), kind=kind, verdict="pass"), "collapsed")

    def test_one_collapsed_run(self):
        base, head = self.record("base", PROGRAM, "folded"), self.record("head", PROGRAM, "folded")
        self.write(f"{head}/short", folded(repeated("load", 0.1, {s: c for s, c in PROGRAM.items() if "load" in s})))
        self.assert_warns(self.json("gate", base, head, status=3), "short", "crash")

    def test_a_profile_without_symbols(self):
        program = {"main;[unknown]": 9000, "main;parse": 1000}
        self.assert_warns(self.gate(program, base=program, kind="sampled", verdict="pass"), "no symbol")


def native(program, library=("sscanf", "digit", "memcmp")):
    def frame(name):
        return f"{name} (/usr/include/libc.h:5)" if name in library else f"{name} (src/app.c:7)"

    return {";".join(map(frame, stack.split(";"))): cost for stack, cost in program.items()}


class Libraries(GateCase):
    BASE = PROGRAM | {"main;emit;number": 2000, "main;emit;number;sscanf": 1000, "main;emit;number;sscanf;digit": 3000}

    def grown(self, head, *options, base=BASE):
        return self.gate(native(head), *options, base=native(base), kind="folded", verdict="fail")

    def test_the_project_function_that_calls_it_is_blamed(self):
        for head in repeated("sscanf", 2, self.BASE), slower("digit", 2, self.BASE):
            finding = self.grown(head)["findings"][0]
            self.assertEqual(
                (finding["function"], finding["file"], finding["in_library"]), ("number", "src/app.c", True)
            )
            self.assertEqual(finding["chain"], ["sscanf", "digit"])
            self.assertAlmostEqual(finding["base"], 6000, delta=200)

    def test_callgrind_shows_any_library_of_the_system(self):
        for side, cost in ("base", 1000), ("head", 2000):
            lines = ["events: Ir", "ob=/srv/app", "fl=app.c", "fn=pack", "1 500", "cob=(1) /usr/lib/libz.so.1"]
            lines += ["cfi=z.c", "cfn=deflate", "calls=1 1", f"1 {cost}", "ob=(1)", "fl=z.c", "fn=deflate", f"1 {cost}"]
            self.write(side, "\n".join(lines) + "\n")
        self.assertEqual(blamed(self.judge("base", "head", verdict="fail")), ["pack"])

    def test_go_s_packages_are_known_without_their_paths(self):
        base = respelt("sscanf;digit", "regexp.Match;regexp/syntax.Parse", respelt("number", "app.number", self.BASE))
        report = self.gate(slower("regexp/syntax.Parse", 2, base), base=base, kind="folded", verdict="fail")
        self.assertEqual(blamed(report), ["app.number"])

    def test_the_policy_says_which_code_is_the_projects(self):
        head = slower("digit", 2, self.BASE)
        self.assertEqual(blamed(self.grown(head, "--set", "normalize.project=/usr/include/*")), ["digit"])
        self.assertEqual(blamed(self.grown(head, "--set", "normalize.library=number")), ["emit"])

    def test_a_lost_caller_comes_with_the_remedy(self):
        for stack in "memcmp", "main;memcmp":
            report = self.grown(self.BASE | {stack: 6000}, base=self.BASE | {stack: 3000})
            self.assertRegex(" ".join(report["notes"]), "memcmp is library code.*--call-graph dwarf")


class MachineOrCode(GateCase):
    LEFT_BEHIND = repeated("emit", 1 / 0.7, repeated("main", 0.7))

    def test_a_broad_speed_up_passes_on_a_steady_machine(self):
        self.gate(self.LEFT_BEHIND, kind="sampled", verdict="pass")

    def test_on_a_noisy_machine_it_is_inconclusive_with_the_reason(self):
        report = self.gate(self.LEFT_BEHIND, kind="sampled", spread=0.2, verdict="inconclusive")
        self.assertRegex(report["doubts"][0], "ran faster in the head, but not emit.*cannot tell")

    @for_each_kind
    def test_a_function_that_is_nearly_all_is_blamed_if_the_rest_stood_still(self, kind):
        base = respelt("main", "main;work") | {"main;setup": 2000}
        self.assertEqual(
            blamed(self.gate(repeated("work", 1.26, base), base=base, kind=kind, verdict="fail")), ["work"]
        )
        sides = self.record("base", base, kind), self.record("head", repeated("main", 1.26, base), kind)
        self.assertIn("nearly all of it is in work", " ".join(self.profgate("gate", *sides, status=1).stdout.split()))

    def test_slower_in_every_run_and_far_slower_in_some(self):
        base, head = self.record("base", PROGRAM, "folded", 9), self.record("head", slower("flush", 1.7), "folded", 9)
        for run in 2, 5, 8:
            self.write(f"{head}/{run}", folded(slower("flush", 6 + run / 100)))
        self.assertEqual(blamed(self.judge(base, head, verdict="fail")), ["flush"])


class Paired(GateCase):
    def test_rounds_cancel_the_machine(self):
        for run, speed in enumerate((0.7, 1.3, 1, 1.6, 0.8, 1.1)):
            for side, factor in ("a", speed), ("b", speed * (1.08 + run / 1000)):
                self.write(f"{side}/{run}", folded(repeated("main", factor)))
        self.judge("a", "b", verdict="pass")
        report = self.judge("a", "b", "--paired", verdict="fail")
        self.assertEqual((rules(report), report["comparisons"][0]["speed_corrected"]), (["total"], False))

    def test_each_round_needs_both_runs(self):
        sides = self.record("base", PROGRAM, "sampled", 4), self.record("head", PROGRAM, "sampled", 3)
        self.assertRegex(self.refusal("gate", *sides, "--paired"), "3 runs.* 4")
