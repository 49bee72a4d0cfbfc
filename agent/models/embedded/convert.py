"""Turns a Llama-architecture safetensors folder into a GGUF file, without torch."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy to read bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from agent.errors import Problem

Weights = NDArray[np.float32]
Kind = gguf.GGMLQuantizationType

SMALL_BYTES = 4_000_000_000  # a smaller model has no accuracy to spare, so it keeps eight bits
_ADVICE = "Set DOGEARED_MODEL to a GGUF version of it."


def check(folder: Path) -> None:
    """Needs only the JSON files, so that a model can be refused before its weights are fetched."""
    config, tokenizer = _json(folder / "config.json"), _json(folder / "tokenizer.json")
    if config.get("model_type") != "llama" or config.get("rope_scaling"):
        raise Problem(f"Only plain Llama-architecture safetensors can be converted. {_ADVICE}")
    _splitting(tokenizer)


def converted_bytes(weights_bytes: int) -> int:
    """About how large the GGUF of some 16-bit weights will be."""
    return int(weights_bytes * (0.54 if weights_bytes < SMALL_BYTES else 0.3))


def convert(folder: Path, target: Path, progress: Callable[[float], None]) -> None:
    check(folder)
    config = _json(folder / "config.json")
    files = sorted(folder.glob("model*.safetensors"))
    size = sum(file.stat().st_size for file in files)
    writer = gguf.GGUFWriter(target, "llama")
    _describe(writer, config)
    _add_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    done = 0
    for file in files:
        with safe_open(file, "numpy") as tensors:
            for key in tensors.keys():  # noqa: SIM118  (not a dict)
                if name := names.get_name(key, try_suffixes=(".weight", ".bias")):
                    stored = tensors.get_tensor(key)
                    weights = _in_rotary_order(name, stored.astype(np.float32), config)
                    kind = _precision(name, weights, size)
                    writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
                    done += stored.nbytes
                    progress(done / size)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _precision(name: str, weights: Weights, model_bytes: int) -> Kind:
    if weights.ndim == 1 or weights.shape[-1] % 32:
        return Kind.F32
    if model_bytes < SMALL_BYTES or name in ("token_embd.weight", "output.weight"):
        return Kind.Q8_0
    return Kind.Q4_0


def _in_rotary_order(name: str, weights: Weights, config: dict[str, Any]) -> Weights:
    """Transformers rotates the two halves of each head; llama.cpp rotates neighbouring rows."""
    if ".attn_q." in name:
        heads = config["num_attention_heads"]
    elif ".attn_k." in name:
        heads = _key_heads(config)
    else:
        return weights
    halves = weights.reshape(heads, 2, -1, *weights.shape[1:])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _key_heads(config: dict[str, Any]) -> int:
    return int(config.get("num_key_value_heads") or config["num_attention_heads"])


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(_key_heads(config))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config.get("rope_parameters", config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _json(folder / "tokenizer.json")
    tokens = [f"[PAD{number}]" for number in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(tokens)
    for text, number in tokenizer["model"]["vocab"].items():
        tokens[number], kinds[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_splitting(tokenizer))
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _splitting(tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for how text is split. A wrong guess would quietly spoil every answer."""
    steps = re.findall(r'"type": "(\w+)"', json.dumps(tokenizer.get("pre_tokenizer")))
    if steps == ["Sequence", "Digits", "ByteLevel"]:
        return "smollm"
    if steps == ["ByteLevel"]:
        return "gpt-2"
    raise Problem(f"This model's tokenizer cannot be converted. {_ADVICE}")


def _json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        raise Problem(f"The model has no readable {path.name}. {_ADVICE}") from None
