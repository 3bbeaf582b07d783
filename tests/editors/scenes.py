"""Documents and a scripted model that both editors' tests share."""

import threading

from tests.mock_server import Say
from tests.scripts import helpful

OUTLINE = "# Plan 🚀\n\n## Freeze\n\n## Ship\n"
SECTIONS = {
    "Freeze": ["Stop merging on Monday 🧊. Tag", " the branch."],
    "Ship": ["Upload both packages. Tell", " every customer."],
}
DRAFTED = (
    "# Plan 🚀\n\n## Freeze\n\nStop merging on Monday 🧊. Tag the branch.\n\n"
    "## Ship\n\nUpload both packages. Tell every customer.\n"
)

CODE = 'def mean(values):\n    s = "😀μ漢"; total = sum(values)\n    return total / len(values)\n'
ANSWER = ["Empty list has length 0.\nline 3", " divides by it.\n#### It divides by zero."]

_TERMS = "# Terms\n\n## Payment\n\nInvoices are due within {} days.\n\n## Notices\n\n{}\n\n{}\n"
_NOTICE = "Every notice must be in writing."
OURS = _TERMS.format(30, _NOTICE, "Send parcels to the Lisbon office 📦.")
THEIRS = _TERMS.format(60, _NOTICE, "Holidays are listed on the intranet.")

BASE = _TERMS.format(30, _NOTICE, "Send parcels to the 📦 Lisbon office.")
LATER = BASE.replace("30", "60")
MOVED = BASE.replace("Lisbon", "Porto")
BOTH = LATER.replace("Lisbon", "Porto")


def sections(call):
    """The section of OUTLINE that the request names last."""
    return SECTIONS[max(SECTIONS, key=call.last.rfind)]


def answer(_):
    return ANSWER


class Script:
    """A script for the mock that a test can swap, and hold after each reply's first chunk."""

    def __init__(self):
        self.reply = helpful
        self.gate = None

    def hold(self):
        self.gate = threading.Event()
        return self.gate

    def __call__(self, call):
        reply = self.reply(call)
        return Say(reply, gate=self.gate) if isinstance(reply, str | list) else reply
