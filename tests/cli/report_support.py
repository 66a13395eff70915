"""Shared by the tests of reports: profiles with any bytes in their names, and a parser for each format."""

import csv
import html.parser
import io
import re
import shutil
import subprocess
import unicodedata
import unittest
import xml.etree.ElementTree as ET

from support import Case


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def pprof(stacks, sources=None):
    """`stacks` maps tuples of names, root first, to sample counts; `sources` maps a name to its file and line."""
    strings, ids = {b"": 0}, {}

    def string(text):
        return strings.setdefault(text.encode() if isinstance(text, str) else text, len(strings))

    parts = [field(1, field(1, string("samples")) + field(2, string("count")))]
    for stack, count in stacks.items():
        frames = b"".join(varint(ids.setdefault(name, len(ids) + 1)) for name in reversed(stack))
        parts.append(field(2, field(1, frames) + field(2, count)))
    for name, number in ids.items():
        file, line = (sources or {}).get(name, ("", 0))
        parts.append(field(4, field(1, number) + field(4, field(1, number) + field(2, line))))
        parts.append(field(5, field(1, number) + field(2, string(name)) + field(4, string(file)) + field(5, line)))
    return b"".join(parts + [field(6, text) for text in strings])


def columns(line):
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


def csv_rows(text):
    header, *rows = csv.reader(io.StringIO(text), strict=True)
    return [dict(zip(header, row, strict=True)) for row in rows]


def junit_cases(text):
    return list(ET.fromstring(text.encode()).iter("testcase"))


def annotations(text):
    """(level, properties, message) for each line, read as the runner of GitHub Actions reads it."""

    def unescape(value, codes):
        return re.sub(f"%({codes})", lambda match: chr(int(match[1], 16)), value)

    found = []
    for line in text.removesuffix("\n").split("\n"):
        head, message = line.removeprefix("::").split("::", 1)
        level, properties = head.split(" ", 1)
        pairs = (pair.split("=", 1) for pair in properties.split(","))
        found.append((level, {k: unescape(v, "0D|0A|3A|2C|25") for k, v in pairs}, unescape(message, "0D|0A|25")))
    return found


class Page(html.parser.HTMLParser):
    """Markdown as GitHub's own parser renders it, with raw HTML let through."""

    def __init__(self, markdown):
        super().__init__()
        if not shutil.which("cmark-gfm"):
            raise unittest.SkipTest("needs cmark-gfm")
        self.tags, self.code, self.prose, self.blocks, self.rows, self.inside = set(), [], "", [], [], []
        command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
        self.feed(subprocess.run(command, input=markdown.encode(), capture_output=True, check=True).stdout.decode())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.inside.append(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        self.inside.pop()

    def handle_data(self, data):
        if "td" in self.inside or "th" in self.inside:
            self.rows[-1][-1] += data
        if "pre" in self.inside:
            self.blocks.append(data)
        elif "code" in self.inside:
            self.code.append(data)
        else:
            self.prose += data


class ReportCase(Case):
    def sides(self, base, head, sources=None):
        self.write("base.pb", pprof(base, sources))
        self.write("head.pb", pprof(head, sources))

    def regress(self, names, sources=None):
        """Each name costs five times as much in the head, among steady functions that show the machine's speed."""
        steady = {("main", f"steady{i}"): 4001 + 7 * i for i in range(2 * len(names) + 8)}
        base, head = ({("main", name): 1009 * times + i for i, name in enumerate(names)} for times in (1, 5))
        self.sides(steady | base, steady | head, sources)
        self.write("profgate.ini", "[frames]\nmin_share = 0%\n")

    def gate(self, form, *options, status=1, env=None):
        arguments = ("gate", "base.pb", "head.pb", "--raw-names", "--format", form, *options)
        return self.profgate(*arguments, status=status, env=env).stdout
