"""What the JSON formats need beyond their fixtures: any order of keys, cut-off files, and samply's symbols."""

import gzip
import json

from support import FIXTURES, Case

FORMATS = ("chrome-trace", "cpuprofile", "firefox", "ghc-json", "speedscope")
SAMPLY = (FIXTURES / "firefox" / "samply.json").read_bytes()
SYMBOLS = (FIXTURES / "firefox" / "samply-symbols.json").read_bytes()


def closed_fixtures():
    for name in FORMATS:
        cases = json.loads((FIXTURES / name / "expected.json").read_text(encoding="utf-8"))
        for file in sorted({case["file"] for case in cases} - {"unclosed.json"}):
            path = FIXTURES / name / file
            yield path, gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


class JsonFormats(Case):
    def self_values(self, *arguments, **options):
        shown = self.json("show", *arguments, "--raw-names", **options)
        return {(f["name"], f["module"]): round(f["self"], 9) for f in shown["functions"] if f["self"]}

    def test_keys_come_in_any_order(self):
        for path, data in closed_fixtures():
            text = data.decode().replace('"sh\\op"', '"shop"')
            wanted = self.self_values(path)
            for order in (sorted, reversed):
                with self.subTest(file=path.name, order=order.__name__):
                    document = json.loads(text, object_pairs_hook=lambda pairs, order=order: dict(order(pairs)))
                    self.assertEqual(self.self_values("-", stdin=json.dumps(document, indent=1).encode()), wanted)

    def test_a_cut_off_object_is_refused(self):
        for path, data in closed_fixtures():
            if data.startswith(b"["):
                continue
            for length in (12, len(data) // 2, len(data.rstrip()) - 1):
                with self.subTest(file=path.name, length=length):
                    self.assertIn("cut off", self.refusal("show", "-", stdin=data[:length]))

    def test_symbols_beside_a_profile_name_the_same_build_only(self):
        wanted = {("pack", "shop"): 3, ("0x1130", "libc.so.6"): 10}
        for profile, symbols in (("a.json", "a.syms.json"), ("b.json.gz", "b.json.syms.json")):
            self.write(symbols, SYMBOLS)
            self.assertEqual(self.self_values(self.write(profile, SAMPLY), "--metric", "samples"), wanted)

    def test_a_profile_without_symbols_says_how_to_get_them(self):
        (warning,) = self.json("show", self.write("a.json", SAMPLY))["warnings"]
        self.assertIn("presymbolicate", warning)

    def test_symbols_in_a_folder_are_not_a_run(self):
        self.write("runs/1.json", SAMPLY)
        self.write("runs/1.syms.json", SYMBOLS)
        self.assertEqual(self.self_values("runs", "--metric", "samples")["pack", "shop"], 3)

    def test_damaged_symbols_are_named(self):
        self.write("a.syms.json", SYMBOLS[:100])
        self.assertIn("a.syms.json:2:", self.refusal("show", self.write("a.json", SAMPLY)))
