"""The classifier in PyTorch: the encoder's frozen weights, a LoRA adapter and the head.

A batch is a list of (line, token, dimension) tensors, one for each group of lines of equal length,
so that no token is padding.
"""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

import gguf
import numpy as np
import torch
from torch.nn import functional

from storyforge.inference.unigram import END_TOKEN_ID, START_TOKEN_ID, UnigramTokenizer
from storyforge.models.encoder_format import LAYER_COUNT, VOCABULARY_KEY
from storyforge.safety.classifier import WINDOW_TOKEN_COUNT
from storyforge.safety.head import ClassifierHead, FloatArray
from storyforge.safety.normalization import normalize_text
from storyforge.safety.weights import ClassifierWeights

FROZEN_LAYERS = range(3)
ADAPTED_LAYERS = range(FROZEN_LAYERS.stop, LAYER_COUNT)
ADAPTED_MATRICES = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_up", "ffn_down")
ADAPTER_RANK = 8
HEAD_UNIT_COUNT = 128
HEAD_DROPOUT_RATE = 0.2

type Batch = list[torch.Tensor]


class AdaptedEncoder:
    """Computes what llama.cpp computes from the GGUF at `path` with `adapter` applied."""

    def __init__(self, path: Path) -> None:
        reader = gguf.GGUFReader(path)
        tensors = {tensor.name: tensor for tensor in reader.tensors}
        self._token_embeddings = tensors.pop("token_embd.weight")
        self._weights = {
            name: torch.tensor(gguf.dequantize(tensor.data, tensor.tensor_type))
            for name, tensor in tensors.items()
        }
        self._head_count = reader.fields["bert.attention.head_count"].contents()
        self._epsilon = reader.fields["bert.attention.layer_norm_epsilon"].contents()
        self._tokenizer = UnigramTokenizer(reader.fields[VOCABULARY_KEY].contents().split("\n"))
        self.adapter: dict[str, torch.Tensor] = {}
        for layer in ADAPTED_LAYERS:
            for matrix in ADAPTED_MATRICES:
                self._add_adapter_matrices(f"blk.{layer}.{matrix}.weight")

    def tokenize_text(self, text: str) -> list[int]:
        token_ids = self._tokenizer.tokenize_text(normalize_text(text))
        return [START_TOKEN_ID, *token_ids[:WINDOW_TOKEN_COUNT], END_TOKEN_ID]

    def run_frozen_layers(self, sequences: Sequence[Sequence[int]]) -> torch.Tensor:
        """Return the input of the first adapted layer, for `sequences` of equal length."""
        table = self._token_embeddings
        vectors = torch.tensor(gguf.dequantize(table.data[np.array(sequences)], table.tensor_type))
        vectors += self._weights["position_embd.weight"][: len(sequences[0])]
        vectors += self._weights["token_types.weight"][0]
        return self._run_layers([self._normalize(vectors, "token_embd_norm")], FROZEN_LAYERS)[0]

    def load_adapter(self, adapter: Mapping[str, FloatArray]) -> None:
        self.adapter = {
            n: torch.tensor(values, requires_grad=True) for n, values in adapter.items()
        }

    def run_adapted_layers(self, batch: Batch) -> Batch:
        return self._run_layers(batch, ADAPTED_LAYERS)

    def _add_adapter_matrices(self, name: str) -> None:
        output_count, input_count = self._weights[name].shape
        initial_values = torch.randn(ADAPTER_RANK, input_count) / input_count**0.5
        self.adapter[f"{name}.lora_a"] = initial_values.requires_grad_()
        self.adapter[f"{name}.lora_b"] = torch.zeros(output_count, ADAPTER_RANK, requires_grad=True)

    def _run_layers(self, batch: Batch, layers: range) -> Batch:
        # One matrix of all tokens makes the matrix products large enough to be efficient.
        vectors = torch.cat([group.flatten(0, 1) for group in batch])
        for layer in layers:
            prefix = f"blk.{layer}"
            attended = self._compute_attention(vectors, prefix, batch)
            vectors = vectors + self._project(attended, f"{prefix}.attn_output")
            vectors = self._normalize(vectors, f"{prefix}.attn_output_norm")
            expanded = functional.gelu(self._project(vectors, f"{prefix}.ffn_up"))
            vectors = vectors + self._project(expanded, f"{prefix}.ffn_down")
            vectors = self._normalize(vectors, f"{prefix}.layer_output_norm")
        return _split_groups(vectors, batch)

    def _compute_attention(self, vectors: torch.Tensor, prefix: str, batch: Batch) -> torch.Tensor:
        projections = (
            _split_groups(self._project(vectors, f"{prefix}.attn_{name}"), batch) for name in "qkv"
        )
        outputs = []
        for group in zip(*projections, strict=True):
            heads = (part.unflatten(2, (self._head_count, -1)).transpose(1, 2) for part in group)
            attended = functional.scaled_dot_product_attention(*heads)
            outputs.append(attended.transpose(1, 2).flatten(2).flatten(0, 1))
        return torch.cat(outputs)

    def _project(self, vectors: torch.Tensor, name: str) -> torch.Tensor:
        output = functional.linear(vectors, *self._get_weight_and_bias(name))
        if (lora_a := self.adapter.get(f"{name}.weight.lora_a")) is not None:
            output.addmm_(vectors @ lora_a.T, self.adapter[f"{name}.weight.lora_b"].T)
        return output

    def _normalize(self, vectors: torch.Tensor, name: str) -> torch.Tensor:
        weight, bias = self._get_weight_and_bias(name)
        return functional.layer_norm(vectors, weight.shape, weight, bias, self._epsilon)

    def _get_weight_and_bias(self, name: str) -> tuple[torch.Tensor, torch.Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]


def _split_groups(vectors: torch.Tensor, batch: Batch) -> Batch:
    parts = vectors.split([group.shape[:2].numel() for group in batch])
    return [part.view(group.shape) for part, group in zip(parts, batch, strict=True)]


class TrainableHead:
    """A ClassifierHead that standardizes its input by the statistics of `sample_vectors`."""

    def __init__(self, sample_vectors: torch.Tensor, class_count: int) -> None:
        self._deviation, self._mean = torch.std_mean(sample_vectors, dim=0)
        self._hidden = torch.nn.Linear(len(self._mean), HEAD_UNIT_COUNT)
        self._output = torch.nn.Linear(2 * HEAD_UNIT_COUNT, class_count)
        self.parameters = [*self._hidden.parameters(), *self._output.parameters()]

    def compute_logits(self, batch: Batch) -> torch.Tensor:
        """Return a (line, class) matrix. Dropout applies while gradients are enabled."""
        pooled = []
        for group in batch:
            standardized = (group - self._mean) / self._deviation
            dropped = functional.dropout(standardized, HEAD_DROPOUT_RATE, torch.is_grad_enabled())
            hidden = self._hidden(dropped).relu()
            pooled.append(torch.cat((hidden.amax(1), hidden.mean(1)), dim=1))
        return self._output(torch.cat(pooled))

    def load_head(self, head: ClassifierHead) -> None:
        """The inverse of `export_head`."""
        weights, biases, *output_tensors = map(torch.tensor, astuple(head))
        tensors = (weights * self._deviation, biases + weights @ self._mean, *output_tensors)
        for parameter, tensor in zip(self.parameters, tensors, strict=True):
            parameter.data.copy_(tensor)

    def export_head(self) -> ClassifierHead:
        # The standardization is folded into the hidden layer.
        weights = self._hidden.weight / self._deviation
        biases = self._hidden.bias - weights @ self._mean
        tensors = (weights, biases, self._output.weight, self._output.bias)
        return ClassifierHead(*(tensor.detach().numpy() for tensor in tensors))


def export_weights(encoder: AdaptedEncoder, head: TrainableHead) -> ClassifierWeights:
    adapter = {name: tensor.detach().numpy() for name, tensor in encoder.adapter.items()}
    return ClassifierWeights(adapter, head.export_head())
