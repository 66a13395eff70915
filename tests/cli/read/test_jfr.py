"""What JFR needs beyond its fixtures, on recordings with exact contents."""

import struct

from jfr_support import PERIOD, TYPES, Recorder, chunk, encode, event, examples, load, sample, setting
from read_support import content_of
from support import FIXTURES, Case


class Jfr(Case):
    def costs(self, data, metric="time"):
        shown = self.json("show", "-", "--metric", metric, stdin=data)
        return {f["name"]: round(f["self"], 9) for f in shown["functions"] if f["self"]}

    def test_chunks_have_their_own_constants_and_share_settings(self):
        data = chunk(["a/B.one:1"], [sample(1), PERIOD]) + chunk(["a/B.two:1"], [sample(1), sample(1), sample(7)])
        self.assertEqual(self.costs(data), {"a.B.one": 0.01, "a.B.two": 0.02, "[unknown]": 0.01})

    def test_recordings_of_different_jdks_add_up(self):
        parts = [content_of(FIXTURES / "jfr" / f"jdk-{version}.jfr.gz") for version in (11, 25)]
        first, second, both = (self.costs(data, "samples")["Shop.price"] for data in (*parts, b"".join(parts)))
        self.assertEqual(both, first + second)

    def test_generated_classes_keep_their_names(self):
        endings = "$7+0x0000000800c03000/1831932724", "$9/0x00007f01", ".0x000000004d04", "$3/1234567"
        stacks = [f"a/B$$Lambda{ending}.run:0" for ending in endings] + ["a/Made/0x7f01.go:0", "a/Made+0x7f02.go:0"]
        data = chunk(stacks, map(sample, range(1, 7)))
        self.assertEqual(self.costs(data, "samples"), {"a.B$$Lambda.run": 4, "a.Made.go": 2})

    def test_a_truncated_stack_does_not_pass_for_a_whole_one(self):
        data = chunk(["a/B.f:1;a/B.g:1", "...;a/B.f:1;a/B.g:1"], [sample(1), sample(2)])
        folded = self.profgate("convert", "-", "--to", "folded", stdin=data).stdout
        self.assertCountEqual(folded.splitlines(), ["a.B.f;a.B.g 1", "[truncated];a.B.f;a.B.g 1"])
        self.assertIn("50% of the cost", self.json("show", "-", stdin=data)["warnings"][0])

    def test_native_work_is_time_and_native_waiting_is_not(self):
        native = [event("jdk.NativeMethodSample", 0, stack) for stack in (1, 2)]
        period = setting("jdk.NativeMethodSample", "period", "20 ms")
        data = chunk(
            ["java/util/zip/Deflater.deflate:0", "sun/nio/ch/Net.accept:0"], [PERIOD, period, sample(1), *native]
        )
        self.assertEqual(self.costs(data), {"java.util.zip.Deflater.deflate": 0.03})
        self.assertEqual(sum(self.costs(data, "native_samples").values()), 2)

    def test_allocations_count_once(self):
        sampled = event("jdk.ObjectAllocationSample", 0, 1, 900)
        buffer = event("jdk.ObjectAllocationInNewTLAB", 0, 1, 16, 1000)
        self.assertEqual(self.costs(chunk(["a/B.f:1"], [sampled]), "alloc_bytes"), {"a.B.f": 900})
        self.assertEqual(self.costs(chunk(["a/B.f:1"], [sampled, buffer]), "alloc_bytes"), {"a.B.f": 1000})

    def test_only_parking_on_a_lock_is_a_delay(self):
        blockers = "ReentrantLock$NonfairSync", "AbstractQueuedSynchronizer$ConditionObject"
        stacks = [f"java/util/concurrent/locks/{name}.f:1" for name in blockers]
        data = chunk(stacks, [event("jdk.ThreadPark", 0, key, key * 10**8, key) for key in (1, 2)])
        self.assertEqual(list(self.costs(data, "delay").values()), [0.1])

    def test_an_enabled_event_that_never_came_is_zero(self):
        data = chunk(["a/B.f:1"], [sample(1), setting("jdk.ThreadPark", "enabled", "true")])
        self.assertEqual(self.json("show", "-", "--metric", "delay", stdin=data)["total"], 0)

    def test_async_profilers_clocks(self):
        def recorded(name, *events):
            chosen = setting("jdk.ActiveRecording", "event", name), setting("jdk.ExecutionSample", "interval", "0")
            return chunk(["a/B.f:1"], [*chosen, *events])

        self.assertEqual(self.costs(recorded("cpu", sample(1))), {"a.B.f": 0.01})
        self.assertEqual(self.costs(recorded("wall", event("profiler.WallClockSample", 0, 1, 4))), {"a.B.f": 0.2})
        self.assertIn(
            "samples", self.refusal("show", "-", "--metric", "time", stdin=recorded("cache-misses", sample(1)))
        )

    def test_samples_share_the_cpu_time_of_their_threads(self):
        known = setting("jdk.ThreadCPULoad", "period", "everyChunk"), event("jdk.IntFlag", 0, "ActiveProcessorCount", 2)
        late, compiler = [event("jdk.ThreadStart", 3 * 10**9, 2), load(2, 4, 0.5)], load(3, 4, 0.5)
        events = [PERIOD, sample(1), sample(1), sample(2, thread=2), load(1, 4, 0.25), *late, compiler]
        self.assertEqual(self.costs(chunk(["a/B.f:1", "a/B.g:1"], [*known, *events])), {"a.B.f": 2, "a.B.g": 1})
        self.assertEqual(self.costs(chunk(["a/B.f:1", "a/B.g:1"], events)), {"a.B.f": 0.02, "a.B.g": 0.01})
        virtual = [sample(1, thread=9)] * 100
        self.assertEqual(self.costs(chunk(["a/B.f:1", "a/B.f:2"], [*known, *events, *virtual])), {"a.B.f": 4})

    def test_the_line_that_grew_is_named(self):
        stacks = [f"shop/Cart.main:3;shop/Cart$Item.sum:{line}" for line in (8, 9)] + ["shop/Cart.main:4"]
        for side, count in ("base", 500), ("head", 1500):
            for run in range(5):
                events = [PERIOD, *[sample(1)] * (500 + run), *[sample(2)] * count, *[sample(3)] * 2000]
                self.write(f"{side}/{run}.jfr", chunk(stacks, events))
        finding = self.json("gate", "base", "head", status=1)["findings"][0]
        self.assertEqual([(line["file"], line["line"]) for line in finding["lines"]], [("shop/Cart.java", 9)])

    def test_cuts_and_damage_are_refused(self):
        whole = examples()[0]
        for data in whole[:30], whole[:-1], whole + whole[:2], whole + whole[:100]:
            self.assertIn("cut off", self.refusal("show", "-", stdin=data))
        nested = Recorder(TYPES | {"Loop": "inner:Loop"}).chunk([], {"Loop": {1: encode(0)}})
        for data, cause in (
            (whole + b"more", "chunk 2 is damaged"),
            (whole[:68] + b"\0" + whole[69:], "an event's size"),
            (whole[:4] + struct.pack(">HH", 0, 9) + whole[8:], "version 0.9"),
            (whole[:8] + struct.pack(">Q", 1 << 40) + whole[16:], "larger than 1024 MiB"),
            (nested, "constants cannot be decoded"),
            (chunk([], []), "no samples"),
        ):
            self.assertIn(cause, self.refusal("show", "-", stdin=data))

    def test_the_chunk_of_a_killed_jvm_is_shown_but_not_compared(self):
        self.write("killed.jfr", chunk(["a/B.f:1"], [sample(1)], state=3) + b"unflushed")
        self.assertEqual(self.json("show", "killed.jfr")["total"], 1)
        self.refusal("gate", "killed.jfr", "killed.jfr")
