"""Rewrites the tables and the plot of docs/benchmarks/reason.md from recorded answers.

python -m tests.benchmarks.reason_report RESULTS_FOLDER

Answers in its subfolder `granite` make the table for that model.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np

SETS = {"gsm8k": "GSM8K", "cruxeval": "CRUXEval"}
REPORTED = ("full", "auto", "vote", "refine", "answer-only", "plain-draft")

PAGE = Path(__file__).parents[2] / "docs/benchmarks/reason.md"

_MARK = "<!-- generated tables -->"
_Z = 1.96
_RESAMPLES = 10_000


def recorded(results, name, setting):
    file = results / f"{name}-{setting}.jsonl"
    rows = map(json.loads, file.read_text("utf-8").splitlines() if file.exists() else ())
    return {row["item"]: row for row in rows}


def wilson(right, count):
    centre = (right + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4) / (count + _Z**2)
    return 100 * (centre - half), 100 * (centre + half)


def share(right, count):
    low, high = wilson(right, count)
    return f"{100 * right / count:.0f}% ({low:.0f} to {high:.0f})"


def paired(statistic, ours, theirs, form):
    """A statistic of two settings' means, with a bootstrap interval over the same items."""
    ours, theirs = np.array(ours, float), np.array(theirs, float)
    picks = np.random.default_rng(0).integers(len(ours), size=(_RESAMPLES, len(ours)))
    low, high = np.percentile(statistic(ours[picks].mean(1), theirs[picks].mean(1)), [2.5, 97.5])
    return f"{statistic(ours.mean(), theirs.mean()):{form}} ({low:{form}} to {high:{form}})"


def points_over(ours, theirs):
    return 100 * (ours - theirs)


def table(results, names):
    def rows_of(setting):
        return {
            (name, item): row
            for name in names
            for item, row in recorded(results, name, setting).items()
        }

    yield "| Setting | Items | Right | Written tokens | Points over `full` | Share of its tokens |"
    yield "|---|---|---|---|---|---|"
    full = rows_of("full")
    for setting in REPORTED:
        if not (rows := rows_of(setting)):
            continue
        both = [(row, full[key]) for key, row in rows.items() if key in full]
        comparisons = [
            paired(statistic, *zip(*((a[key], b[key]) for a, b in both), strict=True), form)
            if setting != "full"
            else ""
            for key, statistic, form in (
                ("right", points_over, "+.0f"),
                ("tokens", np.divide, ".0%"),
            )
        ]
        right = share(sum(row["right"] for row in rows.values()), len(rows))
        tokens = np.mean([row["tokens"] for row in rows.values()])
        yield f"| {setting} | {len(rows)} | {right} | {tokens:.0f} | {' | '.join(comparisons)} |"


def plot(results, target):
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "reason", "font.size": 9})
    figure, panels = pyplot.subplots(1, 2, figsize=(7.5, 2.9), sharey=True, layout="constrained")
    for panel, (name, title) in zip(panels, SETS.items(), strict=True):
        for setting in REPORTED:
            if rows := recorded(results, name, setting).values():
                right = sum(row["right"] for row in rows)
                tokens, percent = np.mean([row["tokens"] for row in rows]), 100 * right / len(rows)
                low, high = wilson(right, len(rows))
                bars = [[max(0, percent - low)], [high - percent]]
                panel.errorbar(tokens, percent, bars, fmt="o", capsize=3, label=setting)
        panel.set(title=title, xlabel="Written tokens per answer", xlim=(0, None))
    panels[0].set(ylabel="Right answers (%)", ylim=(0, None))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(target, metadata={"Date": None, "Creator": None})


def tables(results):
    return "".join(
        f"\n\n**{' and '.join(SETS[name] for name in names)}**\n\n"
        + "\n".join(table(results, names))
        for names in (*([name] for name in SETS), list(SETS))
    )


def warnings(results):
    yield "\n\n| GSM8K answers of `auto` | Items | Right |\n|---|---|---|"
    rows = recorded(results, "gsm8k", "auto").values()
    for title, is_warned in ("With no warning", False), ("With a warning", True):
        right = [row["right"] for row in rows if ("Check this answer" in row["text"]) == is_warned]
        yield f"\n| {title} | {len(right)} | {share(sum(right), len(right))} |"


def granite(results):
    yield "\n\n| `auto` on Granite | Items | Right | Written tokens | Points over SmolLM2 |"
    yield "\n|---|---|---|---|---|"
    for name, title in SETS.items():
        rows, default = (recorded(each, name, "auto") for each in (results / "granite", results))
        ours, theirs = ([each[item]["right"] for item in rows] for each in (rows, default))
        tokens = np.mean([row["tokens"] for row in rows.values()])
        gain = paired(points_over, ours, theirs, "+.0f")
        yield f"\n| {title} | {len(rows)} | {share(sum(ours), len(ours))} | {tokens:.0f} | {gain} |"


def main(results):
    generated = (tables(results), "".join(warnings(results)), "".join(granite(results)))
    parts = PAGE.read_text("utf-8").split(_MARK)
    parts[1::2] = [f"{text}\n\n" for text in generated]
    PAGE.write_text(_MARK.join(parts), "utf-8")
    plot(results, PAGE.with_suffix(".svg"))
    print(*generated)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
