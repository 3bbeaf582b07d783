"""The method: route, outline, expand every point at once, join."""

from collections.abc import Sequence

import anyio

from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.expand.brief import Brief, Draft
from thoughtls.strategies.expand.cleaning import unwrapped, without_repeats
from thoughtls.strategies.expand.partial import PartialDraft
from thoughtls.strategies.expand.router import choose_route
from thoughtls.strategies.expand.site import Point, survey
from thoughtls.strategies.expand.skeleton import merit, read_titles
from thoughtls.strategies.expand.writer import Writer
from thoughtls.strategies.graph import Plan, Trace, top, valid_only
from thoughtls.strategies.tasks import concurrently
from thoughtls.strategies.tools import Tools

_OUTLINES_TO_POLISH = 3
_POINTS_IN_VIEW = 40
"""A section sees this much of a long outline, which keeps the cost linear."""


async def expand(brief: Brief, tools: Tools) -> Draft:
    site = await anyio.to_thread.run_sync(survey, brief, abandon_on_cancel=True)
    run = _Run(brief, PartialDraft(site), Writer(brief, site, tools), tools)
    if not site.points and _wants_skeleton(brief, site.topic, tools):
        await run.write_skeleton()
    if not run.partial.points:
        await run.write_whole()
    elif site.points or not brief.skeleton_only:
        await run.write_sections()
        if brief.polish:
            await run.refine_sections()
    return await anyio.to_thread.run_sync(run.join)


def _wants_skeleton(brief: Brief, topic: str, tools: Tools) -> bool:
    if brief.skeleton_only or brief.route != "auto":
        return brief.skeleton_only or brief.route == "skeleton"
    # A server that answers one request at a time gains nothing from several.
    gains = tools.model.abilities.slots > 1 or brief.polish
    return gains and choose_route(topic) == "skeleton"


class _Run:
    def __init__(self, brief: Brief, partial: PartialDraft, writer: Writer, tools: Tools) -> None:
        self.partial = partial
        self._brief = brief
        self._writer = writer
        self._progress = tools.progress
        self._problems: list[str] = []

    async def write_skeleton(self) -> None:
        self._progress.status("Outlining")

        def show(text: str) -> None:
            self.partial.points = [
                Point(title) for title in read_titles(text, self._brief.points, 1)
            ]
            self._progress.preview(self.partial.text)

        async def outline(_: str, variant: int) -> list[str]:
            return await self._writer.skeleton(show if variant == 0 else lambda _: None, variant)

        trace = Trace()
        outlines = Plan.of(self.partial.site.topic).generate(
            outline, _OUTLINES_TO_POLISH if self._brief.polish else 1
        )
        best = (
            await outlines.validate(bool).select(valid_only).score(merit).select(top(1)).run(trace)
        )
        if not best and trace.failures:
            raise ModelError(trace.failures[0])
        if not best and self._brief.skeleton_only:
            raise ModelError("The model gave no readable outline. Try again, or reword the topic.")
        self.partial.points = [Point(title) for thought in best for title in thought.value]

    async def write_whole(self) -> None:
        self._progress.status("Writing")

        def show(text: str) -> None:
            self.partial.whole = unwrapped(text)
            self._progress.preview(self.partial.text)

        self.partial.whole, complete = await self._writer.whole(show)
        if not complete:
            self._problems.append("The reply was cut off. Ask for less, or outline it first.")

    async def write_sections(self) -> None:
        partial, total = self.partial, len(self.partial.points)
        failures: dict[str, list[str]] = {}
        finished = 0

        async def write(index: int) -> None:
            nonlocal finished

            def show(text: str) -> None:
                partial.sections[index] = text
                self._progress.preview(partial.text)

            try:
                show(await self._writer.section(*self._in_view(index), show))
            except ModelError as error:
                show("")
                failures.setdefault(str(error), []).append(partial.points[index].title)
            finished += 1
            self._progress.status(f"Wrote {finished} of {total} sections", finished / total)

        self._progress.status("Writing 1 section" if total == 1 else f"Writing {total} sections", 0)
        await concurrently(write, range(total))
        if partial.site.points and not any(partial.sections.values()):
            raise ModelError(next(iter(failures)))
        for reason, titles in failures.items():
            named = ", ".join(f'"{title}"' for title in titles[:3])
            more = f" and {len(titles) - 3} more" if len(titles) > 3 else ""
            self._problems.append(f"Not written: {named}{more}. {reason}")

    async def refine_sections(self) -> None:
        """For clarity and flow. A rewrite that loses or invents much is turned down."""
        self._progress.status("Polishing")
        drafts, trace = dict(self.partial.sections), Trace()

        async def refine(index: int) -> None:
            draft, previous = drafts[index], drafts.get(index - 1, "")
            plan = (
                Plan.of(draft)
                .refine(lambda text: self._writer.refined(*self._in_view(index), text, previous))
                .validate(lambda text: 0.6 < len(text) / len(draft) < 1.5 and text != previous)
                .select(valid_only)
            )
            for thought in await plan.run(trace):
                self.partial.sections[index] = thought.value
            self._progress.preview(self.partial.text)

        await concurrently(refine, [index for index, text in drafts.items() if text])
        if trace.failures:
            self._problems.append(f"Some sections are not polished. {trace.failures[0]}")

    def join(self) -> Draft:
        partial = self.partial
        order = sorted(partial.sections)
        kept = partial.points[0].existing if self._brief.revise == "deepen" else ""
        _, *texts = without_repeats([kept, *(partial.sections[index] for index in order)])
        partial.sections = dict(zip(order, texts, strict=True))
        placements = partial.placements()
        return Draft(
            text=partial.site.show(placements),
            problems=self._problems,
            route="skeleton" if partial.points else "direct",
            placements=placements,
        )

    def _in_view(self, index: int) -> tuple[Sequence[Point], int]:
        start = index - index % _POINTS_IN_VIEW
        return self.partial.points[start : start + _POINTS_IN_VIEW], index - start
