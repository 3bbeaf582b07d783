"""Questions about real projects. docs/benchmarks/reason.md says how to fetch the projects."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

HALVES = ("tuning", "held-out")


@dataclass(frozen=True)
class Place:
    file: str
    """From the project's root."""
    first_line: int
    last_line: int


@dataclass(frozen=True)
class ProjectQuestion:
    number: int
    root: Path
    ask: str
    at: Place | None
    needs: list[Place]
    right: list[str]
    wrong: str | None

    @property
    def half(self):
        """Pairs go to each half in turn, since neighbours in the file tend to differ in kind."""
        return HALVES[self.number // 2 % 2]

    def lines(self, place):
        lines = (self.root / place.file).read_text("utf-8").splitlines(keepends=True)
        return "".join(lines[place.first_line - 1 : place.last_line])

    def selection(self):
        """The offsets of `at` in its file."""
        start = len(self.lines(Place(self.at.file, 1, self.at.first_line - 1)))
        return start, start + len(self.lines(self.at))

    def is_right(self, answer):
        """Takes the final answer alone, so that a long reply gains nothing by quoting the code."""

        def holds(pattern):
            return re.search(pattern, answer.replace("**", "").strip(), re.IGNORECASE)

        return all(map(holds, self.right)) and not (self.wrong and holds(self.wrong))


def load(projects: Path, half=None):
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    rows = [(project, row) for project, rows in listed.items() for row in rows]
    questions = [
        ProjectQuestion(
            number,
            projects / project,
            row["ask"],
            _place(row["at"]) if "at" in row else None,
            [_place(each) for each in row["needs"]],
            row["right"],
            row.get("wrong"),
        )
        for number, (project, row) in enumerate(rows)
    ]
    return [question for question in questions if half in (None, question.half)]


def _place(text):
    file, lines = text.split(":")
    first, _, last = lines.partition("-")
    return Place(file, int(first), int(last or first))
