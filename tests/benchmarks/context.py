"""How often the lines that an answer needs are sent, and in how many tokens. Needs no model.

python -m tests.benchmarks.context recall PROJECTS [--half tuning|held-out] [--misses]
python -m tests.benchmarks.context speed PROJECT FILE:LINE...
"""

import argparse
import statistics
import time
from pathlib import Path

from tests.benchmarks.reason_questions import HALVES, load
from thoughtls.server.inputs import read_document
from thoughtls.server.settings import Settings
from thoughtls.server.workspace import project_of
from thoughtls.strategies.code import grammar_for
from thoughtls.strategies.code.outline import outline_of
from thoughtls.strategies.model import Abilities
from thoughtls.strategies.reason.context import Code, Scope, gather
from thoughtls.strategies.tools import Source

TOKENIZER = "HuggingFaceTB/SmolLM3-3B"
MODELS = {"hosted": Abilities(), "embedded": Abilities(compute_bound=True)}
ROOM = 7000


def scope_for(question):
    """What the command would give the strategy."""
    if not question.at:
        return scope_in(question.root)
    return scope_in(question.root, question.at.file, *question.selection())


def scope_in(root, name=None, start=0, end=None):
    root = root.resolve()
    workspace = project_of(name and root / name, root, None, Settings(), [].append)
    if not name:
        return Scope(workspace=workspace)
    source = Source(name, read_document(str(root / name)).text)
    return Scope(Code(source, "", start, end, path=(root / name).as_posix()), (), workspace)


def missed_lines(question, context):
    """Those needed that hold code, and were not sent."""
    sent = {file.name: rows for file, rows in context.rows.items()} if context else {}
    return [
        (place.file, number)
        for place in question.needs
        for number, line in enumerate(question.lines(place).split("\n"), place.first_line)
        if line.strip() and number - 1 not in sent.get(place.file, ())
        if number - 1 not in _comments(question.root / place.file)
    ]


def _comments(file):
    return outline_of(read_document(str(file)).text, grammar_for("", file.name)).comments


def recall(questions, show_misses):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()
    for model, abilities in MODELS.items():
        whole, tokens = 0, []
        for question in questions:
            context = gather(scope_for(question), question.ask, ROOM, abilities)
            tokens.append(len(tokenizer.encode(context.text if context else "").ids))
            missed = missed_lines(question, context)
            whole += not missed
            if missed and show_misses:
                print(f"  {question.number}: {missed[0][0]}", *(line for _, line in missed))
        print(
            f"{model}: every needed line for {whole} of {len(questions)}; "
            f"{statistics.mean(tokens):.0f} tokens on average, {max(tokens)} at most"
        )


def speed(root, places):
    """Asks about each place twice, in one process, as a language server would."""
    for place in places:
        name, _, line = place.rpartition(":")
        lines = read_document(str(root / name)).text.split("\n")[: int(line) - 1]
        cursor = sum(map(len, lines)) + len(lines)
        for question in ("Which errors can this raise?", "What is the default value here?"):
            started, processor = time.perf_counter(), time.process_time()
            scope = scope_in(root, name, cursor, cursor)
            gather(scope, question, ROOM, MODELS["hosted"])
            print(
                f"{place}: {time.perf_counter() - started:.3f} s "
                f"({time.process_time() - processor:.3f} s of processor time), "
                f"{len(scope.workspace.paths())} files"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["recall", "speed"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("places", nargs="*")
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--misses", action="store_true")
    given = parser.parse_args()
    if given.measure == "recall":
        recall(load(given.folder, given.half), given.misses)
    else:
        speed(given.folder, given.places)
