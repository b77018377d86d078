"""Downloads the Piper voice, and converts it to a sherpa-onnx model that reports durations."""

import hashlib
import io
import json
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
from huggingface_hub import constants, hf_hub_download
from onnx import TensorProto, helper
from tqdm import tqdm

from storyforge_narrator.voice import (
    CHECKSUM_FILE_NAME,
    FRAME_COUNT_OFFSET,
    MODEL_FILE_NAME,
    TOKENS_FILE_NAME,
    VOICE_NAME,
)

REPOSITORY = "rhasspy/piper-voices"
REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"
MODEL_PATH = f"en/en_US/ljspeech/medium/{VOICE_NAME}.onnx"
CONFIG_PATH = f"{MODEL_PATH}.json"
SHA256_BY_PATH = {
    MODEL_PATH: "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
    CONFIG_PATH: "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
}
# The hub client's default of 10 s is too short for a slow link. A selector raises OverflowError on
# a timeout of over 24 days, which some set to mean "none".
MIN_TIMEOUT_SECONDS = 60
MAX_TIMEOUT_SECONDS = 3600


def ensure_voice(directory: Path, report_bytes: Callable[[int], None]) -> None:
    """Put the converted voice in `directory`, unless an intact one is there."""
    if is_voice_intact(directory):
        return
    _clamp_hub_timeouts()
    directory.mkdir(parents=True, exist_ok=True)
    (directory / MODEL_FILE_NAME).unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=directory) as name:
        scratch_directory = Path(name)
        config = json.loads(_download_file(CONFIG_PATH, scratch_directory, report_bytes))
        model = onnx.load_from_string(_download_file(MODEL_PATH, scratch_directory, report_bytes))
        _add_metadata(model, config)
        _append_frame_counts(model)
        data = model.SerializeToString()
        tokens = "".join(f"{token} {ids[0]}\n" for token, ids in config["phoneme_id_map"].items())
        (directory / TOKENS_FILE_NAME).write_bytes(tokens.encode())
        (directory / CHECKSUM_FILE_NAME).write_text(hashlib.sha256(data).hexdigest())
        # Renamed last, since the model's presence marks the voice as complete.
        (scratch_directory / MODEL_FILE_NAME).write_bytes(data)
        (scratch_directory / MODEL_FILE_NAME).replace(directory / MODEL_FILE_NAME)


def is_voice_intact(directory: Path) -> bool:
    try:
        checksum = hashlib.sha256((directory / MODEL_FILE_NAME).read_bytes()).hexdigest()
        expected = (directory / CHECKSUM_FILE_NAME).read_text()
    except FileNotFoundError:
        return False
    return checksum == expected and (directory / TOKENS_FILE_NAME).is_file()


def _clamp_hub_timeouts() -> None:
    """Set the client's constants, since its environment variables override `etag_timeout`."""
    for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        seconds = getattr(constants, name)
        setattr(constants, name, min(max(seconds, MIN_TIMEOUT_SECONDS), MAX_TIMEOUT_SECONDS))


def _download_file(path: str, directory: Path, report_bytes: Callable[[int], None]) -> bytes:
    largest_byte_count = 0

    class ProgressBar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), file=io.StringIO(), disable=False)

        def display(self, *_: Any, **__: Any) -> None:
            nonlocal largest_byte_count  # a Xet download has two bars, and one lags
            largest_byte_count = max(largest_byte_count, int(self.n))
            report_bytes(largest_byte_count)

    ProgressBar.set_lock(threading.RLock())  # the default lock leaks a semaphore
    local_path = hf_hub_download(
        REPOSITORY,
        path,
        revision=REVISION,
        local_dir=directory,
        token=False,
        tqdm_class=ProgressBar,
    )
    data = Path(local_path).read_bytes()
    if hashlib.sha256(data).hexdigest() != SHA256_BY_PATH[path]:
        raise ValueError(f"SHA-256 mismatch for {path}")
    return data


def _add_metadata(model: onnx.ModelProto, config: dict[str, Any]) -> None:
    metadata = {
        "model_type": "vits",
        "comment": "piper",
        "language": config["language"]["name_english"],
        "voice": config["espeak"]["voice"],
        "has_espeak": 1,
        "n_speakers": config["num_speakers"],
        "sample_rate": config["audio"]["sample_rate"],
    }
    helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})


def _append_frame_counts(model: onnx.ModelProto) -> None:
    """Concatenate the duration predictor's output to the audio, the one output sherpa returns."""
    graph = model.graph
    [frame_counts] = [node.output[0] for node in graph.node if node.op_type == "Ceil"]
    graph.initializer.extend(
        [
            helper.make_tensor("timing_offset", TensorProto.FLOAT, [], [FRAME_COUNT_OFFSET]),
            helper.make_tensor("timing_shape", TensorProto.INT64, [4], [1, 1, 1, -1]),
        ]
    )
    graph.node.extend(
        [
            helper.make_node("Add", [frame_counts, "timing_offset"], ["timing_values"]),
            helper.make_node("Reshape", ["timing_values", "timing_shape"], ["timing_row"]),
            helper.make_node("Concat", [graph.output[0].name, "timing_row"], ["timed"], axis=3),
        ]
    )
    graph.output[0].CopyFrom(helper.make_tensor_value_info("timed", TensorProto.FLOAT, [None] * 4))
