"""Runs a merge of texts named a.md, b.md and so on, on scripted models."""

from dataclasses import replace

import anyio
import numpy as np

from tests.fakes import WordEncoders, scripted_tools
from thoughtls.strategies.merge import merge
from thoughtls.strategies.merge.marks import conflict_lines
from thoughtls.strategies.tools import Source


class CredulousEncoders(WordEncoders):
    """Finds everything entailed, and every word a synonym of every other."""

    async def embed(self, texts):
        return await super().embed([text if " " in text else "word" for text in texts])

    async def entail(self, pairs):
        return np.tile(np.array([0, 1, 0], np.float32), (len(pairs), 1))


def credulous(script=lambda request: "Yes", **abilities):
    return replace(scripted_tools(script, **abilities), encoders=CredulousEncoders())


def merged(*texts, tools=None, prefer=None, depth="quick", suffix="md", kind="separate", base=None):
    sources = [Source(f"{chr(97 + index)}.{suffix}", text) for index, text in enumerate(texts)]
    return anyio.run(
        merge,
        sources,
        tools or scripted_tools(lambda _: "No"),
        prefer,
        depth,
        kind,
        base and Source(f"base.{suffix}", base),
    )


def write_conflict(versions):
    lines = conflict_lines([(v.source, v.text.splitlines(), "\n" in v.text) for v in versions])
    return "\n".join(prefix + (line or "") for prefix, line in lines)


def fates(result):
    return [entry.fate for entry in result.clauses]


def versions(result):
    return [[version.text for version in conflict.versions] for conflict in result.conflicts]


def settled(result, choose):
    text = result.text
    for conflict in reversed(result.conflicts):
        text = text[: conflict.start] + choose(conflict) + text[conflict.end :]
    return text


def in_order(parts, whole):
    rest = iter(whole)
    return all(part in rest for part in parts)
