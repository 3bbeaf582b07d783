"""The command line's commands and flags, built from the table."""

import sys
from collections.abc import Callable
from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Argument, Exit, Option, Typer

from thoughtls.server import VERSION
from thoughtls.server.commands.table import TABLE, Row

if TYPE_CHECKING:
    from thoughtls.server.commands.options import Declared

Output = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write it here.")]
Json = Annotated[bool, Option("--json", help="Give the result and its details as JSON.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Log the latency of each call.")]
Provider = Annotated[str | None, Option(metavar="embedded|openai|anthropic|ollama")]
Model = Annotated[str | None, Option(metavar="NAME", help="A model's name, or a GGUF file.")]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="The provider's address.")]

_METAVARS = {"Input": "FILE", "Picture": "FILE", "Report": "FILE", "Selection": "A-B", "int": "N"}


def create_app() -> Typer:
    app = Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(overview)
    app.command()(serve)
    for row in TABLE:
        # The overview lists a command without loading it.
        function = _function_for(row) if row.name in sys.argv else lambda: None
        app.command(row.name, help=row.summary)(function)
    app.command()(resolve)
    app.command()(git_merge)
    app.command()(doctor)
    app.command()(stop)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"thought-ls {VERSION}")
        raise Exit


def overview(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Draft documents, answer questions about code, and merge documents."""


def serve() -> None:
    """Run the language server on standard input and output."""
    from thoughtls.server.lsp import stdio

    stdio.serve()


def resolve(
    file: Annotated[str, Argument(metavar="FILE", help="A document with conflict marks.")],
    take: Annotated[
        str | None, Option(metavar="SOURCE", help="Take its side of every conflict.")
    ] = None,
    keep_all: Annotated[bool, Option("--keep-all", help="Keep every version.")] = False,
    output: Output = None,
) -> None:
    """Settle a merged document's conflicts, one by one or all at once."""
    from thoughtls.server.cli.invocation import Invocation
    from thoughtls.server.cli.resolve import resolve

    Invocation(None, None, None).finish(resolve, file, take, keep_all, output)


def git_merge(base: str, ours: str, theirs: str, path: str) -> None:
    """Merge as git's driver: thought-ls git-merge %O %A %B %P"""
    from thoughtls.server.cli.git_driver import merge_for_git
    from thoughtls.server.cli.invocation import Invocation

    Invocation(None, None, None).finish(merge_for_git, base, ours, theirs, path)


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


def stop() -> None:
    """End the engine that runs the local models, and free its memory."""
    from thoughtls.server.cli.doctor import stop_engine
    from thoughtls.server.cli.invocation import Invocation

    run = Invocation(None, None, None)
    run.finish(stop_engine, run.caller)


def _function_for(row: Row) -> Callable[..., None]:
    """Typer reads flags from a signature, so this one is given the command's options."""
    from thoughtls.server.commands.options import options_of

    def function(
        *,
        output: Output = None,
        json: Json = False,
        verbose: Verbose = False,
        provider: Provider = None,
        model: Model = None,
        base_url: BaseUrl = None,
        **given: Any,
    ) -> None:
        from thoughtls.server.cli.invocation import Invocation

        run = Invocation(provider, model, base_url, output, json, verbose)
        run.finish(run.command, row, given)

    own = map(_parameter, options_of(row.load(), "cli"))
    *shared, _ = signature(function).parameters.values()
    vars(function)["__signature__"] = signature(function).replace(parameters=[*own, *shared])
    return function


def _parameter(declared: "Declared") -> Parameter:
    """Mostly as text, since values are checked where the language server's are."""
    kind, option = declared.kind, declared.option
    shape: Any = kind if kind in (bool, int) else str
    metavar = option.metavar or _METAVARS.get(kind.__name__) or "|".join(get_args(kind)) or None
    shown = (
        Option(declared.flag, metavar=metavar, help=option.help)
        if declared.flag.startswith("-")
        else Argument(metavar=metavar, help=option.help)
    )
    default = None if declared.many else declared.default
    return Parameter(
        declared.name,
        Parameter.KEYWORD_ONLY,
        default=Parameter.empty if declared.required else default,
        annotation=Annotated[list[shape] if declared.many else shape, shown],
    )
