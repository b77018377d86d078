import json

import gguf
import numpy as np
import pytest

from storyforge.models.encoder import ENCODER_SOURCE
from storyforge.models.encoder_format import LAYER_COUNT, VOCABULARY_KEY
from storyforge.models.registry import MODEL_REGISTRY

WIDTH = 256  # the block size of the K quantization types
CONFIG = {
    "max_position_embeddings": 64,
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "rope_theta": 10000.0,
    "rms_norm_eps": 1e-6,
    "vocab_size": 4,
}
TOKENIZER = {
    "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]},
    "added_tokens": [{"content": "<end>", "id": 3, "special": True}],
}


def write_safetensors(path, tensors):
    type_names = {"uint16": "BF16", "float32": "F32", "int64": "I64"}
    entries, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tensors.items():
        entries[name] = {
            "dtype": type_names[values.dtype.name],
            "shape": values.shape,
            "data_offsets": [len(data), len(data) + values.nbytes],
        }
        data += values.tobytes()
    header = json.dumps(entries).encode().ljust(1024)
    path.write_bytes(len(header).to_bytes(8, "little") + header + data)


def write_shard(path, name, values):
    bf16 = (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    write_safetensors(path, {name: bf16})


@pytest.mark.parametrize(("name", "architecture"), [("smollm3", "smollm3"), ("smollm2", "llama")])
def test_convert_merges_shards_and_permutes_keys_silently(tmp_path, capfd, name, architecture):
    (tmp_path / "config.json").write_text(json.dumps(CONFIG | {"model_type": architecture}))
    (tmp_path / "tokenizer.json").write_text(json.dumps(TOKENIZER))
    row_indices = np.arange(WIDTH // 2)[:, None].repeat(WIDTH, axis=1)
    write_shard(tmp_path / "1.safetensors", "model.embed_tokens.weight", np.ones((4, WIDTH)))
    write_shard(tmp_path / "2.safetensors", "model.layers.0.self_attn.k_proj.weight", row_indices)

    MODEL_REGISTRY[name].convert(tmp_path, tmp_path / "output.gguf")

    reader = gguf.GGUFReader(tmp_path / "output.gguf")
    tensors = {t.name: gguf.dequantize(t.data, t.tensor_type) for t in reader.tensors}
    assert reader.fields["general.architecture"].contents() == architecture
    assert set(tensors) == {"token_embd.weight", "blk.0.attn_k.weight"}
    assert tensors["blk.0.attn_k.weight"][:4, 0] == pytest.approx([0, 32, 1, 33], abs=0.1)
    assert [path.name for path in tmp_path.glob("*.gguf")] == ["output.gguf"]
    assert capfd.readouterr().err == ""


def test_convert_encoder_shifts_positions_and_drops_last_layers(tmp_path):
    config = CONFIG | {"layer_norm_eps": 1e-5, "type_vocab_size": 1}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "tokenizer.json").write_text('{"model": {"vocab": [["a", -1], ["b", -2.5]]}}')
    rows = np.arange(4, dtype=np.float32)[:, None].repeat(WIDTH, axis=1)
    source_tensors = {
        "embeddings.position_ids": np.arange(4, dtype=np.int64),
        "embeddings.position_embeddings.weight": rows,
        "embeddings.word_embeddings.weight": rows,
        "encoder.layer.0.output.dense.weight": rows,
        f"encoder.layer.{LAYER_COUNT}.output.dense.weight": rows,
    }
    write_safetensors(tmp_path / "model.safetensors", source_tensors)

    ENCODER_SOURCE.convert(tmp_path, tmp_path / "output.gguf")

    reader = gguf.GGUFReader(tmp_path / "output.gguf")
    assert reader.fields[VOCABULARY_KEY].contents() == "a -1.0000\nb -2.5000"
    assert {tensor.name: tensor.tensor_type.name for tensor in reader.tensors} == {
        "position_embd.weight": "F32",
        "token_embd.weight": "Q4_0",
        "blk.0.ffn_down.weight": "Q8_0",
    }
    assert reader.tensors[0].data[:, 0].tolist() == [2, 3]
