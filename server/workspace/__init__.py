"""Finds code in a project's other files, for a strategy that may not touch the disk."""

from thoughtls.server.workspace.folder import as_file, project_of

__all__ = ["as_file", "project_of"]
