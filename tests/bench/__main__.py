"""profgate's benchmark. Prints Markdown tables; exits 1 if a target is missed and 2 if it could not measure."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import large_store
import live
import peers
import scaling
from measure import Bench, BenchError, describe_machine

ROOT = Path(__file__).resolve().parents[2]


def parse_options() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    program = os.environ.get("PROFGATE", ROOT / "build" / "profgate")
    common.add_argument("--profgate", type=Path, default=program, metavar="FILE", help="default: build/profgate")
    common.add_argument("--repeats", type=int, metavar="N", help="how often each command is timed")
    common.add_argument("--size", type=float, default=1.0, metavar="FACTOR", help="scales every generated input")
    common.add_argument("--seed", type=int, default=1, metavar="N", help="of the generated inputs")
    common.add_argument("--keep", type=Path, metavar="DIR", help="a new folder in which to leave the inputs")

    parser = argparse.ArgumentParser(prog="python3 tests/bench", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for name, part in (("peers", peers), ("scaling", scaling), ("store", large_store), ("live", live)):
        command = commands.add_parser(name, parents=[common], help=part.__doc__, description=part.__doc__)
        command.set_defaults(run=part.run, default_repeats=part.REPEATS)
        if part is not large_store:
            part.add_options(command)
    options = parser.parse_args()
    if options.size <= 0 or (options.repeats is not None and options.repeats < 1):
        parser.error("--size and --repeats must be above 0")
    return options


def main() -> int:
    options = parse_options()
    try:
        with tempfile.TemporaryDirectory(prefix="profgate-bench-") as scratch:
            if options.keep:
                options.keep.mkdir(parents=True)
            bench = Bench(
                profgate=options.profgate.resolve(),
                folder=Path(options.keep or scratch).resolve(),
                keep=bool(options.keep),
                repeats=options.repeats or options.default_repeats,
                size=options.size,
                seed=options.seed,
            )
            print(f"{bench.output(bench.profgate, '--version').strip()} on {describe_machine()}\n")
            return 0 if options.run(bench, options) else 1
    except (BenchError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
