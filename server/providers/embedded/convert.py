"""Turn a Granite or SmolLM checkpoint into a quantised GGUF file, without PyTorch.

Each shard is quantised on its own, so that it can be deleted before the next is downloaded.
"""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the checkpoint's bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

_PRE_TOKENIZERS = {"granite": "refact", "llama": "smollm", "smollm3": "llama-bpe"}
_ROWS_AT_ONCE = 256


def quantise(shard: Path, target: Path, on_progress: Callable[[int], None]) -> None:
    """Fills the folder `target` with a file for each tensor, and reports the bytes read."""
    config = _read_json(shard.with_name("config.json"))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    done = 0
    with safe_open(shard, "numpy") as tensors:
        for key in tensors.offset_keys():
            on_progress(done)
            weights = tensors.get_tensor(key)
            done += weights.nbytes
            if key.endswith("q_proj.weight"):
                weights = _interleave_rotary(weights, config["num_attention_heads"])
            elif key.endswith("k_proj.weight"):
                weights = _interleave_rotary(weights, config["num_key_value_heads"])
            name = names.get_name(key, try_suffixes=(".weight",))
            assert name is not None, key
            kind = _storage_for(name, weights)
            parts = np.split(weights, range(_ROWS_AT_ONCE, len(weights), _ROWS_AT_ONCE))
            stored = [gguf.quantize(part.astype(np.float32), kind) for part in parts]
            np.save(target / f"{name}.npy", np.concatenate(stored))


def assemble(checkpoint: Path, quantised: Sequence[Path], target: Path) -> None:
    config = _read_json(checkpoint / "config.json")
    writer = gguf.GGUFWriter(target, config["model_type"])
    _describe_network(writer, config)
    _describe_tokenizer(writer, checkpoint, config)
    for file in sorted(file for folder in quantised for file in folder.iterdir()):
        stored = np.load(file)
        writer.add_tensor(file.stem, stored, raw_dtype=_storage_for(file.stem, stored))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _storage_for(name: str, weights: NDArray[Any]) -> gguf.GGMLQuantizationType:
    if weights.ndim == 1:
        return gguf.GGMLQuantizationType.F32
    # The embeddings double as the output layer, where four bits cost the most accuracy.
    if name.startswith("token_embd"):
        return gguf.GGMLQuantizationType.Q8_0
    return gguf.GGMLQuantizationType.Q4_0


def _interleave_rotary(weights: NDArray[Any], heads: int) -> NDArray[Any]:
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
    added = tokenizer["added_tokens"]
    vocabulary = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    # The engine prints no control token, and a reply must be able to hold SmolLM3's "<code>".
    kinds = {
        token["content"]: gguf.TokenType["CONTROL" if token["special"] else "USER_DEFINED"]
        for token in added
    }
    tokens = sorted(vocabulary, key=vocabulary.get)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    template = checkpoint / "chat_template.jinja"
    writer.add_chat_template(
        # With today's date in it, every cached prompt would be read again each morning.
        re.sub(r".*Today Date.*\n", "", template.read_text("utf-8"))
        if template.exists()
        else _read_json(checkpoint / "tokenizer_config.json")["chat_template"]
    )


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
