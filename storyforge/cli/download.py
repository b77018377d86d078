"""`storyforge download`, and download progress in the terminal."""

import sys
import time

from storyforge.config import Settings
from storyforge.i18n.catalog import Catalog
from storyforge.i18n.formatting import describe_progress
from storyforge.models.progress import Progress, ProgressCallback
from storyforge.models.selection import list_required_sources, select_preferred_model
from storyforge.models.store import ensure_models

PRINT_INTERVAL_SECONDS = 5


def create_progress_printer(catalog: Catalog) -> ProgressCallback:
    """Return a callback that prints download progress, and nothing if there is no download."""
    last_stage, last_line, last_time = "", "", 0.0

    def print_progress(progress: Progress) -> None:
        nonlocal last_stage, last_line, last_time
        if progress.stage not in ("fetching", "building"):
            return
        is_due = time.monotonic() - last_time >= PRINT_INTERVAL_SECONDS
        if is_due or progress.stage != last_stage or progress.done == progress.total:
            line = describe_progress(catalog, progress)
            if line != last_line:
                print(line, file=sys.stderr, flush=True)
            last_stage, last_line, last_time = progress.stage, line, time.monotonic()

    return print_progress


def run_download(catalog: Catalog, settings: Settings) -> None:
    """Install the best model for this machine, even if a weaker one is stored, and the encoder."""
    sources = list_required_sources(select_preferred_model(settings))
    ensure_models(sources, settings.models_directory, create_progress_printer(catalog))
    print(catalog.get_text("status.ready"))
