"""One reply to the question, with its arithmetic checked while it is written."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.model import Message, Reply, Request
from thoughtls.strategies.reason.calculator import Slip, result_of, slips
from thoughtls.strategies.reason.doubts import doubts
from thoughtls.strategies.reason.reading import Reading, read
from thoughtls.strategies.reason.styles import Manner
from thoughtls.strategies.text.fences import fences
from thoughtls.strategies.tools import Tools

_MOST_CORRECTIONS = 6
_MOST_RESULTS = 10
_TEMPERATURE = 0.6
_SHORT_REPLY_TOKENS = 80


@dataclass(frozen=True)
class Sketch:
    text: str
    reading: Reading
    corrected: Sequence[Slip] = ()
    uncorrected: Sequence[Slip] = ()
    cut_off: bool = False
    doubts: Sequence[str] = ()

    @property
    def answer(self) -> str:
        return self.reading.answer

    @property
    def sound(self) -> bool:
        return bool(self.answer) and not self.uncorrected and not self.cut_off


@dataclass(frozen=True)
class Sketcher:
    tools: Tools
    manner: Manner
    turns: Sequence[Message]
    """The conversation after the examples, ending in the question."""
    question: str
    about_code: bool
    is_follow_up: bool
    on_text: Callable[[object, str], None]
    """Receives something that tells the sketches apart, and that sketch's text so far."""

    @property
    def raises_doubts(self) -> bool:
        """Not in a follow-up, which leans on numbers and steps from earlier turns."""
        return self.manner.leaves_results_to_calculator and not self.is_follow_up

    async def sketch(
        self, number: int = 0, after: Sequence[Message] = (), *, in_parallel: bool = False
    ) -> Sketch:
        """Sketch 0 is the model's likeliest. The others start differently, or are samples."""
        request, text = self._request(after, "sketch"), self.manner.opening(number)
        if number and not text:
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
            elif self._awaits_result(reply):
                text = _with_result(text)
            else:
                break
        reading = read(text)
        if not reading.answer and reading.steps:
            with suppress(ModelError):  # The steps are still worth showing.
                text = await self._with_answer(request, text)
            reading = read(text)
        uncorrected = list(self._slips(text))
        cut_off = not reply.complete
        return Sketch(text, reading, corrected, uncorrected, cut_off, self._doubts(reading))

    def ask_again(self, earlier: Sketch, prompt: str, **values: str) -> list[Message]:
        """Turns that end in the question, or a small model would answer the note before it."""
        return exchange(earlier.text, self.tools.prompt(prompt, question=self.question, **values))

    async def remark(self, after: Sequence[Message], grammar: str) -> str:
        """A short reply that is no sketch."""
        request = self._request(after, "critique")
        request = replace(request, grammar=grammar if self.manner.is_guided else None)
        return (await self.tools.model.chat(request)).text.strip()

    def _request(self, after: Sequence[Message], label: str) -> Request:
        examples = self.manner.examples
        return Request(
            [*examples, *self.turns, *after],
            self.manner.reply_tokens,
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
            grammar=self.manner.grammar(written),
            until=has_slipped,
            stop=["="] if self._fills_in(written) else [],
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
            start = f"{text.rstrip()}\n{self.manner.marker}"
            reply = await self.tools.model.chat(replace(request, prefill=start, stop=["\n"]))
            return start + reply.text if reply.complete else text
        note = self.tools.prompt("reason/conclude")
        reply = await self.tools.model.chat(_followed_by(request, text, note))
        answer = read(reply.text).answer
        return f"{text}\n#### {answer}" if answer and reply.complete else text

    def _fills_in(self, written: str) -> bool:
        """Whether the calculator writes each result itself, which is quicker than a slow model."""
        return self.manner.leaves_results_to_calculator and written.count("=") < _MOST_RESULTS

    def _awaits_result(self, reply: Reply) -> bool:
        # The grammar lets a reply end only after its answer, so an earlier stop is at a sum.
        return self._fills_in(reply.text) and reply.complete and "####" not in reply.text

    def _slip_to_correct(self, text: str, corrected: list[Slip]) -> Slip | None:
        """None once the model has ignored a correction, or has needed too many."""
        slip = next(iter(self._slips(text)), None)
        known = {(each.expression, each.claimed) for each in corrected}
        if not slip or (slip.expression, slip.claimed) in known:
            return None
        return slip if len(corrected) < _MOST_CORRECTIONS else None

    def _slips(self, text: str) -> list[Slip]:
        return list(slips(text, about_code=self.about_code, given=self._given))

    def _doubts(self, reading: Reading) -> list[str]:
        if not self.raises_doubts:
            return []
        found = list(doubts(self.question, reading.steps, reading.answer))
        if len(reading.steps) == self.manner.most_steps:
            found.append("it may need more steps, which the full style allows")
        return found

    @cached_property
    def _given(self) -> str:
        return "\n".join(turn.content for turn in self.turns if turn.role == "user")


def exchange(reply: str, note: str) -> list[Message]:
    """The model's reply, and what we say to it."""
    return [Message("assistant", reply), Message("user", note)]


def _with_result(text: str) -> str:
    """Ends the step too, since the words after a result cost time and add no right answers."""
    if value := result_of(text):
        return f"{text}= {value}.\n" if text.endswith(" ") else f"{text}={value}.\n"
    return f"{text}="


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
