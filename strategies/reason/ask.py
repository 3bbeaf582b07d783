"""From a question to its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import anyio

from thoughtls.strategies.choices import Depth, Style
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.graph import Trace
from thoughtls.strategies.model import Image, Message, estimate_prompt_tokens
from thoughtls.strategies.reason.context import Context, Scope, gather
from thoughtls.strategies.reason.depths import Verdict, plan_for
from thoughtls.strategies.reason.fix import Fix
from thoughtls.strategies.reason.reading import code_blocks, read
from thoughtls.strategies.reason.render import render
from thoughtls.strategies.reason.router import is_word_problem, own_words, reroute, route, wanted_by
from thoughtls.strategies.reason.sketch import Sketch, Sketcher
from thoughtls.strategies.reason.styles import Manner, manner_of
from thoughtls.strategies.text.language import language_of
from thoughtls.strategies.tools import Outcome, Tools


@dataclass(frozen=True)
class Thread:
    """A conversation so far. A follow-up repeats it exactly, so the model's cache serves."""

    manner: Manner
    context: Context | None
    about_code: bool
    turns: tuple[Message, ...] = ()


@dataclass(frozen=True)
class Question:
    text: str
    scope: Scope = field(default_factory=Scope)
    style: Style = "auto"
    depth: Depth = "quick"
    thread: Thread | None = None
    """Makes it a follow-up, about the code that the thread began with."""
    wants_change: bool = False
    """Asks for the code in question to be rewritten, whatever the words say."""
    images: Sequence[Image] = ()


@dataclass(frozen=True, kw_only=True)
class Answer(Outcome):
    answer: str
    """Without the steps. Empty if the model gave none."""
    style: Style
    thread: Thread
    plain: str
    """The answer and its steps, without links or footer."""
    code: str
    """Its code alone, if it has any."""
    fix: Fix | None = None


async def reason(question: Question, tools: Tools) -> Answer:
    """Routes the question, gathers its context, sketches to the chosen depth, and reports."""
    if not question.text.strip():
        raise InputError("The question is empty. Say what you want to know.")
    thread = await anyio.to_thread.run_sync(_with_question, question, tools, abandon_on_cancel=True)

    tools.progress.status(f"Answering in the {thread.manner.style} style")
    preview = _Preview(tools, thread.context)
    sketcher = Sketcher(
        tools,
        thread.manner,
        thread.turns,
        question.text,
        thread.about_code,
        is_follow_up=bool(question.thread),
        on_text=preview.show,
    )
    trace = Trace()
    verdicts = await plan_for(question.depth, sketcher).run(trace)
    if not verdicts:
        raise ModelError(trace.failures[0])

    verdict = verdicts[0].value
    sketch = verdict.sketch
    if not sketch.text.strip():
        raise ModelError("The model's reply was empty. Ask again, or use another model.")
    problems = [*_problems(sketch), *dict.fromkeys(trace.failures)]
    return Answer(
        text=render(sketch.reading, thread.context, _notes(verdict)),
        problems=problems,
        answer=sketch.answer,
        plain=render(sketch.reading, None),
        code="\n".join(code for _, code in code_blocks(sketch.text)),
        style=thread.manner.style,
        thread=replace(thread, turns=(*thread.turns, Message("assistant", sketch.text))),
    )


def _with_question(question: Question, tools: Tools) -> Thread:
    """The thread, new or continued, with the question as its last turn."""
    text, abilities = question.text.strip(), tools.model.abilities
    thread = (
        _continued(question, question.thread, tools) if question.thread else _new(question, tools)
    )
    language = language_of(own_words(text)) or "English"
    manner = replace(thread.manner, wanted=wanted_by(text), language=language)

    parts = [text]
    if question.thread and question.thread.manner.style == "symbolism" != manner.style:
        parts.append(tools.prompt("reason/in-words"))
    if language != "English":
        parts.append(tools.prompt("reason/language", language=language))
    messages = [*manner.examples, *thread.turns, Message("user", "\n".join(parts))]
    size = estimate_prompt_tokens(messages) + manner.reply_tokens
    if size > abilities.context_tokens:
        remedy = "Ask it as a new question" if question.thread else "Shorten the question"
        raise InputError(
            f"The question, with what comes before it and room for the reply, is about {size:,} "
            f"tokens, and the model's window holds {abilities.context_tokens:,}. "
            f"{remedy}, or use a model with a larger window."
        )

    room = abilities.context_tokens - size
    context = gather(question.scope, text, room, abilities, thread.context)
    if context and context.text:
        parts.insert(0, context.text)
    turn = Message("user", "\n".join(parts), tuple(question.images))
    return replace(thread, manner=manner, context=context, turns=(*thread.turns, turn))


def _new(question: Question, tools: Tools) -> Thread:
    about_code = bool(question.scope.code) or not is_word_problem(question.text)
    style = route(question.text, about_code) if question.style == "auto" else question.style
    return Thread(manner_of(style, about_code, tools), None, about_code)


def _continued(question: Question, thread: Thread, tools: Tools) -> Thread:
    """Keeps the examples, and so the model's cache, unless the user names another style."""
    earlier = thread.manner
    if question.style == earlier.style or (question.style == "auto" and earlier.style == "full"):
        return thread
    if question.style != "auto":
        return replace(thread, manner=manner_of(question.style, thread.about_code, tools))
    manner = manner_of(reroute(question.text, earlier.style), thread.about_code, tools)
    return replace(thread, manner=replace(manner, examples=earlier.examples))


class _Preview:
    """Follows one sketch at a time, so that parallel ones do not flicker."""

    def __init__(self, tools: Tools, context: Context | None) -> None:
        self._progress = tools.progress
        self._context = context
        self._texts: dict[object, str] = {}

    def show(self, sketch: object, text: str) -> None:
        if sketch not in self._texts and self._texts:
            self._progress.status(f"Sketch {len(self._texts) + 1}")
        self._texts[sketch] = text
        self._progress.preview(self._render)

    def _render(self) -> str:
        return render(read(next(reversed(self._texts.values()))), self._context)


def _problems(sketch: Sketch) -> list[str]:
    problems = [
        f"The answer rests on wrong arithmetic: {slip.expression} is {slip.value}, "
        f"not {slip.claimed}."
        for slip in sketch.uncorrected[:1]
    ]
    if sketch.cut_off:
        problems.append("The reply was cut off at its length limit. Ask a narrower question.")
    if not sketch.answer:
        problems.append("The reply holds no final answer. Ask again, or use a stronger model.")
    return problems


def _notes(verdict: Verdict) -> list[str]:
    sketch = verdict.sketch
    corrections = [
        f"the calculator corrected {slip.expression} from {slip.claimed} to {slip.value}"
        for slip in sketch.corrected
        if not sketch.uncorrected
    ]
    problems = [problem.removesuffix(".") for problem in _problems(sketch)]
    warnings = [f"check this answer: {'; '.join(sketch.doubts)}"] if sketch.doubts else []
    return [*problems, *warnings, *corrections, *verdict.grounds]
