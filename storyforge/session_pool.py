"""The open stories: each one's pending page, its prefetch, and the commit to storage."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from storyforge.errors import SaveFormatError, StorageError, StoryForgeError, StoryNotFoundError
from storyforge.generation.drafts import (
    Draft,
    NextPageDraft,
    create_next_page_drafts,
    find_task_error,
)
from storyforge.generation.page_generator import PageGenerator
from storyforge.generation.scheduler import Scheduler
from storyforge.log import log_failure
from storyforge.storage.repository import StoryRepository
from storyforge.story.state import Story, decode_path

MAX_SESSION_COUNT = 4


@dataclass(frozen=True, slots=True)
class PageFailure:
    draft: Draft
    error: StoryForgeError


@dataclass(eq=False)
class StorySession:
    """The in-memory state of an open story. It is also the owner of its scheduler tasks."""

    story: Story
    pending_draft: Draft | None = None  # the page that the child is waiting for
    prefetch_drafts: dict[str, NextPageDraft] = field(default_factory=dict)
    failure: PageFailure | None = None


class SessionPool:
    """Call each method but `close` with `lock` held. Only `prefetch_language` is prefetched."""

    def __init__(
        self,
        repository: StoryRepository,
        scheduler: Scheduler,
        generator: PageGenerator,
        lock: threading.RLock,
        prefetch_language: str | None,
    ) -> None:
        self._repository, self._scheduler, self._generator = repository, scheduler, generator
        self._lock, self._prefetch_language = lock, prefetch_language
        self._sessions: dict[str, StorySession] = {}  # least recently used first
        self._save_executor = ThreadPoolExecutor(1, thread_name_prefix="save")

    def close(self) -> None:
        """Save the pages that are complete, and cancel the rest."""
        self._save_executor.shutdown()  # a queued commit needs the lock
        with self._lock:
            for session in list(self._sessions.values()):
                self._commit_unobserved(session)
            for story_id in list(self._sessions):
                self.close_session(story_id)

    def find_session(self, story_id: str) -> StorySession | None:
        return self._sessions.get(story_id)

    def open_session(self, story_id: str) -> StorySession:
        """Return the story's session, updated with whatever another process has saved."""
        session = self._sessions.get(story_id)
        if not (session and (session.pending_draft or not session.story.pages)):
            try:
                story = self._repository.load_story(story_id)
            except StoryNotFoundError:
                self.close_session(story_id)
                raise
            if session is None or story != session.story:
                self.close_session(story_id)
                session = StorySession(story)
                self._submit_prefetch(session)
        self.register_session(session)
        return session

    def register_session(self, session: StorySession) -> None:
        self._sessions.pop(session.story.id, None)
        self._sessions[session.story.id] = session
        for story_id in list(self._sessions)[:-MAX_SESSION_COUNT]:
            if not self._sessions[story_id].pending_draft:
                self.close_session(story_id)

    def close_session(self, story_id: str) -> None:
        if session := self._sessions.pop(story_id, None):
            # A commit that is already queued must find nothing to save.
            session.pending_draft = None
            self._scheduler.submit(session, [])

    def submit_foreground(self, session: StorySession, draft: Draft) -> None:
        session.pending_draft, session.prefetch_drafts, session.failure = draft, {}, None

        def schedule_commit() -> None:
            # This runs on the scheduler thread, which must neither block nor write files.
            if all(task.is_done for task in draft.tasks):
                with suppress(RuntimeError):  # the executor has been shut down
                    self._save_executor.submit(self._commit_unobserved, session)

        self._scheduler.submit(
            session,
            draft.tasks,
            foreground=True,
            # Without prefetch no child is waiting, and a seed must always give the same story.
            skips_optional_requests=self._prefetch_language is not None,
            on_change=schedule_commit,
        )

    def submit_next_page(self, session: StorySession, path: str) -> None:
        """Generate the page at `path`, continuing its prefetch unless that failed."""
        story = session.story
        draft = session.prefetch_drafts.get(path)
        if draft is None or find_task_error(draft):
            draft = create_next_page_drafts(self._generator, story, decode_path(path[-1])).get(path)
        if draft is None:
            raise SaveFormatError("save-field", file=f"{story.id}.json", field="story.plan")
        self.submit_foreground(session, draft)

    def save_and_prefetch(self, session: StorySession, story: Story) -> None:
        previous = session.story
        session.story = self._repository.save_story(story)
        session.pending_draft = session.failure = None
        if (session.story.id, session.story.at) != (previous.id, previous.at):
            session.prefetch_drafts = {}
        if session.story.id != previous.id:  # a conflict forked the story
            self._sessions.pop(previous.id, None)
            self.register_session(session)
        self._submit_prefetch(session)

    def commit_pending_draft(self, session: StorySession) -> None:
        """Save the pending page if it is complete, or record its failure."""
        if not (draft := session.pending_draft):
            return
        task_error = find_task_error(draft)
        if not task_error and (story := draft.apply_to(session.story)):
            self._check_not_removed(session)
            self.save_and_prefetch(session, story)
        elif error := task_error or self._scheduler.error:
            session.pending_draft, session.failure = None, PageFailure(draft, error)
            self._scheduler.submit(session, [])

    def clear_refusal(self, session: StorySession) -> None:
        """A refusal is reported once, since a retry would only repeat it."""
        session.failure = None
        if session.story.pages:
            self._submit_prefetch(session)
        else:
            self.close_session(session.story.id)

    def _submit_prefetch(self, session: StorySession) -> None:
        story = session.story
        can_prefetch = story.language == self._prefetch_language
        if can_prefetch and not session.prefetch_drafts:
            offered_choices = story.page(story.at).list_offered_choices()
            indexes = [index for index, _ in offered_choices]
            session.prefetch_drafts = create_next_page_drafts(self._generator, story, indexes)
        drafts = session.prefetch_drafts.values()
        self._scheduler.submit(session, list(dict.fromkeys(t for d in drafts for t in d.tasks)))

    def _commit_unobserved(self, session: StorySession) -> None:
        """Commit when no request is in progress, so that there is no caller to raise to."""
        try:
            with self._lock:
                self.commit_pending_draft(session)
        except StoryNotFoundError:
            pass
        except Exception as error:
            log_failure("saving a page", error)

    def _check_not_removed(self, session: StorySession) -> None:
        """Raise StoryNotFoundError if another process removed the story during generation."""
        try:
            if session.story.pages:
                self._repository.load_story(session.story.id)
        except StoryNotFoundError:
            self.close_session(session.story.id)
            raise
        except StorageError:
            pass  # the save is unreadable, so the repository will write another file
