"""The steps of the method, and the draft that they share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from thoughtls.strategies.errors import ModelError
from thoughtls.strategies.expand import decisions
from thoughtls.strategies.expand.brief import Brief, Draft
from thoughtls.strategies.expand.cleaning import unwrapped, without_repeats
from thoughtls.strategies.expand.context import context_of
from thoughtls.strategies.expand.partial import PartialDraft
from thoughtls.strategies.expand.router import Kind, kind_of
from thoughtls.strategies.expand.site import Point, Site
from thoughtls.strategies.expand.skeleton import merit, read_titles
from thoughtls.strategies.expand.writer import Writer
from thoughtls.strategies.graph import Plan, Trace, top, valid_only
from thoughtls.strategies.model import OnText
from thoughtls.strategies.tasks import concurrently
from thoughtls.strategies.tools import Tools

if TYPE_CHECKING:
    from thoughtls.strategies.expand.facts.material import Material
    from thoughtls.strategies.expand.facts.plan import Group

_OUTLINES_TO_POLISH = 3
_POINTS_IN_VIEW = 40
"""A section sees this much of a long outline, which keeps the cost linear."""
_POLISHED_LENGTH = (0.6, 1.5)
"""Of the draft's. A rewrite outside this range has lost or invented much."""


class Drafting:
    def __init__(self, brief: Brief, site: Site, tools: Tools) -> None:
        self._brief, self._site, self._tools = brief, site, tools
        self._progress = tools.progress
        self._context = context_of(brief, site, tools)
        self._writer = Writer(brief, site, self._context, tools)
        self._partial = PartialDraft(site)
        self._kind: Kind | None = None
        self._material: Material | None = None
        self._groups: Sequence[Group] = ()
        """With sources, each point's facts."""
        self._problems: list[str] = []
        self._contradicting: list[str] = []

    @property
    def points(self) -> Sequence[Point]:
        return self._partial.points

    @property
    def wants_skeleton(self) -> bool:
        if not self._is_ours_to_route:
            return self._brief.skeleton_only or self._brief.route == "skeleton"
        # A server that answers one request at a time gains no speed from several.
        gains = self._tools.model.abilities.slots > 1 or self._brief.polish or self._brief.sources
        return bool(gains) and self._kind != "whole"

    async def read_facts(self) -> None:
        if self._brief.sources:
            # It imports NumPy and a YAML parser, which no other draft needs.
            from thoughtls.strategies.expand.facts.material import Material

            self._progress.status("Reading the sources")
            self._material = Material(self._brief, self._site, self._context, self._tools)
            await self._material.read()

    async def route(self) -> None:
        """Asks only where the answer is used: to choose the route, or to leave blanks."""
        brief = self._brief
        chooses = self._is_ours_to_route and not self.points
        is_used = chooses or not (brief.sources or brief.skeleton_only)
        if brief.checklist:
            self._kind = "document"
        elif self._tools.model.abilities.small and self._site.topic and is_used:
            self._kind = await kind_of(
                self._site.topic, self._tools, has_sources=bool(brief.sources)
            )
        if self._tools.model.abilities.small:
            self._writer.add_example("points" if self._kind == "points" else "document")
            if self.points and self._tools.model.abilities.prefill and not brief.sources:
                await self._writer.recall_instructions()

    async def share_facts(self) -> None:
        if self._material:
            self._groups = await self._material.shares()

    async def write_skeleton(self) -> None:
        self._progress.status("Outlining")
        may_decline = self._is_ours_to_route and not self._kind
        if self._material:
            self._groups = await self._material.outline(may_decline=may_decline)
            self._partial.points = [Point(group.title) for group in self._groups]
            return

        def show(text: str) -> None:
            titles = read_titles(text, self._brief.points, 1)
            self._partial.points = [Point(title) for title in titles]
            self._progress.preview(self._partial.text)

        async def outline(_: str, variant: int) -> list[str]:
            on_text = show if variant == 0 else lambda _: None
            return await self._writer.skeleton(on_text, variant, may_decline=may_decline)

        trace = Trace()
        count = _OUTLINES_TO_POLISH if self._brief.polish else 1
        readable = Plan.of(self._site.topic).generate(outline, count).validate(bool)
        best = await readable.select(valid_only).score(merit).select(top(1)).run(trace)
        if not best and trace.failures:
            raise ModelError(trace.failures[0])
        if not best and self._brief.skeleton_only:
            raise ModelError("The model gave no readable outline. Try again, or reword the topic.")
        self._partial.points = [Point(title) for thought in best for title in thought.value]

    async def write_whole(self) -> None:
        self._progress.status("Writing")

        def show(text: str) -> None:
            self._partial.whole = unwrapped(text)
            self._progress.preview(self._partial.text)

        text, complete = await self._writer.whole(
            show, self._material.notes if self._material else ""
        )
        self._partial.whole = await self._with_blanks(text, had_notes=True)
        if not complete:
            self._problems.append("The reply was cut off. Ask for less, or outline it first.")

    async def write_sections(self) -> None:
        partial, total = self._partial, len(self.points)
        failures: dict[str, list[str]] = {}
        finished = 0

        async def write(index: int) -> None:
            nonlocal finished

            def show(text: str) -> None:
                partial.sections[index] = text
                self._progress.preview(partial.text)

            try:
                show(await self._section(index, show))
            except ModelError as error:
                show("")
                failures.setdefault(str(error), []).append(self.points[index].title)
            finished += 1
            self._progress.status(f"Wrote {finished} of {total} sections", finished / total)

        self._progress.status("Writing 1 section" if total == 1 else f"Writing {total} sections", 0)
        await concurrently(write, range(total))
        if (self._site.points or self._material) and not any(partial.sections.values()):
            raise ModelError(next(iter(failures)))
        for reason, titles in failures.items():
            named = ", ".join(f'"{title}"' for title in titles[:3])
            more = f" and {len(titles) - 3} more" if len(titles) > 3 else ""
            self._problems.append(f"Not written: {named}{more}. {reason}")

    async def refine_sections(self) -> None:
        """For clarity and flow. A rewrite that loses or invents much is turned down."""
        self._progress.status("Polishing")
        drafts, trace = dict(self._partial.sections), Trace()
        shortest, longest = _POLISHED_LENGTH

        async def refine(index: int) -> None:
            draft, previous = drafts[index], drafts.get(index - 1, "")

            async def is_sound(text: str) -> bool:
                if not shortest < len(text) / len(draft) < longest or text == previous:
                    return False
                material = self._material
                return not material or await material.is_faithful(text, self._groups[index].facts)

            plan = Plan.of(draft).refine(
                lambda text: self._writer.refined(*self._in_view(index), text, previous)
            )
            for thought in await plan.validate(is_sound).select(valid_only).run(trace):
                text = thought.value
                self._partial.sections[index] = (
                    text if self._material else await self._with_blanks(text)
                )
            self._progress.preview(self._partial.text)

        await concurrently(refine, [index for index, text in drafts.items() if text])
        if trace.failures:
            self._problems.append(f"Some sections are not polished. {trace.failures[0]}")

    async def resolve_contradictions(self) -> None:
        """The user's decisions win. Between two sections, or against a source, the user judges."""
        encoders, sections = self._tools.encoders, self._partial.sections
        if self._context.language != "English" or not (self._material or encoders.downloaded):
            return
        found = await decisions.contradictions(sections, self._context.decisions, encoders)
        self._contradicting = [each.sentence for each in found]
        overruled = [each for each in found if each.is_of_a_decision and not self._material]

        async def rewrite(index: int) -> None:
            settled = list(dict.fromkeys(each.other for each in overruled if each.section == index))
            plan = Plan.of(sections[index]).refine(
                lambda _: self._writer.agreeing(*self._in_view(index), settled)
            )
            [thought] = await plan.run(Trace())
            text = await self._with_blanks(thought.value)
            still = [
                each.sentence
                for each in await decisions.contradictions({0: text}, settled, encoders)
            ]
            self._contradicting += still
            sections[index] = decisions.without_sentences(text, still) or text

        await concurrently(rewrite, {each.section for each in overruled})

    def join(self) -> Draft:
        partial, material = self._partial, self._material
        order = sorted(partial.sections)
        kept = self.points[0].existing if self._brief.revise == "deepen" else ""
        texts = [partial.sections[index] for index in order]
        # A section that has only its own facts repeats one where its source did.
        if not material:
            _, *texts = without_repeats([kept, *texts])
        partial.sections = dict(zip(order, texts, strict=True))
        placements = partial.placements()
        written = "\n".join([partial.whole, *texts])
        doubtful = [*(material.unsupported if material else ()), *self._contradicting]
        return Draft(
            text=self._site.show(placements),
            problems=self._problems,
            route="skeleton" if self.points else "direct",
            placements=placements,
            unused=material.unused if material and written.strip() else (),
            unsupported=[
                self._site.layout.inline(s) for s in dict.fromkeys(doubtful) if s in written
            ],
            remarks=material.remarks if material else (),
        )

    @property
    def _is_ours_to_route(self) -> bool:
        return self._brief.route == "auto" and not self._brief.skeleton_only

    async def _section(self, index: int, show: OnText) -> str:
        if not (self._material and self._groups[index].facts):
            return await self._with_blanks(await self._writer.section(*self._in_view(index), show))
        is_checklist = self._brief.checklist or self.points[index].checklist
        return await self._material.section(self._groups[index], is_checklist, show)

    async def _with_blanks(self, text: str, had_notes: bool = False) -> str:
        if self._material:
            return await self._material.checked(text, had_notes=had_notes)
        if self._kind != "document" or not self._tools.model.abilities.small:
            return text
        return decisions.with_blanks_for_amounts(
            text, self._context.own_text, self._context.language
        )

    def _in_view(self, index: int) -> tuple[Sequence[Point], int]:
        start = index - index % _POINTS_IN_VIEW
        return self.points[start : start + _POINTS_IN_VIEW], index - start
