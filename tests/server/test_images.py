"""Images reach each provider in its own form, and a model that cannot see says so."""

from base64 import b64encode
from pathlib import Path

import pytest

from tests.benchmarks.harness import QuietHost
from tests.mock_server import Raw
from thoughtls.server.inputs import read_picture
from thoughtls.server.providers.pool import Pool
from thoughtls.server.providers.session import Session
from thoughtls.server.settings import Settings
from thoughtls.strategies import limits
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.model import Message, Request

pytestmark = pytest.mark.anyio
SCREENSHOT = Path(__file__).parents[2] / "docs/images/vscode-merge.png"
DATA = b64encode(SCREENSHOT.read_bytes()).decode()
WORDS = {"type": "text", "text": "What is this?"}


async def ask(**settings):
    question = Message("user", WORDS["text"], (read_picture(str(SCREENSHOT)).image,))
    pool = Pool()
    try:
        session = await Session.open(pool, Settings(local_servers=[], **settings), QuietHost())
        return await session.chat(Request([question], 20))
    finally:
        await pool.close()


def named(mock, provider):
    return {key.removeprefix("THOUGHT_LS_").lower(): v for key, v in mock.env(provider).items()}


async def test_each_provider_gets_the_image_in_its_own_form(mock):
    linked = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{DATA}"}}
    source = {"type": "base64", "media_type": "image/png", "data": DATA}
    forms = {
        "openai": {"content": [linked, WORDS]},
        "anthropic": {"content": [{"type": "image", "source": source}, WORDS]},
        "ollama": {"content": WORDS["text"], "images": [DATA]},
    }
    for provider, form in forms.items():
        await ask(**named(mock, provider))
        assert mock.calls[-1].body["messages"] == [{"role": "user", **form}]


@pytest.mark.parametrize(
    ("provider", "pages"),
    [
        ("ollama", {"/api/show": {"capabilities": ["completion"]}}),
        (
            "openai",
            {
                "/props": {
                    "total_slots": 1,
                    "default_generation_settings": {"n_ctx": 4096},
                    "modalities": {"vision": False},
                }
            },
        ),
    ],
)
async def test_a_server_that_says_its_model_is_blind_is_sent_nothing(mock, provider, pages):
    mock.pages = pages
    with pytest.raises(InputError, match="scripted cannot see images"):
        await ask(**named(mock, provider))
    assert not mock.calls


async def test_a_refused_image_is_named_as_the_cause(mock):
    mock.script = lambda call: Raw(400, {"error": {"message": "x is not a multimodal model"}})
    with pytest.raises(ModelError, match=r"cannot see this image.*not a multimodal model"):
        await ask(**named(mock, "openai"))


async def test_the_default_model_says_so_before_any_download(tmp_path):
    with pytest.raises(InputError, match="SmolLM3-3B cannot see images"):
        await ask(cache_dir=tmp_path / "empty")
    assert not (tmp_path / "empty").exists()


@pytest.mark.parametrize(
    ("data", "media_type"),
    [
        (b"\xff\xd8\xff\xe0", "image/jpeg"),
        (b"GIF89a", "image/gif"),
        (b"RIFF\n\0\0\0WEBPVP8 ", "image/webp"),
    ],
)
def test_the_bytes_give_the_type_whatever_the_name(tmp_path, data, media_type):
    (file := tmp_path / "shot.png").write_bytes(data)
    assert read_picture(str(file)).image.media_type == media_type


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"TOKEN=1", "is not a PNG"), (b"\x89PNG" + bytes(limits.IMAGE_BYTES), "limit of 10 MB")],
    ids=["text", "large"],
)
def test_what_is_no_image_or_too_large_is_refused(tmp_path, data, cause):
    (file := tmp_path / "shot.png").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_picture(str(file))
