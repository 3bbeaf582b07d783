"""One reply to the question, with its arithmetic checked while it is written."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import anyio

from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Message, Reply, Request
from thoughtls.strategies.reason.calculator import Slip, result_of, slips
from thoughtls.strategies.reason.context import Focus
from thoughtls.strategies.reason.fix import Fix, Unfit, find_fix
from thoughtls.strategies.reason.reading import Reading, read
from thoughtls.strategies.reason.styles import StylePrompt
from thoughtls.strategies.text.fences import fences
from thoughtls.strategies.tools import Tools

_MOST_CORRECTIONS = 6
_TEMPERATURE = 0.6
_SHORT_REPLY_TOKENS = 80


@dataclass(frozen=True)
class Sketch:
    text: str
    reading: Reading
    corrected: Sequence[Slip] = ()
    uncorrected: Sequence[Slip] = ()
    cut_off: bool = False
    change: Fix | Unfit | None = None

    @property
    def answer(self) -> str:
        return self.reading.answer

    @property
    def sound(self) -> bool:
        return bool(self.answer) and not self.uncorrected and not self.cut_off


@dataclass(frozen=True)
class Sketcher:
    tools: Tools
    prompt: StylePrompt
    turns: Sequence[Message]
    """The conversation after the examples, ending in the question."""
    question: str
    focus: Focus | None
    wants_change: bool
    on_text: Callable[[object, str], None]
    """Receives something that tells the sketches apart, and that sketch's text so far."""

    async def sketch(
        self, number: int = 0, after: Sequence[Message] = (), *, in_parallel: bool = False
    ) -> Sketch:
        """Sketch 0 is the model's likeliest, and the others are samples."""
        request, text = self._request(after, "sketch"), ""
        if number:
            request = replace(request, temperature=_TEMPERATURE, seed=number)
        # Parallel calls share the question too. A lone call finds it in the slot that read it.
        shared = request.shared + len(self.turns)
        call = replace(request, shared=shared, shared_is_public=False) if in_parallel else request
        identity = object()
        corrected: list[Slip] = []
        while True:
            reply = await self._continue(call, text, corrected, identity)
            call, text = request, reply.text
            if slip := self._slip_to_correct(text, corrected):
                text = slip.corrected(text)
                corrected.append(slip)
            elif result := self._result_to_fill_in(text):
                # It ends the step too, since words after a result add no right answers.
                text += f" {result}.\n" if text.endswith(" =") else f"{result}.\n"
            else:
                break
        reading = read(text)
        change = await anyio.to_thread.run_sync(self._change, reading, reply.complete)
        if not reading.answer and reading.steps:
            with suppress(ModelError):  # The steps are still worth showing.
                text = await self._with_answer(request, text)
            reading = read(text)
        return Sketch(text, reading, corrected, self._slips(text), not reply.complete, change)

    def ask_again(self, earlier: Sketch, name: str, **values: str) -> list[Message]:
        """Turns that end in the question, or a small model would answer the note before it."""
        return exchange(earlier.text, self.tools.prompt(name, question=self.question, **values))

    async def remark(self, after: Sequence[Message], grammar: str) -> str:
        """A short reply that is no sketch."""
        request = self._request(after, "critique")
        request = replace(request, grammar=grammar if self.prompt.is_guided else None)
        return (await self.tools.model.chat(request)).text.strip()

    def _request(self, after: Sequence[Message], label: str) -> Request:
        examples = self.prompt.examples
        return Request(
            [*examples, *self.turns, *after],
            self.prompt.reply_tokens,
            label=label,
            shared=len(examples),
            shared_is_public=True,
        )

    async def _continue(
        self, request: Request, written: str, corrected: list[Slip], identity: object
    ) -> Reply:
        """Goes on from `written` until the end or the next slip. The reply holds the whole text."""
        prefills = self.tools.model.abilities.prefill
        if written and not prefills:
            slip = corrected[-1]
            note = self.tools.prompt("reason/go-on", expression=slip.expression, value=slip.value)
            request = _followed_by(request, written, note)

        def whole(new: str) -> str:
            return written + new if prefills else _joined(written, new)

        def has_slipped(new: str) -> bool:
            # This runs for every token, so it looks at the newest lines first.
            lines = whole(new).rsplit("\n", 2)[-2:]
            if not any(self._slips("\n".join(lines))):
                return False
            slip = self._slip_to_correct(text := whole(new), corrected)
            return slip is not None and slip.is_settled(text)

        request = replace(
            request,
            prefill=written,
            grammar=self.prompt.grammar(written, self.wants_change),
            until=lambda new: has_slipped(new) or bool(self._result_to_fill_in(whole(new))),
        )
        reply = await self.tools.model.chat(request, lambda new: self.on_text(identity, whole(new)))
        return replace(reply, text=whole(reply.text))

    async def _with_answer(self, request: Request, text: str) -> str:
        """Asks once for the missing final answer, which is never guessed from the steps."""
        request = replace(request, label="answer", max_tokens=_SHORT_REPLY_TOKENS)
        text += "".join(
            f"\n{fence.missing_closer}" for fence in fences(text) if fence.missing_closer
        )
        if self.tools.model.abilities.prefill:
            start = f"{text.rstrip()}\nAnswer:"
            reply = await self.tools.model.chat(replace(request, prefill=start, stop=["\n"]))
            return start + reply.text if reply.complete else text
        note = self.tools.prompt("reason/conclude")
        reply = await self.tools.model.chat(_followed_by(request, text, note))
        answer = read(reply.text).answer
        return f"{text}\nAnswer: {answer}" if answer and reply.complete else text

    def _result_to_fill_in(self, text: str) -> str:
        """Of a sum that has just been written. The calculator is quicker than a small model."""
        is_due = self.prompt.is_guided and self.prompt.is_word_problem and text.endswith("=")
        return result_of(text[:-1]) if is_due and "Answer:" not in text else ""

    def _slip_to_correct(self, text: str, corrected: list[Slip]) -> Slip | None:
        """None once the model has ignored a correction, or has needed too many."""
        slip = next(iter(self._slips(text)), None)
        known = {(each.expression, each.claimed) for each in corrected}
        if not slip or (slip.expression, slip.claimed) in known:
            return None
        return slip if len(corrected) < _MOST_CORRECTIONS else None

    def _slips(self, text: str) -> list[Slip]:
        return list(slips(text, about_code=not self.prompt.is_word_problem, given=self._given))

    def _change(self, reading: Reading, is_complete: bool) -> Fix | Unfit | None:
        if not (self.focus and self.focus.span and is_complete):
            return None
        file, span = self.focus.file, self.focus.span
        return find_fix(reading.text, self.question, file, span, self.wants_change)

    @cached_property
    def _given(self) -> str:
        return "\n".join(turn.content for turn in self.turns if turn.role == "user")


def exchange(reply: str, note: str) -> list[Message]:
    """The model's reply, and what we say to it."""
    return [Message("assistant", reply), Message("user", note)]


def _followed_by(request: Request, reply: str, note: str) -> Request:
    return replace(request, messages=[*request.messages, *exchange(reply, note)])


def _joined(written: str, new: str) -> str:
    """A model that is asked to go on often repeats some of its steps first."""
    if not written:
        return new
    *steps, last = written.split("\n")
    lines = new.lstrip().split("\n")
    while len(lines) > 1 and lines[0] in steps:
        del lines[0]
    return "\n".join([*steps, *([] if lines[0].startswith(last) else [last]), *lines])
