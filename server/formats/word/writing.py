"""A merge as a Word file, which is read back and checked before anyone gets it."""

import re
from collections import Counter
from collections.abc import Sequence

from thoughtls.server.formats.word.clean import clean
from thoughtls.server.formats.word.comments import Comments, carry
from thoughtls.server.formats.word.document import Document, flattened
from thoughtls.server.formats.word.lines import Line, lines_in, parse
from thoughtls.server.formats.word.markdown import markdown
from thoughtls.server.formats.word.package import Element, Package, W, new
from thoughtls.server.formats.word.proposal import MERGE_AUTHOR, Dispute, Proposal
from thoughtls.server.formats.word.redline import Redline, shown
from thoughtls.server.formats.word.revisions import reject
from thoughtls.strategies.errors import ThoughtError
from thoughtls.strategies.merge.result import Merged
from thoughtls.strategies.text.spans import Span

_NAME = "The merged document"
_MARKUP_WITH_LETTERS = re.compile(r"(?m)<br ?/?>|&#?\w+;|^[ >]*(?:```|~~~).*")


def write(merged: Merged, spine: bytes | None, comments: Comments) -> bytes:
    """`spine` is the first source's file, if that is a Word file."""
    proposal = Proposal(merged)
    if spine is None:
        ours = proposal.with_ours()
        _check_parsing(ours, lines_in(parse(ours)))
        spine = clean(ours)
    elif _text(Package(spine, merged.sources[0].name)) != merged.sources[0].text:
        raise ThoughtError(f"{merged.sources[0].name} was changed during the run.")
    data, has_same_numbers = _tracked(spine, proposal, comments, counts_new_clauses=True)
    if merged.kind == "separate" and not has_same_numbers:
        # References were written for the merge's numbers, which Word must not count differently.
        data, _ = _tracked(spine, proposal, comments, counts_new_clauses=False)
    return data


def _tracked(
    spine: bytes, proposal: Proposal, comments: Comments, counts_new_clauses: bool
) -> tuple[bytes, bool]:
    """Also says whether Word will show each number as the proposed text has it."""
    package = Package(spine, _NAME)
    document = Document(package)
    original, blocks = markdown(document.blocks), parse(proposal.text)
    lines = lines_in(blocks)
    _check_parsing(proposal.text, lines)
    redline = Redline(document, proposal, counts_new_clauses)
    redline.track(document.blocks, blocks, package.body, Span(0, len(proposal.text)))
    for dispute in proposal.disputes:
        first, last = _commented(dispute, redline, package.body)
        redline.revisions.comment(first, last, MERGE_AUTHOR, _versions(dispute))
    if any(comments.values()):
        carry(comments, Document(package), redline.revisions)
    data = package.to_bytes()

    written = Package(data, _NAME)
    paragraphs = flattened(Document(written).blocks)
    accepted, wanted = [shown(each) for each in paragraphs], [line.text for line in lines]
    key = redline.labels.key
    remaining = map(key, wanted)
    is_in_order = all(key(shown(each)) in remaining for each in paragraphs if not each.is_aside)
    if not is_in_order or Counter(map(key, accepted)) != Counter(map(key, wanted)):
        raise _unfaithful("accepting the changes would not give the merged text")
    reject(written, redline.revisions.ours)
    if _text(written) != original:
        raise _unfaithful("rejecting the changes would not give the first document")
    return data, [text.split()[0] for text in accepted] == [text.split()[0] for text in wanted]


def _commented(dispute: Dispute, redline: Redline, body: Element) -> tuple[Element, Element]:
    """The conflict's first and last change in one paragraph, or else the paragraph nearest it."""
    changes = [each for each in redline.changes if dispute.touches(each.span)]
    changes = [each for each in changes if dispute.holds(each.words)] or changes
    # Word shows no comments in text boxes.
    asides = (W + "txbxContent", W + "footnote", W + "endnote")
    marks = [m for each in changes for m in each.marks if not list(m.iterancestors(*asides))]
    if marks:
        paragraph = next(marks[0].iterancestors(W + "p"))
        return marks[0], [each for each in marks if paragraph in each.iterancestors(W + "p")][-1]
    earlier = [each for start, each in redline.places if start <= dispute.places[0].end]
    paragraph = earlier[-1] if earlier else next(body.iter(W + "p"))
    paragraph.append(place := new("r"))
    return place, place


def _versions(dispute: Dispute) -> list[str]:
    conflict = dispute.conflict
    lines = ["Conflict: choose a place." if conflict.move else "Conflict: choose one."]
    for version in conflict.versions:
        lines += f"{version.source}: {version.text or '(no such text)'}".split("\n")
    return lines


def _check_parsing(text: str, lines: Sequence[Line]) -> None:
    """A Markdown parser drops some text, such as cells beyond the width of a table's head."""
    letters = Counter(filter(str.isalnum, _MARKUP_WITH_LETTERS.sub("", text)))
    if letters - Counter("".join(line.text for line in lines)):
        raise _unfaithful("some of the text has no place in it")


def _text(package: Package) -> str:
    return markdown(Document(package).blocks)


def _unfaithful(fault: str) -> ThoughtError:
    return ThoughtError(f"The Word file was not written, since {fault}.")
