"""The models that have a short name, pinned to a commit and a SHA-256."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# Takes the directory of the publisher's files and the output path.
type Converter = Callable[[Path, Path], None]

GIBIBYTE = 2**30
# Assumed for a model that is not in the registry: SmolLM2's, the largest one here.
DEFAULT_KV_BYTES_PER_TOKEN = 192 * 1024


@dataclass(frozen=True, slots=True)
class HubFile:
    repo: str
    name: str
    revision: str | None = None
    sha256: str | None = None
    size: int | None = None


@dataclass(frozen=True, slots=True)
class ModelSource:
    """A published GGUF, or `weights` that `convert` turns into one, or both.

    With both, `weights` are used only if the hub refuses `gguf`. Without `gguf`, the converted
    file is stored as `converted_name`.
    """

    gguf: HubFile | None = None
    weights: tuple[HubFile, ...] = ()
    convert: Converter | None = None
    converted_name: str = "model.gguf"
    kv_bytes_per_token: int = DEFAULT_KV_BYTES_PER_TOKEN
    # With less total memory, this model is not selected by default.
    min_memory_bytes: int = 0


def pin_files(repo: str, revision: str, sha256_by_name: dict[str, str]) -> tuple[HubFile, ...]:
    return tuple(HubFile(repo, name, revision, sha256) for name, sha256 in sha256_by_name.items())


def _convert_language_model(weights_directory: Path, output_path: Path) -> None:
    # Imported here because start.py downloads models while llama.cpp is still compiling.
    from storyforge.models.convert import convert_to_gguf

    convert_to_gguf(weights_directory, output_path)


# In order of preference.
DEFAULT_MODEL_NAMES = ("smollm3", "smollm2")
MODEL_REGISTRY = {
    "smollm3": ModelSource(
        HubFile(
            "ggml-org/SmolLM3-3B-GGUF",
            "SmolLM3-Q4_K_M.gguf",
            "4965cb60b150737b68a0408c36aeefb65078f894",
            "8334b850b7bd46238c16b0c550df2138f0889bf433809008cc17a8b05761863e",
            1_915_305_312,
        ),
        pin_files(
            "HuggingFaceTB/SmolLM3-3B",
            "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
            {
                "config.json": "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1",
                "chat_template.jinja": (
                    "a67c8ce5792ac7cabbdd2c00d55bcea8e5f634408502ac27473e5a02366cab39"
                ),
                "tokenizer.json": (
                    "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005"
                ),
                "tokenizer_config.json": (
                    "59a64b39f05ee0acf7479bbccf99a44d9e481c1a4a494eb03838ae3c35eb29be"
                ),
                "model-00001-of-00002.safetensors": (
                    "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd"
                ),
                "model-00002-of-00002.safetensors": (
                    "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43"
                ),
            },
        ),
        _convert_language_model,
        kv_bytes_per_token=72 * 1024,
        # Firmware and the kernel reserve up to a tenth of a nominal 6 GB.
        min_memory_bytes=6 * GIBIBYTE * 9 // 10,
    ),
    "smollm2": ModelSource(
        HubFile(
            "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF",
            "smollm2-1.7b-instruct-q4_k_m.gguf",
            "2d4a76a30b4af41ecd395c35725ac11688d4cfe4",
            "decd2598bc2c8ed08c19adc3c8fdd461ee19ed5708679d1c54ef54a5a30d4f33",
            1_055_609_536,
        ),
        pin_files(
            "HuggingFaceTB/SmolLM2-1.7B-Instruct",
            "31b70e2e869a7173562077fd711b654946d38674",
            {
                "config.json": "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea",
                "tokenizer.json": (
                    "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"
                ),
                "tokenizer_config.json": (
                    "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"
                ),
                "model.safetensors": (
                    "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"
                ),
            },
        ),
        _convert_language_model,
    ),
    "qwen3-1.7b": ModelSource(
        HubFile(
            "unsloth/Qwen3-1.7B-GGUF",
            "Qwen3-1.7B-Q4_K_M.gguf",
            "d7f544eead698dbd1f15126ef60b45a1e1933222",
            "b139949c5bd74937ad8ed8c8cf3d9ffb1e99c866c823204dc42c0d91fa181897",
        )
    ),
    "qwen3-4b": ModelSource(
        HubFile(
            "unsloth/Qwen3-4B-Instruct-2507-GGUF",
            "Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
            "a06e946bb6b655725eafa393f4a9745d460374c9",
            "3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597",
        )
    ),
}
