"""Each language's form of a docstring."""

import html
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

from thoughtls.strategies.expand.comments import Comment
from thoughtls.strategies.expand.docstring.functions import Function

_WIDTH = 79


@dataclass(frozen=True)
class Description:
    summary: str
    parameters: Mapping[str, str]
    returns: str


@dataclass(frozen=True)
class Convention:
    mark: str
    """Starts each line."""
    opener: str = ""
    closer: str = ""
    summary: str = "{text}"
    parameter: str = ""
    """Empty where the convention is prose alone."""
    returns: str = ""
    parameters_heading: str = ""
    hang: str = "  "


_JAVADOC = Convention(
    " *", "/**", " */", parameter="@param {name} {text}", returns="@return {text}"
)
_JSDOC = Convention(
    " *", "/**", " */", parameter="@param {name} - {text}", returns="@returns {text}"
)
_QUOTES = '"""'
_GOOGLE = Convention(
    "",
    _QUOTES,
    _QUOTES,
    parameter="    {name}: {text}",
    returns="\nReturns:\n    {text}",
    parameters_heading="Args:",
    hang="    ",
)
_SPHINX = Convention(
    "", _QUOTES, _QUOTES, parameter=":param {name}: {text}", returns=":return: {text}", hang="    "
)
_NUMPY = Convention(
    "",
    _QUOTES,
    _QUOTES,
    parameter="{name}\n    {text}",
    returns="\nReturns\n-------\nresult\n    {text}",
    parameters_heading="Parameters\n----------",
    hang="",
)
_BY_GRAMMAR = {
    **dict.fromkeys(("c", "cpp", "java", "kotlin", "php"), _JAVADOC),
    **dict.fromkeys(("javascript", "typescript", "tsx"), _JSDOC),
    "bash": Convention("#"),
    "csharp": Convention(
        "///",
        summary="<summary>\n{text}\n</summary>",
        parameter='<param name="{name}">{text}</param>',
        returns="<returns>{text}</returns>",
        hang="",
    ),
    "go": Convention("//"),
    "lua": Convention("---", parameter="@param {name} any {text}", returns="@return any # {text}"),
    "ruby": Convention("#", parameter="@param {name} {text}", returns="@return {text}"),
    "rust": Convention("///"),
}


def convention_for(grammar: str, text: str) -> Convention:
    """Python has several, so its file decides."""
    if grammar != "python":
        return _BY_GRAMMAR[grammar]
    if re.search(r":param \w|:returns?:", text):
        return _SPHINX
    return _NUMPY if re.search(r"(?m)^\s*(?:Parameters|Returns)\n\s*---", text) else _GOOGLE


def docstring(description: Description, function: Function, convention: Convention) -> str:
    is_python = convention.opener == _QUOTES

    def lines_of(shape: str, text: str, name: str = "", hang: str = convention.hang) -> list[str]:
        width = max(40, _WIDTH - len(f"{function.indent}{convention.mark} ".expandtabs(4)))
        lines = []
        for line in shape.format(name=name, text=_inert(text, convention)).split("\n"):
            lead = line[: len(line) - len(line.lstrip())]
            hanging = lead + ("" if line.strip() == _inert(text, convention) else hang)
            lines += textwrap.wrap(
                line,
                width,
                subsequent_indent=hanging,
                break_long_words=False,
                break_on_hyphens=False,
            ) or [""]
        return lines

    summary = _QUOTES * is_python + convention.summary
    lines = lines_of(summary, _summary(description, function, convention), hang="")
    details = [
        line
        for name, text in description.parameters.items()
        for line in lines_of(convention.parameter, text, name)
    ]
    if details and convention.parameters_heading:
        details = [*convention.parameters_heading.split("\n"), *details]
    if description.returns:
        details += lines_of(convention.returns, description.returns)
    lines += [""] * bool(details and details[0] and "<" not in convention.summary) + details
    if is_python:
        lines = [lines[0] + _QUOTES] if len(lines) == 1 else [*lines, _QUOTES]
        return "\n".join(line and function.indent + line for line in lines)
    comment = Comment(function.indent, convention.mark)
    opener, closer = (
        [function.indent + e] if e else [] for e in (convention.opener, convention.closer)
    )
    return "\n".join([*opener, *map(comment.comment, lines), *closer])


def _summary(description: Description, function: Function, convention: Convention) -> str:
    """Go's starts with the function's name."""
    text = description.summary
    if convention is _BY_GRAMMAR["go"] and not text.startswith(function.name):
        return f"{function.name} {text[:1].lower()}{text[1:]}"
    return text


def _inert(text: str, convention: Convention) -> str:
    """Nothing in it ends the docstring, opens another, or is read as an escape or a tag."""
    if convention.opener == _QUOTES:
        return re.sub(r'"(?="|$)|(?<=")"', r'\\"', text.replace("\\", "\\\\"))
    if "<" in convention.summary:
        return html.escape(text, quote=False)
    return text.replace("/*", "/ *") if convention.opener else text
