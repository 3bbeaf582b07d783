"""Messages name settings as the editor spells them."""

from thoughtls.server.providers.faults import fault_for
from thoughtls.server.settings import Settings
from thoughtls.server.spelling import Spelling

VS_CODE = Spelling("thought.{camelCase}", "Run Thought: Set API Key")


def test_a_refused_key_points_to_the_editors_own_remedy():
    refusal = str(fault_for("host", 401, "Bad key", {}))
    assert VS_CODE.respell(refusal, Settings.model_fields) == (
        "host answered 401: Bad key. Run Thought: Set API Key, or check `thought.apiKeyCommand`."
    )
    assert Spelling().respell(refusal, Settings.model_fields) == refusal


def test_only_settings_are_respelled():
    message = "Set `base_url`, or run `ocrmypdf` on the model."
    assert Spelling("settings.{snake_case}").respell(message, Settings.model_fields) == (
        "Set `settings.base_url`, or run `ocrmypdf` on the model."
    )
