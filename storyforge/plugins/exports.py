"""Runs exporters: collects each page's media, then writes the file and reports progress."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from storyforge.errors import PluginError, StoryForgeError
from storyforge.events import ChangeNotifier
from storyforge.hooks import Book, BookPage, Exporter
from storyforge.plugins.media import MediaStore, compute_digest
from storyforge.plugins.registry import convert_error
from storyforge.plugins.tasks import Task, TaskQueue

MEDIA_SHARE_OF_PROGRESS = 0.8

type MediaCollector = Callable[[Book, BookPage, bool], BookPage]


@dataclass(frozen=True, slots=True)
class ExportStatus:
    """Exactly one of `is_pending`, `path` and `error` is set. `id` is also the file's media id."""

    id: str
    is_pending: bool = False
    progress: float = 0.0
    path: Path | None = None
    error: StoryForgeError | None = None


class ExportQueue:
    def __init__(
        self,
        tasks: TaskQueue,
        store: MediaStore,
        notifier: ChangeNotifier,
        collect_media: MediaCollector,
    ) -> None:
        self._tasks = tasks
        self._store = store
        self._notifier = notifier
        self._collect_media = collect_media
        self._progress: dict[str, float] = {}
        self._latest_requests: dict[str, tuple[str, str]] = {}  # id prefix: export id, inputs

    def start_export(self, book: Book, exporter: Exporter) -> str:
        """Return the export's id. A finished export is never reused; a running one is."""
        prefix = f"{book.story.id}.{compute_digest('export', exporter.format)[:16]}"
        inputs = compute_digest(book.story.at, book.dedication)
        export_id, latest_inputs = self._latest_requests.get(prefix, ("", ""))
        if inputs == latest_inputs and self._tasks.get_state(export_id).is_pending:
            return export_id
        export_id = prefix + secrets.token_hex(8)
        self._latest_requests[prefix] = (export_id, inputs)
        self._tasks.submit(Task(export_id, lambda: self._export(export_id, prefix, book, exporter)))
        return export_id

    def get_status(self, export_id: str) -> ExportStatus:
        state = self._tasks.get_state(export_id)
        if state.is_pending:
            return ExportStatus(export_id, True, self._progress.get(export_id, 0.0))
        if path := self._store.find_path(export_id):
            return ExportStatus(export_id, progress=1.0, path=path)
        error = convert_error(state.error) if state.error else PluginError("layer-failed")
        return ExportStatus(export_id, error=error)

    def _export(self, export_id: str, prefix: str, book: Book, exporter: Exporter) -> bool:
        def report_progress(fraction: float) -> None:
            self._progress[export_id] = fraction
            self._tasks.restart_timeout(export_id)
            self._notifier.notify()

        def report_writing_progress(fraction: float) -> None:
            remaining_share = 1 - MEDIA_SHARE_OF_PROGRESS
            report_progress(MEDIA_SHARE_OF_PROGRESS + remaining_share * min(max(fraction, 0), 1))

        try:
            pages = []
            for page in book.pages:
                pages.append(self._collect_media(book, page, exporter.uses_narration))
                report_progress(MEDIA_SHARE_OF_PROGRESS * len(pages) / len(book.pages))
            file = exporter.write(replace(book, pages=tuple(pages)), report_writing_progress)
            if file:
                self._store.delete_entries(prefix)
                self._store.save_result(export_id, file)
            return bool(file)
        finally:
            self._progress.pop(export_id, None)
