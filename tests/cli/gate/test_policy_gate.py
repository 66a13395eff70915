"""What each part of the policy does to a verdict. docs/policy.md is the specification."""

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
)


def rule(match, *lines, name="r"):
    return "\n".join((f"[rule {name}]", f"match = {match}", *lines, ""))


def accept(match, *lines):
    return "\n".join(("[accept known]", f"match = {match}", *lines, ""))


def amount(cost, kind):
    return f"{cost / 100}ms" if kind == "measured" else f"{cost} {'samples' if kind == 'sampled' else 'count'}"


NO_TOTAL = "[total]\nmax_increase = off\n"


class ManyRegressions(GateCase):
    def report_of(self, slowed):
        names = [f"stage_{a}{b}" for a in "abcdefghijklmnopqrst" for b in "abcdefghijklmnopqrst"]
        for side, count in ("base", 0), ("head", slowed):
            costs = (f"fn={name}\n1 {20000 if i < count else 10000}\n" for i, name in enumerate(names))
            self.write(side, "events: Ir\nfl=a.c\n" + "".join(costs))
        return self.json("gate", "base", "head", "--set", "frames.min_share=0%", status=1)

    def test_a_list_that_was_cut_says_so(self):
        for slowed, listed, cut in (99, 99, False), (100, 100, False), (150, 100, True):
            with self.subTest(slowed):
                report = self.report_of(slowed)
                self.assertEqual(sum(finding["function"] is not None for finding in report["findings"]), listed)
                self.assertEqual(any("there may be more" in note for note in report["notes"]), cut)
                self.assertEqual(report["doubts"], [])


class NoProfiler(GateCase):
    def test_a_failure_is_the_totals_however_narrowly_it_is_significant(self):
        failures = 0
        for growth in range(10, 100, 3):
            for run, wobble in enumerate((0, 5, -4)):
                self.write(f"base/{run}.csv", f"function,self (s)\n(program),{100 + run}\n")
                self.write(f"head/{run}.csv", f"function,self (s)\n(program),{100 + run + growth + 2 * wobble}\n")
            findings = self.json("gate", "--paired", "base", "head", status=None)["findings"]
            self.assertIn([finding["rule"] for finding in findings], ([], ["total"]), growth)
            failures += len(findings)
        self.assertTrue(10 < failures < 30, failures)

    def test_no_function_is_tested_or_spoken_of(self):
        for run in range(3):
            self.write(f"base/{run}.csv", f"function,self (s)\n(program),{100 + run}\n")
            self.write(f"head/{run}.csv", f"function,self (s)\n(program),{150 + run}\n")
        self.assertEqual(self.json("gate", "--set", "total.max_increase=off", "base", "head")["findings"], [])
        self.assertNotRegex(self.profgate("gate", "base", "head", status=1).stdout, "function|program|path")


class Waiting(GateCase):
    def test_it_is_left_out_whichever_run_has_it(self):
        for run in range(3):
            self.write(f"base/{run}.folded", f"main;parse {1000 + run}\n")
            self.write(f"head/{run}.folded", f"main;parse {1000 + run}\n" + "(idle) 900\n" * (run > 0))
        self.assertEqual(self.json("gate", "base", "head")["sides"][1]["run_totals"], [1000, 1001, 1002])


class Rules(GateCase):
    @for_each_kind
    def test_a_stricter_rule(self, kind):
        self.gate(slower("hoist", 1.08), kind=kind, policy="", verdict="pass")
        report = self.gate(slower("hoist", 1.08), kind=kind, policy=rule("hoist", "max_increase = 3%"), verdict="fail")
        (finding,) = report["findings"]
        self.assertEqual((finding["function"], finding["rule"], finding["limit"]), ("hoist", "rule r", 0.03))
        self.assertEqual(finding["rule_line"], 1)

    @for_each_kind
    def test_a_looser_rule_spares_the_callers_too(self, kind):
        policy = rule("hoist", "max_increase = 50%")
        report = self.gate(slower("hoist", 1.3), kind=kind, policy=policy, verdict="pass")
        self.assertIn("hoist", others(report, "slower"))
        self.assertEqual(rules(self.gate(slower("hoist", 1.7), kind=kind, verdict="fail")), ["rule r", "total"])

    @for_each_kind
    def test_a_rule_that_is_off(self, kind):
        policy = NO_TOTAL + rule("hoist", "max_increase = off")
        self.gate(slower("hoist", 3), kind=kind, policy=policy, verdict="pass")
        self.assertEqual(
            blamed(self.gate(slower("hoist", 3, slower("fold", 1.3)), kind=kind, verdict="fail")), ["fold"]
        )

    @for_each_kind
    def test_a_rule_reaches_tiny_functions(self, kind):
        report = self.gate(slower("log", 2), kind=kind, policy=rule("log"), verdict="fail")
        self.assertEqual((blamed(report), report["findings"][0]["limit"]), (["log"], 0.1))
        self.gate(slower("log", 2), kind=kind, policy=rule("log", "min_share = 1%"), verdict="pass")

    @for_each_kind
    def test_a_callee_breaks_its_callers_rule(self, kind):
        policy = "[frames]\nmax_increase = 50%\n" + rule("optimise", "max_increase = 5%")
        (finding,) = self.gate(slower("hoist", 1.3), kind=kind, policy=policy, verdict="fail")["findings"]
        self.assertEqual((finding["function"], finding["rule"], finding["via"]), ("hoist", "rule r", "optimise"))

    def test_patterns(self):
        head = repeated("parse_decl;next_token", 1.09)
        for match, verdict in (
            ("next_*", "fail"),
            ("parse_decl;next_token", "fail"),
            ("main;**;next_token", "fail"),
            ("main;*;*_decl;*", "fail"),
            ("parse;**", "fail"),
            ("parse_expr;next_token", "pass"),
            ("optimise;**", "pass"),
        ):
            with self.subTest(match=match):
                report = self.gate(head, policy=rule(match, "max_increase = 3%"), verdict=verdict)
                self.assertEqual((blamed(report), report["warnings"]), (["next_token"] * (verdict == "fail"), []))

    def test_a_rule_that_matches_nothing_is_a_warning(self):
        for match in ("hoits", "main;hoist", "hois"):
            report = self.gate(slower("hoist", 1.05), policy=rule(match, "max_increase = 1%"), verdict="pass")
            self.assert_warns(report, "profgate.ini:1", "rule r", match)

    def test_the_last_rule_wins(self):
        strict, loose = rule("h*", "max_increase = 1%", name="strict"), rule("hoist", "max_increase = 20%")
        self.gate(slower("hoist", 1.15), policy=strict + loose, verdict="pass")
        self.assertEqual(
            rules(self.gate(slower("hoist", 1.15), policy=loose + strict, verdict="fail")), ["rule strict"]
        )

    @for_each_kind
    def test_frames_and_the_total_can_each_be_off(self, kind):
        head = slower("hoist", 2)
        self.assertEqual(rules(self.gate(head, kind=kind, policy=NO_TOTAL, verdict="fail")), ["frames"])
        no_frames = "[frames]\nmax_increase = off\n"
        self.assertEqual(rules(self.gate(head, kind=kind, policy=no_frames, verdict="fail")), ["total"])
        self.gate(head, kind=kind, policy=no_frames + NO_TOTAL, verdict="pass")

    @for_each_kind
    def test_with_the_total_off_an_even_slowdown_passes(self, kind):
        self.gate(repeated("main", 1.08), kind=kind, policy=NO_TOTAL, verdict="pass")


class Budgets(GateCase):
    @for_each_kind
    def test_a_function_over_budget_fails_though_nothing_changed(self, kind):
        self.gate(PROGRAM, kind=kind, policy=rule("parse", f"max_value = {amount(33000, kind)}"), verdict="pass")
        policy = rule("parse", f"max_value = {amount(30000, kind)}")
        (finding,) = self.gate(PROGRAM, kind=kind, policy=policy, verdict="fail")["findings"]
        self.assertEqual((finding["kind"], finding["function"], finding["rule"]), ("over_budget", "parse", "rule r"))

    @for_each_kind
    def test_the_total(self, kind):
        self.gate(PROGRAM, kind=kind, policy=f"[total]\nmax_value = {amount(103000, kind)}\n", verdict="pass")
        report = self.gate(PROGRAM, kind=kind, policy=f"[total]\nmax_value = {amount(95000, kind)}\n", verdict="fail")
        self.assertEqual([(f["kind"], f["rule"]) for f in report["findings"]], [("over_budget", "total")])

    def test_the_totals_budget_holds_with_its_limit_off(self):
        report = self.gate(PROGRAM, policy=NO_TOTAL + "max_value = 95000\n", verdict="fail")
        self.assertEqual(rules(report), ["total"])

    def test_the_whole_interval_must_lie_above(self):
        policy = rule("parse", "max_value = 31000")
        self.gate(PROGRAM, kind="sampled", spread=0.2, policy=policy, verdict="pass")

    def test_a_budget_on_a_path(self):
        self.gate(PROGRAM, policy=rule("parse_decl;next_token", "max_value = 4000"), verdict="pass")
        report = self.gate(PROGRAM, policy=rule("parse_decl;next_token", "max_value = 3999"), verdict="fail")
        self.assertEqual(report["findings"][0]["head"], 4000)

    def test_new_code_over_budget(self):
        policy = rule("sign", "max_increase = off", "max_value = 300")
        self.gate(PROGRAM | {"main;sign": 300}, policy=policy, verdict="pass")
        self.assertEqual(blamed(self.gate(PROGRAM | {"main;sign": 301}, verdict="fail")), ["sign"])

    def test_a_budget_in_another_unit_is_refused(self):
        self.write("profgate.ini", rule("parse", "max_value = 200ms"))
        self.write("a", folded(PROGRAM))
        self.assertIn("profgate.ini:1", self.refusal("gate", "a", "a"))


class Accepts(GateCase):
    @for_each_kind
    def test_it_unblocks_the_callers_and_the_total(self, kind):
        policy = accept("checksum", "up_to = 120%", "reason = integrity", "until = 2999-01-31")
        report = self.gate(slower("checksum", 2), kind=kind, policy=policy + rule("load"), verdict="pass")
        (shown,) = (change for change in report["other_changes"] if change["kind"] == "accepted")
        self.assertEqual((shown["function"], shown["rule"], shown["reason"]), ("checksum", "accept known", "integrity"))

    @for_each_kind
    def test_it_unblocks_the_callees(self, kind):
        self.gate(repeated("parse", 1.5), kind=kind, policy=accept("parse", "up_to = 60%"), verdict="pass")

    @for_each_kind
    def test_it_unblocks_the_budgets_of_callers_and_the_total(self, kind):
        budgets = f"[total]\nmax_value = {amount(103000, kind)}\n" + rule("load", f"max_value = {amount(17000, kind)}")
        report = self.gate(slower("checksum", 2), kind=kind, policy=budgets, verdict="fail")
        self.assertEqual([f["function"] for f in report["findings"] if f["kind"] == "over_budget"], ["load", None])
        self.gate(slower("checksum", 2), kind=kind, policy=budgets + accept("checksum"), verdict="pass")

    @for_each_kind
    def test_beyond_up_to_it_fails(self, kind):
        report = self.gate(slower("checksum", 2), kind=kind, policy=accept("checksum", "up_to = 70%"), verdict="fail")
        self.assertEqual((blamed(report), rules(report)), (["checksum"], ["accept known"]))

    @for_each_kind
    def test_it_covers_nothing_else(self, kind):
        head = slower("checksum", 2, slower("read_file", 1.4))
        report = self.gate(head, kind=kind, policy=accept("checksum"), verdict="fail")
        self.assertEqual([f["function"] for f in report["findings"]], ["read_file"])

    @for_each_kind
    def test_an_unused_allowance_is_no_credit(self, kind):
        policy = accept("checksum", "up_to = 900%")
        self.assertEqual(rules(self.gate(repeated("main", 1.09), kind=kind, policy=policy, verdict="fail")), ["total"])

    @for_each_kind
    def test_one_path(self, kind):
        policy = accept("parse_decl;next_token")
        self.gate(repeated("parse_decl;next_token", 2), kind=kind, policy=policy, verdict="pass")
        report = self.gate(slower("next_token", 1.5), kind=kind, verdict="fail")
        self.assertEqual([f["path"][-2:] for f in report["findings"]], [["parse_expr", "next_token"]])

    @for_each_kind
    def test_new_code_by_an_amount(self, kind):
        head = PROGRAM | {"main;emit;sign": 3000, "main;emit;sign;alloc": 5000}
        self.gate(head, kind=kind, policy=accept("sign", f"up_to = {amount(9000, kind)}"), verdict="pass")
        report = self.gate(head, kind=kind, policy=accept("sign", f"up_to = {amount(6000, kind)}"), verdict="fail")
        self.assertEqual((blamed(report), rules(report)), (["sign"], ["accept known"]))

    @for_each_kind
    def test_a_renamed_function_by_its_old_name(self, kind):
        self.gate(respelt("hoist", "lift", slower("hoist", 1.5)), kind=kind, policy=accept("hoist"), verdict="pass")

    @for_each_kind
    def test_the_total(self, kind):
        policy = "[accept known]\ntotal = yes\nup_to = 25%\n"
        self.gate(repeated("main", 1.2), kind=kind, policy=policy, verdict="pass")
        self.assertEqual(rules(self.gate(repeated("main", 1.35), kind=kind, verdict="fail")), ["accept known"])
        self.assertEqual(rules(self.gate(slower("hoist", 2), kind=kind, verdict="fail")), ["frames"])

    def test_a_newcomers_two_files(self):
        self.write("a", "main;parse 1000\nmain;emit 500\n")
        self.write("b", "main;parse 2000\nmain;emit 500\n")
        self.judge("a", "b", policy=accept("parse", "up_to = 120%"), verdict="pass")

    def test_an_expired_one_only_warns(self):
        report = self.gate(slower("checksum", 1.5), policy=accept("checksum", "until = 2020-01-31"), verdict="fail")
        self.assertEqual(rules(report), ["frames"])
        self.assert_warns(report, "accept known", "2020-01-31")


class Doubt(GateCase):
    def test_with_alpha_off_the_limits_alone_decide(self):
        self.write("a", "main;parse 10\nmain;emit 90\n")
        self.write("b", "main;parse 12\nmain;emit 90\n")
        self.write("c", "main;parse 11\nmain;emit 90\n")
        report = self.judge("a", "b", policy="[gate]\nalpha = off\n", verdict="fail")
        self.assertEqual((blamed(report), rules(report), report["alpha"]), (["parse"], ["frames"], None))
        self.judge("a", "c", verdict="pass")

    def test_alpha_is_the_bound_on_the_adjusted_p_value(self):
        self.write("a", folded(PROGRAM))
        self.write("b", folded(slower("hoist", 1.4)))
        p = self.judge("a", "b", "--set", "gate.alpha=0.5", verdict="fail")["findings"][0]["p_adjusted"]
        self.judge("a", "b", "--set", f"gate.alpha={p * 1.1:.9f}", verdict="fail")
        self.judge("a", "b", "--set", f"gate.alpha={p / 1.1:.9f}", verdict="pass")

    def test_on_inconclusive_changes_only_the_exit_status(self):
        self.write("few", "main;parse 3\n")
        self.profgate("gate", "few", "few", status=3)
        self.write("profgate.ini", "[gate]\non_inconclusive = pass\n")
        self.assertEqual(self.json("gate", "few", "few", status=0)["verdict"], "inconclusive")
        self.profgate(
            "gate", self.record("a", PROGRAM, "exact"), self.record("b", slower("fold", 2), "exact"), status=1
        )

    def test_max_unconfirmed(self):
        self.write("a", folded(PROGRAM))
        self.write("b", folded(repeated("main", 1.2)))
        self.judge("a", "b", verdict="pass")
        self.judge("a", "b", "--set", "total.max_unconfirmed=15%", verdict="inconclusive")
        self.judge("a", "b", "--set", "total.max_unconfirmed=15%", "--set", "total.max_increase=off", verdict="pass")

    def test_a_known_small_spread_lets_one_run_decide(self):
        self.write("a", folded(PROGRAM))
        self.write("b", folded(slower("hoist", 1.2)))
        self.judge("a", "b", verdict="pass")
        report = self.judge("a", "b", policy="[noise]\ntotal_spread = 1%\nframe_spread = 1%\n", verdict="fail")
        self.assertEqual(blamed(report), ["hoist"])


class Metrics(GateCase):
    def setUp(self):
        super().setUp()
        heading = 'stack,"Ir (count, exact)","heap (bytes, exact)"\n'
        for name, heap in (("a", PROGRAM), ("b", slower("alloc", 1.5))):
            self.write(name, heading + "".join(f"{stack},{cost},{heap[stack]}\n" for stack, cost in PROGRAM.items()))

    def test_only_those_asked_for_are_gated(self):
        self.judge("a", "b", verdict="pass")
        for metrics in ("heap", "Ir, heap", "heap,Ir"):
            report = self.judge("a", "b", "--metric", metrics, verdict="fail")
            self.assertEqual([(f["function"], f["metric"]) for f in report["findings"]], [("alloc", "heap")])

    def test_rules_and_accepts_for_one_metric(self):
        both = "[gate]\nmetric = Ir, heap\n"
        self.judge("a", "b", policy=both + rule("alloc", "metric = heap", "max_increase = 60%"), verdict="pass")
        self.judge("a", "b", policy=both + rule("alloc", "metric = Ir", "max_increase = 60%"), verdict="fail")
        self.judge("a", "b", policy=both + accept("alloc", "metric = heap"), verdict="pass")
        self.judge("a", "b", policy=both + accept("alloc", "metric = Ir"), verdict="fail")
        report = self.judge("a", "b", policy=both + accept("alloc") + rule("fold", "max_value = 14kB"), verdict="fail")
        self.assertEqual([(f["function"], f["metric"]) for f in report["findings"]], [("fold", "heap")])

    def test_a_rule_for_a_metric_that_is_not_gated_is_a_warning(self):
        self.assert_warns(self.judge("a", "b", policy=rule("alloc", "metric = heap"), verdict="pass"), "heap")

    def test_metrics_share_alpha(self):
        heading = 'stack,"x (count, sampled)","y (count, sampled)"\n'
        for name, program in (("a", PROGRAM), ("b", slower("hoist", 3))):
            self.write(name, heading + "".join(f"{stack},{cost},{cost}\n" for stack, cost in program.items()))
        alone, shared = (self.judge("a", "b", "--metric", m, verdict="fail")["findings"][0] for m in ("x", "x,y"))
        self.assertAlmostEqual(shared["p_adjusted"] / alone["p_adjusted"], 2)


class UnequalWork(GateCase):
    @for_each_kind
    def test_work_total_and_yardstick(self, kind):
        self.gate(repeated("main", 2), kind=kind, verdict="fail")
        for options in (("--work", "100,200"), ("--scale", "total"), ("--scale", "function:load")):
            with self.subTest(options=options):
                self.gate(repeated("main", 2), *options, kind=kind, verdict="pass")
                report = self.gate(repeated("main", 2, slower("fold", 1.4)), *options, kind=kind, verdict="fail")
                self.assertEqual(blamed(report), ["fold"])

    def test_values_are_per_unit_of_work(self):
        report = self.gate(repeated("main", 2), "--work", "10,20", verdict="pass")
        self.assertEqual([side["total"] for side in report["sides"]], [10000, 10000])

    def test_work_does_not_multiply_the_samples(self):
        self.write("few", "main;parse 3\n")
        self.judge("few", "few", "--work", "0.0001,0.0001", verdict="inconclusive")

    def test_bad_scales_are_refused(self):
        self.write("a", folded(PROGRAM))
        for work in ("1", "1,2,3", "0,1", "1,-1", "1,x", "1,inf", "nan,1"):
            self.assertIn("--work", self.refusal("gate", "a", "a", "--work", work))
        self.assertIn("laod", self.refusal("gate", "a", "a", "--scale", "function:laod"))


class Filters(GateCase):
    @for_each_kind
    def test_hide_charges_the_caller(self, kind):
        report = self.gate(slower("hoist", 1.4), "--hide", "hoist", kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["optimise"])
        self.assertNotIn("hoist", [f["name"] for f in report["functions"]])

    def test_hide_keeps_callees_and_the_total(self):
        report = self.gate(PROGRAM, "--hide", "parse_*", verdict="pass")
        self.assertEqual((function(report, "parse")["self"][0], report["sides"][0]["total"]), (18000, 100000))
        self.assertEqual(function(report, "next_token")["self"][0], 11000)

    def test_drop(self):
        report = self.gate(repeated("parse", 2), "--drop", "parse", verdict="pass")
        self.assertEqual([side["total"] for side in report["sides"]], [68000, 68000])
        self.assertEqual(function(report, "alloc")["self"], [4000, 4000])

    def test_focus_and_root(self):
        for option, path in (("--focus", ["main", "emit", "flush"]), ("--root", ["emit", "flush"])):
            report = self.gate(slower("flush", 1.15, slower("fold", 2)), option, "emit", verdict="fail")
            self.assertEqual([f["path"] for f in report["findings"]], [path])
            self.assertEqual(report["sides"][0]["total"], 20500)

    def test_a_filter_follows_a_rename(self):
        self.gate(respelt("hoist", "lift"), "--drop", "hoist", verdict="pass")

    def test_a_filter_that_matches_nothing_warns_and_one_that_leaves_nothing_is_refused(self):
        self.assert_warns(self.gate(PROGRAM, "--drop", "hoits", verdict="pass"), "hoits")
        for options in (("--focus", "hoits"), ("--root", "hoits"), ("--drop", "main")):
            self.assertIn("no samples", self.refusal("gate", "base.csv", "head.csv", *options))


class Drift(GateCase):
    def add(self, program, step, kind="exact"):
        side = self.record(f"step{step}", program, kind)
        self.profgate("baseline", "add", side, "--commit", f"v{step}", "--time", f"2026-03-{step + 1:02}T12:00Z")
        if step == 0:
            self.profgate("baseline", "pin", "release", "v0")

    def creep(self, grow, policy):
        """Gates and then records ten steps of 1%, and returns the findings of each."""
        self.write("profgate.ini", "[drift slow]\npin = release\n" + policy)
        self.add(PROGRAM, 0)
        found = []
        for step in range(1, 11):
            report = self.json("gate", "@latest", self.record("head", grow(1.01**step), "exact"), status=None)
            found.append([(f["rule"], f["pin"], f["function"]) for f in report["findings"]])
            self.add(grow(1.01**step), step)
        return found

    def test_ten_steps_in_a_function(self):
        found = self.creep(lambda factor: slower("hoist", factor), "")
        self.assertEqual(found, [[]] * 9 + [[("drift slow", "release", "hoist")]])

    def test_ten_steps_in_the_total(self):
        found = self.creep(lambda factor: repeated("main", factor), "max_increase = 5%\n")
        self.assertEqual(found, [[]] * 4 + [[("drift slow", "release", None)]] * 6)

    def test_only_what_it_matches(self):
        self.add(PROGRAM, 0)
        self.add(slower("hoist", 1.5), 1)
        head = self.record("head", slower("hoist", 1.5), "exact")
        self.judge("@latest", head, policy="[drift d]\npin = release\nmatch = emit\n", verdict="pass")
        report = self.judge("@latest", head, policy="[drift d]\npin = release\nmatch = optimise;*\n", verdict="fail")
        self.assertEqual((blamed(report), rules(report)), (["hoist"], ["drift d"]))
        self.judge("@latest", head, policy="[drift d]\npin = release\n" + accept("hoist"), verdict="pass")
        report = self.judge("@latest", head, policy="[drift d]\npin = release\nmatch = hoits\n", verdict="pass")
        self.assert_warns(report, "drift d", "hoits")

    def test_sampled_runs(self):
        for step in range(12):
            self.add(slower("hoist", 1.3 if step >= 5 else 1), step, "sampled")
        head = self.record("head", slower("hoist", 1.3), "sampled")
        self.judge("@latest", head, verdict="pass")
        report = self.judge("@latest", head, policy="[drift d]\npin = release\n", verdict="fail")
        self.assertEqual((blamed(report), set(rules(report))), (["hoist"], {"drift d"}))

    def test_one_regression_is_not_reported_twice(self):
        self.add(PROGRAM, 0)
        head = self.record("head", slower("hoist", 1.3), "exact")
        report = self.judge("@latest", head, policy="[drift d]\npin = release\n", verdict="fail")
        self.assertEqual(rules(report), ["frames"])

    def test_an_unknown_pin_is_refused(self):
        self.add(PROGRAM, 0)
        self.write("profgate.ini", "[drift d]\npin = relaese\n[baseline]\non_missing = pass\n")
        self.assertIn("relaese", self.refusal("gate", "@latest", "step0.csv"))

    def test_with_no_baseline_only_budgets_can_fail(self):
        policy = "[baseline]\non_missing = pass\n[drift d]\npin = release\n"
        head = self.record("head", PROGRAM, "exact")
        self.assert_warns(self.judge("@latest", head, policy=policy, verdict="pass"), "nothing was compared")
        report = self.judge("@latest", head, policy=policy + rule("hoist", "max_value = 11000"), verdict="fail")
        self.assertEqual(blamed(report), ["hoist"])
        self.assertIn("zeros", self.refusal("gate", "@latest", self.write("zeros", "main 0\n")))
