"""The method: read the facts, route, outline, expand every point at once, check, join."""

from thoughtls.strategies.expand.brief import Brief, Draft
from thoughtls.strategies.expand.drafting import Drafting
from thoughtls.strategies.expand.site import survey
from thoughtls.strategies.tasks import in_thread
from thoughtls.strategies.tools import Tools


async def expand(brief: Brief, tools: Tools) -> Draft:
    site = await in_thread(survey, brief)
    draft = await in_thread(Drafting, brief, site, tools)
    await draft.read_facts()
    await draft.route()
    if site.points:
        await draft.share_facts()
    elif draft.wants_skeleton:
        await draft.write_skeleton()
    if not draft.points:
        await draft.write_whole()
    elif site.points or not brief.skeleton_only:
        await draft.write_sections()
        if brief.polish:
            await draft.refine_sections()
        await draft.resolve_contradictions()
    return await in_thread(draft.join)
