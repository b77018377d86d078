"""Verifies stored models without the network.

A marker file next to a model records its SHA-256, size and modification time. Hashing takes
seconds, so it is repeated only if the size or the time has changed.
"""

import contextlib
import hashlib
from pathlib import Path

from storyforge.models.registry import ModelSource


def compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_marker(model_path: Path, sha256: str) -> None:
    _get_marker_path(model_path).write_text(" ".join((sha256, *_get_stat_fields(model_path))))


def verify_model(model_path: Path, source: ModelSource) -> bool:
    """Return whether `model_path` is an intact copy or conversion of `source`."""
    if not model_path.is_file():
        return False
    recorded_sha256, *recorded_stat_fields = _read_marker(model_path) or [""]
    if recorded_stat_fields == _get_stat_fields(model_path):
        return True
    sha256 = compute_sha256(model_path)
    is_intact = sha256 in (recorded_sha256, source.gguf and source.gguf.sha256) or (
        not recorded_sha256 and _lacks_pinned_hash(model_path, source) and _is_complete(model_path)
    )
    if is_intact:
        with contextlib.suppress(OSError):  # a read-only store is hashed at every start
            write_marker(model_path, sha256)
    return is_intact


def _get_marker_path(model_path: Path) -> Path:
    return model_path.with_name(f"{model_path.name}.checked")


def _get_stat_fields(model_path: Path) -> list[str]:
    stat = model_path.stat()
    return [str(stat.st_size), str(stat.st_mtime_ns)]


def _read_marker(model_path: Path) -> list[str] | None:
    """Return the marker's three fields, or None if it is missing or malformed."""
    try:
        fields = _get_marker_path(model_path).read_text(errors="replace").split()
    except OSError:
        return None
    return fields if len(fields) == 3 else None


def _lacks_pinned_hash(model_path: Path, source: ModelSource) -> bool:
    """A local conversion has no pinned hash, because its bytes depend on llama.cpp's version."""
    if source.gguf is None or source.gguf.sha256 is None:
        return True
    return bool(source.weights) and model_path.stat().st_size != source.gguf.size


def _is_complete(model_path: Path) -> bool:
    """Return whether the GGUF header parses and every tensor lies within the file."""
    from gguf import GGUFReader

    try:
        return bool(GGUFReader(model_path).tensors)
    except ValueError, IndexError, KeyError, OverflowError:
        return False
