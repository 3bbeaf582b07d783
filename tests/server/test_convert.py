"""A tiny random checkpoint in Granite's layout. SmolLM2's is converted for the engine's tests."""

import json

import gguf
import numpy as np
import pytest
from safetensors.numpy import save_file

from thoughtls.server.providers.embedded.convert import assemble, quantise

CONFIG = {
    "model_type": "granite",
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "num_key_value_heads": 1,
    "hidden_size": 32,
    "intermediate_size": 64,
    "max_position_embeddings": 128,
    "rms_norm_eps": 1e-5,
    "rope_theta": 1e7,
    "vocab_size": 4,
    "bos_token_id": 3,
    "eos_token_id": 3,
    "attention_multiplier": 0.125,
    "embedding_multiplier": 12.0,
    "residual_multiplier": 0.25,
    "logits_scaling": 8.0,
}
TOKENIZER = {
    "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]},
    "added_tokens": [{"id": 3, "content": "<|end|>", "special": True}],
}


def test_shards_scales_and_added_tokens_all_arrive(tmp_path):
    described = {
        "config": CONFIG,
        "tokenizer": TOKENIZER,
        "tokenizer_config": {"chat_template": "x"},
    }
    for name, content in described.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    embeddings = np.random.default_rng(0).normal(size=(4, 32)).astype(np.float32)
    keys = np.arange(8, dtype=np.float32).repeat(32).reshape(8, 32)
    save_file({"model.embed_tokens.weight": embeddings}, tmp_path / "1.safetensors")
    save_file({"model.layers.0.self_attn.k_proj.weight": keys}, tmp_path / "2.safetensors")

    for name in "12":
        (tmp_path / name).mkdir()
        quantise(tmp_path / f"{name}.safetensors", tmp_path / name, lambda _: None)
    assemble(tmp_path, [tmp_path / "1", tmp_path / "2"], tmp_path / "model.gguf")

    reader = gguf.GGUFReader(tmp_path / "model.gguf")
    fields = {name: field.contents() for name, field in reader.fields.items()}
    scales = ("attention.scale", "embedding_scale", "residual_scale", "logit_scale")
    assert [fields[f"granite.{name}"] for name in scales] == [0.125, 12, 0.25, 8]
    assert fields["tokenizer.ggml.tokens"] == ["a", "b", "ab", "<|end|>"]
    assert fields["tokenizer.ggml.merges"] == ["a b"]
    tensors = {each.name: gguf.dequantize(each.data, each.tensor_type) for each in reader.tensors}
    assert tensors["token_embd.weight"] == pytest.approx(embeddings, abs=0.02)
    assert tensors["blk.0.attn_k.weight"][:, 0].tolist() == [0, 4, 1, 5, 2, 6, 3, 7]
