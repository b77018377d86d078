"""The voice's identity and location."""

from pathlib import Path

from platformdirs import user_data_path

LANGUAGE = "en"
VOICE_NAME = "en_US-ljspeech-medium"
ESPEAK_LANGUAGE = "en-gb"  # the voice is American, but was trained on these phonemes
MODEL_FILE_NAME = "model.onnx"
TOKENS_FILE_NAME = "tokens.txt"
CHECKSUM_FILE_NAME = "model.sha256"
# The model appends each token's frame count to its samples, plus this offset. Samples are within
# [-1, 1], so the two cannot be confused.
FRAME_COUNT_OFFSET = 2.0
SAMPLES_PER_FRAME = 256


def get_voice_directory() -> Path:
    """The voice is outside the Python environment, so that it survives a rebuild."""
    return user_data_path("StoryForge", appauthor=False) / "voices" / VOICE_NAME
