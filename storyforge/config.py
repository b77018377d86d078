"""Settings from environment variables, validated at start-up. docs/settings.md lists them."""

import os
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from storyforge.errors import InputError

DEFAULT_CONTEXT_SIZE = 1536
MAX_CONTEXT_SIZE = 32768
THREAD_COUNT_RANGE = range(1, 257)
# Read at import, because the web server hides the proxy variables from Gradio later.
STARTUP_PROXIES = urllib.request.getproxies()


@dataclass(frozen=True, slots=True)
class Settings:
    saves_directory: Path
    models_directory: Path
    # Each of these three is empty when unset. `models.selection` resolves them.
    model_name: str
    model_repo: str
    model_file: str
    n_ctx: int
    n_threads: int | None
    is_space: bool


def parse_integer(name: str, text: str, allowed_range: range) -> int:
    """Parse `text`, or raise InputError that names the setting `name` and `allowed_range`."""
    try:
        if (number := int(text)) in allowed_range:
            return number
    except ValueError:
        pass
    raise InputError(
        "bad-number", name=name, value=text, least=allowed_range[0], most=allowed_range[-1]
    )


def get_environment_variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def expand_path(path: str | Path) -> Path:
    """Expand a leading `~`. `Path.expanduser` raises for a name such as `~book.pdf`."""
    return Path(os.path.expanduser(path))


def read_settings(
    model_flag: str | None = None, *, locale_model: str = "", min_context_size: int = 1024
) -> Settings:
    """`model_flag` overrides every model variable; `locale_model` applies when none is set."""
    data_directory = user_data_path("StoryForge", appauthor=False)
    saves = get_environment_variable("STORYFORGE_SAVES") or data_directory / "saves"
    saves_directory = expand_path(saves).absolute()
    if os.path.isfile(saves_directory):
        raise InputError("saves-not-folder", path=saves_directory)
    context_range = range(min_context_size, MAX_CONTEXT_SIZE + 1)
    n_ctx, n_threads = map(get_environment_variable, ("N_CTX", "N_THREADS"))
    return Settings(
        saves_directory=saves_directory,
        models_directory=data_directory / "models",
        model_name=model_flag or get_environment_variable("STORYFORGE_MODEL") or locale_model,
        model_repo="" if model_flag else get_environment_variable("MODEL_REPO"),
        model_file="" if model_flag else get_environment_variable("MODEL_FILE"),
        n_ctx=(
            parse_integer("N_CTX", n_ctx, context_range)
            if n_ctx
            else max(DEFAULT_CONTEXT_SIZE, min_context_size)
        ),
        n_threads=parse_integer("N_THREADS", n_threads, THREAD_COUNT_RANGE) if n_threads else None,
        is_space=bool(get_environment_variable("SPACE_ID")),
    )
