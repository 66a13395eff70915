"""A file of a known kind that is not read is named, with the way to a profile."""

import bz2
import gzip
import lzma

from support import Case

FILES = (
    ("a", b"Nettrace\x14\0\0\0!FastSerialization.1", ".NET trace", "dotnet-trace convert"),
    ("a", b"\0\0\1\0" + bytes(68) + b"\2\0\2\xc0", "Windows event trace", "PerfView"),
    ("a", gzip.compress(b"JAVA PROFILE 1.0.2\0\0\0\0\x08"), "Java heap dump", "StartFlightRecording"),
    ("a", b"nBpRoFiLeR\1\2", "VisualVM", "CSV"),
    ("a", b"v8-version,11,3,244,8,-node.16,0\nv8-platform,linux,linux\n", "V8 log", "--prof-process"),
    ("a", b'{"snapshot":{"meta":{"node_fields":["type"]}},"nodes":[]}', "heap snapshot", "--heap-prof"),
    ("a", b"gmon\1\0\0\0" + bytes(12), "gmon.out", "gprof -b"),
    ("a", b"\4\x08{\x0e:\x0cversionf\x081.2:\tmode:\x08cpu:\rintervali", "stackprof", "--stackcollapse"),
    ("a", b"go 1.22 trace\0\0\0\1", "Go execution trace", "go tool trace"),
    ("a", b"memray\0\x0c\0\0\0", "memray capture", "memray transform csv"),
    ("a", b"\4\x22\x4d\x18@@\xc0\x17\x2d\0\0\xf9\5memray\0", "memray capture", "memray transform csv"),
    ("a", lzma.compress(b"main 1\n"), "xz", "xz -d"),
    ("a", bz2.compress(b"main 1\n"), "bzip2", "bzip2 -d"),
    ("app.snapshot", b"\0\1\2\3", "YourKit", "-export"),
    ("app.trace/form.template", b"bplist00\xd4\1\2", "Instruments", "xctrace export"),
)


class Foreign(Case):
    def test_the_kind_and_the_command_are_named(self):
        for name, content, kind, command in FILES:
            with self.subTest(kind=kind):
                self.write(name, content)
                message = " ".join(self.refusal("show", name).split())
                self.assertIn(kind, message)
                self.assertIn(command, message)
        self.assertIn("Instruments", self.refusal("show", "app.trace"))

    def test_a_profile_is_read_whatever_its_name(self):
        self.write("app.snapshot", "main;parse 5\n")
        self.assertEqual(self.json("show", "app.snapshot")["total"], 5)
