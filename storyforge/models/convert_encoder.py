"""Converts an XLM-RoBERTa sentence encoder's published weights to a quantized GGUF."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from storyforge.models.encoder_format import LAYER_COUNT, VOCABULARY_KEY
from storyforge.models.tensor_files import read_tensors, write_gguf

# RoBERTa numbers positions from `pad_token_id + 1`, and llama.cpp from 0.
POSITION_OFFSET = 2


def convert_encoder(source_directory: Path, output_path: Path) -> None:
    """Write the vocabulary, the embeddings and the first LAYER_COUNT layers to `output_path`."""
    config = json.loads((source_directory / "config.json").read_bytes())
    tokenizer = json.loads((source_directory / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    name_map = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, LAYER_COUNT)
    tensors = read_tensors(source_directory / "model.safetensors", "F32", np.float32)
    with write_gguf(output_path, "bert") as writer:
        _add_hyperparameters(writer, config)
        writer.add_tokenizer_model("none")
        writer.add_string(VOCABULARY_KEY, "\n".join(f"{t} {score:.4f}" for t, score in vocabulary))
        for source_name, tensor in tensors:
            if name := name_map.get_name(source_name, try_suffixes=(".weight", ".bias")):
                _add_tensor(writer, name, tensor)


def _add_hyperparameters(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"] - POSITION_OFFSET)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(LAYER_COUNT)
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tensor(writer: gguf.GGUFWriter, name: str, tensor: NDArray[np.float32]) -> None:
    if name == "position_embd.weight":
        writer.add_tensor(name, tensor[POSITION_OFFSET:])
    elif tensor.ndim == 1 or name == "token_types.weight":
        writer.add_tensor(name, tensor)
    else:
        # The token embeddings are two thirds of the parameters, so they get fewer bits.
        types = gguf.GGMLQuantizationType
        data_type = types.Q4_0 if name == "token_embd.weight" else types.Q8_0
        writer.add_tensor(name, gguf.quantize(np.asarray(tensor), data_type), raw_dtype=data_type)
