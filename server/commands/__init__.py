"""The commands. The CLI and the language server are both built from these declarations.

`--help` imports them, so each command's file leaves its strategy to be imported when it runs.
"""

from thoughtls.server.commands.command import Caller, Command, Result

__all__ = ["Caller", "Command", "Result"]
