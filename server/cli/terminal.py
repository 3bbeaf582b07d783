"""Progress on standard error: a live view in a terminal, and plain lines elsewhere."""

import signal
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

_PREVIEW_LINES = 14


class Terminal:
    def __init__(self) -> None:
        self._message = ""
        self._fraction: float | None = None
        self._render: Callable[[], str] = str
        self._printed: object = ""
        self._live: Live | None = None

    def say(self, message: str) -> None:
        print(message, file=sys.stderr)

    def using(self, model: str, local: bool) -> None:
        if not local:
            self.say(f"Sending text to {model}, which is not on this machine.")

    async def allow_download(self, question: str) -> bool:
        """Running the command is leave enough, and Ctrl-C withdraws it."""
        self.say(question)
        return True

    async def choose(self, question: str, options: Sequence[str]) -> int | None:
        """Only at a keyboard: a script's choice of model must not depend on what is running."""
        self.close()
        self._live = None
        self.say(question)
        for number, option in enumerate(options, 1):
            self.say(f"  {number}. {option}")
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return None
        numbers = [str(number + 1) for number in range(len(options))]
        # The event loop's own handler would leave Ctrl-C waiting for Enter.
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            while True:
                print(f"Which (1 to {len(options)})? ", end="", file=sys.stderr, flush=True)
                if not (answer := sys.stdin.readline()):
                    return None
                if answer.strip() in numbers:
                    return numbers.index(answer.strip())
        finally:
            signal.signal(signal.SIGINT, handler)

    def status(self, message: str, fraction: float | None = None) -> None:
        self._message, self._fraction = message, fraction
        if sys.stderr.isatty():
            self._go_live()
            return
        # A download's figures change all the time, and a log needs only every tenth of it.
        step, _, figures = message.partition(": ")
        stage = (step, int(fraction * 10)) if figures and fraction is not None else message
        if stage != self._printed:
            self._printed = stage
            self.say(message)

    def preview(self, render: Callable[[], str]) -> None:
        self._render = render

    def close(self) -> None:
        if self._live:
            self._live.stop()

    def _go_live(self) -> None:
        if self._live is None:
            import asyncio

            from rich.console import Console
            from rich.live import Live

            live = self._live = Live(
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
            )
            live.start()

            # On the event loop rather than rich's thread, since a preview reads the run's state.
            def refresh() -> None:
                if live.is_started:
                    live.update(self._view(), refresh=True)
                    asyncio.get_running_loop().call_later(0.2, refresh)

            refresh()

    def _view(self) -> "RenderableType":
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.text import Text

        lines = [line for line in self._render().split("\n") if line.strip()][-_PREVIEW_LINES:]
        parts: list[RenderableType] = [Text(line, "dim") for line in lines]
        parts.append(Text(self._message, "bold"))
        if self._fraction is not None:
            parts.append(ProgressBar(total=1, completed=self._fraction, width=40))
        return Group(*parts)
