"""What a release saved opens whole in every later one. Never edit the files under `saved`."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from thoughtls.server import settings
from thoughtls.strategies.merge import find_conflicts

RELEASES = sorted(Path(__file__).with_name("saved").iterdir())
pytestmark = pytest.mark.parametrize("saved", RELEASES, ids=lambda folder: folder.name)


def test_every_conflict_has_the_versions_that_its_release_read(saved):
    conflicts = find_conflicts((saved / "merged.md").read_text("utf-8"))
    read = [{each.source: each.text for each in conflict.versions} for conflict in conflicts]
    assert read == json.loads((saved / "conflicts.json").read_text("utf-8"))


def test_keeping_all_versions_loses_only_the_marks(saved, cli):
    text = (saved / "merged.md").read_text("utf-8")
    without_marks = re.sub(r"\*\*⚠.*|<!-- /thought-ls:conflict -->|- \*\*[^*⚠]+:\*\*", "", text)
    done = cli("resolve", str(saved / "merged.md"), "--keep-all")
    assert (done.returncode, done.stdout.split()) == (0, without_marks.split())


def test_every_setting_keeps_its_value(saved, monkeypatch):
    monkeypatch.setenv("THOUGHT_LS_CONFIG", str(saved / "config.toml"))
    monkeypatch.delenv("THOUGHT_LS_CACHE_DIR")
    monkeypatch.delenv("THOUGHT_LS_LOCAL_SERVERS")
    general = tomllib.loads((saved / "config.toml").read_text("utf-8"))
    tables = {command: general.pop(command) for command in settings.COMMANDS}
    for command, written in {None: general, **tables}.items():
        loaded = settings.load(command)
        key = loaded.api_key and loaded.api_key.get_secret_value()
        values = loaded.model_dump(mode="json") | {"api_key": key}
        assert {name: values[name] for name in written} == written
