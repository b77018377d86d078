"""Resolves the model settings to a hub source or a local file."""

import os
from pathlib import Path

import psutil

from storyforge.config import Settings, expand_path
from storyforge.errors import InputError, ModelError
from storyforge.models.encoder import ENCODER_SOURCE
from storyforge.models.layout import get_model_path
from storyforge.models.registry import DEFAULT_MODEL_NAMES, MODEL_REGISTRY, HubFile, ModelSource
from storyforge.models.store import find_model

GGUF_MAGIC = b"GGUF"


def select_model(settings: Settings) -> ModelSource | Path:
    """Return the model to load. By default a stored model is preferred to a download."""
    if model := _resolve_configured_model(settings):
        return model
    candidates = _list_default_models()
    stored = [
        source
        for source in candidates
        if os.path.isfile(get_model_path(source, settings.models_directory))
    ]
    # Verification can take seconds, so it is skipped when it cannot change the selection.
    if len(stored) > 1 and not find_model(stored[0], settings.models_directory):
        return stored[1]
    return (stored or candidates)[0]


def select_preferred_model(settings: Settings) -> ModelSource | Path:
    """Return the configured model, or the best default for this machine, stored or not."""
    return _resolve_configured_model(settings) or _list_default_models()[0]


def list_required_sources(model: ModelSource | Path) -> list[ModelSource]:
    """Return what the store must hold to generate stories with `model`."""
    return [ENCODER_SOURCE] if isinstance(model, Path) else [model, ENCODER_SOURCE]


def _list_default_models() -> list[ModelSource]:
    total_memory = psutil.virtual_memory().total
    sources = (MODEL_REGISTRY[name] for name in DEFAULT_MODEL_NAMES)
    return [source for source in sources if source.min_memory_bytes <= total_memory]


def _resolve_configured_model(settings: Settings) -> ModelSource | Path | None:
    if settings.model_repo or settings.model_file:
        return _resolve_model_file(settings.model_repo, settings.model_file)
    if not (name := settings.model_name):
        return None
    if name.lower() not in MODEL_REGISTRY:
        raise InputError("model-unknown", name=name, names=", ".join(MODEL_REGISTRY))
    return MODEL_REGISTRY[name.lower()]


def _resolve_model_file(repo: str, file_name: str) -> ModelSource | Path:
    path = expand_path(file_name)
    if not os.path.isfile(path):
        for source in MODEL_REGISTRY.values():
            gguf = source.gguf
            if gguf and repo in ("", gguf.repo) and file_name in ("", gguf.name):
                return source
        if not file_name:
            raise InputError("model-file-needed", repo=repo)
        if repo and not path.is_absolute():
            return ModelSource(HubFile(repo, file_name))
    _validate_gguf_magic(path)
    return path


def _validate_gguf_magic(path: Path) -> None:
    try:
        with path.open("rb") as file:
            if file.read(len(GGUF_MAGIC)) != GGUF_MAGIC:
                raise ModelError("model-not-gguf", path=path)
    except OSError as error:
        raise ModelError("model-missing", path=path) from error
