"""Runs hooks in the background. No method blocks on a plug-in, except `load_plugins`.

A `request_*` method returns the current state, and queues the call if there is no result yet.
The notifier fires whenever a state changes.
"""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from itertools import accumulate, count
from pathlib import Path
from typing import Literal, Self

from storyforge.errors import InputError, PluginError, StoryForgeError
from storyforge.events import ChangeNotifier
from storyforge.hooks import Book, BookPage, Clip, Exporter
from storyforge.i18n.catalog import Catalog
from storyforge.plugins.book import build_book
from storyforge.plugins.contents import describe_page
from storyforge.plugins.exports import ExportQueue, ExportStatus
from storyforge.plugins.media import (
    FIRST_PAGE_OWNER,
    SHARED_OWNER,
    Media,
    MediaStore,
    compute_digest,
)
from storyforge.plugins.registry import PluginRegistry, convert_error
from storyforge.plugins.tasks import Task, TaskQueue
from storyforge.story.state import Page, Story

HOOK_TIMEOUT_SECONDS = 120.0
HOOK_CONCURRENCY = {"illustrate": 4, "narrate": 4, "speak": 1, "export": 1}
MAX_SPOKEN_TEXT_LENGTH = 500
# Later sentences are synthesised while these play. One short sentence, "Sploosh!", is too brief.
PREFETCHED_CHARACTER_COUNT = 25
POLL_INTERVAL_SECONDS = 1.0


class Priority(IntEnum):
    OPEN_PAGE = 0
    PREFETCH = 1
    BACKGROUND = 2


@dataclass(frozen=True, slots=True)
class Segment:
    """One part of a page's narration. `index` counts the sentences, or the offered choices."""

    kind: Literal["sentence", "question", "choice", "page"]
    index: int
    text: str
    media: Media


@dataclass(frozen=True, slots=True)
class _Request:
    story_id: str
    priority: Priority
    open_path: str | None = None  # if set, opening another page cancels the request
    batch_index: int = 0


class PluginRunner:
    def __init__(
        self,
        notifier: ChangeNotifier,
        catalog: Catalog,
        directory: Path | None,
        timeout_seconds: float = HOOK_TIMEOUT_SECONDS,
        catalogs: Mapping[str, Catalog] | None = None,
    ) -> None:
        """Media is stored under `directory`. If it is None, no hook is called.

        `catalogs` maps a language code to its catalog. `catalog` serves any other language.
        """
        self.registry = PluginRegistry()
        self.notifier = notifier
        self.is_loading = False
        self._default_catalog = catalog
        self._catalogs = {} if catalogs is None else catalogs
        self._store = MediaStore(directory) if directory else None
        self._batch_indexes = count()
        self._hook_errors: dict[str, StoryForgeError] = {}
        self._queues = {
            name: TaskQueue(name, notifier, concurrency, timeout_seconds)
            for name, concurrency in HOOK_CONCURRENCY.items()
        }
        self._exports = self._store and ExportQueue(
            self._queues["export"], self._store, notifier, self._collect_media
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for queue in self._queues.values():
            queue.close()

    def start_loading(self) -> None:
        """Call `load_plugins` on a thread, since an import may be slow."""
        self.is_loading = True
        threading.Thread(target=self.load_plugins, daemon=True).start()

    def load_plugins(self) -> None:
        self.registry.load_plugins()
        for queue in self._queues.values():
            queue.reset()
        self._hook_errors.clear()
        self.is_loading = False
        self.notifier.notify()

    def has_hook(self, hook_name: str) -> bool:
        return bool(self._store and self.registry.list_providers(hook_name))

    @property
    def has_narrator(self) -> bool:
        return self.has_hook("speak") or self.has_hook("narrate")

    def list_errors(self) -> list[StoryForgeError]:
        """Return each plug-in's load error and each hook's latest error, for the parent."""
        return [*self.registry.errors.values(), *self._hook_errors.values()]

    def find_media_path(self, media_id: str) -> Path | None:
        return self._store.find_path(media_id) if self._store else None

    def request_picture(self, story: Story, page: Page, *, is_open: bool = True) -> Media:
        """Pass `is_open=False` for a page of the read-through."""
        if not is_open:
            return self._request_picture(_Request(story.id, Priority.BACKGROUND), story, page)
        media = self._request_picture(self._create_open_request(story, page), story, page)
        self._queues["illustrate"].cancel_other_pages(story.id, page.path)
        return media

    def request_narration(self, story: Story, page: Page) -> list[Segment]:
        """Return the open page's segments in reading order, or none if no plug-in can read it."""
        request = self._create_open_request(story, page)
        labels = [choice.label for _, choice in page.list_offered_choices()]
        segments = [
            *(Segment("sentence", *item, Media()) for item in enumerate(page.sentences)),
            Segment("question", 0, page.question, Media()),
            *(Segment("choice", *item, Media()) for item in enumerate(labels)),
        ]
        segments = [
            replace(segment, media=self._request_speech(request, segment.text, story.language))
            for segment in segments
            if segment.text
        ]
        if not any(segment.media.path or segment.media.is_pending for segment in segments):
            media = self._request_page_audio(request, story, page)
            segments = [Segment("page", 0, page.text, media)]
        self.cancel_stale_speech(story.id, page.path)
        return [segment for segment in segments if segment.media.path or segment.media.is_pending]

    def cancel_stale_speech(self, story_id: str, open_path: str) -> None:
        """Drop the speech that was queued for another page, even if this one is incomplete."""
        for hook_name in ("speak", "narrate"):
            self._queues[hook_name].cancel_other_pages(story_id, open_path)
        self._queues["speak"].cancel_other_pages(FIRST_PAGE_OWNER, open_path=None)

    def request_speech(self, texts: Sequence[str], language: str | None = None) -> list[Media]:
        """Speak short texts, such as theme titles, in this order."""
        language = language or self._default_catalog.language
        request = _Request(SHARED_OWNER, Priority.PREFETCH)
        return [self._request_speech(request, text, language) for text in texts]

    def prefetch_media(self, stories: Iterable[Story], *, include_speech: bool) -> None:
        """Queue media for the page `story.at` of each of `stories`, which is not open yet."""
        for story in stories:
            page = story.page(story.at)
            request = _Request(story.id, Priority.PREFETCH, page.path[:-1])
            self._request_picture(request, story, page)
            if include_speech:
                self._prefetch_speech(request, story, page)

    def prefetch_first_page_speech(self, stories: Sequence[Story]) -> None:
        """Queue the opening speech of `stories`, which are unsaved, and drop that of earlier ones.

        The story that is started takes over its clips.
        """
        # A request that is in flight while a story starts has no stories, and must delete nothing.
        if not (self._store and stories):
            return
        batch_key = compute_digest([story.id for story in stories])
        request = _Request(FIRST_PAGE_OWNER, Priority.BACKGROUND, batch_key)
        texts = [
            (sentence, story.language)
            for story in stories
            for sentence in _list_opening_sentences(story.page(story.at))
        ]
        media_ids = {self._get_media_id(FIRST_PAGE_OWNER, "speak", inputs) for inputs in texts}
        for text, language in texts:
            self._request_speech(request, text, language)
        self._queues["speak"].cancel_other_pages(FIRST_PAGE_OWNER, batch_key)
        self._store.delete_entries(FIRST_PAGE_OWNER, retained_ids=media_ids)

    def list_exporters(self, language: str | None = None) -> list[Exporter]:
        get_text = self._get_catalog(language).get_text
        return self.registry.list_exporters(get_text) if self._store else []

    def start_export(self, story: Story, format_name: str, dedication: str = "") -> str:
        """Start a new export, and return the id for `get_export_status`."""
        exporters = {exporter.format: exporter for exporter in self.list_exporters(story.language)}
        if not (self._exports and exporters):
            raise PluginError("exporter-missing")
        if format_name not in exporters:
            raise InputError("format-unknown", format=format_name, formats=", ".join(exporters))
        book = build_book(story, self._get_catalog(story.language).get_text, dedication)
        for hook_name in ("illustrate", "speak"):  # a page that failed earlier gets a new attempt
            self._queues[hook_name].reset()
        return self._exports.start_export(book, exporters[format_name])

    def get_export_status(self, export_id: str) -> ExportStatus:
        if not self._exports:
            raise PluginError("exporter-missing")
        return self._exports.get_status(export_id)

    def _get_catalog(self, language: str | None) -> Catalog:
        return self._catalogs.get(language or "", self._default_catalog)

    def _create_open_request(self, story: Story, page: Page) -> _Request:
        return _Request(story.id, Priority.OPEN_PAGE, page.path, next(self._batch_indexes))

    def _request_picture(self, request: _Request, story: Story, page: Page) -> Media:
        def get_arguments() -> dict[str, object]:
            catalog = self._get_catalog(story.language)
            noun_emoji, kits = catalog.lexicon.noun_emoji, catalog.kits.values()
            return {
                "page": page,
                "hero": story.hero,
                "world": story.world,
                "seed": story.seed,
                "theme": story.theme,
                "contents": describe_page(story, page, noun_emoji, kits),
            }

        return self._request("illustrate", request, (page.path, page.text), get_arguments)

    def _request_speech(self, request: _Request, text: str, language: str) -> Media:
        if not 0 < len(text) <= MAX_SPOKEN_TEXT_LENGTH:
            return Media()
        arguments: dict[str, object] = {"text": text, "language": language}
        return self._request("speak", request, (text, language), arguments.copy)

    def _request_page_audio(self, request: _Request, story: Story, page: Page) -> Media:
        arguments: dict[str, object] = {"page": page, "language": story.language}
        return self._request("narrate", request, (page.path, page.text), arguments.copy)

    def _prefetch_speech(self, request: _Request, story: Story, page: Page) -> None:
        if not self.has_hook("speak"):
            self._request_page_audio(request, story, page)
        for sentence in _list_opening_sentences(page):
            self._request_speech(request, sentence, story.language)

    def _get_media_id(self, owner: str, hook_name: str, inputs: tuple[str, ...]) -> str:
        providers = self.registry.list_providers(hook_name)
        return f"{owner}.{compute_digest(hook_name, providers, inputs)}"

    def _request(
        self,
        hook_name: str,
        request: _Request,
        inputs: tuple[str, ...],
        get_arguments: Callable[[], dict[str, object]],
    ) -> Media:
        if not ((store := self._store) and self.has_hook(hook_name)):
            return Media()
        media_id = self._get_media_id(request.story_id, hook_name, inputs)
        if media := store.load_media(media_id):
            return media

        def move_prefetched_entry() -> None:
            if request.priority is Priority.OPEN_PAGE:
                store.move_entry(self._get_media_id(FIRST_PAGE_OWNER, hook_name, inputs), media_id)

        def call_hook() -> bool:
            move_prefetched_entry()  # it may have been completed since this call was queued
            if store.find_path(media_id):
                return True
            if result := self.registry.call_hook(hook_name, **get_arguments()):
                store.save_result(media_id, result)
                self._hook_errors.pop(hook_name, None)
            return bool(result)

        move_prefetched_entry()
        owner = None if request.open_path is None else (request.story_id, request.open_path)
        task = Task(media_id, call_hook, (request.priority, -request.batch_index), owner)
        state = self._queues[hook_name].submit(task, lambda: bool(store.find_path(media_id)))
        if state.error:
            error = self._hook_errors[hook_name] = convert_error(state.error)
            return Media(error=error)
        return store.load_media(media_id) or Media(is_pending=state.is_pending)

    def _collect_media(self, book: Book, book_page: BookPage, include_speech: bool) -> BookPage:
        """Block until the page's media exists. A part that fails is left out of the book."""
        story, page = book.story, book_page.page
        request = _Request(story.id, Priority.BACKGROUND)
        picture = self._wait_for_media(partial(self._request_picture, request, story, page))
        choice_texts = (page.question, book_page.choice.label) if book_page.choice else ()
        clips = []
        for text in (*page.sentences, *choice_texts) if include_speech else ():
            media = self._wait_for_media(
                partial(self._request_speech, request, text, story.language)
            )
            if media.error:
                return replace(book_page, picture=picture.path)
            if media.path:
                clips.append(Clip(text, media.path, media.duration_seconds, media.words))
        return replace(book_page, picture=picture.path, clips=tuple(clips))

    def _wait_for_media(self, request_media: Callable[[], Media]) -> Media:
        while True:
            version = self.notifier.version
            if not (media := request_media()).is_pending:
                return media
            self.notifier.wait(version, POLL_INTERVAL_SECONDS)


def _list_opening_sentences(page: Page) -> list[str]:
    """Return the sentences that start within the first PREFETCHED_CHARACTER_COUNT characters."""
    offsets = accumulate(map(len, page.sentences), initial=0)
    return [
        sentence
        for sentence, offset in zip(page.sentences, offsets, strict=False)
        if offset < PREFETCHED_CHARACTER_COUNT
    ]
