"""A mock script that gives any prompt of the three commands a sensible answer."""

import re

SKELETON = ["Goals", "Owners", "Risks"]


def is_skeleton(call):
    return "List the sections for:" in call.last


def section_title(call):
    """The section that the call asks for, if it asks for one."""
    asked = re.search(r'(?:Write the|The) section "(.*)"', call.last)
    return asked and asked[1]


def helpful(call):
    if is_skeleton(call):
        return "\n".join(f"- {title}" for title in SKELETON)
    if title := section_title(call):
        if "You draft checklists" in call.prompt:
            return f"- Check {title}\n- Record {title}"
        return f"About {title}."
    if "in Markdown, in at most" in call.prompt or "Markdown checklist" in call.prompt:
        return "One ordinary draft."
    return "The code is read in order.\n#### It returns 42."
