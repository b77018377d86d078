"""The facade for the web page and the terminal: start, choose, turn back and resume stories."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from storyforge.errors import InputError, LimitError, LocaleError, UnfitTextError
from storyforge.generation.drafts import StoryDraft, find_task_error
from storyforge.generation.page_generator import PageGenerator
from storyforge.generation.scheduler import Scheduler
from storyforge.generation.starter import StoryStarter
from storyforge.generation.task import Job, Task
from storyforge.i18n.catalog import Catalog
from storyforge.session_pool import SessionPool, StorySession
from storyforge.storage.repository import StoryRepository
from storyforge.story.ideas import MAX_TYPED_CHOICE_LENGTH, PictureIdea, normalize_typed_text
from storyforge.story.state import (
    PATH_ALPHABET,
    Page,
    Setup,
    Story,
    extend_path,
    open_path,
)

# Keeps a save, with all of its branches, under storage's MAX_FILE_BYTES.
MAX_PAGE_COUNT = 300


@dataclass(frozen=True, slots=True)
class PageView:
    """The open page. `page` is None until it is complete and saved; `sentences` stream earlier."""

    story: Story
    path: str
    sentences: tuple[str, ...]
    page: Page | None
    is_stale: bool = False  # the request was ignored, because another one opened a different page
    found_ending_count: int = 0  # both counts are 0 except on a final page
    total_ending_count: int = 0


class StoryService:
    """Thread-safe. It owns `repository` and closes it; `scheduler` may be shared."""

    def __init__(
        self,
        repository: StoryRepository,
        catalog: Catalog,
        scheduler: Scheduler,
        *,
        prefetch: bool = True,
    ) -> None:
        self.repository, self.catalog, self.scheduler = repository, catalog, scheduler
        self._generator = PageGenerator(catalog, lambda: scheduler.models)
        self._starter = StoryStarter(catalog, self._generator, repository.get_content_recency)
        self._lock = threading.RLock()
        prefetch_language = catalog.language if prefetch else None
        self._sessions = SessionPool(
            repository, scheduler, self._generator, self._lock, prefetch_language
        )
        self._first_page_drafts: dict[str, StoryDraft] = {}  # by theme

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Save the pages that are complete, cancel the rest, and close the repository."""
        self._sessions.close()
        with self._lock:
            self._discard_first_page_drafts()
            self.repository.close()

    def warm_up(self) -> None:
        # Its own owner, so that it resumes after `prefetch_first_pages` has preempted it.
        self.scheduler.submit(self._generator, [Task(self._generator.warm_up())])

    def prefetch_first_pages(self, setup: Setup) -> None:
        """Prefetch the first page of every theme for `setup`."""
        with self._lock:
            drafts = {
                theme: self._get_first_page_draft(theme, setup) for theme in self.catalog.kits
            }
            self._first_page_drafts = drafts
            self.scheduler.submit(self, [task for d in drafts.values() for task in d.tasks])

    def start_story(self, theme: str, setup: Setup, seed: int | None = None) -> PageView:
        with self._lock:
            return self._start_session(self._get_first_page_draft(theme, setup, seed))

    def start_own_story(
        self, idea: str | PictureIdea, setup: Setup, seed: int | None = None
    ) -> PageView:
        """An unfit `idea` raises UnfitTextError, here or from `get_view`, and leaves no story."""
        with self._lock:
            return self._start_session(self._starter.create_own_draft(idea, setup, seed))

    def start_sequel(self, story_id: str, seed: int | None = None) -> PageView:
        with self._lock:
            parent = self.repository.load_story(story_id)
            self._check_language(parent)
            return self._start_session(self._starter.create_sequel_draft(parent, seed))

    def has_session(self, story_id: str) -> bool:
        with self._lock:
            return self._sessions.find_session(story_id) is not None

    def get_view(self, story_id: str) -> PageView:
        """If generating a page failed, raise its error until another request replaces it."""
        with self._lock:
            return self._build_view(self._sessions.open_session(story_id))

    def resume_story(self, story_id: str) -> PageView:
        """Open a story at its saved page and mark it as the last played."""
        with self._lock:
            session = self._sessions.open_session(story_id)
            self._discard_first_page_drafts()
            if not session.story.pages:
                return self.retry_page(story_id)
            if not session.pending_draft:
                self._sessions.save_and_prefetch(session, session.story)
            return self._build_view(session)

    def take_choice(self, story_id: str, shown_path: str, index: int) -> PageView:
        """Take choice `index`, unless `shown_path` is not the open page or has no such choice."""
        with self._lock:
            session = self._sessions.open_session(story_id)
            if not self._is_open(session, shown_path):
                is_valid = index in range(len(PATH_ALPHABET))
                target_path = extend_path(shown_path, index) if is_valid else shown_path
                return self._build_view(session, expected_path=target_path)
            if index in range(len(session.story.page(shown_path).choices)):
                self._request_page(session, extend_path(shown_path, index))
            return self._build_view(session)

    def take_typed_choice(self, story_id: str, shown_path: str, text: str) -> PageView:
        """An unfit `text` raises UnfitTextError, here or from `get_view`, and the page stays."""
        text = normalize_typed_text(text, MAX_TYPED_CHOICE_LENGTH)
        with self._lock:
            session = self._sessions.open_session(story_id)
            if not self._is_open(session, shown_path):
                return replace(self._build_view(session), is_stale=not session.pending_draft)
            if (index := session.story.page(shown_path).find_choice_index(text)) is not None:
                return self.take_choice(story_id, shown_path, index)
            create_job = partial(self._generator.generate_typed_page, text=text)
            return self._add_choices(session, create_job, is_new_page=True)

    def request_other_choices(self, story_id: str, shown_path: str) -> PageView:
        """Add a set of choices to the open page, unless `shown_path` is not that page."""
        with self._lock:
            session = self._sessions.open_session(story_id)
            if not self._is_open(session, shown_path):
                return self._build_view(session, expected_path=shown_path)
            create_job = self._generator.generate_other_choices
            return self._add_choices(session, create_job, is_new_page=False)

    def turn_back(self, story_id: str, shown_path: str) -> PageView:
        """Open the previous page, unless `shown_path` is not the open page."""
        with self._lock:
            session = self._sessions.open_session(story_id)
            if shown_path and self._is_open(session, shown_path):
                self._request_page(session, shown_path[:-1])
            return self._build_view(session, expected_path=shown_path[:-1])

    def open_ending(self, story_id: str) -> PageView:
        """Open the final page reached last. An unfinished story stays at its open page."""
        with self._lock:
            session = self._sessions.open_session(story_id)
            if session.story.finished_at is not None:
                self._request_page(session, session.story.finished_at)
            return self._build_view(session)

    def retry_page(self, story_id: str) -> PageView:
        """Generate the page that failed again, reloading the model if that was the cause."""
        with self._lock:
            session = self._sessions.open_session(story_id)
            self.scheduler.start()
            if failure := session.failure:
                if isinstance(failure.draft, StoryDraft):
                    self._sessions.submit_foreground(session, failure.draft.create_retry())
                else:
                    self._request_page(session, failure.draft.path)
            return self._build_view(session)

    def list_prefetched_stories(self, story_id: str) -> list[Story]:
        """Return the story as it would be, unsaved, after each choice whose page is prefetched."""
        with self._lock:
            if not (session := self._sessions.find_session(story_id)):
                return []
            drafts = session.prefetch_drafts.values()
            return [story for draft in drafts if (story := draft.apply_to(session.story))]

    def list_prefetched_first_pages(self, setup: Setup) -> list[Story]:
        """Return the unsaved story of each theme whose first page is prefetched for `setup`."""
        with self._lock:
            stories = (draft.apply_to(draft.story) for draft in self._first_page_drafts.values())
            return [story for story in stories if story and story.setup == setup]

    def remove_story(self, story_id: str) -> None:
        """Move a story to the trash and cancel its generation."""
        with self._lock:
            self.repository.remove_story(story_id)
            self._sessions.close_session(story_id)

    @staticmethod
    def _is_open(session: StorySession, path: str) -> bool:
        story = session.story
        return not session.pending_draft and path == story.at and story.has_page(path)

    def _get_first_page_draft(
        self, theme: str, setup: Setup, seed: int | None = None
    ) -> StoryDraft:
        draft = self._first_page_drafts.get(theme)
        if draft and draft.story.setup == setup and seed is None and not find_task_error(draft):
            return draft
        return self._starter.create_theme_draft(theme, setup, seed)

    def _start_session(self, draft: StoryDraft) -> PageView:
        self.repository.check_capacity()
        self._discard_first_page_drafts()
        session = StorySession(draft.story)
        self._sessions.register_session(session)
        self._sessions.submit_foreground(session, draft)
        return self._build_view(session)

    def _add_choices(
        self, session: StorySession, create_job: Callable[[Story], Job[Story]], *, is_new_page: bool
    ) -> PageView:
        story, page = session.story, session.story.page(session.story.at)
        self._check_can_grow(story)
        if not page.can_add_choices:
            raise LimitError("story-full") if page.choices else InputError("bad-tap")
        path = extend_path(page.path, len(page.choices)) if is_new_page else page.path
        self._sessions.submit_foreground(session, StoryDraft(story, create_job, path))
        return self._build_view(session)

    def _check_language(self, story: Story) -> None:
        if story.language != self.catalog.language:
            raise LocaleError("other-language", language=story.language)

    def _check_can_grow(self, story: Story) -> None:
        self._check_language(story)
        if len(story.pages) >= MAX_PAGE_COUNT:
            raise LimitError("story-full")

    def _discard_first_page_drafts(self) -> None:
        # Their plans were drawn before the next story's content was known, and might repeat it.
        self._first_page_drafts = {}
        self.scheduler.submit(self, [])

    def _request_page(self, session: StorySession, path: str) -> None:
        """Open the page at `path`, generating it first if the story does not have it."""
        story = session.story
        if story.has_page(path):
            self._sessions.save_and_prefetch(session, open_path(story, path))
            return
        self._check_can_grow(story)
        self._sessions.submit_next_page(session, path)

    def _build_view(self, session: StorySession, expected_path: str | None = None) -> PageView:
        self._sessions.commit_pending_draft(session)
        if failure := session.failure:
            if isinstance(failure.error, UnfitTextError):
                self._sessions.clear_refusal(session)
            raise failure.error.with_traceback(None)
        story, draft = session.story, session.pending_draft
        if draft:
            view = PageView(story, draft.path, draft.get_sentences(), None)
        else:
            view = self._build_saved_view(story)
        return replace(view, is_stale=expected_path not in (None, view.path))

    def _build_saved_view(self, story: Story) -> PageView:
        page = story.page(story.at)
        view = PageView(story, page.path, page.sentences, page)
        if story.is_final_path(page.path) and (total_count := len(story.plan.endings)):
            # An edited kit may have fewer endings than the child found in older stories.
            found_count = min(self.repository.count_found_endings(story), total_count)
            return replace(view, found_ending_count=found_count, total_ending_count=total_count)
        return view
