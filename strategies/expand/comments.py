"""Inside source code, a draft is read from comments and written as comments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

# Language ids and file extensions.
_SYNTAX = {
    ("#", ""): "python py pyi shellscript sh bash zsh fish ruby rb perl pl r yaml yml toml make "
    "makefile dockerfile elixir ex julia jl nix powershell ps1 cmake terraform tf nim",
    (
        "//",
        "",
    ): "c h cpp cc hpp cuda csharp cs java javascript js mjs javascriptreact jsx typescript "
    "ts typescriptreact tsx go rust rs swift kotlin kt scala dart php zig groovy proto jsonc scss "
    "less objective-c fsharp",
    ("--", ""): "lua sql haskell hs elm ada vhdl",
    (";", ""): "lisp emacs-lisp el clojure clj scheme scm racket ini",
    ("%", ""): "erlang erl matlab sty cls prolog",
    ('"', ""): "vim",
    ("/*", " */"): "css",
    ("(*", " *)"): "ocaml ml",
    ("<!--", " -->"): "html xml vue svelte",
}
_BY_NAME = {name: syntax for syntax, names in _SYNTAX.items() for name in names.split()}
# What would end the comment early, or join the next line of code to it.
_ESCAPES = re.compile(r"\*(?=[/)])|-(?=->)|\?(?=>)|\"(?=\"\")|'(?='')|\\(?=u)")


@dataclass(frozen=True)
class Comment:
    indent: str
    opener: str
    closer: str = ""

    def holds(self, line: str) -> bool:
        return line.lstrip().startswith(self.opener) and line.strip() != "*/"

    def uncomment(self, line: str) -> str:
        if not self.opener:
            return line.removeprefix(self.indent).replace('"""', "")
        inside = line.strip().removeprefix(self.opener).removesuffix(self.closer.strip())
        return inside.removeprefix(" ") if self.holds(line) else ""

    def comment(self, line: str) -> str:
        # Other languages end a line at characters that we do not.
        inside = _ESCAPES.sub(r"\g<0> ", " ".join(line.splitlines())).rstrip("\\ ")
        space = " " if self.opener else ""
        return f"{self.indent}{self.opener}{space}{inside}{self.closer}".rstrip()


def comment_at(language: str, name: str, lines: Sequence[str], line: int) -> Comment | None:
    """None in prose. Follows the comment that the line is in, such as `///` or a docstring."""
    path = PurePath(name.lower())
    language = language if language in _BY_NAME or language == "markdown" else ""
    language = language or path.suffix[1:] or (path.name if path.name.endswith("file") else "")
    if language not in _BY_NAME:
        return None
    opener, closer = _BY_NAME[language]
    nearest = next((each for each in lines[line:] if each.strip()), "")
    indent = nearest[: len(nearest) - len(nearest.lstrip())]
    through = "\n".join(lines[: line + 1])
    if language in ("python", "py", "pyi") and through.count('"""') % 2:
        return Comment(indent, "")
    if opener in ("//", "/*") and re.match(r"\s*(/\*|\*)", lines[line]):
        opened = through.rfind("/*")
        if opened > through.rfind("*/"):
            return Comment(indent + " " * lines[line].lstrip().startswith("/"), "*")
    own = re.match(rf"\s*({re.escape(opener)}(?:{re.escape(opener[-1])}+|!(?= ))?)", lines[line])
    return Comment(indent, own[1] if own and not closer else opener, closer)
