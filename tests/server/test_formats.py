"""Files whose text is extracted, and text in other encodings."""

import sys
from types import SimpleNamespace

import pytest

from thoughtls.server import inputs
from thoughtls.server.formats import Extracted
from thoughtls.strategies.errors import InputError


def test_only_a_file_that_is_not_edited_is_extracted(monkeypatch, tmp_path):
    reader = SimpleNamespace(read=lambda data, name: Extracted(data.hex(), ["A note."]))
    monkeypatch.setitem(sys.modules, "thoughtls.server.formats.hex", reader)
    monkeypatch.setitem(inputs._FORMATS, ".hex", "hex")
    file = tmp_path / "a.HEX"
    file.write_bytes(b"\0\1")
    document = inputs.read_document(str(file))
    assert (document.text, document.notes) == ("0001", ("A note.",))
    with pytest.raises(InputError, match="not a text file"):
        inputs.read_file(str(file)).source()
