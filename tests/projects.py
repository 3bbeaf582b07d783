"""Small projects on disk, and the context that a question about one gets."""

from thoughtls.server.settings import Settings
from thoughtls.server.workspace import project_of
from thoughtls.strategies.model import Abilities
from thoughtls.strategies.reason.context import Code, Scope, gather
from thoughtls.strategies.tools import Source


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.replace("‸", "").encode())


def code_of(marked, name="a.py", **options):
    """One ‸ is a cursor, two are a selection, and none means the whole file."""
    before, *rest = marked.split("‸")
    end = None if not rest else len(before) + (len(rest[0]) if len(rest) == 2 else 0)
    return Code(Source(name, marked.replace("‸", "")), start=len(before), end=end, **options)


def context_in(root, files, question="Why?", slow=False, room=10_000, earlier=None):
    """The question is about the file with a ‸, if there is one."""
    write(root, files)
    code = None
    for name, text in files.items():
        if "‸" in text:
            code = code_of(text, name, path=(root / name).as_posix(), link=(root / name).as_uri())
    workspace = project_of(None, root, [], Settings(), [].append)
    return gather(
        Scope(code, (), workspace), question, room, Abilities(compute_bound=slow), earlier
    )
