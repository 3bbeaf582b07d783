"""Other families' chat templates and file layouts, on one small model's real weights.

The templates are written here, each with the one habit that matters.
"""

import gguf
import pytest

from tests.benchmarks.harness import real_tools
from thoughtls.server.providers.embedded.llama import Llama, Setup
from thoughtls.server.providers.embedded.templates import BREAK, as_text
from thoughtls.strategies.model import Message, Request
from thoughtls.strategies.reason import Question, reason

pytestmark = [pytest.mark.model, pytest.mark.anyio]
TURNS = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n"
)
THINKS = TURNS + "<think>\n{% endif %}"
CHANNELS = (
    "{% for m in messages %}<|start|>{{ m.role }}"
    "{% if m.role == 'assistant' %}<|channel|>final{% endif %}<|message|>{{ m.content }}<|end|>"
    "{% endfor %}{% if add_generation_prompt %}<|start|>assistant{% endif %}"
)
ALTERNATES = (
    "{% for m in messages if m.role != 'system' %}"
    "{% if (m.role == 'user') != (loop.index0 % 2 == 0) %}"
    "{{ raise_exception('Roles must alternate') }}{% endif %}{% endfor %}" + TURNS + "{% endif %}"
)
NO_SYSTEM = (
    "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
    + ALTERNATES
)


def rewritten(model, target, template=None, **splitting):
    reader = gguf.GGUFReader(model)
    writer = gguf.GGUFWriter(target, "llama", **splitting)
    for name, field in reader.fields.items():
        if not name.startswith("GGUF.") and name != "general.architecture":
            value = template if template and name == "tokenizer.chat_template" else field.contents()
            writer.add_key_value(name, value, *field.types)
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return str(target)


@pytest.mark.parametrize(
    ("template", "ending"),
    [(THINKS, "<think>\n\n</think>\n\n"), (CHANNELS, "assistant<|channel|>final<|message|>")],
    ids=["think", "channels"],
)
async def test_a_model_that_would_think_first_is_taken_to_its_answer(
    small_model, tmp_path, template, ending
):
    model = rewritten(small_model, tmp_path / "m.gguf", template)
    llama = await Llama.start(Setup(model, 0, 1024, 1, None), 1, 60, tmp_path)
    try:
        assert (await llama.render([Message("user", "Hi")], set())).endswith(ending)
    finally:
        await llama.stop()


@pytest.mark.parametrize("template", [ALTERNATES, NO_SYSTEM], ids=["alternates", "no system"])
async def test_a_debate_keeps_the_roles_alternating(small, tmp_path, template):
    model = rewritten(small["model"], tmp_path / "m.gguf", template)
    async with real_tools(**small | {"model": model}) as tools:
        question = Question("What is a mutex for?", style="draft", depth="debate")
        answer = await reason(question, tools)
    assert "after debate" in answer.text
    assert not [problem for problem in answer.problems if "answered" in problem]


async def test_a_split_model_loads_by_any_part(small, tmp_path):
    rewritten(small["model"], tmp_path / "m.gguf", split_max_tensors=150)
    async with real_tools(**small | {"model": str(tmp_path / "m-00002-of-00002.gguf")}) as tools:
        reply = await tools.model.chat(Request([Message("user", "Say hello.")], 8))
    assert "hello" in reply.text.lower()


def test_only_the_models_own_control_tokens_and_switches_are_broken():
    text = "[INST] <b> [TODO] </s> a/think"
    assert (
        as_text(text, {"[INST]", "</s>"}).replace(BREAK, "^") == "[^INST] <b> [TODO] <^/s> a/think"
    )
    assert as_text(text, (), is_system=True).endswith(f"a/{BREAK}think")
