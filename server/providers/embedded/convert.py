"""Turn a Granite or SmolLM2 checkpoint into a quantised GGUF file, without PyTorch."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the checkpoint's bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

_PRE_TOKENIZERS = {"granite": "refact", "llama": "smollm"}


def convert(checkpoint: Path, target: Path, on_progress: Callable[[float], None]) -> None:
    config = _read_json(checkpoint / "config.json")
    writer = gguf.GGUFWriter(target, config["model_type"])
    _describe_network(writer, config)
    _describe_tokenizer(writer, checkpoint, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, weights in _tensors(checkpoint, on_progress):
        if key.endswith("q_proj.weight"):
            weights = _interleave_rotary(weights, config["num_attention_heads"])
        elif key.endswith("k_proj.weight"):
            weights = _interleave_rotary(weights, config["num_key_value_heads"])
        kind = _storage_for(key, weights)
        name = names.get_name(key, try_suffixes=(".weight",))
        assert name is not None, key
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(
    checkpoint: Path, on_progress: Callable[[float], None]
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    shards = sorted(checkpoint.glob("*.safetensors"))
    done, total = 0, sum(shard.stat().st_size for shard in shards)
    for shard in shards:
        with safe_open(shard, "numpy") as tensors:
            for key in tensors.offset_keys():
                on_progress(done / total)
                weights = tensors.get_tensor(key)
                done += weights.nbytes
                yield key, weights.astype(np.float32)


def _storage_for(key: str, weights: NDArray[np.float32]) -> gguf.GGMLQuantizationType:
    if weights.ndim == 1:
        return gguf.GGMLQuantizationType.F32
    # The embeddings double as the output layer, where four bits cost the most accuracy.
    if "embed_tokens" in key:
        return gguf.GGMLQuantizationType.Q8_0
    return gguf.GGMLQuantizationType.Q4_0


def _interleave_rotary(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates adjacent pairs; the checkpoint stores each head as two halves."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _describe_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path, config: dict[str, Any]) -> None:
    tokenizer = _read_json(checkpoint / "tokenizer.json")
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | special
    tokens = sorted(vocabulary, key=vocabulary.get)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(checkpoint / "tokenizer_config.json")["chat_template"])


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
