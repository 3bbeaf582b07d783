"""A Word file as the archive of XML parts that it is."""

import io
import posixpath
import zipfile
import zlib

from lxml import etree

from thoughtls.strategies.errors import InputError

Element = etree._Element
UNPACKED_BYTES = 500 * 10**6
XML_BYTES = 40 * 10**6
"""Of all the parts that are parsed, since a tree takes many times its text's size in memory."""
XML_TAGS = 2_000_000
"""Each takes memory, however short. Word writes fewer in `XML_BYTES`."""
NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
W = f"{{{NAMESPACE}}}"
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self._trees: dict[str, Element] = {}
        self._parsed_bytes = self._parsed_tags = 0
        if data.startswith(_COMPOUND_FILE):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise self._encrypted()
            raise InputError(f"{name} is in Word's old .doc format. Save it as .docx.")
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise self.damaged() from None
        if sum(entry.file_size for entry in self._archive.infolist()) > UNPACKED_BYTES:
            raise self._too_large(UNPACKED_BYTES)
        self._main = next(iter(self._targets("", "officeDocument")), "word/document.xml")
        body = self.tree(self._main).find(W + "body")
        if body is None:
            raise InputError(
                f"{name} is not an ordinary Word document. Save it as .docx, and not as Strict."
            )
        self.body = body

    def related(self, kind: str) -> list[Element]:
        """The document's parts of one kind, such as `styles` or `header`."""
        return [self.tree(path) for path in self._targets(self._main, kind)]

    def add(self, kind: str) -> Element:
        """A new, empty part."""
        path = posixpath.join(posixpath.dirname(self._main), f"{kind}.xml")
        self._trees[path] = etree.Element(W + kind, nsmap={"w": NAMESPACE})
        links, types = self.tree(_links_of(self._main)), self.tree("[Content_Types].xml")
        link = {"Id": f"thought-{kind}", "Type": RELATION + kind, "Target": f"{kind}.xml"}
        etree.SubElement(links, str(links.tag).removesuffix("s"), link)
        if all(each.get("PartName") != f"/{path}" for each in types):
            override = {"PartName": f"/{path}", "ContentType": _CONTENT_TYPE.format(kind)}
            etree.SubElement(types, str(types.tag).removesuffix("Types") + "Override", override)
        return self._trees[path]

    def tree(self, path: str) -> Element:
        if path not in self._trees:
            if path in self._archive.namelist():
                self._parsed_bytes += self._archive.getinfo(path).file_size
            if self._parsed_bytes > XML_BYTES:
                raise self._too_large(XML_BYTES)
            data = self._bytes(path)
            self._parsed_tags += data.count(b"<")
            if self._parsed_tags > XML_TAGS:
                raise InputError(f"{self.name} is over the limit of {XML_TAGS:,} tags. Split it.")
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            try:
                tree = etree.fromstring(data, parser)
            except etree.XMLSyntaxError:
                raise self.damaged() from None
            if tree.getroottree().docinfo.internalDTD is not None:
                raise self.damaged()  # Word allows none, and its entities would hide text.
            self._trees[path] = tree
        return self._trees[path]

    def to_bytes(self) -> bytes:
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in dict.fromkeys([*self._archive.namelist(), *self._trees]):
                if path in self._trees:
                    tree = self._trees[path]
                    archive.writestr(path, etree.tostring(tree, encoding="UTF-8", standalone=True))
                else:
                    archive.writestr(path, self._bytes(path))
        return output.getvalue()

    def damaged(self) -> InputError:
        return InputError(
            f"{self.name} is damaged, or is not a Word file. Open it in Word and save it again."
        )

    def _bytes(self, path: str) -> bytes:
        try:
            with self._archive.open(path) as part:
                # Never more than the size it declares, which the limits were checked against.
                return part.read(self._archive.getinfo(path).file_size + 1)
        except (KeyError, zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError):
            raise self.damaged() from None
        except NotImplementedError:
            raise self.damaged() from None
        except RuntimeError:
            raise self._encrypted() from None

    def _targets(self, part: str, kind: str) -> list[str]:
        present = {*self._archive.namelist(), *self._trees}
        if _links_of(part) not in present:
            return []
        paths = (
            posixpath.normpath(posixpath.join(posixpath.dirname(part), link.get("Target", "")))
            for link in self.tree(_links_of(part))
            if link.get("Type", "").endswith(f"/{kind}")
        )
        return [path.lstrip("/") for path in paths if path.lstrip("/") in present]

    def _encrypted(self) -> InputError:
        return InputError(f"{self.name} is encrypted. Save a copy without the password.")

    def _too_large(self, limit: int) -> InputError:
        return InputError(
            f"{self.name} unpacks to more than the limit of {limit // 10**6} MB. Split it."
        )


def find(element: Element | None, path: str) -> Element | None:
    """By a path of names in Word's namespace, such as `pPr/numPr`."""
    return None if element is None else element.find(W + path.replace("/", "/" + W))


def value(element: Element | None, path: str) -> str | None:
    found = find(element, path)
    return None if found is None else found.get(W + "val", "")


def number(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 11 else default


def new(tag: str, *children: Element, **attributes: str) -> Element:
    named = {W + name: text for name, text in attributes.items()}
    element = etree.Element(W + tag, named, nsmap={"w": NAMESPACE})
    element.extend(children)
    return element


def _links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
