"""One to four random refactorings of a random program pass, and hide no regression. Prints the rates; for steady ones:

REFACTORING_TRIALS=2000 REFACTORING_SEED=1 ci/test -V -R refactorings
"""

import os
import random
import re
import shutil
import sys

from gate_support import HEADINGS, KINDS, PROGRAM, GateCase, blamed, folded, noisy, respelt, table
from support import ROOT

TRIALS = int(os.environ.get("REFACTORING_TRIALS", "45"))
SEED = os.environ.get("REFACTORING_SEED", "0")
SAMPLES = 30_000
MOST_WRONG = 0.005


def random_program(rng):
    """A call graph without recursion, in which later functions have several callers."""
    count = rng.randint(12, 40)
    callees = {i: [] for i in range(count)}
    for i in range(1, count):
        for caller in {rng.randrange(min(i, count // 2)) for _ in range(rng.choice((1, 1, 1, 2, 3)))}:
            callees[caller].append((i, rng.uniform(0.3, 1)))
    own = [rng.lognormvariate(0, 0.8) for _ in range(count)]
    program, pending = {}, [("main", 0, 1.0)]
    while pending:
        stack, function, calls = pending.pop()
        program[stack] = own[function] * calls
        pending += [(f"{stack};f{callee}", callee, calls * each) for callee, each in callees[function]]
    return {stack: cost * SAMPLES / sum(program.values()) for stack, cost in program.items()}


def partly(share, changed, program):
    blend = {s: share * changed.get(s, 0) + (1 - share) * program.get(s, 0) for s in program | changed}
    return {stack: cost for stack, cost in blend.items() if cost > 1e-6}


def split_off_own_code(program, name, new):
    return {f"{stack};{new}" if stack.endswith(f";{name}") else stack: cost for stack, cost in program.items()}


def called_from_elsewhere(program, stack, rng):
    """The call at the end of `stack` is made by a function that did not make it before."""
    name = stack.split(";")[-1]
    callers = {s.split(";")[-2] for s in program if s.endswith(f";{name}")}
    below = {f for s in program if f";{name};" in f"{s};" for f in s.split(f";{name}", 1)[1].split(";")} | {name}
    places = [s for s in program if s.split(";")[-1] not in callers and not below & set(s.split(";"))]
    return respelt(stack, f"{rng.choice(places)};{name}", program) if places else program


def refactor(program, new, rng):
    stack = rng.choice([s for s in program if ";" in s])
    caller, name = stack.split(";")[-2:]
    share = rng.uniform(0.2, 0.8)
    edits = {
        "rename": lambda: respelt(name, new, program),
        "rename with a residue": lambda: partly(0.98, respelt(name, new, program), program),
        "split": lambda: partly(share, respelt(name, new, program), program),
        "inline": lambda: respelt(name, "", program),
        "inline at one caller": lambda: respelt(f"{caller};{name}", caller, program),
        "inline in part": lambda: partly(share, respelt(f"{caller};{name}", caller, program), program),
        "outline": lambda: partly(share, split_off_own_code(program, name, new), program),
        "wrap": lambda: respelt(name, f"{new};{name}", program),
        "move the call": lambda: called_from_elsewhere(program, stack, rng),
    }
    edit = rng.choice(list(edits))
    return (edit, stack, new), edits[edit]()


def is_traceable(edits):
    """A function that lost its name, and is also called from elsewhere, looks just like one that was removed here and
    a new one there, which has to fail."""
    moved = {stack.split(";")[-1] for edit, stack, _ in edits if edit == "move the call"}
    others = [{stack.split(";")[-1], new} for edit, stack, new in edits if edit not in ("move the call", "wrap")]
    return not any(moved & names for names in others)


def random_refactorings(rng):
    while True:
        sides, edits = [random_program(rng)] * 2, []
        for i in range(rng.randint(1, 4)):
            edit, sides[1] = refactor(sides[1], f"{rng.choice(('cut', 'mix', 'tie', 'wax'))}{'ABCD'[i]}", rng)
            edits.append(edit)
        if is_traceable(edits):
            return sides, edits


def regress(program, rng):
    """One function's own code gains 40% or more, and at least 3% of the total."""
    name = rng.choice(list(program)).split(";")[-1]
    own = {stack: cost for stack, cost in program.items() if stack.split(";")[-1] == name}
    factor = 1 + max(0.4, 0.03 * SAMPLES / sum(own.values()))
    return f"slower {name}", program | {stack: cost * factor for stack, cost in own.items()}


class Refactorings(GateCase):
    def verdict(self, sides, kind, rng):
        for label, program in zip("ab", sides, strict=True):
            shutil.rmtree(self.folder / label, ignore_errors=True)
            for i in range(1 if kind == "exact" else 10):
                run = program if kind == "exact" else noisy(program, rng, 0.05)
                self.write(f"{label}/{i}", folded(run) if kind == "sampled" else table(run, HEADINGS[kind]))
        return self.json("gate", "a", "b", "--set", "total.max_increase=off", status=None)["verdict"]

    def test_random_refactorings(self):
        """The total is not judged, so only the functions can raise the alarm. Half of the trials run backwards, which
        turns a split into a merge."""
        wrong = {"pass": [], "fail": []}
        for trial in range(TRIALS):
            rng = random.Random(f"{SEED} {trial}")
            kind, (sides, edits) = KINDS[trial % len(KINDS)], random_refactorings(rng)
            if trial % 2:
                sides.reverse()
            edit, slower = regress(sides[1], rng)
            for wanted, head in ("pass", sides[1]), ("fail", slower):
                if self.verdict((sides[0], head), kind, rng) != wanted:
                    wrong[wanted].append((trial, kind, *edits, *[edit] * (wanted == "fail")))
        print(f"of {TRIALS}: {len(wrong['pass'])} blocked in vain, {len(wrong['fail'])} missed", file=sys.stderr)
        for trials in wrong.values():
            self.assertLessEqual(len(trials), max(MOST_WRONG * TRIALS, 1), "\n".join(map(str, trials)))


class TheManual(GateCase):
    def test_its_worked_examples_hold(self):
        def program(cell):
            costs = re.findall(r"`([\w;]+)` (\d+)", cell)
            return PROGRAM | {f"main;{path}": 10 * int(cost) for path, cost in costs}

        text = (ROOT / "docs" / "method.md").read_text()
        rows = re.findall(r"^\| (`.*?) \| (`.*?) \| .* \| (pass|fail)(?:: `(\w+)`)? \|$", text, re.MULTILINE)
        self.assertEqual(len(rows), 6)
        for base, head, verdict, culprit in rows:
            with self.subTest(base=base, head=head):
                report = self.gate(program(head), base=program(base), verdict=verdict)
                self.assertEqual(blamed(report), [culprit] if culprit else [])
