"""From a question to its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import anyio

from thoughtls.strategies.choices import Depth, Style
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.graph import Trace
from thoughtls.strategies.model import Image, Message, estimate_prompt_tokens, estimate_tokens
from thoughtls.strategies.reason.context import Context, Scope, gather
from thoughtls.strategies.reason.depths import Verdict, plan_for
from thoughtls.strategies.reason.fix import Fix, Unfit
from thoughtls.strategies.reason.reading import read
from thoughtls.strategies.reason.render import render
from thoughtls.strategies.reason.router import is_word_problem, own_words, route
from thoughtls.strategies.reason.sketch import Sketch, Sketcher
from thoughtls.strategies.reason.styles import StylePrompt, prompt_for
from thoughtls.strategies.text.fences import fences
from thoughtls.strategies.text.language import language_of
from thoughtls.strategies.tools import Outcome, Tools

# With the rest of a reply, this is within what hosted models allow for one.
_MOST_TOKENS_OF_CODE = 1600


@dataclass(frozen=True)
class Thread:
    """A conversation so far. A follow-up repeats it exactly, so the model's cache serves."""

    prompt: StylePrompt
    context: Context | None
    turns: tuple[Message, ...]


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

    tools.progress.status(f"Answering in the {thread.prompt.style} style")
    sketcher = Sketcher(
        tools,
        _with_room_for_code(thread, tools) if question.wants_change else thread.prompt,
        thread.turns,
        question.text,
        thread.context.focus if thread.context else None,
        question.wants_change,
        _Preview(tools, thread.context).show,
    )
    trace = Trace()
    verdicts = await plan_for(question.depth, sketcher).run(trace)
    if not verdicts:
        raise ModelError(trace.failures[0])

    verdict = verdicts[0].value
    sketch = verdict.sketch
    if not sketch.text.strip():
        raise ModelError("The model's reply was empty. Ask again, or use another model.")
    problems = _problems(sketch, question.wants_change)
    return Answer(
        text=render(sketch.reading, thread.context, _notes(verdict, problems, question)),
        problems=[*problems, *dict.fromkeys(trace.failures)],
        answer=sketch.answer,
        style=thread.prompt.style,
        thread=replace(thread, turns=(*thread.turns, Message("assistant", sketch.text))),
        plain=render(sketch.reading, None),
        code="\n".join(block.code for block in fences(sketch.reading.text)),
        fix=sketch.change if isinstance(sketch.change, Fix) else None,
    )


def _with_question(question: Question, tools: Tools) -> Thread:
    """The thread, new or continued, with the question as its last turn."""
    text, abilities, earlier = question.text.strip(), tools.model.abilities, question.thread
    parts = [text]
    if question.wants_change:
        parts.append(tools.prompt("reason/change"))
    if (language := language_of(own_words(text))) not in (None, "English"):
        parts.append(tools.prompt("reason/language", language=language))
    turn = Message("user", "\n".join(parts), tuple(question.images))

    prompt, turns = _prompt(question, tools), earlier.turns if earlier else ()
    size = estimate_prompt_tokens([*prompt.examples, *turns, turn]) + prompt.reply_tokens
    if size > abilities.context_tokens:
        remedy = "Ask it as a new question" if earlier else "Shorten the question"
        raise InputError(
            f"The question, with what comes before it and room for the reply, is about {size:,} "
            f"tokens, and the model's window holds {abilities.context_tokens:,}. "
            f"{remedy}, or use a model with a larger window."
        )

    room = abilities.context_tokens - size
    context = gather(question.scope, text, room, abilities, earlier.context if earlier else None)
    if question.wants_change and not (context and context.span):
        raise InputError("A change needs code to change, in a file that is not a notebook.")
    if context and context.text:
        turn = replace(turn, content=f"{context.text}\n{turn.content}")
    return Thread(prompt, context, (*turns, turn))


def _prompt(question: Question, tools: Tools) -> StylePrompt:
    """A follow-up keeps its examples, and so the model's cache, unless it names another style."""
    if earlier := question.thread and question.thread.prompt:
        if question.style in ("auto", earlier.style):
            return earlier
        return prompt_for(question.style, earlier.is_word_problem, tools)
    has_files = question.scope.code or question.scope.sources
    is_sum = not has_files and is_word_problem(question.text)
    if question.style != "auto":
        return prompt_for(question.style, is_sum, tools)
    style = "symbolism" if is_sum else "draft" if question.wants_change else route(question.text)
    return prompt_for(style, is_sum, tools)


def _with_room_for_code(thread: Thread, tools: Tools) -> StylePrompt:
    """Lets the reply hold the code in question again, as far as the window allows."""
    assert thread.context
    assert thread.context.focus
    prompt = thread.prompt
    used = estimate_prompt_tokens([*prompt.examples, *thread.turns]) + prompt.reply_tokens
    spare = max(0, tools.model.abilities.context_tokens - used)
    extra = min(estimate_tokens(thread.context.focus.text), spare, _MOST_TOKENS_OF_CODE)
    return replace(prompt, reply_tokens=prompt.reply_tokens + extra)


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


def _problems(sketch: Sketch, wants_change: bool) -> list[str]:
    problems = [
        f"The answer rests on wrong arithmetic: {slip.expression} is {slip.value}, "
        f"not {slip.claimed}."
        for slip in sketch.uncorrected[:1]
    ]
    if sketch.cut_off:
        problems.append("The reply was cut off at its length limit. Ask a narrower question.")
    if not sketch.answer:
        problems.append("The reply holds no final answer. Ask again, or use a stronger model.")
    if wants_change and isinstance(sketch.change, Unfit):
        problems.append(_not_offered(sketch.change))
    return problems


def _notes(verdict: Verdict, problems: Sequence[str], question: Question) -> list[str]:
    sketch = verdict.sketch
    unfit = [_not_offered(sketch.change)] if isinstance(sketch.change, Unfit) else []
    corrections = [
        f"the calculator corrected {slip.expression} from {slip.claimed} to {slip.value}"
        for slip in sketch.corrected
        if not sketch.uncorrected
    ]
    notes = dict.fromkeys([*problems, *unfit, *corrections, *verdict.grounds])
    count = len(question.images)
    images = [f"asked with {count} image{'s' if count > 1 else ''}"] if count else []
    return [*(note.removesuffix(".") for note in notes), *images]


def _not_offered(change: Unfit) -> str:
    return f"No fix is offered, because {change.reason}."
