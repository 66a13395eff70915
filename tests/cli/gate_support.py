"""Shared by the tests of the gate: a typed program, edits to it, and seeded recordings of it."""

import json
import math
import random

from support import Case, refuse_constant

# Self costs by stack. They add up to 100,000, so 1000 is 1% of the total.
PROGRAM = {
    "main": 1000,
    "main;load": 2000,
    "main;load;read_file": 6000,
    "main;load;checksum": 8000,
    "main;parse": 4000,
    "main;parse;parse_expr": 9000,
    "main;parse;parse_expr;next_token": 7000,
    "main;parse;parse_expr;alloc": 3000,
    "main;parse;parse_decl": 5000,
    "main;parse;parse_decl;next_token": 4000,
    "main;optimise": 3000,
    "main;optimise;fold": 11000,
    "main;optimise;fold;alloc": 4000,
    "main;optimise;hoist": 12000,
    "main;emit": 5500,
    "main;emit;encode": 10000,
    "main;emit;flush": 5000,
    "main;log": 500,
}

# Three kinds of data on which the same change must get the same verdict.
KINDS = ("exact", "sampled", "measured")
HEADINGS = {
    "exact": "Ir (count, exact)",
    "sampled": "samples (samples, sampled, clocked, quantum 1)",
    "measured": "time (seconds, measured, clocked)",
}


def slower(function, factor, program=PROGRAM):
    """The function's own code costs `factor` times as much."""
    return {stack: cost * factor if stack.split(";")[-1] == function else cost for stack, cost in program.items()}


def repeated(path, factor, program=PROGRAM):
    """Everything at and below these frames costs `factor` times as much."""
    return {stack: cost * factor if f";{path};" in f";{stack};" else cost for stack, cost in program.items()}


def respelt(old, new, program=PROGRAM):
    """The frames `old` are replaced by the frames `new`, which may be none. Stacks that become equal add up."""
    result = {}
    for stack, cost in program.items():
        stack = f";{stack};".replace(f";{old};", f";{new};" if new else ";").strip(";")
        result[stack] = result.get(stack, 0) + cost
    return result


def without(function, program=PROGRAM):
    return {stack: cost for stack, cost in program.items() if function not in stack.split(";")}


def blended(share, part, program=PROGRAM):
    """`share` of the samples look like `part`, and the others like the program."""
    return {s: share * part.get(s, 0) + (1 - share) * program.get(s, 0) for s in program | part}


def folded(program):
    return "".join(f"{stack} {round(cost)}\n" for stack, cost in program.items())


def table(program, heading=HEADINGS["exact"], unit=1):
    return f'stack,"{heading}"\n' + "".join(f'"{stack}",{cost * unit:.9g}\n' for stack, cost in program.items())


def noisy(program, rng, spread=0.01):
    """One run, with counting noise, a machine whose speed varies by `spread`, and 1% more in each stack."""
    speed = rng.lognormvariate(0, spread)
    return {s: max(rng.gauss(cost * speed, math.sqrt(cost) + 0.01 * cost), 0) for s, cost in program.items()}


def blamed(report, key="findings"):
    """The functions that fail the gate, in order; the total is left out."""
    return [finding["function"] for finding in report[key] if finding["function"]]


def rules(report):
    return [finding["rule"] for finding in report["findings"]]


def others(report, kind):
    return [change["function"] for change in report["other_changes"] if change["kind"] == kind]


def function(report, name):
    (found,) = (f for f in report["functions"] if f["name"] == name)
    return found


def refactorings(report):
    return {(r["kind"], r["function"], r["other"]) for r in report["comparisons"][0]["refactorings"]}


class GateCase(Case):
    def record(self, name, program, kind, runs=5, spread=0.01):
        """Writes a side, and returns its path. `kind` may also be "folded". A measured cost of 1000 is 10 ms."""
        if kind == "exact":
            return self.write(f"{name}.csv", table(program)).name
        rng = random.Random(name)
        folder = f"{name}-{kind}-{runs}"
        for i in range(runs):
            run = noisy(program, rng, spread)
            unit = 1e-5 if kind == "measured" else 1
            self.write(f"{folder}/{i}", folded(run) if kind == "folded" else table(run, HEADINGS[kind], unit))
        return folder

    def judge(self, base, head, *options, verdict, policy=None):
        """Gates two paths, checks the verdict, and returns the JSON report."""
        if policy is not None:
            self.write("profgate.ini", policy)
        done = self.profgate("gate", base, head, *options, "--format", "json", status=None)
        report = json.loads(done.stdout, parse_constant=refuse_constant)
        found = [
            (f["kind"], f["rule"], f["function"], f["ratio"]) for f in report["findings"] + report["other_changes"]
        ]
        self.assertEqual(report["verdict"], verdict, found)
        self.assertEqual(done.returncode, {"pass": 0, "fail": 1, "inconclusive": 3}[verdict], done.stderr)
        self.assertEqual(bool(report["findings"]), verdict == "fail")
        return report

    def gate(self, head, *options, verdict, base=PROGRAM, kind="exact", policy=None, **recording):
        sides = self.record("base", base, kind, **recording), self.record("head", head, kind, **recording)
        return self.judge(*sides, *options, verdict=verdict, policy=policy)

    def assert_warns(self, report, *parts):
        self.assertTrue(any(all(part in text for part in parts) for text in report["warnings"]), report["warnings"])


def for_each_kind(test):
    """Runs `test(self, kind)` on exact, sampled and measured data."""

    def run(self):
        for kind in KINDS:
            with self.subTest(kind=kind):
                test(self, kind)

    return run
