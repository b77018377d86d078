"""Converts SmolLM2's or SmolLM3's safetensors to a Q4_K_M GGUF."""

import ctypes
import json
import logging
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np
from numpy.typing import NDArray

from storyforge.models.tensor_files import read_tensors, write_gguf

PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}


def convert_to_gguf(weights_directory: Path, output_path: Path) -> None:
    """Write `output_path`, through a temporary unquantized GGUF in `weights_directory`."""
    unquantized_path = weights_directory / "bf16.gguf"
    try:
        _write_unquantized(weights_directory, unquantized_path)
        _quantize(unquantized_path, output_path)
    finally:
        unquantized_path.unlink(missing_ok=True)


def _write_unquantized(weights_directory: Path, output_path: Path) -> None:
    config = json.loads((weights_directory / "config.json").read_bytes())
    with write_gguf(output_path, config["model_type"]) as writer:
        _add_hyperparameters(writer, config)
        _add_tokenizer(writer, weights_directory, PRE_TOKENIZERS[config["model_type"]])
        for shard in sorted(weights_directory.glob("*.safetensors")):
            _add_tensors(writer, shard, config)


def _quantize(input_path: Path, output_path: Path) -> None:
    # llama-cpp-python prints a line for every tensor unless this logger's level excludes it.
    logger = logging.getLogger("llama-cpp-python")
    logger.setLevel(max(logger.level, logging.ERROR))
    parameters = llama_cpp.llama_model_quantize_default_params()
    parameters.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_M
    status = llama_cpp.llama_model_quantize(
        str(input_path).encode(), str(output_path).encode(), ctypes.pointer(parameters)
    )
    if status:
        raise OSError(f"llama_model_quantize returned {status}")


def _add_hyperparameters(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: gguf.GGUFWriter, weights_directory: Path, pre_tokenizer: str) -> None:
    tokenizer = json.loads((weights_directory / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"] | {t["content"]: t["id"] for t in tokenizer["added_tokens"]}
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    added = {token["content"] for token in tokenizer["added_tokens"]}
    types = dict.fromkeys(added, gguf.TokenType.USER_DEFINED) | dict.fromkeys(
        control, gguf.TokenType.CONTROL
    )
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    gguf.SpecialVocab(weights_directory, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_tensors(writer: gguf.GGUFWriter, path: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source_name, bf16 in read_tensors(path, "BF16", np.uint16):
        name = names.get_name(source_name, try_suffixes=(".weight",)) or source_name
        if bf16.ndim == 1:
            writer.add_tensor(name, (bf16.astype(np.uint32) << 16).view(np.float32))
            continue
        if "q_proj" in source_name:
            bf16 = _interleave_halves(bf16, config["num_attention_heads"])
        elif "k_proj" in source_name:
            bf16 = _interleave_halves(bf16, config["num_key_value_heads"])
        writer.add_tensor(name, bf16, raw_dtype=gguf.GGMLQuantizationType.BF16)


def _interleave_halves(matrix: NDArray[np.uint16], head_count: int) -> NDArray[np.uint16]:
    """Permute rows for RoPE: Transformers pairs row i with i + half, llama.cpp with i + 1."""
    row_count, column_count = matrix.shape
    return (
        matrix.reshape(head_count, 2, -1, column_count)
        .swapaxes(1, 2)
        .reshape(row_count, column_count)
    )
