"""The one check on everything that a model receives."""

from thoughtls.server.gate.files import refuse_private_files, why_private
from thoughtls.server.gate.messages import Gate

__all__ = ["Gate", "refuse_private_files", "why_private"]
