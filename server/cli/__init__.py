"""The command line. It imports only what `--help` needs until a command runs."""

import io
import sys


def main() -> None:
    # httpx would import its own command line, and rich and pygments with it: a fifth of our start.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    # An editor waits for this one, and it has no options to parse.
    if sys.argv[1:] in (["serve"], ["serve", "--stdio"]):
        from thoughtls.server.lsp.stdio import serve

        serve()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A locale such as cp1252 cannot show every setting, or every model's greeting.
        sys.stdout.reconfigure(errors="backslashreplace")
    from thoughtls.server.cli.arguments import create_app

    create_app()(prog_name="thought-ls")
