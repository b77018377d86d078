"""Stories, the trash and profiles in a saves directory that several processes may share."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from filelock import FileLock

from storyforge.errors import (
    LimitError,
    SaveFormatError,
    StorageError,
    StoryForgeError,
    StoryNotFoundError,
)
from storyforge.log import log_failure
from storyforge.storage.directory import StoryDirectory
from storyforge.storage.files import create_private_directory
from storyforge.storage.ordering import compute_order
from storyforge.storage.profiles import ProfileStore
from storyforge.storage.summary import StorySummary, sort_by_last_played, summarize_story
from storyforge.story.state import Story

TRASH_DIRECTORY_NAME = "removed"
PROFILES_DIRECTORY_NAME = "profiles"
LOCK_TIMEOUT_SECONDS = 2
RETRY_INTERVAL_SECONDS = 5
RECENT_STORY_COUNT = 40


class StoryRepository:
    """Thread-safe. A story that cannot be written stays in memory, and the write is retried."""

    def __init__(self, directory: Path | None, *, max_story_count: int | None = None) -> None:
        """If `directory` is None, stories and profiles exist only in memory."""
        self.directory = directory
        self._max_story_count = max_story_count
        self._lock = threading.RLock()
        self._library = StoryDirectory(directory) if directory else None
        self._trash = StoryDirectory(directory / TRASH_DIRECTORY_NAME) if directory else None
        self._unsaved_stories: dict[str, Story] = {}
        self._retry_timer: threading.Timer | None = None
        self._has_reported_failure = False
        self._is_closed = False
        profiles_directory = directory / PROFILES_DIRECTORY_NAME if directory else None
        self.profiles = ProfileStore(
            profiles_directory, self._lock, self._get_sorted_summaries, self.flush
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Try once more to write what is unsaved, and stop retrying."""
        with self._lock:
            self._is_closed = True
            self.flush()

    def list_summaries(self) -> list[StorySummary]:
        """Check every file for changes and return all stories, the last played first."""
        with self._lock:
            if self._library:
                self._library.scan()
            return self._get_sorted_summaries()

    def list_errors(self) -> list[StoryForgeError]:
        """Return an error for each file that was unreadable when it was last checked."""
        with self._lock:
            errors = self._library.get_errors() if self._library else []
            return [*errors, *self.profiles.records.errors.values()]

    def get_content_recency(self, theme: str) -> dict[str, int]:
        """Map each content key in recent stories of `theme` to the `order` of its last use."""
        summaries = sort_by_last_played(s for s in self._get_summaries() if s.theme == theme)
        recent_summaries = reversed(summaries[:RECENT_STORY_COUNT])
        return {key: summary.order for summary in recent_summaries for key in summary.content_keys}

    def count_found_endings(self, story: Story) -> int:
        """Count the distinct endings that the child of `story` has reached in its quest."""
        own = summarize_story(story)
        endings = set(own.endings)
        for other in self._get_summaries():
            if other.quest_key == own.quest_key and (
                (other.theme, other.profile_id) == (own.theme, own.profile_id)
            ):
                endings.update(other.endings)
        return len(endings)

    def check_capacity(self) -> None:
        if self._max_story_count and len(self.list_summaries()) >= self._max_story_count:
            raise LimitError("shelf-full", most=self._max_story_count)

    def load_story(self, story_id: str) -> Story:
        with self._lock:
            if story := self._unsaved_stories.get(story_id):
                return story
            if self._library:
                if story := self._library.find_story(story_id):
                    return story
                if error := self._library.find_error(story_id):
                    raise type(error)(error.key, **error.details)
        raise StoryNotFoundError("story-gone")

    def save_story(self, story: Story) -> Story:
        """Save `story` as the last played, and return it as stored.

        The result has a new id if `story` conflicts with its saved version. A story that is in the
        trash is updated there, and stays there.
        """
        with self._lock:
            played = datetime.now(UTC)
            order = compute_order(played, self._get_max_order())
            self._unsaved_stories[story.id] = story = replace(story, order=order, played=played)
            return self.flush().get(story.id, story)

    def flush(self) -> dict[str, Story]:
        """Write what is unsaved. Return each story written, by the id that it had before."""
        written_stories = {}
        with self._lock:
            if self._retry_timer:
                self._retry_timer.cancel()
            for story in list(self._unsaved_stories.values()) if self.directory else ():
                try:
                    written_stories[story.id] = self._write_story(story)
                    del self._unsaved_stories[story.id]
                except SaveFormatError as error:
                    log_failure(f"encoding a save ({error.details.get('field')})", error)
                except StorageError:
                    continue
            with suppress(OSError):
                self.profiles.records.flush()
            if not self._has_unsaved_changes():
                self._has_reported_failure = False
            elif not self._is_closed:
                self._retry_timer = threading.Timer(RETRY_INTERVAL_SECONDS, self.flush)
                self._retry_timer.daemon = True
                self._retry_timer.start()
        return written_stories

    def pop_save_error(self) -> StoryForgeError | None:
        """Return an error if a write has failed, but only once until everything is saved again."""
        with self._lock:
            if self._has_reported_failure or not self._has_unsaved_changes():
                return None
            self._has_reported_failure = True
        return StorageError("save-failed")

    def list_unsaved(self) -> list[StorySummary]:
        """Return the stories whose latest state could not be written to `directory`."""
        with self._lock:
            stories = self._unsaved_stories.values() if self.directory else ()
            return [summarize_story(story) for story in stories]

    def get_unsaved_error(self) -> StoryForgeError | None:
        """Return an error that names everything that exiting now would lose."""
        with self._lock:
            if not self._has_unsaved_changes():
                return None
            titles = [summary.title for summary in self.list_unsaved()]
            for key in self.profiles.records.pending_records:
                titles.append(f"{PROFILES_DIRECTORY_NAME}/{key}.json")
        return StorageError("save-lost", titles="; ".join(titles))

    def list_trash(self) -> list[StorySummary]:
        """Return the removed stories, the last removed first."""
        with self._lock:
            if not (trash := self._trash):
                return []
            trash.scan()
            summaries = sort_by_last_played(trash.get_summaries())
            return sorted(summaries, key=lambda s: trash.get_modification_time(s.id), reverse=True)

    def remove_story(self, story_id: str) -> None:
        """Move a story to the trash, if it is not there already."""
        with self._lock:
            if self._max_story_count and len(self.list_trash()) >= self._max_story_count:
                raise LimitError("trash-full")
            self.flush()
            if story_id in self._unsaved_stories:
                raise StorageError("shelf-locked")
            with self._modify_directories() as (library, trash):
                library.move_story(story_id, trash)

    def restore_story(self, story_id: str) -> None:
        with self._modify_directories() as (library, trash):
            self.check_capacity()
            trash.move_story(story_id, library)

    def empty_trash(self) -> None:
        """Delete the removed stories and their media directories permanently."""
        with self._modify_directories() as (library, trash):
            library.scan()
            for story_id in trash.delete_stories():
                # A copy of the story may have returned to the library, and share the media.
                if not library.find_story(story_id, may_scan=False):
                    shutil.rmtree(library.path / story_id, ignore_errors=True)
            # The indexes hold the titles of the deleted stories.
            trash.persist_index()
            library.persist_index()

    def _get_summaries(self) -> list[StorySummary]:
        """Like `list_summaries`, but unsorted and without checking the files."""
        with self._lock:
            saved = self._library.get_summaries() if self._library else []
            unsaved = [summarize_story(story) for story in self._unsaved_stories.values()]
            return [s for s in saved if s.id not in self._unsaved_stories] + unsaved

    def _get_sorted_summaries(self) -> list[StorySummary]:
        return sort_by_last_played(self._get_summaries())

    def _get_max_order(self) -> int:
        orders = [story.order for story in self._unsaved_stories.values()]
        if self._library:
            orders.append(self._library.get_max_order())
        return max(orders, default=0)

    def _has_unsaved_changes(self) -> bool:
        has_changes = self._unsaved_stories or self.profiles.records.pending_records
        return bool(self.directory and has_changes)

    def _write_story(self, story: Story) -> Story:
        with self._modify_directories() as (library, trash):
            # A story that was never saved cannot be in the trash, which spares scanning it.
            is_removed = (
                story.revision > 0
                and not library.find_story(story.id, may_scan=False)
                and trash.find_story(story.id)
            )
            return (trash if is_removed else library).write_story(story)

    @contextmanager
    def _modify_directories(self) -> Iterator[tuple[StoryDirectory, StoryDirectory]]:
        """Yield the library and the trash while holding the thread and process locks."""
        if not (self._library and self._trash):
            raise StorageError("shelf-locked")
        lock_path = self._library.path / ".lock"
        try:
            with self._lock:
                create_private_directory(self._library.path)
                with FileLock(lock_path, timeout=LOCK_TIMEOUT_SECONDS, mode=0o600):
                    yield self._library, self._trash
        except OSError as error:
            raise StorageError("shelf-locked") from error
