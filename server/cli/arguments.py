"""The commands and flags. Their values are checked where the language server's are."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from thoughtls.server import VERSION

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Output = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write it here.")]
Json = Annotated[bool, Option("--json", help="Give the result and its details as JSON.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Log the latency of each call.")]
Provider = Annotated[str | None, Option(metavar="embedded|openai|anthropic|ollama")]
Model = Annotated[str | None, Option(metavar="NAME", help="A model's name, or a GGUF file.")]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="The provider's address.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"thought-ls {VERSION}")
        raise Exit


@app.callback()
def overview(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Draft documents, answer questions about code, and merge documents."""


@app.command()
def serve() -> None:
    """Run the language server on standard input and output."""
    from thoughtls.server.lsp import stdio

    stdio.serve()


@app.command()
def expand(
    topic: Annotated[
        str | None, Argument(help="What to draft; - reads it from standard input.")
    ] = None,
    file: Annotated[str | None, Option(metavar="OUTLINE", help="Fill its empty sections.")] = None,
    checklist: Annotated[bool, Option("--checklist", help="Write - [ ] items.")] = False,
    route: Annotated[str, Option(metavar="auto|skeleton|direct")] = "auto",
    polish: Annotated[
        bool, Option("--polish", help="Best of three outlines, then refine.")
    ] = False,
    length: Annotated[str, Option(metavar="brief|normal|long")] = "normal",
    points: Annotated[int, Option(metavar="N", help="The most sections for a topic.")] = 10,
    skeleton: Annotated[bool, Option("--skeleton", help="Write the outline alone.")] = False,
    source: Annotated[
        list[str] | None, Option(metavar="FILE", help="Material; repeatable.")
    ] = None,
    output: Output = None,
    json: Json = False,
    verbose: Verbose = False,
    provider: Provider = None,
    model: Model = None,
    base_url: BaseUrl = None,
) -> None:
    """Draft a document or checklist from a topic or an outline."""
    from thoughtls.server.cli.invocation import Invocation

    options = {
        "checklist": checklist,
        "route": route,
        "polish": polish,
        "length": length,
        "points": points,
        "skeleton": skeleton,
    }
    run = Invocation(provider, model, base_url, output, json, verbose)
    run.finish(run.expand, topic, file, source or [], options)


@app.command()
def reason(
    question: Annotated[str, Argument(help="The question; - reads it from standard input.")],
    file: Annotated[str | None, Option("--file", metavar="FILE", help="What it is about.")] = None,
    lines: Annotated[str | None, Option(metavar="A-B", help="Only these lines of it.")] = None,
    style: Annotated[str, Option(metavar="auto|draft|chaining|symbolism|lexicon|full")] = "auto",
    depth: Annotated[str, Option(metavar="quick|vote|refine|debate|graph")] = "quick",
    output: Output = None,
    json: Json = False,
    verbose: Verbose = False,
    provider: Provider = None,
    model: Model = None,
    base_url: BaseUrl = None,
) -> None:
    """Answer a question in a few terse steps."""
    from thoughtls.server.cli.invocation import Invocation

    run = Invocation(provider, model, base_url, output, json, verbose)
    run.finish(run.reason, question, file, lines, {"style": style, "depth": depth})


@app.command()
def merge(
    files: Annotated[list[str], Argument(metavar="FILE FILE...", help="The documents.")],
    prefer: Annotated[str | None, Option(metavar="FILE", help="It wins each conflict.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write the ledger here.")] = None,
    output: Output = None,
    json: Json = False,
    verbose: Verbose = False,
    provider: Provider = None,
    model: Model = None,
    base_url: BaseUrl = None,
) -> None:
    """Merge documents into one that loses nothing."""
    from thoughtls.server.cli.invocation import Invocation

    run = Invocation(provider, model, base_url, output, json, verbose)
    run.finish(run.merge, files, prefer, report)


@app.command()
def doctor(
    call: Annotated[
        bool, Option(help="Make one real call, downloading the model if need be.")
    ] = True,
    provider: Provider = None,
    model: Model = None,
    base_url: BaseUrl = None,
) -> None:
    """Show the settings in force, find local servers, and try the model."""
    from thoughtls.server.cli.doctor import examine
    from thoughtls.server.cli.invocation import Invocation

    run = Invocation(provider, model, base_url)
    run.finish(examine, run.caller, call)
