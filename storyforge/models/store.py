"""The local model store. An intact model is used without any network request."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from filelock import FileLock

from storyforge.errors import ModelError
from storyforge.models.layout import get_model_path, get_partial_directory
from storyforge.models.progress import ProgressCallback
from storyforge.models.registry import ModelSource
from storyforge.models.verification import verify_model


def find_model(source: ModelSource, models_directory: Path) -> Path | None:
    """Return the path of `source` if it is stored and intact."""
    path = get_model_path(source, models_directory)
    try:
        return path if verify_model(path, source) else None
    except OSError:
        return None


def get_model_state(
    source: ModelSource, models_directory: Path
) -> Literal["ready", "corrupt", "partial", "missing"]:
    path = get_model_path(source, models_directory)
    if find_model(source, models_directory):
        return "ready"
    if os.path.exists(path):
        return "corrupt"
    return "partial" if os.path.exists(get_partial_directory(path)) else "missing"


def ensure_model(
    source: ModelSource, models_directory: Path, report_progress: ProgressCallback
) -> Path:
    """Return the path of `source`, installing it first if it is missing or corrupt."""
    ensure_models([source], models_directory, report_progress)
    return get_model_path(source, models_directory)


def ensure_models(
    sources: Sequence[ModelSource],
    models_directory: Path,
    report_progress: ProgressCallback,
    *,
    download_only: bool = False,
) -> None:
    """Install the missing `sources`, with one progress total for all of them.

    `download_only` leaves conversion, which needs llama.cpp, to a later call.
    """
    missing = {
        get_model_path(source, models_directory): source
        for source in sources
        if not find_model(source, models_directory)
    }
    try:
        with ExitStack() as locks:
            for path in sorted(missing):  # a fixed lock order prevents deadlock
                path.parent.mkdir(parents=True, exist_ok=True)
                locks.enter_context(FileLock(path.with_name(f"{path.name}.lock")))
                if find_model(missing[path], models_directory):  # another process installed it
                    del missing[path]
            if missing:
                # The hub client is slow to import, and an offline start never needs it.
                from storyforge.models.installation import install_models

                install_models(
                    missing, models_directory, report_progress, download_only=download_only
                )
    except OSError as error:
        raise ModelError("model-folder", path=models_directory) from error
