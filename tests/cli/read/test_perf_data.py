"""perf.data goes through `perf script`. A stand-in for perf prints what follows the header of its input."""

import gzip
import os
import struct

from support import Case

SCRIPT = b"app 7 1.000000: 2000000 cpu-clock: \n\t10 parse+0x1 (/app)\n\t20 main+0x2 (/app)\n\n"
DATA = struct.pack("=8s6Q48x", b"PERFILE2", 104, 0, 0, 0, 104, len(SCRIPT)) + SCRIPT
WORKING = 'test "$1 $2" = "script -i" && tail -c +105 "$3"'


class PerfData(Case):
    def with_perf(self, body):
        self.write("bin/perf", f"#!/bin/sh\n{body}\n").chmod(0o755)
        return {"PATH": f"{self.folder}/bin{os.pathsep}{os.environ['PATH']}"}

    def test_any_path_and_packing_reaches_perf(self):
        env = self.with_perf(WORKING)
        self.write("a b;$(c).data", DATA)
        self.write("-v.data", DATA)
        self.write("packed.gz", gzip.compress(DATA))
        for path in ("a b;$(c).data", "*v.data", "packed.gz", "-"):
            with self.subTest(path=path):
                self.assertEqual(self.json("show", path, stdin=DATA, env=env)["total"], 0.002)

    def test_the_order_that_perf_is_set_to_is_followed(self):
        env = self.with_perf('test "$1" != config || exec echo call-graph.order=caller\n' + WORKING)
        shown = self.json("show", self.write("perf.data", DATA), env=env)
        self.assertEqual({f["name"]: f["self"] for f in shown["functions"]}, {"parse": 0, "main": 0.002})

    def test_a_failure_of_perf_is_not_a_smaller_profile(self):
        env = self.with_perf(WORKING + "; echo 'bad event' >&2; exit 3")
        message = self.refusal("show", self.write("perf.data", DATA).name, env=env)
        self.assertIn("`perf script -i perf.data` failed with status 3: bad event", message)

    def test_a_missing_perf_is_named(self):
        message = self.refusal("show", self.write("perf.data", DATA), env={"PATH": str(self.folder)})
        self.assertIn("perf is not on PATH", message)
        self.assertIn("perf script -i", message)

    def test_a_cut_recording_is_refused(self):
        self.assertIn("cut off", self.refusal("show", self.write("perf.data", DATA[:-1]), env=self.with_perf(WORKING)))
