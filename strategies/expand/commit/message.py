"""Writes what a commit message lacks: its subject, its body, or the text under its bullets."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.expand.blocks import LineBlock, list_item, read_blocks
from thoughtls.strategies.expand.brief import Brief, Draft
from thoughtls.strategies.expand.cleaning import unwrapped, whole_sentences
from thoughtls.strategies.expand.commit.buffer import TRAILER, CommitBuffer, read_commit_buffer
from thoughtls.strategies.expand.commit.excerpt import Excerpt, excerpt_of_diff, excerpt_of_list
from thoughtls.strategies.expand.fitting import room_for_code
from thoughtls.strategies.expand.placement import Placement, placed
from thoughtls.strategies.expand.writer import ask
from thoughtls.strategies.markup import fenced
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.tasks import concurrently, in_thread
from thoughtls.strategies.text.fences import split_code
from thoughtls.strategies.tools import Tools

_WIDTH = 72
_SENTENCES = {"brief": 1, "normal": 3, "long": 6}
_TOKENS_PER_SENTENCE = 60
_SUBJECT = r'[A-Z] [a-z]+ (" " [^\n :*`]* [^\n :*`.]){1,13}'
_SENTENCE = r'sentence ::= [^\n#*`0-9 -] ([^\n.] | "." [^\n .])+ "."'
_LABEL = re.compile(r"(?i)^[#* ]*(?:subject(?: line)?|body|commit message)\**(?::\**|$) *")


async def write_commit_message(brief: Brief, tools: Tools) -> Draft:
    buffer = await in_thread(read_commit_buffer, brief.document.text)
    bullets = [] if brief.revise else _bare_bullets(buffer)
    if len(buffer.message) > 1 and not (bullets or brief.revise):
        raise InputError("The commit message already has a body. Delete it to have a new one.")
    if not (buffer.diff or buffer.files or buffer.message or brief.topic):
        raise InputError(
            "There is no change here to describe. Commit with --verbose, or give a topic."
        )
    change = await in_thread(_change, brief, buffer, room_for_code(tools.model.abilities))
    writer = _Writer(brief, buffer, change, tools)
    tools.progress.status("Writing the commit message")
    placements = await concurrently(writer.under, bullets) if bullets else [await writer.rest()]
    # A bare diff is not part of the message, which can then be piped to `git commit -F -`.
    is_bare_diff = buffer.lines[0].startswith("diff --")
    return Draft(
        text=f"{placements[0].text}\n" if is_bare_diff else placed(buffer.lines, placements),
        route="skeleton" if bullets else "direct",
        placements=placements,
        problems=writer.problems[:1],
        remarks=[change.note] if change.note else [],
    )


def _change(brief: Brief, buffer: CommitBuffer, room: int) -> Excerpt:
    if buffer.diff:
        return excerpt_of_diff(buffer.diff, room, brief.is_private)
    return excerpt_of_list(buffer.files, room) if buffer.files else Excerpt("")


def _bare_bullets(buffer: CommitBuffer) -> list[LineBlock]:
    """The body's items, if it is an outline and nothing else."""
    body = set(buffer.message[1:])
    blocks = read_blocks([line if n in body else "" for n, line in enumerate(buffer.lines)])
    return blocks if all(block.kind == "item" for block in blocks) else []


class _Writer:
    def __init__(self, brief: Brief, buffer: CommitBuffer, change: Excerpt, tools: Tools) -> None:
        self.problems: list[str] = []
        self._brief, self._buffer, self._tools = brief, buffer, tools
        own = "\n".join(buffer.lines[number] for number in buffer.message)
        parts = [
            tools.prompt("expand/source", name=s.name, text=fenced(s.text)) for s in brief.sources
        ]
        if change.text:
            parts.append(fenced(change.text, "diff"))
        if intent := "\n".join(filter(None, [brief.topic.strip(), own])):
            parts.append(tools.prompt("expand/commit-intent", text=intent))
        if tools.style_notes:
            parts.append(tools.prompt("expand/style", notes=tools.style_notes))
        self._material = "\n\n".join(parts)

    async def under(self, bullet: LineBlock) -> Placement:
        text = await self._ask("commit-point", "", 1, title=bullet.title)
        indent = bullet.indent + " " * len(bullet.marker)
        return Placement(bullet.last, self._wrapped(text, indent))

    async def rest(self) -> Placement:
        """The whole message, or a body below the author's subject."""
        lines, own = self._buffer.lines, self._buffer.message
        sentences = _SENTENCES[self._brief.length]
        if not own:
            text = await self._ask("commit-whole", rf'{_SUBJECT} "\n\n"', sentences)
            subject, _, body = text.partition("\n")
            if len(subject) > _WIDTH:
                subject, body = await self._shortened(subject), body.strip() or subject
            subject = self._uncommented(subject.strip(' *"').rstrip("."))
            return Placement(-1, f"{subject}\n\n{self._wrapped(body)}".rstrip())
        body = self._wrapped(await self._ask("commit-body", "", sentences))
        if self._brief.revise != "redo":
            return Placement(own[-1], body)
        replaced = lines[own[0] + 1 : own[-1] + 1]
        comments = [line for line in replaced if line.startswith(self._buffer.comment_mark)]
        return Placement(own[0], "\n".join([body, *comments]), replaces=len(replaced))

    async def _shortened(self, subject: str) -> str:
        request = Request(
            [Message("user", self._tools.prompt("expand/commit-shorten", subject=subject))],
            max_tokens=_TOKENS_PER_SENTENCE,
            label="commit subject",
            grammar=f"root ::= {_SUBJECT}",
        )
        reply = await ask(self._tools, request)
        shorter = _plain(reply.text).partition("\n")[0] if reply.complete else ""
        return min(shorter or subject, subject, key=len)

    async def _ask(self, prompt: str, opening: str, sentences: int, **values: str) -> str:
        tools = self._tools
        asked = tools.prompt(f"expand/{prompt}", sentences=sentences, **values)
        example_request = tools.prompt("expand/commit-whole", sentences=2)
        request = Request(
            [
                Message("system", tools.prompt("expand/commit")),
                Message("user", f"{tools.prompt('expand/commit-example')}\n\n{example_request}"),
                Message("assistant", tools.prompt("expand/commit-example-reply")),
                Message("user", f"{self._material}\n\n{asked}"),
            ],
            max_tokens=(sentences + 1) * _TOKENS_PER_SENTENCE,
            label="commit message",
            temperature=0.7 if self._brief.revise else 0.2,
            shared=3,
            shared_is_public=True,
            grammar=f'root ::= {opening} sentence (" " sentence){{0,{sentences - 1}}}\n{_SENTENCE}',
        )
        if not tools.model.abilities.compute_bound:
            request = replace(request, max_tokens=4 * request.max_tokens)
        reply = await ask(tools, request, lambda text: tools.progress.preview(lambda: text))
        if not reply.complete:
            self.problems.append("The reply was cut off.")
        if not (text := _plain(reply.text if reply.complete else whole_sentences(reply.text))):
            raise ModelError("The model wrote nothing. Try again, or write a subject first.")
        subjects = [self._buffer.lines[number] for number in self._buffer.message[:1]]
        return _without_restating(text, subjects)

    def _wrapped(self, text: str, indent: str = "") -> str:
        paragraphs: list[str] = []
        lines = text.split("\n")
        for block in read_blocks(lines):
            words = " ".join(" ".join(lines[block.first : block.last + 1]).split())
            item = list_item(words)
            wrapped = textwrap.wrap(
                # git would drop a line that wrapping began with `#12`.
                words.replace(f" {self._buffer.comment_mark}", f"\0{self._buffer.comment_mark}"),
                _WIDTH,
                initial_indent=indent,
                subsequent_indent=indent + " " * len(item.marker if item else ""),
                break_long_words=False,
                break_on_hyphens=False,
            )
            is_next_item = item and paragraphs and lines[block.first - 1].strip()
            paragraphs.append(
                "\n" * (not is_next_item) + "\n".join(map(self._uncommented, wrapped))
            )
        return "\n".join(paragraphs).strip("\n").replace("\0", " ")

    def _uncommented(self, line: str) -> str:
        return f" {line}" if line.startswith((self._buffer.comment_mark, "diff --")) else line


def _plain(reply: str) -> str:
    """Without Markdown's headings, bold and fences, and without trailers, which a model invents."""
    lines: list[str] = []
    for is_code, run in split_code(unwrapped(reply.replace("\0", ""))):
        for line in run.splitlines()[1:-1] if is_code else run.splitlines() or [""]:
            line = re.sub(r"(?<!\w)\*\*(\w[^*]*)\*\*", r"\1", _LABEL.sub("", line))
            heading = re.match(r" *#+ +", line)
            if heading and not any(lines):
                lines.append(line[heading.end() :])
            elif not (heading or TRAILER.match(line) or re.fullmatch(r"[-=*_ ]{3,}", line)):
                lines.append(line)
    return "\n".join(lines).strip()


def _without_restating(text: str, subjects: Sequence[str]) -> str:
    first, _, rest = text.partition("\n")
    return rest.strip() if first.rstrip(".") in subjects and rest.strip() else text
