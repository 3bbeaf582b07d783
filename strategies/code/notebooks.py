"""A Jupyter notebook as a script: its cells and their printed output, without pictures."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from thoughtls.strategies.code.files import File
from thoughtls.strategies.code.grammars import grammar_for

_OUTPUT_LINES = 10
_OUTPUT_WIDTH = 200
_EMBEDDED_DATA = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def as_script(file: File) -> File:
    """Each line of a cell keeps its line number in the JSON, and the lines between are blank.

    Any other file comes back as it is, and so does a notebook's cell that an editor shows alone.
    """
    if not file.name.lower().endswith(".ipynb"):
        return file
    try:
        notebook = json.loads(file.text)
        metadata = notebook.get("metadata", {})
        language = str(metadata.get("kernelspec", {}).get("language") or "python").lower()
        mark = "#" if grammar_for(language) in (None, "python", "ruby", "bash") else "//"
        lines = _placed(list(_lines(notebook["cells"], mark)), file.text)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return file
    return replace(file, text="\n".join(lines) + "\n", language=language)


def _lines(cells: list[dict[str, Any]], mark: str) -> Iterator[tuple[str, str]]:
    """What to show, and the text in the JSON whose line it takes, if any."""
    for number, cell in enumerate(cells, 1):
        yield f"{mark} %% cell {number}", '"cell_type"'
        prefix = "" if cell["cell_type"] == "code" else f"{mark} "
        for line in "".join(cell["source"]).splitlines(keepends=True):
            shown = prefix + _EMBEDDED_DATA.sub("", line.rstrip())
            yield shown, json.dumps(line, ensure_ascii=False)
        printed = "\n".join(map(_printed, cell.get("outputs", ()))).split("\n")
        if printed := [line for line in printed if line.strip()]:
            shown = " | ".join(line[:_OUTPUT_WIDTH] for line in printed[-_OUTPUT_LINES:])
            yield f"{mark} Output{' ends' if printed[_OUTPUT_LINES:] else ''}: {shown}", ""


def _printed(output: dict[str, Any]) -> str:
    if "ename" in output:
        return _COLOUR.sub("", f"{output['ename']}: {output.get('evalue', '')}")
    text = output.get("text") or output.get("data", {}).get("text/plain", "")
    return _EMBEDDED_DATA.sub("", _COLOUR.sub("", "".join(text)))


def _placed(shown: list[tuple[str, str]], raw: str) -> list[str]:
    raw_lines = [line.strip() for line in raw.split("\n")]
    lines: list[str] = []
    for text, spelling in shown:
        for row in range(len(lines), len(raw_lines) if spelling else 0):
            if raw_lines[row].startswith(spelling):
                lines += [""] * (row - len(lines))
                break
            if raw_lines[row].startswith('"cell_type"'):
                break
        lines.append(text)
    return lines
