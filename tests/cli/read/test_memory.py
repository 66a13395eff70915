"""Heap profiles: what the fixtures do not show."""

import json
import os
import re
import shutil
import subprocess

from support import FIXTURES, ROOT, Case

HEAPTRACK = "v 10400 3\nX app\ns 3 app\ns 1 f\ns 1 g\ni 10 1 2\ni 20 1 3\nt 1 0\nt 2 0\na 64 1\na a 2\n{}# strings: 3\n"
ROOT_ROW = "(heap allocation functions) malloc/new/new[], --alloc-fns, etc."


def massif(*snapshots):
    parts = (
        f"#---\nsnapshot={n}\n#---\ntime={n}\nmem_heap_B={size}\nheap_tree={tree}\n"
        for n, (size, tree) in enumerate(snapshots)
    )
    return "desc: (none)\ncmd: app\ntime_unit: i\n" + "".join(parts)


def tree(kind, size, name):
    return size, f"{kind}\nn1: {size} {ROOT_ROW}\n n0: {size} 0x10: {name} (app.c:3)"


def dhat(*frames, size=1000, **more):
    point = {"tb": size, "tbk": 1, "gb": 1000, "gbk": 1, "eb": 0, "ebk": 0, "fs": list(range(1, len(frames) + 1))}
    return json.dumps({"dhatFileVersion": 2, "mode": "heap", "pps": [point], "ftbl": ["[root]", *frames]} | more)


class Memory(Case):
    def own(self, text, *options):
        shown = self.json("show", "-", "--raw-names", *options, stdin=text.encode())
        return {f["name"]: f["self"] for f in shown["functions"] if f["self"]}

    def test_heaptrack_takes_each_function_at_the_moment_of_the_peak(self):
        events = "+ 1\n+ 1\n+ 1\n- 1\n- 1\n+ 0\n- 0\n+ 1\n+ 1\n+ 1\n"
        self.assertEqual(self.own(HEAPTRACK.format(events)), {"f": 100, "g": 10})
        self.assertEqual(self.own(HEAPTRACK.format(events), "--metric", "inuse_space"), {"g": 40})
        self.assertEqual(self.own(HEAPTRACK.format(events + "+ 0\n")), {"f": 100, "g": 40})

    def test_massif_takes_the_largest_snapshot(self):
        self.assertEqual(self.own(massif(tree("peak", 50, "f"), tree("detailed", 80, "g"))), {"g": 80})
        shown = self.json("show", "-", stdin=massif(tree("peak", 50, "f"), (200, "empty")).encode())
        self.assertEqual(shown["total"], 200)
        self.assertIn("--detailed-freq=1", str(shown["warnings"]))

    def test_faults_are_named(self):
        for text, cause in (
            (HEAPTRACK.format("- 0\n"), "input:12: a block is freed that was not allocated"),
            (HEAPTRACK.format("+ 2\n"), "has not come yet"),
            (HEAPTRACK.format("t 1 3\n"), "has not come yet"),
            (HEAPTRACK.format("") * 2, "a second recording"),
            (HEAPTRACK.replace("10400 3", "10900 4"), "--print-massif"),
            ("v 10400 3\nx 4 /app\n", "--interpret"),
            (massif((9, f"peak\nn1: 9 {ROOT_ROW}\n n0: 10 0x1: f")), "more bytes than"),
            (massif((9, f"peak\nn2: 9 {ROOT_ROW}\n n0: 1 0x1: f")), "cut off"),
            (dhat("0x1: f", mode="copy"), "--mode=heap"),
            (dhat("0x1: f", dhatFileVersion=1), "version 1"),
            (dhat("0x1: f", ftbl=["[root]"]), "never defined"),
        ):
            with self.subTest(cause=cause):
                self.assertIn(cause, self.refusal("show", "-", stdin=text.encode()))

    def test_churn_in_the_library_fails_by_the_line_of_the_project(self):
        frames = (
            "0x1: operator new(unsigned long) (vg_replace_malloc.c:434)",
            "0x1: <alloc::alloc::Global as core::alloc::Allocator>::allocate (alloc/src/alloc.rs:231:9)",
            "0x2: allocate (new_allocator.h:137)",
            "0x2: void std::vector<int>::_M_realloc_insert<int>(int&&) (vector.tcc:453)",
            "0x3: fill(int) (app.cpp:7)",
            "0x4: main (app.cpp:20)",
        )
        base, head = self.write("base", dhat(*frames)), self.write("head", dhat(*frames, size=2000))
        finding = self.json("gate", base, head, status=1)["findings"][0]
        self.assertEqual((finding["metric"], finding["function"]), ("alloc_bytes", "fill(int)"))
        self.assertIn("app.cpp:7", self.profgate("gate", base, head, status=1).stdout)

    def test_memray_names_may_hold_its_separators(self):
        text = "allocator,num_allocations,size,tid,thread_name,stack_trace\nMALLOC,1,8,1,t,operator|;a.cc;3|f;b.py;-1\n"
        self.assertEqual(self.own(text), {"operator|": 8})

    def test_memray_as_a_spreadsheet_saves_it(self):
        text = 'Allocator;Num Allocations;"Size";Stack Trace\nMALLOC;1;8.0;"f;a.py;3"\nMMAP;1;2E+01;"g;a.py;5"\n'
        self.assertEqual(self.json("show", "-", stdin=f"{text}Total;2;28;\n".encode())["total"], 28)
        self.assertIn("whole number", self.refusal("show", "-", stdin=text.replace("8.0", "8.000").encode()))

    def test_the_documented_commands(self):
        manual = (ROOT / "docs" / "recording.md").read_text(encoding="utf-8")
        commands = re.findall(r"(?m)^\| (?:massif|DHAT|heaptrack|memray) \| `(.*?)` \|", manual)
        self.assertEqual(len(commands), 5)
        for number, command in enumerate(commands):
            with self.subTest(command=command):
                native = "./shop" in command
                if not shutil.which(command.split()[0]) or (native and not shutil.which("g++")):
                    self.skipTest("the profiler is not installed")
                if native and not (self.folder / "shop").exists():
                    source = FIXTURES / "massif" / "shop.cpp"
                    subprocess.run(["g++", "-O1", "-g", source, "-o", self.folder / "shop"], check=True)
                folder = self.write(f"{number}/shop.py", (FIXTURES / "memray" / "shop.py").read_bytes()).parent
                (folder / "shop").symlink_to("../shop")
                headless = os.environ | {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
                subprocess.run(command, shell=True, cwd=folder, env=headless, check=True, capture_output=True)
                functions = self.json("show", *folder.glob("run*"))["functions"]
                name, size = ("label", 50_000) if native else ("index", 3_000_001)
                self.assertEqual([f["self"] for f in functions if f["name"] == name], [size])
