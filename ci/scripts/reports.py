"""The files that the gate leaves for the upload and the comment."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from settings import Failure

FILES = {
    "html": "report.html",
    "markdown": "report.md",
    "json": "report.json",
    "junit": "junit.xml",
    "annotations": "annotations.github",
}
VERDICTS = {0: ("pass", "inconclusive"), 1: ("fail",), 3: ("inconclusive",)}
LONGEST_MESSAGE = 4000


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text[:LONGEST_MESSAGE])


@dataclass(frozen=True)
class Reports:
    folder: Path

    def path(self, kind: str) -> Path:
        return self.folder / FILES[kind]

    @property
    def runs(self) -> Path:
        """Outside `folder`, as runs can be too large to upload unasked."""
        return self.folder.parents[1] / "profgate-runs" / self.folder.name

    def clear(self) -> None:
        """Nothing from an earlier run may pass for the result of this one."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for kind in FILES:
            self.path(kind).unlink(missing_ok=True)

    def options(self) -> list[str]:
        return [f"--output={self.path(kind)}" for kind in FILES]

    def verdict(self, status: int) -> str:
        """An exit status counts only with a report that bears it out."""
        path = self.path("json")
        verdict: str = json.loads(path.read_bytes()).get("verdict", "") if path.exists() else ""
        if verdict not in VERDICTS.get(status, ()):
            raise Failure(f"the program ended with status {status}, but wrote no report to match")
        return verdict

    def write_message(self, headline: str, text: str) -> None:
        self.clear()
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        markdown = f"### {headline}\n\n{fence}text\n{printable(text)}\n{fence}\n"
        self.path("markdown").write_text(markdown, encoding="utf-8")

    def write_error(self, text: str) -> None:
        self.write_message("\N{WARNING SIGN} profgate ERROR: no result", text)
        suite = ElementTree.Element("testsuite", name="profgate", tests="1", errors="1")
        case = ElementTree.SubElement(suite, "testcase", classname=f"profgate.{self.folder.name}", name="gate")
        ElementTree.SubElement(case, "error", message="no result").text = printable(text)
        ElementTree.ElementTree(suite).write(self.path("junit"), encoding="utf-8", xml_declaration=True)
