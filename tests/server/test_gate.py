"""What a model is never sent. Every key and token here is made up."""

import base64
import json
import random
import string
from dataclasses import fields

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes import ScriptedModel
from tests.lsp_client import Client, span
from tests.mock_server import Say
from tests.scripts import helpful, section_title
from thoughtls.server.gate import Gate, why_private
from thoughtls.server.gate.keys import private_keys_in
from thoughtls.server.gate.masks import Masks
from thoughtls.server.gate.secrets import secrets_in
from thoughtls.server.settings import Settings
from thoughtls.strategies.errors import InputError, ModelError
from thoughtls.strategies.model import Message, Reply, Request


def noise(size, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(size).choices(letters, k=size))


BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
BODY = [noise(64), noise(65)[:64], noise(22) + "=="]
KEY_LINES = [BEGIN, *BODY, END]
KEY = "\n".join(KEY_LINES)
TOKEN = "AIza" + noise(35)
MASK = "MASKED1SECRET"


def ask(script, text, files=(), is_embedded=False, on_text=None, cache=None, **options):
    """The gate's reply, and what the model behind it received."""
    model = ScriptedModel(script)
    request = Request([Message("user", text)], 99, **options)

    async def chat():
        return await Gate(model, files, cache, is_embedded=is_embedded).chat(request, on_text)

    return anyio.run(chat), model.requests[0]


@pytest.mark.parametrize(
    ("name", "private"),
    [
        *((name, True) for name in (".env", "app/.ENV.local", "id_rsa", ".ssh/config", "tls.pem")),
        *((name, True) for name in (".env~", ".env-prod", ".env_local", "#.env#", "tls.key.bak")),
        *((name, True) for name in (".kube/config", "me/.docker/config.json", "link.md")),
        *((name, True) for name in ("deals/a.md", "Deals/a.md", "x/pay.csv", "PAY.CSV", "a.csv~")),
        *((name, True) for name in ("x/contracts/signed/a.md", "Vertra\u0308ge/a.md", "x/hr/a.md")),
        *((name, False) for name in (".env.example", "environment.md", "other/a.md", "id_rsa.pub")),
        *((name, False) for name in ("x/deals/a.md", "contracts/a.md", "public/a.csv", "config")),
    ],
)
def test_private_files(tmp_path, name, private):
    (tmp_path / ".thought-ls.toml").write_text('ignore = ["/deals/"]')
    (tmp_path / "link.md").symlink_to(tmp_path / ".env")
    ignore = ["*.csv", "!public/*.csv", "contracts/signed/", "verträge/", "./hr", "", "# A note"]
    assert bool(why_private(tmp_path / name, "text", Settings(ignore=ignore))) == private


def test_a_pattern_may_be_a_whole_path(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for pattern in ("~/legal/", f"{tmp_path.as_posix()}/legal/"):
        assert why_private(tmp_path / "legal/a.md", "", Settings(ignore=[pattern]))


@pytest.mark.parametrize("name", ["mine.toml", "soft.txt", "hard.txt", "mine.toml~"])
def test_the_settings_file_is_private_under_any_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("THOUGHT_LS_CONFIG", "mine.toml")
    (tmp_path / "mine.toml").touch()
    (tmp_path / "soft.txt").symlink_to("mine.toml")
    (tmp_path / "hard.txt").hardlink_to("mine.toml")
    assert why_private(tmp_path / name, "", Settings()) == "it holds your settings"


@pytest.mark.parametrize(
    "text",
    [
        KEY,
        *("\n".join(start + line for line in KEY_LINES) for start in ("# ", "// ", " * ", "> ")),
        " +\n".join(f'    "{line}\\n"' for line in KEY_LINES),
        "\n".join(f'key.append("{line}");' for line in KEY_LINES),
        json.dumps({"private_key": KEY}),
        json.dumps(json.dumps(KEY.replace("\n", "\r\n"))),
        json.dumps(KEY_LINES, indent=2),
        " ".join(KEY_LINES),
        "\n".join(KEY_LINES[:2]),
        "\n".join(KEY_LINES[1:]),
        f"# {BEGIN}\n# MIIshort12345ABC\n",
        f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n{BODY[0]}",
        KEY.replace("RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK"),
        KEY.replace("RSA ", 'RSA " + "'),
        "client-key-data: " + base64.b64encode(KEY.encode()).decode(),
        "b3BlbnNzaC1rZXktdjE" + noise(51),
        f"Private-Lines: 1\n{BODY[0]}",
        json.dumps({"kty": "EC", "d": noise(43)}),
    ],
)
def test_a_private_key_is_found_in_any_wrapping(text):
    assert private_keys_in(text)


@pytest.mark.parametrize(
    "text",
    [
        f'if line == "{BEGIN}":\n    return parse_everything(line)',
        f'pem.replace("{END}", "").replace("{BEGIN}", "").replaceAll(x); PKCS8EncodedKeySpec(b)',
        f"It starts with {BEGIN} followed by the key, and ends with {END}.",
        f"{BEGIN}\n...\n{END}\n" + KEY.replace("RSA PRIVATE KEY", "CERTIFICATE"),
        KEY.replace("PRIVATE", "PUBLIC"),
    ],
)
def test_speaking_of_a_key_is_not_holding_one(text):
    assert not private_keys_in(text)


@pytest.mark.parametrize("arguments", [("reason", f"Why?\n{KEY}"), ("expand", f"Rotate\n{KEY}")])
def test_a_key_in_a_question_or_topic_is_refused(cli, mock, arguments):
    done = cli(*arguments)
    assert (done.returncode, mock.calls, done.stdout) == (2, [], "")
    assert "private key" in done.stderr
    assert BODY[0] not in done.stderr


def test_a_file_with_a_key_is_refused_whatever_is_selected(cli, mock, tmp_path):
    (tmp_path / "a.py").write_text("".join(f"# {line}\n" for line in KEY_LINES))
    done = cli("reason", "Why?", "--file", "a.py", "--lines", "3")
    assert (done.returncode, mock.calls) == (2, [])
    assert "a.py is never sent" in done.stderr


def test_the_embedded_model_gets_tokens_but_no_key():
    assert ask(lambda _: "Fine", TOKEN, is_embedded=True)[1].messages[0].content == TOKEN
    with pytest.raises(InputError, match="private key"):
        ask(lambda _: "Fine", KEY, is_embedded=True)


def test_a_server_taken_in_place_of_the_download_gets_masks(mock, tmp_path):
    mock.pages = {"/v1/models": {"data": [{"id": "served"}]}}
    env = {"THOUGHT_LS_LOCAL_SERVERS": mock.url, "THOUGHT_LS_CACHE_DIR": str(tmp_path / "empty")}
    with Client(tmp_path, env) as client:
        client.choice = f"Use served (openai, {mock.url}/v1)"
        assert client.run("conciseReason", question="Is password=hunter2 safe?")["state"] == "done"
    assert "hunter2" not in mock.calls[0].prompt


def test_a_key_that_the_model_made_up_does_not_end_its_own_draft(cli, mock):
    mock.script = lambda call: f"An example.\n\n```\n{KEY}\n```"
    done = cli("expand", "--file", "-", "--polish", stdin="# Keys\n\n## Example\n")
    assert (done.returncode, len(mock.calls)) == (0, 2)


def test_a_follow_up_is_checked_like_a_first_question(client, mock, tmp_path):
    uri = client.open("a.py", "x = 1\n", "python")
    first = client.run("conciseReason", uri=uri, range=span(0), question="Why?")["id"]
    second = client.run("conciseReason", followUp=first, question="And?")["id"]
    assert "private key" in client.run("conciseReason", followUp=second, question=KEY)["message"]
    (tmp_path / ".thought-ls.toml").write_text('ignore = ["a.py"]')
    for question in ("So?", None):
        ending = client.run("conciseReason", followUp=second, question=question)
        assert "a.py is never sent" in ending["message"]
    assert len(mock.calls) == 2


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("The key {} is refused.", TOKEN),
        ("é {} # gitleaks:allow", "SG." + noise(22) + "." + noise(43)),
        ("Why is {} refused?", "sk-proj-" + noise(18)),
        ('API_KEY = "{}"', "abcd1234efgh"),
        ('"accessToken": "{}",', "only-some-plain-words"),
        ('password: str = "{}"', "correct horse battery"),
        ("connect(password='{}', host=h)", "swordfish"),
        ('if (password === "{}") {{}}', "swordfish"),
        (r'"{{\"password\": \"{}\"}}"', "swordfish"),
        ('os.getenv("DB_PASSWORD", "{}")', "hunter2"),
        ("export DB_PASS={}\n", "swordfish"),
        ("db:\n  password: {} # old\n", "sword-fish"),
        ("Server=db;Password={};Pooling=true and more", "p@ss(w0rd"),
        ("<password>{}</password>", "swordfish"),
        ("- **Password:** {}", "Tr0ub4dor&3"),
        ("The password is {}. Why?", "hunter2"),
        ("The password\u00a0is\n{} today.", "hunter2"),
        ("The secret token: {} fails", "abcd1234efgh"),
        ("Server=db;Pwd={};Pooling=true", "swordfish"),
        ('const apiKey =\n  "{}";', "abcd1234efgh"),
        ('PASSWORD = (\n    """{}"""\n)', "swordfish"),
        ("password: {}", "Abc123.def"),
        ("DB_PASSWORD_PROD={}", "hunter2"),
        ("MAPS_KEY = '{}'", noise(20)),
        ("| Password | {} |", "hunter2"),
        ("密码：{}", "hunter2"),
        ('password = "{}"', "Your-Dog-2020"),
        ("mysql --password {} db", "hunter2"),
        ("redis://:{}@cache:6379", "sword@fish"),
        ("curl -u {} https://a.example", "me:swordfish"),
        ("Authorization: Bearer {}", noise(20)),
    ],
)
def test_tokens_and_passwords_are_found(cache, text, secret):
    assert secrets_in(text.format(secret), cache) == {secret}


@pytest.mark.parametrize(
    "text",
    [
        "def log_in(user, password: str, token: bytes | None = None):\n    pass\n",
        "password = request.form['password']\ntoken = b64encode(x)\nsecret = self.secret2.value\n",
        "for word in words:\n    password = word\n",
        "connect(password=password)\nclass A:\n    password: string\n",
        'PASSWORD="${DB_PASSWORD}"\napi_key = "<your key>"\npassword: "********"\n',
        'fields = ["password", "username"]\ntoken = "plus"\nmax_token = 4096\n',
        "Password: must have 12 characters. The password is 12-character text. Keep it secret.",
        'token_url = "https://a.example/oauth2"\nsort_key = "name"\npassword_field = "login"',
        "Then pass verbosity=0 to it.",
        "https://user:password@host:8080/path and Basic authentication",
    ],
)
def test_code_and_prose_about_secrets_hold_none(cache, text):
    assert secrets_in(text, cache) == set()


def test_a_token_outside_the_selection_is_masked_and_that_is_said(cli, mock, tmp_path):
    (tmp_path / "a.py").write_text(f'KEY = "{TOKEN}"\n\ndef fetch():\n    return get(KEY)\n')
    mock.script = lambda call: f"It is sent.\n#### It sends {MASK}."
    done = cli("reason", "What is sent?", "--file", "a.py", "--lines", "3-4", "--json")
    result = json.loads(done.stdout)
    assert f'KEY = "{MASK}"' in mock.calls[0].last
    assert TOKEN not in json.dumps(mock.calls[0].body)
    assert (result["answer"], result["masked"]) == (f"It sends {TOKEN}.", 1)
    assert "Masked 1 secret" in done.stderr


def test_a_secret_in_an_answer_is_masked_again_in_the_follow_up(client, mock):
    mock.script = lambda call: f"It is weak.\n#### {MASK} is a word."
    first = client.run("conciseReason", question='Is password = "swordfish" strong?')
    assert first["result"]["answer"] == "swordfish is a word."
    client.run("conciseReason", followUp=first["id"], question="Why?")
    assert not any("swordfish" in call.prompt for call in mock.calls)


def test_no_mask_shows_in_a_preview_or_lands_in_the_document(client, mock):
    reply = ["Use ", "MAS", "KED", "1", "SEC", "RET", " there."]
    mock.script = lambda call: Say(reply, pace=0.06) if section_title(call) else helpful(call)
    uri, previews = client.open("a.md", f"# A\n\n## Rotate {TOKEN}\n"), set()
    run = client.start("outlineExpand", uri=uri, range=span(0, 0, 3, 0))

    def has_ended():
        previews.add(client.runs.get(run, {}).get("preview", ""))
        return client.runs.get(run, {}).get("state") == "done"

    client.wait(has_ended)
    assert client.texts[uri] == f"# A\n\n## Rotate {TOKEN}\n\nUse {TOKEN} there.\n"
    assert not any("MAS" in preview for preview in previews)
    assert TOKEN not in mock.calls[0].prompt


@pytest.mark.parametrize("excerpt", ["swordfish", TOKEN[:25], TOKEN[9:]])
def test_an_excerpt_is_masked_by_what_its_file_shows(cache, excerpt):
    file = f'password = "swordfish"\nkey = "{TOKEN}"'
    reply, sent = ask(lambda _: MASK, f"See {excerpt} here", [file], cache=cache)
    assert sent.messages[0].content.endswith(f"See {MASK} here")
    assert reply.text == excerpt


def test_a_passphrase_is_masked_however_it_is_spaced():
    phrase = "correct\u00a0horse\n  battery"
    reply, sent = ask(lambda _: MASK, phrase, ['password = "correct horse battery"'])
    assert ("horse" in sent.messages[0].content, reply.text) == (False, phrase)


def test_text_that_only_looks_like_a_mask_is_sent_as_it_is():
    reply, sent = ask(lambda _: "MASKED 3 of them", "Say: MASKED 3 of them")
    assert (sent.messages[0].content, reply.text) == ("Say: MASKED 3 of them", "MASKED 3 of them")


def test_every_text_of_a_request_is_masked(cache):
    _, sent = ask(lambda _: "Fine", "Hi", prefill=TOKEN, grammar=f'"{TOKEN}"', cache=cache)
    assert (sent.prefill, sent.grammar) == (MASK, f'"{MASK}"')
    # A new field of text must pass the gate too. The label is never sent.
    texts = {field.name for field in fields(Request) if field.type in (str, str | None)}
    assert texts == {"label", "prefill", "grammar"}
    assert [field.name for field in fields(Message)] == ["role", "content", "images"]


@pytest.mark.parametrize("garbled", ["MASKED7SECRET", "MASKED1", "MASKED_SECRET", "HIDDEN1SECRET"])
def test_a_garbled_mask_refuses_the_reply(cache, garbled):
    seen = []
    with pytest.raises(ModelError, match="garbled"):
        ask(lambda _: f"Use {garbled} now.", TOKEN, on_text=seen.append, cache=cache)
    assert not any("MASKED" in text or "SECRET" in text for text in seen)


def test_a_reply_that_is_cut_inside_a_mask_loses_that_mask(cache):
    cut = ask(lambda _: Reply("Use MASKED1SE", complete=False), TOKEN, cache=cache)[0]
    assert cut.text == "Use "
    assert ask(lambda _: "Use the RAM", TOKEN, cache=cache)[0].text == "Use the RAM"


def test_a_stop_condition_sees_the_real_text(cache):
    reply, _ = ask(lambda _: f"A {MASK} b", TOKEN, until=lambda text: TOKEN in text, cache=cache)
    assert reply.text == f"A {TOKEN}"


PIECES = ["hunter2", "ter2000", TOKEN, MASK, "masked2secret", "MASKED", "1", "SECRET", " ", "\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_an_echo_comes_back_as_it_was_and_streams_as_a_prefix_of_that(text):
    masks = Masks()
    masks.learn(PIECES[:3])
    sent = masks.put_on(text)
    assert not any(secret in sent for secret in PIECES[:3])
    assert masks.take_off(sent) == text
    assert all(text.startswith(masks.take_off_so_far(sent[:end])) for end in range(len(sent)))


def test_a_secret_is_not_put_back_into_an_address_that_the_model_made_up():
    masks = Masks()
    masks.learn(["dummy-s3cret"])
    own = "https://me:dummy-s3cret@db.example/x"
    sent = masks.put_on(f"Use {own}. See https://other.example.")
    assert masks.take_off("It is (https://me:MASKED1SECRET@db.example/y).").count("s3cret") == 1
    for address in ("other.example/?k=MASKED1SECRET", "me:MASKED1SECRET@db.example.net/x"):
        reply = f"{sent} [Docs](https://{address})"
        assert masks.take_off_so_far(reply).count("s3cret") == 1
        with pytest.raises(ModelError, match="into a web address"):
            masks.take_off(reply)
