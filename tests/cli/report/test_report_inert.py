"""Whatever a function is called, its name stays text in every format."""

import json
import re
import unicodedata

from report_support import Page, ReportCase, annotations, columns, csv_rows, junit_cases

# A name, and how reports for people show it where that differs.
NAMES = {
    "</script><img src=x onerror=alert(1)>": None,
    "a|b": None,
    "a\\|b": None,
    "`tick` and ``two``": None,
    "```": None,
    "@team": None,
    "#12": None,
    "**bold** _it_ ~~no~~ [x](http://example.com) :smile:": None,
    "=1+1": None,
    '-2+3,"quoted";x': None,
    "100%0A &amp; ]]> 'q'": None,
    "渲染器::描画": None,
    "::error::x": "\\x3a:error::x",
    "a ::warning::x": "a \\x3a:warning::x",
    "x##[error]y": "x\\x23#[error]y",
    "##vso[task.complete]": "\\x23#vso[task.complete]",
    "red\x1b[31m\x07": "red\\x1b[31m\\x07",
    "one\n::error::two\rthree": "one\\n::error::two\\rthree",
    "evil\u202etxt.exe\u2028": "evil\\u202etxt.exe\\u2028",
    b"bad\xff\xc0\xafbytes": "bad\\xff\\xc0\\xafbytes",
}
SHOWN = {shown or name for name, shown in NAMES.items()}


class Inert(ReportCase):
    def setUp(self):
        super().setUp()
        self.regress(list(NAMES))

    def report(self, form, *options, env=None):
        """Any format may end up in a terminal or a CI log."""
        text = self.gate(form, "--top", "0", *options, env=env)
        self.assertEqual([c for c in text if unicodedata.category(c) in ("Cc", "Cf", "Zl") and c != "\n"], [])
        self.assertNotRegex(text, r"##[a-z]*\[")
        if form != "github":
            self.assertNotRegex(text, r"(?m)^\s*::")
        return text

    def test_text(self):
        lines = self.report("text", "--tree", env={"COLUMNS": "160"}).split("\n")
        for name in SHOWN:
            self.assertTrue(any(line.startswith(f"{name} +") for line in lines), name)

    def test_text_fits_any_width(self):
        self.regress([*NAMES, "界" * 150, "e\u0301" * 150, "a" + "::error::x" * 40])
        self.write("profgate.ini", "[frames]\nmin_share = 0%\n[rule r]\nmax_increase = 1%\nmatch = a" + ":" * 150)
        for width in (40, 41, 57, 80, 120):
            lines = self.report("text", "--tree", env={"COLUMNS": str(width)}).split("\n")
            self.assertEqual([line for line in lines if columns(line) > width or line != line.rstrip()], [])

    def test_json(self):
        text = self.report("json")
        self.assertNotIn("<", text)
        wanted = {name if isinstance(name, str) else NAMES[name] for name in NAMES}
        self.assertEqual({f["function"] for f in json.loads(text)["findings"]} - {None}, wanted)

    def test_csv(self):
        rows = csv_rows(self.report("csv"))
        self.assertEqual({row["name"].removeprefix("'") for row in rows if row["head_rule"]}, SHOWN)
        formulas = [c for row in rows for c in row.values() if re.match(r"\s*[-+=@]", c)]
        self.assertEqual([c for c in formulas if not re.fullmatch(r"-[\d.e-]+", c)], [])

    def test_markdown(self):
        self.write(
            "profgate.ini", "[frames]\nmin_share = 0%\n[rule @all <b>]\nmatch = @nobody#7 *x*\nmax_increase = 1%"
        )
        page = Page(self.report("markdown", "--tree"))
        self.assertEqual(page.tags & {"script", "img", "a", "em", "del", "b"}, set())
        self.assertLessEqual(SHOWN, set(page.code))
        self.assertLessEqual(SHOWN, {row[0] for row in page.rows})
        self.assertTrue(all(row[-1] for row in page.rows))
        self.assertIn("@nobody#7", "".join(page.code))
        self.assertNotRegex(page.prose, r"[@#`|]|:smile:")
        self.assertEqual(len(page.blocks), 2)

    def test_junit(self):
        failed = {c.get("name") for c in junit_cases(self.report("junit")) if c.find("failure") is not None}
        self.assertEqual(failed - {"samples: the total"}, {f"samples: {name}" for name in SHOWN})

    def test_annotations(self):
        found = annotations(self.report("github"))
        self.assertEqual({key for _, properties, _ in found for key in properties}, {"title"})
        messages = "\n" + "\n".join(message for level, _, message in found if level == "error")
        for name in SHOWN:
            self.assertIn(f"\n{name} +", messages)
