"""Input at and past the limits of docs/limits.md, under a cap on processor time and, without a sanitizer, memory."""

import gzip
import json
import marshal
import shutil
import subprocess
import unittest

from read_support import field, pprof, varint
from support import ENVIRONMENT, PROFGATE, SANITIZED, Case

CAPS = "ulimit -t 120" if SANITIZED else "ulimit -t 20; ulimit -v 1048576"
MIB = 1 << 20
DEPTH = 10_000 if SANITIZED else 100_000
FULL_SPEED = unittest.skipIf(SANITIZED, "takes too long under a sanitizer")
REPORTS = [word for kind in ("txt", "json", "csv", "md", "html") for word in ("-o", f"report.{kind}")]


def gzip_bomb(start, unit, mebibytes):
    return gzip.compress(start) + gzip.compress(unit * (MIB // len(unit))) * mebibytes


def zstd_bomb(start, byte, mebibytes):
    """One frame: a raw block, then blocks that each repeat a byte 128 Ki times."""

    def block(kind, size, content):
        return (size << 3 | kind << 1).to_bytes(3, "little") + content

    return (
        b"\x28\xb5\x2f\xfd\x00\x38"
        + block(0, len(start), start)
        + block(1, MIB // 8, byte) * (8 * mebibytes)
        + b"\1\0\0"
    )


def callgrind(callees):
    """Each function costs 1 by itself."""
    lines = ["# callgrind format", "events: Ir"]
    for caller, called in callees.items():
        lines += [f"fn={caller}", "1 1"] + [f"cfn={name}\ncalls=1 1\n1 1000" for name in called]
    return "\n".join(lines) + f"\ntotals: {len(callees)}\n"


def nested_slices(depth, upside_down=False):
    """A stack in which every frame has time of its own."""
    names = [f"f{depth - 1 - n if upside_down else n}" for n in range(depth)]
    return json.dumps([{"ph": "X", "name": names[n], "ts": n, "dur": 2 * (depth - n), "pid": 1} for n in range(depth)])


class Limits(Case):
    def capped(self, *arguments, status=0):
        command = ["sh", "-c", f'{CAPS}; ulimit -f 400000; exec "$@"', "sh", PROFGATE, *arguments, "--threads", "1"]
        done = subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, capture_output=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr[:2000])
        return done

    def assert_refused(self, content, cause):
        done = self.capped("show", self.write("input", content), status=2)
        self.assertRegex(done.stderr.decode(), f"input.*{cause}")
        self.assertEqual(done.stdout, b"")

    def total_of(self, content):
        return json.loads(self.capped("show", self.write("input", content), "--format", "json").stdout)["total"]

    def test_long_lines(self):
        self.assertEqual(self.total_of(";".join(["n" * 100_000] * 30) + " 7\n"), 7)
        self.assert_refused("main;" + "n" * (MIB + 1) + " 7\n", "a name is longer than")
        self.assert_refused(marshal.dumps({("f.py", 1, "n" * 5000): (1, 1, 0.5, 0.5, {})}), "longer than 4096 bytes")
        self.assert_refused(zstd_bomb(b"a;b 1\na;c 1\n", b"x", 65), "the line is longer than 64 MiB")

    def test_json_has_no_line_limit(self):
        start = '[{"ph":"X","name":"no\N{NO-BREAK SPACE}break","ts":0,"dur":1000000},'.encode()
        event = b'{"ph":"M","name":"%s"},' % (b"x" * 1000)
        self.assertEqual(self.total_of(gzip_bomb(start, event, 66)), 1)

    def test_deep_stacks_pass_through_everything(self):
        stack = ";".join(f"f{n % 5000}" for n in range(DEPTH))
        self.write("base", f"{stack};leaf 1000\nidle 500\n")
        self.write("head", f"{stack};leaf 3000\nidle 500\n")
        self.capped("show", "base", "--tree", "--top", "0", *REPORTS)
        self.capped("gate", "base", "head", "--tree", *REPORTS, "-o", "report.xml", "-o", "report.github", status=1)
        finding = json.loads((self.folder / "report.json").read_text())["findings"][0]
        self.assertIn(finding["function"], finding["path"])
        self.assertEqual(finding["delta"], 2000)
        for target in "folded", "pprof", "csv":
            self.capped("convert", "base", "--to", target, "-o", target)
        self.capped("baseline", "add", "folded", "--commit", "v1")
        sides = json.loads(self.capped("diff", "@v1", "pprof", "csv", "--format", "json").stdout)["sides"]
        self.assertEqual([side["total"] for side in sides], [1500] * 3)

    def test_deep_stacks_with_cost_at_every_level(self):
        self.write("base", nested_slices(DEPTH))
        self.capped("diff", "base", "base", "--tree", "--top", "0", *REPORTS)
        self.write("deep", nested_slices(max(DEPTH, 25_000)))
        for target in "folded", "pprof", "csv":
            self.assertIn(b"spelt out", self.capped("convert", "deep", "--to", target, status=2).stderr)

    @FULL_SPEED
    def test_every_call_of_a_deep_stack_can_move(self):
        self.write("base", nested_slices(30_000))
        self.write("head", nested_slices(30_000, upside_down=True))
        self.assertIn(b"PASS", self.capped("gate", "base", "head", "--set", "gate.alpha=off").stdout)

    @FULL_SPEED
    def test_a_search_that_gives_up_is_no_pass(self):
        """Each frame of a deep stack calls a function whose growth is accepted, and has to be set aside in turn."""
        self.write("profgate.ini", "[gate]\nalpha = off\n[frames]\nmin_share = 0%\n[accept all]\nmatch = g*\n")
        for depth, status, words in (300, 0, b"PASS"), (30_000, 3, b"not every increase"):
            for side, step in ("base", 5), ("head", 8):
                slices = [{"name": f"f{n}", "ts": step * n, "dur": step * (depth - n)} for n in range(depth)]
                slices += [{"name": f"g{n}", "ts": step * n + 1, "dur": step - 2} for n in range(depth)]
                self.write(side, json.dumps([event | {"ph": "X", "pid": 1} for event in slices]))
            self.assertIn(
                words, self.capped("gate", "base", "head", "--set", "total.max_increase=off", status=status).stdout
            )

    def test_too_deep(self):
        self.assert_refused("f;" * 1_000_000 + "f 1\n", "a stack is deeper than 1000000 frames")

    def test_json_nesting(self):
        node = '{"id":1,"entries":1,"alloc":0,"ticks":1,"children":['
        report = '{"program":"p","tick_interval":1000000,"cost_centres":[{"id":1,"label":"f"}],"profile":'
        self.assertEqual(self.total_of(report + node * DEPTH + "]}" * DEPTH + "}"), DEPTH)

    @FULL_SPEED
    def test_json_nested_too_deeply(self):
        self.assert_refused('{"traceEvents":[{"ph":"X","args":' + "[" * 3_000_000, "nests deeper than")

    def test_bombs(self):
        self.assert_refused(zstd_bomb(b"", b"\0", 10_000), "")
        self.assert_refused(zstd_bomb(pprof([b"\1"]) + b"\x32" + varint(1 << 40), b"x", 10_000), "takes more memory")
        self.assert_refused(gzip.compress(gzip_bomb(b"", b"\0", 100)), "not a profile")

    @FULL_SPEED
    def test_bombs_that_take_time(self):
        for start, unit in (
            (b"a;b 1\na;c 1\n", b"# x\n"),
            (b"function,value\n", b"a,1\n"),
            (b'{"traceEvents":[', b'{"ph":"M"},'),
            (b"events: Ir\nfn=a\n", b"1 1\n"),
        ):
            self.assert_refused(gzip_bomb(start, unit, 200), "unpacks to more")

    @FULL_SPEED
    def test_bombs_that_grow_again_in_memory(self):
        for start, unit in (
            (b"{)\3", b"N"),
            (pprof([b"\1"]), b"\x32\0"),
            (b'{"meta":{"interval":1,"preprocessedProfileVersion":48},"libs":[],"threads":[', b"{},"),
        ):
            self.assert_refused(gzip_bomb(start, unit, 100), "takes more memory than")

    @FULL_SPEED
    @unittest.skipUnless(shutil.which("zstd"), "needs zstd")
    def test_a_hot_loop_is_no_bomb(self):
        frames = [f"com/example/shop/checkout/PriceCalculatorFactory.computeLevel{n}" for n in range(200)]
        perf = "".join(f"\t7f{n:06x} {name}+0x20 (/tmp/perf-7.map)\n" for n, name in enumerate(frames))
        for sample in "java 7 100.{:06}: 1 cpu-clock:\n" + perf + "\n", ";".join(frames) + " {}\n":
            count = 300 * MIB // len(sample)
            with subprocess.Popen(["zstd", "-qf", "-o", self.folder / "input"], stdin=subprocess.PIPE) as zstd:
                zstd.stdin.writelines(
                    sample.replace("{:06}", f"{n:06}").replace("{}", str(n)).encode() for n in range(count)
                )
            self.assertLess((self.folder / "input").stat().st_size, 300 * MIB / 1000)
            self.capped("show", "input")
        same = subprocess.check_output(["zstd"], input=(";".join(frames[:4]) + " 1\n").encode() * 50_000)
        self.assert_refused(same * 1000, "unpacks to more")

    def test_bomb_in_the_store(self):
        self.write("head", "a;b 1\n")
        self.capped("baseline", "add", "head", "--commit", "v1")
        (record,) = self.folder.glob("baselines/default/*.gz")
        record.write_bytes(gzip_bomb(b"profgate-record,1\n", b"\0", 1000))
        self.assertIn(b"takes more memory", self.capped("gate", "@v1", "head", status=2).stderr)

    def test_lengths_that_lie(self):
        for length in 1 << 31, 1 << 62, (1 << 64) - 1:
            self.assert_refused(pprof([b"\1"]) + b"\x12" + varint(length) + b"\1", "cut off|damaged")
        stats = marshal.dumps({("f.py", 1, "main"): (1, 1, 0.5, 0.5, {})}, 2)
        self.assertEqual(self.total_of(stats), 0.5)
        for honest in b"u\4\0\0\0main", b"(\5\0\0\0":
            self.assert_refused(stats.replace(honest, honest[:1] + b"\xff\xff\xff\x7f" + honest[5:]), "")
        self.assert_refused(b"\x28\xb5\x2f\xfd\xe0" + (1 << 60).to_bytes(8, "little") + b"\1\0\0", "zstd")
        self.assertEqual(self.total_of("# callgrind format\nevents: Ir\nfn=(4000000000) main\n1 5\ntotals: 5\n"), 5)

    @FULL_SPEED
    def test_shared_objects_that_multiply(self):
        ids = range(5, 2000)  # one long name in each of these files
        parts = [pprof([b"".join(map(varint, ids))])]
        parts += [field(4, field(1, n) + field(4, field(1, n))) + field(6, b"%d.go" % n) for n in ids]
        parts += [field(5, field(1, n) + field(2, ids.stop) + field(4, n)) for n in ids]
        self.assert_refused(b"".join(parts) + field(6, b"n" * MIB), "names of the functions add up")
        keys = [("f.py", n, f"f{n}") for n in range(20_000)]
        entry = (1, 1, 0.5, 0.5, dict.fromkeys(keys, (1, 1, 0.5, 0.5)))
        self.assert_refused(marshal.dumps(dict.fromkeys(keys, entry)), "callers of a function make no sense")

    def test_values_too_large_to_add(self):
        self.assert_refused("a;b 1e100\na;b 1e100\n", "out of range")

    def test_call_graphs_whose_paths_explode(self):
        ladder = {f"{side}{n}": [f"a{n + 1}", f"b{n + 1}"] * (n < 999) for n in range(1000) for side in "ab"}
        knot = {f"f{n}": [f"f{other}" for other in range(150)] for n in range(150)}
        for graph in ladder, knot:
            self.assertEqual(self.total_of(callgrind(graph)), len(graph))
            self.capped("diff", "input", "input", "--tree", "--top", "0", *REPORTS)

    @FULL_SPEED
    def test_inlined_frames_that_multiply(self):
        self.assertEqual(self.total_of(pprof([b"\1\2" * 500], inlined=100)), 1)
        self.assert_refused(pprof([b"\1" * 100_000], inlined=10_000), "too many frames")
        stacks = [bytes(1 + (n >> bit & 1) for bit in range(20)) for n in range(20_000)]
        self.assert_refused(pprof(stacks, inlined=40_000), "frames")
        self.assert_refused(pprof([b"\1\2" * 10, b"\2\1" * 10] * 20_000, inlined=40_000), "frames")
