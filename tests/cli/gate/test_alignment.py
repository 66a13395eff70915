"""Cost that moved is not cost that was added: refactorings pass and are explained, and hide no regression."""

import re

from gate_support import (
    PROGRAM,
    GateCase,
    blamed,
    blended,
    for_each_kind,
    function,
    refactorings,
    respelt,
    rules,
    slower,
    without,
)


def located(folder, program=PROGRAM, **files):
    """Each function is in app.c, or in the file given for it, within `folder`."""

    def frame(name):
        return f"{name} ({folder}/{files.get(name, 'app.c')}:10)"

    return {";".join(map(frame, stack.split(";"))): cost for stack, cost in program.items()}


def statuses(report):
    return {f["name"]: f["status"] for f in report["functions"] if f["status"] != "matched"}


class Renames(GateCase):
    @for_each_kind
    def test_a_leaf_a_caller_and_a_shared_callee(self, kind):
        for old, new in (("hoist", "lift"), ("parse", "analyse"), ("next_token", "advance"), ("main", "start")):
            report = self.gate(respelt(old, new), kind=kind, verdict="pass")
            self.assertEqual((statuses(report), function(report, new)["old_name"]), ({new: "renamed"}, old))
            self.assertEqual(refactorings(report), {("renamed", new, None)})

    @for_each_kind
    def test_a_caller_and_its_callees_at_once(self, kind):
        head = respelt("emit", "output", respelt("encode", "serialise", respelt("flush", "drain")))
        report = self.gate(head, kind=kind, verdict="pass")
        old_names = {f["name"]: f.get("old_name") for f in report["functions"] if f["status"] != "matched"}
        self.assertEqual(old_names, {"output": "emit", "serialise": "encode", "drain": "flush"})

    @for_each_kind
    def test_a_regression_inside_is_found_under_the_new_name(self, kind):
        for old, new, factor in (("hoist", "lift", 1.3), ("hoist", "lift", 2), ("fold", "fold_constants", 3)):
            report = self.gate(respelt(old, new, slower(old, factor)), kind=kind, verdict="fail")
            self.assertEqual((blamed(report), function(report, new).get("old_name")), ([new], old))
            self.assertAlmostEqual(report["findings"][0]["ratio"], factor - 1, delta=0.1)

    @for_each_kind
    def test_a_regression_too_large_for_a_rename_still_fails(self, kind):
        report = self.gate(respelt("hoist", "lift", slower("hoist", 4)), kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["lift"])

    @for_each_kind
    def test_a_rule_for_the_old_name_still_holds(self, kind):
        policy = "[rule hot]\nmatch = optimise;hoist\nmax_increase = 3%\n"
        report = self.gate(respelt("hoist", "lift", slower("hoist", 1.08)), kind=kind, policy=policy, verdict="fail")
        self.assertEqual((blamed(report), rules(report), report["warnings"]), (["lift"], ["rule hot"], []))

    def test_a_rename_given_by_hand(self):
        head = without("hoist") | {"main;emit;lift": 13000}
        report = self.gate(head, "--rename", "hoist -> lift", verdict="pass")
        self.assertEqual(function(report, "lift")["old_name"], "hoist")
        self.assertEqual(function(report, "lift")["self"], [12000, 13000])

    def test_a_rename_given_by_hand_pairs_namesakes_within_their_files(self):
        def program(name, net, disk):
            return without("parse") | {f"main;{name} (net.c:5)": net, f"main;emit;{name} (disk.c:5)": disk}

        head, base = program("start", 3000, 9000), program("init", 3000, 9000)
        report = self.gate(head, "--rename", "init -> start", base=base, kind="folded", verdict="pass")
        costs = {f["module"]: [round(x, -3) for x in f["self"]] for f in report["functions"] if "old_name" in f}
        self.assertEqual(costs, {"net.c": [3000, 3000], "disk.c": [9000, 9000]})

    def test_a_rename_given_by_hand_that_matches_nothing_is_a_warning(self):
        self.assert_warns(self.gate(PROGRAM, "--rename", "hoits -> lift", verdict="pass"), "hoits")

    @for_each_kind
    def test_a_wrapper_is_no_new_name(self, kind):
        """`traced` has the caller, the callees and nearly the cost of `optimise`, which was inlined."""
        head = respelt("hoist", "traced;hoist", respelt("fold", "traced;fold", respelt("optimise", "")))
        report = self.gate(head, kind=kind, verdict="pass")
        self.assertEqual(statuses(report), {"optimise": "removed", "traced": "added"})

    @for_each_kind
    def test_unrelated_functions_are_not_paired(self, kind):
        report = self.gate(without("checksum") | {"main;emit;sign": 8000}, kind=kind, verdict="fail")
        self.assertEqual((blamed(report), statuses(report)), (["sign"], {"checksum": "removed", "sign": "added"}))


class Modules(GateCase):
    def test_checkout_folders(self):
        report = self.gate(located("/ci/2/src"), base=located("/home/dev/app/src"), kind="folded", verdict="pass")
        self.assertEqual((statuses(report), refactorings(report)), ({}, set()))

    def test_a_move_between_files(self):
        report = self.gate(located("src", fold="fold.c"), base=located("src"), kind="folded", verdict="pass")
        self.assertEqual(refactorings(report), {("moved", "fold", None)})
        head = located("src", slower("fold", 1.3), fold="fold.c")
        finding = self.gate(head, base=located("src"), kind="folded", verdict="fail")["findings"][0]
        self.assertEqual((finding["function"], finding["file"], finding["line"]), ("fold", "src/fold.c", 10))

    def test_static_namesakes_stay_apart(self):
        def program(folder, net, disk):
            return without("parse") | {
                f"main;init ({folder}/net/io.c:5)": net,
                f"main;init ({folder}/disk/io.c:5)": disk,
            }

        report = self.gate(program("/b", 9000, 3000), base=program("/a", 6000, 6000), kind="folded", verdict="fail")
        self.assertEqual([(f["function"], f["file"]) for f in report["findings"]], [("init", "/b/net/io.c")])
        self.assertEqual(statuses(report), {})

    def test_overloads_stay_apart(self):
        base = without("parse") | {"main;_Z4findi": 6000, "main;_Z4findd": 6000}
        head = without("parse") | {"main;find(int)": 9000, "main;_Z4findd.isra.0": 3000}
        report = self.gate(head, base=base, kind="folded", verdict="fail")
        self.assertEqual((blamed(report), statuses(report)), (["find(int)"], {}))


class Structure(GateCase):
    @for_each_kind
    def test_inlining(self, kind):
        for callee, caller in (("hoist", "optimise"), ("parse_expr", "parse"), ("next_token", "parse_expr")):
            report = self.gate(respelt(callee, ""), kind=kind, verdict="pass")
            self.assertEqual(refactorings(report), {("inlined", callee, caller)})
            self.assertEqual(report["other_changes"], [])

    @for_each_kind
    def test_outlining(self, kind):
        for callee, caller in (("hoist", "optimise"), ("parse_expr", "parse"), ("next_token", "parse_expr")):
            report = self.gate(PROGRAM, base=respelt(callee, ""), kind=kind, verdict="pass")
            self.assertEqual(refactorings(report), {("outlined", callee, caller)})

    @for_each_kind
    def test_inlining_at_one_call_site(self, kind):
        partly = respelt("parse_expr;next_token", "parse_expr")
        self.assertEqual(self.gate(partly, kind=kind, verdict="pass")["other_changes"], [])
        self.assertEqual(self.gate(PROGRAM, base=partly, kind=kind, verdict="pass")["other_changes"], [])

    @for_each_kind
    def test_inlining_at_two_call_sites_on_one_stack(self, kind):
        """The path to `fold` and the leaf below it both change, so neither alone shows that the cost only moved."""
        base = PROGRAM | {"main;emit;encode;fold": 6000, "main;emit;encode;fold;alloc": 12000}
        head = respelt("encode;fold", "fold", respelt("encode;fold;alloc", "encode;fold", base))
        self.gate(head, base=base, kind=kind, verdict="pass")
        report = self.gate(slower("fold", 1.5, head), base=base, kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["fold"])

    @for_each_kind
    def test_inlining_hides_no_regression(self, kind):
        report = self.gate(respelt("hoist", "", slower("hoist", 1.4)), kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["optimise"])

    @for_each_kind
    def test_inlining_at_one_call_site_hides_no_regression(self, kind):
        head = respelt("parse_expr;next_token", "parse_expr", slower("parse_expr", 1.5))
        self.assertEqual(blamed(self.gate(head, kind=kind, verdict="fail")), ["parse_expr"])

    @for_each_kind
    def test_outlining_hides_no_regression_in_a_neighbour(self, kind):
        """`fold` loses most of its own cost, but to the new function, and not to its callee or its caller."""
        head = PROGRAM | {"main;optimise;fold": 3000, "main;optimise;fold;fold_one": 8000}
        for neighbour in "alloc", "optimise":
            report = self.gate(slower(neighbour, 1.8, head), kind=kind, verdict="fail")
            self.assertEqual(blamed(report), [neighbour])

    @for_each_kind
    def test_one_faster_caller_hides_no_regression_under_the_others(self, kind):
        base = PROGRAM | {"main;optimise;hoist;next_token": 200}
        report = self.gate(slower("next_token", 1.5, slower("hoist", 0.25, base)), base=base, kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["next_token"])

    @for_each_kind
    def test_a_new_wrapper(self, kind):
        for callee in ("parse", "alloc", "main"):
            report = self.gate(respelt(callee, f"traced;{callee}"), kind=kind, verdict="pass")
            self.assertEqual(refactorings(report), {("wrapper", "traced", callee)})

    @for_each_kind
    def test_a_regression_below_a_new_wrapper(self, kind):
        report = self.gate(respelt("optimise", "traced;optimise", slower("fold", 1.3)), kind=kind, verdict="fail")
        self.assertEqual([f["path"] for f in report["findings"]], [["main", "traced", "optimise", "fold"]])

    @for_each_kind
    def test_a_new_wrapper_is_not_blamed_for_a_callee_that_grew_everywhere(self, kind):
        base = PROGRAM | {"main;load;alloc": 20000, "main;emit;alloc": 30000}
        head = respelt("load", "traced;load", slower("alloc", 2, base))
        report = self.gate(head, base=base, kind=kind, verdict="fail")
        self.assertEqual((blamed(report), refactorings(report)), (["alloc"], {("wrapper", "traced", "load")}))

    @for_each_kind
    def test_a_wrapper_with_a_cost_of_its_own(self, kind):
        report = self.gate(respelt("parse", "traced;parse") | {"main;traced": 4000}, kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["traced"])
        self.assertAlmostEqual(report["findings"][0]["share"], 0.04, delta=0.005)

    @for_each_kind
    def test_a_call_from_another_place(self, kind):
        self.gate(respelt("load;checksum", "emit;checksum"), kind=kind, verdict="pass")

    @for_each_kind
    def test_a_call_from_another_place_that_also_costs_more(self, kind):
        report = self.gate(
            respelt("load;checksum", "emit;checksum", slower("checksum", 1.4)), kind=kind, verdict="fail"
        )
        self.assertEqual([f["path"] for f in report["findings"]], [["main", "emit", "checksum"]])
        self.assertAlmostEqual(report["findings"][0]["ratio"], 0.4, delta=0.05)

    @for_each_kind
    def test_new_code_fails_under_its_own_name(self, kind):
        for added in ({"main;emit;sign": 4000}, {"main;emit;sign": 500, "main;emit;sign;hash": 3500}):
            report = self.gate(PROGRAM | added, kind=kind, verdict="fail")
            self.assertEqual((blamed(report), report["findings"][0]["new"]), (["sign"], True))
            self.assertEqual(report["findings"][0]["path"], ["main", "emit", "sign"])
            self.assertIn(("new", "sign", "emit"), refactorings(report))

    @for_each_kind
    def test_new_code_whose_cost_is_in_old_callees(self, kind):
        report = self.gate(PROGRAM | {"main;verify;checksum": 4000}, kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["verify"])

    @for_each_kind
    def test_a_little_new_code_passes(self, kind):
        self.assertEqual(
            statuses(self.gate(PROGRAM | {"main;sign": 500}, kind=kind, verdict="pass")), {"sign": "added"}
        )

    @for_each_kind
    def test_removed_code(self, kind):
        report = self.gate(without("hoist"), kind=kind, verdict="pass")
        self.assertEqual(refactorings(report), {("removed", "hoist", "optimise")})
        self.assertEqual(function(report, "hoist")["self"][1], 0)

    @for_each_kind
    def test_a_function_that_was_renamed_and_called_from_elsewhere(self, kind):
        head = respelt("optimise;fold", "emit;simplify")
        report = self.gate(head, kind=kind, verdict="pass")
        self.assertEqual(function(report, "simplify")["old_name"], "fold")

    @for_each_kind
    def test_a_rule_holds_through_a_new_wrapper(self, kind):
        policy = "[frames]\nmax_increase = off\n[rule hot]\nmatch = optimise;hoist\nmax_increase = 10%\n"
        head = respelt("hoist", "traced;hoist", slower("hoist", 1.3))
        report = self.gate(head, kind=kind, policy=policy, verdict="fail")
        self.assertEqual((blamed(report), rules(report)), (["hoist"], ["rule hot"]))

    @for_each_kind
    def test_a_rule_that_a_later_one_replaces_says_so(self, kind):
        policy = "[rule budget]\nmatch = hoist\nmax_value = 1\n[rule broad]\nmatch = h*\n"
        report = self.gate(PROGRAM, kind=kind, policy=policy, verdict="pass")
        self.assertIn("a later rule replaces [rule budget]", " ".join(report["warnings"]))

    @for_each_kind
    def test_an_accept_never_fails_what_would_pass_without_it(self, kind):
        policy = "[accept log]\nmatch = log\nup_to = 5%\n"
        self.gate(slower("log", 2), kind=kind, policy=policy, verdict="pass")

    @for_each_kind
    def test_accepts_on_a_function_and_its_callee_both_hold(self, kind):
        policy = "[accept a]\nmatch = optimise\nup_to = 15%\n[accept b]\nmatch = hoist\nup_to = 120%\n"
        self.gate(slower("optimise", 1.6, slower("hoist", 2)), kind=kind, policy=policy, verdict="pass")

    @for_each_kind
    def test_an_unused_accept_hides_nothing_below_it(self, kind):
        head = slower("read_file", 2, slower("checksum", 0.25))
        report = self.gate(head, kind=kind, policy="[accept a]\nmatch = load\nup_to = 1%\n", verdict="fail")
        self.assertEqual(blamed(report), ["read_file"])

    @for_each_kind
    def test_a_rule_whose_function_is_gone_says_so(self, kind):
        report = self.gate(without("hoist"), kind=kind, policy="[rule hot]\nmatch = hoist\n", verdict="pass")
        self.assertIn("matches nothing in the head", " ".join(report["warnings"]))

    @for_each_kind
    def test_a_merge_explains_no_more_than_the_removed_function_had(self, kind):
        report = self.gate(slower("fold", 23 / 11, without("hoist")), kind=kind, verdict="pass")
        self.assertEqual(refactorings(report), {("inlined", "hoist", "fold")})
        report = self.gate(slower("fold", 28 / 11, without("hoist")), kind=kind, verdict="fail")
        self.assertEqual(blamed(report), ["fold"])
        self.assertAlmostEqual(report["findings"][0]["share"], 0.05, delta=0.01)

    @for_each_kind
    def test_removed_code_hides_nothing_under_another_caller(self, kind):
        report = self.gate(slower("encode", 2.2, without("hoist")), kind=kind, verdict="fail")
        self.assertEqual((blamed(report), refactorings(report)), (["encode"], {("removed", "hoist", "optimise")}))

    def test_inlining_a_leaf_whose_caller_perf_skipped(self):
        def record(name, costs):
            for run in range(5):
                samples = [stack for stack, cost in costs.items() for _ in range(cost + run * len(stack) % 7)]
                frames = ("".join(f"\t1 {f}+0x1 (/app)\n" for f in reversed(s.split(";"))) for s in samples)
                self.write(f"{name}/{run}", "".join(f"app 1 1.0: 1000000 cpu-clock:\n{f}\n" for f in frames))

        rest = {"main;read": 300, "main;sort": 200, "main;write": 250}
        record("before", rest | {"main;index;count": 100, "main;index;hash": 80})
        record("inlined", rest | {"main;index;count": 180})
        record("slower", rest | {"main;index;count": 300})
        self.assertEqual(refactorings(self.json("gate", "before", "inlined")), {("inlined", "hash", "count")})
        self.assertEqual(self.json("gate", "before", "slower", status=1)["findings"][0]["function"], "count")

    @for_each_kind
    def test_all_at_once(self, kind):
        head = slower("encode", 1.3, without("checksum", respelt("parse_decl", "", respelt("hoist", "lift"))))
        report = self.gate(head, kind=kind, verdict="fail")
        self.assertEqual([f["function"] for f in report["findings"]], ["encode"])
        explained = {("renamed", "lift", None), ("inlined", "parse_decl", "parse"), ("removed", "checksum", "load")}
        self.assertEqual(refactorings(report), explained)
        self.assertEqual(report["functions"][0]["name"], "encode")


def damaged(share, pattern, replacement=""):
    """In `share` of the samples, the unwinder replaced the frames that `pattern` matches."""
    return blended(share, {re.sub(pattern, replacement, stack): cost for stack, cost in PROGRAM.items()})


DAMAGE = {
    "root": damaged(0.4, "^main;"),
    "every root": damaged(1, "^main;"),
    "all but two frames": damaged(0.5, "^.*;(?=.*;)"),
    "middle": damaged(0.4, "parse;(?=parse_expr)"),
    "unknown root": damaged(0.4, "^main;parse;", "[unknown];"),
    "unknown middle": damaged(0.5, "optimise;fold", "[unknown];fold"),
}


class BrokenStacks(GateCase):
    @for_each_kind
    def test_lost_frames_raise_nothing(self, kind):
        for name, broken in DAMAGE.items():
            with self.subTest(lost=name, side="head"):
                self.gate(broken, kind=kind, verdict="pass")
            with self.subTest(lost=name, side="base"):
                self.gate(PROGRAM, base=broken, kind=kind, verdict="pass")

    @for_each_kind
    def test_both_sides_lost_frames_but_not_as_often(self, kind):
        for replacement in ("", "[unknown];"):
            base, head = (damaged(share, "^main;parse;", replacement) for share in (0.1, 0.5))
            self.gate(head, base=base, kind=kind, verdict="pass")
            report = self.gate(slower("next_token", 1.4, head), base=base, kind=kind, verdict="fail")
            self.assertEqual(blamed(report), ["next_token"])

    @for_each_kind
    def test_lost_frames_hide_nothing(self, kind):
        for name, broken in DAMAGE.items():
            with self.subTest(lost=name, side="head"):
                report = self.gate(slower("next_token", 1.4, broken), kind=kind, verdict="fail")
                self.assertEqual(blamed(report), ["next_token"])
            with self.subTest(lost=name, side="base"):
                report = self.gate(slower("encode", 1.4), base=broken, kind=kind, verdict="fail")
                self.assertEqual(blamed(report), ["encode"])
