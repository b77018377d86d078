"""`storyforge doctor`: a diagnostic report that contains no name and no story text."""

import os
import platform
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import psutil
from babel.numbers import format_decimal

from storyforge.cli.plugins import describe_plugins
from storyforge.config import Settings
from storyforge.errors import ModelError, StorageError, StoryForgeError
from storyforge.i18n.catalog import Catalog
from storyforge.inference.loader import count_usable_cores, get_cpu_features, require_memory
from storyforge.models.encoder import ENCODER_SOURCE
from storyforge.models.layout import get_model_path
from storyforge.models.registry import MODEL_REGISTRY, ModelSource
from storyforge.models.selection import list_required_sources, select_model
from storyforge.models.store import find_model, get_model_state
from storyforge.plugins.installer import list_plugins
from storyforge.plugins.registry import PluginRegistry

REPORTED_PACKAGES = ("storyforge", "gradio", "llama-cpp-python", "huggingface_hub", "numpy")


def run_doctor(catalog: Catalog, settings: Settings) -> int:
    """Print the report. Return 1 if any check fails."""
    errors = _run_checks(settings)
    # An invalid model setting fails two checks with the same error.
    verdicts = list(dict.fromkeys(" ".join(catalog.describe_error(error)) for error in errors))
    sections = (
        _describe_versions(),
        _describe_hardware(catalog),
        _describe_models(catalog, settings),
        [catalog.get_text("doctor.saves", path=settings.saves_directory)],
        describe_plugins(catalog),
        verdicts or [catalog.get_text("status.ready")],
    )
    print(_redact_home_directory("\n\n".join(map("\n".join, sections))))
    return 1 if errors else 0


def _redact_home_directory(report: str) -> str:
    """The home directory is usually named after a person."""
    return report.replace(f"{Path.home()}{os.sep}", f"~{os.sep}")


def _describe_versions() -> Iterator[str]:
    yield f"Python {platform.python_version()}, {platform.platform()}"
    for package in REPORTED_PACKAGES:
        try:
            yield f"{package} {metadata.version(package)}"
        except metadata.PackageNotFoundError:  # a checkout that runs without being installed
            yield f"{package} -"


def _describe_hardware(catalog: Catalog) -> Iterator[str]:
    try:
        cpu_features = " ".join(get_cpu_features())
    except ModelError:  # `_check_engine` reports it
        cpu_features = "-"
    yield f"CPU: {count_usable_cores()} × {platform.machine()}, {cpu_features}"
    memory = psutil.virtual_memory()
    available, total = (
        format_decimal(byte_count / 2**30, "0.0", locale=catalog.locale)
        for byte_count in (memory.available, memory.total)
    )
    yield catalog.get_text("doctor.memory", available=available, total=total)


def _describe_models(catalog: Catalog, settings: Settings) -> Iterator[str]:
    try:
        selected = select_model(settings)
    except StoryForgeError:  # `_check_models` reports it
        selected = None
    models: dict[str, ModelSource | Path] = {**MODEL_REGISTRY, "encoder": ENCODER_SOURCE}
    if selected and selected not in models.values():
        models[Path(settings.model_file).name] = selected
    for name, model in models.items():
        state = (
            "ready"
            if isinstance(model, Path)
            else get_model_state(model, settings.models_directory)
        )
        suffix = catalog.get_text("doctor.selected") if model == selected else ""
        yield f"{name:<12} {catalog.get_text(f'doctor.{state}')} {suffix}".rstrip()


def _run_checks(settings: Settings) -> list[StoryForgeError]:
    errors = []
    for check in (_check_engine, _check_models, _check_memory, _check_saves, _check_plugins):
        try:
            check(settings)
        except StoryForgeError as error:
            errors.append(error)
    return errors


def _check_engine(_: Settings) -> None:
    get_cpu_features()


def _check_models(settings: Settings) -> None:
    sources = list_required_sources(select_model(settings))
    if not all(find_model(source, settings.models_directory) for source in sources):
        raise ModelError("download-needed")


def _check_memory(settings: Settings) -> None:
    model = select_model(settings)
    path = model if isinstance(model, Path) else get_model_path(model, settings.models_directory)
    if path.is_file():
        require_memory(model, path.stat().st_size, settings.n_ctx)


def _check_saves(settings: Settings) -> None:
    """Write to the saves directory or, before the first save, to its nearest existing parent."""
    directory = settings.saves_directory
    try:
        existing_directory = next(
            filter(os.path.lexists, (directory, *directory.parents)), directory
        )
        with tempfile.TemporaryFile(dir=existing_directory, buffering=0) as file:
            file.write(b"\0")
    except OSError as error:
        raise StorageError("saves-unwritable", path=directory) from error


def _check_plugins(_: Settings) -> None:
    registry = PluginRegistry()
    registry.load_plugins()
    for status in list_plugins(registry):
        if status.error:
            raise status.error
