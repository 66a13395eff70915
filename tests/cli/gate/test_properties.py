"""What must hold for any profile, tried on seeded random ones. PROPERTY_SEEDS sets how many."""

import os
import random

from gate_support import HEADINGS, KINDS, GateCase, folded, noisy, repeated, respelt, slower, table, without

SEEDS = int(os.environ.get("PROPERTY_SEEDS", "12"))


def random_program(rng):
    """Functions are shared between callers and recurse, and many costs are equal, so that ties have to be broken."""
    names, stacks = [f"f{i}" for i in range(rng.randint(4, 40))], ["main"]
    for _ in range(rng.randint(5, 120)):
        stacks.append(f"{rng.choice(stacks)};{rng.choice(names)}")
    return {stack: 100 * round(rng.paretovariate(1.2)) for stack in stacks}


def random_change(program, rng):
    for i in range(rng.randint(1, 4)):
        stack = rng.choice(list(program))
        name = stack.split(";")[-1]
        edits = (
            slower(name, rng.choice((0.5, 2, 4)), program),
            repeated(name, rng.choice((0.5, 2)), program),
            respelt(name, f"renamed{i}", program),
            respelt(name, f"wrapper{i};{name}", program),
            program | {f"{stack};new{i}": 1000},
        )
        program = rng.choice(edits if name == "main" else (*edits, respelt(name, "", program), without(name, program)))
    return program


def canonical(value):
    """Leaves out the last digits, which depend on the order of sums."""
    if isinstance(value, dict):
        return {key: canonical(item) for key, item in value.items()}
    if isinstance(value, list):
        return [canonical(item) for item in value]
    return float(f"{value + 1e-7:.5g}") if isinstance(value, float | int) and not isinstance(value, bool) else value


def for_each_seed(test):
    """Calls `test(self, rng)` with self.runs holding the runs of the sides "a" and "b", which are also on disk."""

    def run(self):
        for seed in range(SEEDS):
            rng = random.Random(seed)
            self.kind, base = KINDS[seed % len(KINDS)], random_program(rng)
            self.runs = {"a": self.runs_of(base, rng), "b": self.runs_of(random_change(base, rng), rng)}
            self.save(self.runs)
            with self.subTest(seed=seed):
                test(self, rng)

    return run


class Properties(GateCase):
    maxDiff = 1500

    def runs_of(self, program, rng):
        if self.kind == "exact":
            return [program]
        return [noisy(program, rng, 0.05) for _ in range(rng.choice((1, 2, 3, 5)))]

    def save(self, sides):
        for side, runs in sides.items():
            for old in self.folder.glob(f"{side}/*"):
                old.unlink()
            for i, run in enumerate(runs):
                self.write(f"{side}/{i}", folded(run) if self.kind == "sampled" else table(run, HEADINGS[self.kind]))

    @for_each_seed
    def test_a_side_against_itself_has_no_finding(self, rng):
        report = self.json("gate", "b", "b", "--set", "frames.min_share=0%", "--set", "frames.max_increase=0%")
        self.assertEqual(report["findings"] + report["other_changes"] + report["comparisons"][0]["refactorings"], [])
        self.assertEqual({(f["status"], *f["inclusive_delta"]) for f in report["functions"]}, {("matched", 0)})

    @for_each_seed
    def test_swapping_sides_negates_deltas(self, rng):
        there, back = self.json("diff", "a", "b"), self.json("diff", "b", "a")
        self.assertEqual(
            *(canonical(sign * r["comparisons"][0]["total"]["delta"]) for sign, r in ((1, there), (-1, back)))
        )
        forward = {f.get("old_name", f["name"]): f["self_delta"] + f["inclusive_delta"] for f in there["functions"]}
        backward = {f["name"]: [-d for d in f["self_delta"] + f["inclusive_delta"]] for f in back["functions"]}
        self.assertEqual(canonical(forward), canonical(backward))

    @for_each_seed
    def test_the_order_of_lines_and_runs_changes_nothing(self, rng):
        def shuffled(items):
            return rng.sample(list(items), len(items))

        def report():
            result = self.json("gate", "a", "b", "--tree", status=None)
            for side in result["sides"]:
                side["run_totals"].sort()
            notable = self.json("gate", "a", "b", status=None)["paths"]
            for path in result["paths"] + notable:
                del path["id"], path["parent"]
            return canonical(result | {"notable": notable}) | {"paths": sorted(map(str, canonical(result["paths"])))}

        first = report()
        self.save({side: [dict(shuffled(run.items())) for run in shuffled(runs)] for side, runs in self.runs.items()})
        for key, value in report().items():
            self.assertEqual(value, first[key], key)

    @for_each_seed
    def test_the_thread_count_changes_nothing(self, rng):
        one, many = (self.profgate("diff", "a", "b", "--tree", "--format", "json", "--threads", n) for n in (1, 7))
        self.assertEqual(one.stdout, many.stdout)

    @for_each_seed
    def test_figures_add_up(self, rng):
        report = self.json("diff", "a", "b", "--tree")
        for i, runs in enumerate(self.runs.values()):
            total = report["sides"][i]["total"]
            self.assertAlmostEqual(total, sum(sum(run.values()) for run in runs) / len(runs), delta=total / 100)
            for rows in (report["functions"], report["paths"]):
                self.assertAlmostEqual(sum(row["self"][i] for row in rows) / total, 1)
                self.assertTrue(all(row["self"][i] <= row["inclusive"][i] <= total * (1 + 1e-9) for row in rows))

    @for_each_seed
    def test_findings_are_sound(self, rng):
        report = self.json("gate", "a", "b", status=None)
        for finding in report["findings"]:
            self.assertTrue(finding["interval"][0] <= finding["delta"] <= finding["interval"][1])
            self.assertGreater(finding["delta"], 0)
            self.assertLessEqual(finding["p_adjusted"], report["alpha"])
            self.assertEqual(finding["path"][-1:], [finding["function"]] if finding["function"] else [])

    @for_each_seed
    def test_one_function_is_one_finding(self, rng):
        report = self.json("gate", "a", "b", status=None)
        names = [finding["function"] for finding in report["findings"]]
        self.assertEqual(len(names), len(set(names)), names)

    @for_each_seed
    def test_the_suggested_accepts_pass_the_runs_that_they_were_made_from(self, rng):
        (self.folder / "profgate.ini").unlink(missing_ok=True)
        failed = self.profgate("gate", "a", "b", "--format", "markdown", "--top", "0", status=None)
        if failed.returncode == 1:
            block = failed.stdout.split("```ini\n")[1].split("```")[0]
            self.write("profgate.ini", block)
            self.assertEqual(self.json("gate", "a", "b", status=None)["findings"], [], block)
