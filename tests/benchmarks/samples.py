"""Generated inputs of any size, for timing our own code."""

import random

from tests.benchmarks.editors import Case

_WHO = ["The supplier", "The customer", "Each party", "The auditor", "A subcontractor", "The agent"]
_VERBS = "deliver inspect insure store label return review encrypt repair archive ship test".split()  # noqa: SIM905
_KINDS = "spare signed damaged monthly foreign leased sealed digital surplus urgent fragile".split()  # noqa: SIM905
_THINGS = "invoices pallets drawings servers badges samples vans ledgers tools keys maps".split()  # noqa: SIM905
_PLACES = "depot harbour office plant laboratory showroom garage archive clinic airport".split()  # noqa: SIM905


def contract(seed, words):
    """A third of its clauses are in every seed's contract, and a tenth of those conflict."""
    own, parts = random.Random(f"own {seed}"), ["# Supply agreement"]
    for number in range(words // 16):
        chance = random.Random(number) if number % 3 == 0 else own
        if number % 8 == 0:
            kind, thing, place = map(random.Random(number).choice, (_KINDS, _THINGS, _PLACES))
            parts.append(f"## {kind.title()} {thing} at the {place}")
        who, verb, kind, thing, place = (
            chance.choice(each) for each in (_WHO, _VERBS, _KINDS, _THINGS, _PLACES)
        )
        days = own.randint(2, 90) if number % 30 == 0 else chance.randint(2, 90)
        parts.append(
            f"{who} shall {verb} all {kind} {thing} at the {place} within {days} days of notice."
        )
    return "\n\n".join(parts) + "\n"


def outline(points):
    return "# Handbook\n" + "".join(f"\n## Topic number {number}\n" for number in range(points))


def code(lines, module=0):
    function = (
        "def step_{0}(items):\n    kept = [i for i in items if i > {0}]\n    return len(kept)\n\n"
    )
    return "".join(
        function.format(number) for number in range(module * 100, module * 100 + lines // 4)
    )


def case(scale):
    """At scale 1: an outline of 10 points, 200 lines of code, and three 1,500-word contracts."""
    documents = [contract(seed, 1500 * scale) for seed in range(3)]
    return Case(outline(10 * scale), code(200 * scale), "Why is the count low?", documents)
