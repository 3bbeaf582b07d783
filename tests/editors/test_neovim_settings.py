import pytest

from tests.editors.scenes import CODE, answer
from tests.mock_server import Raw
from tests.waiting import eventually

pytestmark = [pytest.mark.editor, pytest.mark.timeout(60)]


def test_a_misspelt_setting_is_named_and_can_be_corrected(nvim, script):
    script.reply = answer
    nvim.open("mean.py", CODE)
    nvim.api.vars["thought"] = {"settings": {"modle": "x"}}
    nvim.keys(":Thought reason Why?<CR>")
    eventually(lambda: "modle" in nvim.panel_text())
    nvim.lua("require('thought').setup({ settings = {} })")
    nvim.keys(":Thought reason Why?<CR>")
    eventually(lambda: "divides by zero" in nvim.panel_text())


def test_the_model_picker_repairs_settings_and_leaves_the_key_behind(nvim, mock):
    settings = {"provider": "embeded", "api_key": "sk-dummy"}
    nvim.api.vars["thought"] = {"settings": settings}
    nvim.keys(":Thought model<CR>")
    nvim.choose("other-model")
    assert "SmolLM3" in nvim.lua("return rows[1]")
    nvim.keys(":Thought expand rivers<CR>")
    assert nvim.ending()["model"] == mock.calls[0].body["model"] == "other-model"
    assert "authorization" not in mock.calls[0].headers

    nvim.keys(":Thought model<CR>")
    nvim.choose("other-model (local) · current")
    assert nvim.api.vars["thought"] == {"settings": settings}
    nvim.keys(":Thought model<CR>")
    nvim.choose("Back to")
    assert "provider" in eventually(nvim.notices)[0]


def test_the_model_shown_is_right_before_any_run(nvim, mock):
    # As an Ollama, which forwards its cloud models.
    mock.pages["/api/tags"] = {"models": []}
    nvim.open("mean.py", CODE)
    eventually(lambda: nvim.status() == "scripted (local)", 20)

    nvim.api.vars["thought"] = {"settings": {"reason": {"model": "far:cloud"}}}
    assert "local" not in nvim.status()
    assert "expand: scripted (local), reason: far:cloud (remote)" in eventually(nvim.status)
    nvim.keys(":Thought reason<CR>")
    eventually(lambda: "far:cloud (remote)" in nvim.current().title)
    nvim.keys("<C-c>")
    assert "reason: far:cloud (remote)" in nvim.health()

    nvim.api.vars["thought"] = {}
    eventually(lambda: nvim.status() == "scripted (local)")
    nvim.keys(":edit ../user-config.toml<CR>imodle = 'x'<Esc>:write<CR>")
    eventually(lambda: nvim.status() == "settings need correcting")
    assert mock.calls == []


@pytest.mark.parametrize("changed", [{"settings": {"ignore": ["*.py"]}}, {"ignore": ["*.py"]}])
def test_a_setting_made_after_the_server_started_reaches_even_a_code_action(nvim, mock, changed):
    nvim.open("mean.py", CODE)
    nvim.wait_for_server()
    nvim.api.vars["thought"] = changed
    nvim.keys("gra")
    nvim.choose("Explain")
    assert "mean.py" in nvim.ending("failed")["message"]
    assert mock.calls == []


def test_messages_name_settings_as_neovim_spells_them(nvim, script):
    script.reply = lambda call: Raw(404, {"error": {"message": "no such model"}})
    nvim.keys(":Thought reason Why?<CR>")
    assert "`vim.g.thought.settings." in nvim.ending("failed")["message"]
