"""Downloads the preferred model in the background while a weaker stored one is in use."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Self

from storyforge.config import Settings
from storyforge.errors import ModelError, StoryForgeError
from storyforge.log import log_failure
from storyforge.models.progress import Progress
from storyforge.models.registry import ModelSource
from storyforge.models.selection import select_model, select_preferred_model
from storyforge.models.store import ensure_model

# A conversion or a blocked read cannot be interrupted, so `close` does not wait for it.
CLOSE_TIMEOUT_SECONDS = 1.0


class ModelUpgrade:
    """The new model is selected from the next launch. `on_change` runs on the download thread."""

    def __init__(self, settings: Settings, on_change: Callable[[], None] = lambda: None) -> None:
        self.progress: Progress | None = None
        self.error: StoryForgeError | None = None
        self.is_running = False
        self.is_complete = False
        preferred = select_preferred_model(settings)
        is_upgrade = preferred != select_model(settings) and not settings.is_space
        self._source = preferred if is_upgrade and isinstance(preferred, ModelSource) else None
        self._models_directory = settings.models_directory
        self._on_change = on_change
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_offered(self) -> bool:
        return self._source is not None and not self.is_complete

    @property
    def download_bytes(self) -> int:
        """The size of the published GGUF. `progress.total` is larger if weights are converted."""
        return (self._source and self._source.gguf and self._source.gguf.size) or 0

    def start(self) -> None:
        """Start or, after an error, resume the download. Do nothing while it runs."""
        with self._lock:
            if self.is_offered and not self.is_running and not self._is_closed:
                self.is_running, self.error = True, None
                self.progress = self.progress or Progress("fetching", 0, self.download_bytes)
                self._thread = threading.Thread(
                    target=self._install, args=[self._source], name="model-upgrade", daemon=True
                )
                self._thread.start()

    def close(self) -> None:
        """Cancel the download. Its partial file is kept for the next attempt."""
        with self._lock:
            self._is_closed = True
        if self._thread:
            self._thread.join(CLOSE_TIMEOUT_SECONDS)

    def _install(self, source: ModelSource) -> None:
        try:
            ensure_model(source, self._models_directory, self._report_progress)
            self.progress, self.is_complete = Progress("ready"), True
        except CancelledError:
            pass
        except StoryForgeError as error:
            self.error = error
        except Exception as error:
            log_failure("upgrading the model", error)
            self.error = ModelError("download-broken")
        self.is_running = False
        self._on_change()

    def _report_progress(self, progress: Progress) -> None:
        if self._is_closed:
            raise CancelledError
        self.progress = progress
        self._on_change()
