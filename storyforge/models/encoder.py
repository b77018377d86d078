"""The guard's sentence encoder, pinned to a commit and checksums."""

from pathlib import Path

from storyforge.models.encoder_format import LAYER_COUNT
from storyforge.models.registry import ModelSource, pin_files

REPOSITORY = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
REVISION = "4328cf26390c98c5e3c738b4460a05b95f4911f5"
CHECKSUMS = {
    "config.json": "8b94b5c10efd3c3ca667e5ccd501314eb670cefbf7a465f0a3fc0928a1a0ab87",
    "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    "model.safetensors": "b5722100700c48b74c9c199c5f39ff9493c94d1497f719e791d4bc3861d7714a",
}


def _convert_encoder(weights_directory: Path, output_path: Path) -> None:
    from storyforge.models.convert_encoder import convert_encoder  # only the first run needs it

    convert_encoder(weights_directory, output_path)


ENCODER_SOURCE = ModelSource(
    weights=pin_files(REPOSITORY, REVISION, CHECKSUMS),
    convert=_convert_encoder,
    converted_name=f"encoder-{LAYER_COUNT}-layers.gguf",
)
