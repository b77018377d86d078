"""Paths within the models directory."""

from pathlib import Path

from storyforge.models.registry import ModelSource


def get_model_path(source: ModelSource, models_directory: Path) -> Path:
    repo = (source.gguf or source.weights[0]).repo
    file_name = Path(source.gguf.name).name if source.gguf else source.converted_name
    return models_directory / repo.replace("/", "--") / file_name


def get_partial_directory(model_path: Path) -> Path:
    """Return the directory that holds the incomplete download and conversion of `model_path`."""
    return model_path.with_name(f"{model_path.name}.partial")
