"""The stories in one directory. Several files may hold copies of one story."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from storyforge.errors import StorageError
from storyforge.storage.file_cache import SaveFileCache
from storyforge.storage.files import create_private_directory, find_unused_path, rename_with_retry
from storyforge.storage.merging import merge_stories
from storyforge.storage.schema import ID_PATTERN
from storyforge.storage.summary import StorySummary, summarize_story
from storyforge.story.state import Story


@dataclass(frozen=True, slots=True)
class StoryFiles:
    """The mergeable files of one listed story. Writes go to the first of `names`."""

    summary: StorySummary
    names: tuple[str, ...]
    stored_id: str  # the id in the files, which differs from `summary.id` for a conflicting copy


def generate_story_id() -> str:
    return secrets.token_hex(8)


class StoryDirectory:
    """Copies that agree are listed as one story, and each conflicting copy under a derived id.

    Not thread-safe. Only `write_story`, `move_story` and `delete_stories` modify a save.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._cache = SaveFileCache(path)
        self._stories: dict[str, StoryFiles] = {}
        self._listed_ids: dict[str, list[str]] = {}  # by stored id
        self._has_scanned = False
        self._max_order = 0

    def scan(self) -> None:
        self._regroup(self._cache.scan_directory())
        self._has_scanned = True

    def get_summaries(self) -> list[StorySummary]:
        """Return the summaries as of the latest scan or write."""
        self._ensure_scanned()
        return [files.summary for files in self._stories.values()]

    def get_max_order(self) -> int:
        self._ensure_scanned()
        return self._max_order

    def get_errors(self) -> list[StorageError]:
        errors = [error for _, error in sorted(self._cache.errors.items())]
        return [self._cache.scan_error] if self._cache.scan_error else errors

    def get_modification_time(self, story_id: str) -> int:
        return max(self._cache.entries[name].stamp[0] for name in self._stories[story_id].names)

    def find_story(self, story_id: str, *, may_scan: bool = True) -> Story | None:
        """Read a story, checking only its own files unless it is unknown and `may_scan`."""
        self._refresh_story(story_id)
        if story_id not in self._stories and may_scan:
            self.scan()
        if files := self._stories.get(story_id):
            return replace(self._merge_files(files.names)[0], id=story_id)
        return None

    def find_error(self, story_id: str) -> StorageError | None:
        """Return why a file named after `story_id` could not be read."""
        return self._cache.errors.get(f"{story_id}.json") or self._cache.scan_error

    def write_story(self, story: Story) -> Story:
        """Write `story` merged with its saved version, or under a new id if they conflict."""
        saved = self.find_story(story.id, may_scan=False)
        merged = merge_stories(saved, story) if saved else story
        merged = merged or replace(story, id=generate_story_id())
        merged = replace(merged, revision=merged.revision + 1)
        self._persist_derived_ids(merged.id)
        files = self._stories.get(merged.id)
        name = files.names[0] if files else find_unused_path(self.path, merged.id).name
        self._cache.write_story(name, merged)
        self._regroup([merged.id])
        return merged

    def move_story(self, story_id: str, target: StoryDirectory) -> None:
        """Move every file of a story to `target`, overwriting none, and record the time."""
        self.scan()  # a copy left behind would bring the story back
        if story_id not in self._stories:
            return
        self._persist_derived_ids(story_id)
        create_private_directory(target.path)
        for name in self._stories[story_id].names:
            target_path = find_unused_path(target.path, story_id)
            rename_with_retry(self.path / name, target_path)
            with suppress(OSError):
                os.utime(target_path)
        self.scan()
        target.scan()

    def delete_stories(self) -> list[str]:
        """Delete every readable save and return the ids of the stories."""
        self.scan()
        story_ids = list(self._stories)
        for name in self._cache.entries:
            (self.path / name).unlink(missing_ok=True)
        self.scan()
        return story_ids

    def persist_index(self) -> None:
        self._cache.persist_index()

    def _ensure_scanned(self) -> None:
        if not self._has_scanned:
            self.scan()

    def _refresh_story(self, story_id: str) -> None:
        self._ensure_scanned()
        files = self._stories.get(story_id)
        names = {*self._cache.names_by_id[files.stored_id]} if files else set()
        if re.fullmatch(ID_PATTERN, story_id):  # any other string could name any path
            names.add(f"{story_id}.json")
        self._regroup(self._cache.refresh_files(names))

    def _persist_derived_ids(self, story_id: str) -> None:
        """Store the derived id in each conflicting copy, so that it never inherits another id."""
        if not (files := self._stories.get(story_id)):
            return
        listed_ids = self._listed_ids[files.stored_id]
        for derived_id in listed_ids[1:]:
            name = self._stories[derived_id].names[0]
            self._cache.write_story(name, replace(self._cache.read_story(name), id=derived_id))
        if len(listed_ids) > 1:
            self._regroup(listed_ids)

    def _regroup(self, stored_ids: Iterable[str]) -> None:
        stored_ids = list(stored_ids)
        for stored_id in stored_ids:
            for listed_id in self._listed_ids.pop(stored_id, ()):
                self._stories.pop(listed_id, None)
        for stored_id in stored_ids:
            groups = self._group_files(stored_id)
            self._listed_ids[stored_id] = [files.summary.id for files in groups]
            for files in groups:
                self._stories[files.summary.id] = files
                self._max_order = max(self._max_order, files.summary.order)

    def _group_files(self, stored_id: str) -> list[StoryFiles]:
        """Return the story that keeps `stored_id`, followed by each conflicting copy."""
        entries = self._cache.entries
        original_name = f"{stored_id}.json"
        names = sorted(self._cache.names_by_id[stored_id], key=lambda n: (n != original_name, n))
        if len(names) < 2:
            return [StoryFiles(entries[name].summary, (name,), stored_id) for name in names]
        try:
            story, conflicting_names = self._merge_files(names)
            summary = summarize_story(story)
        except StorageError, LookupError:
            summary, conflicting_names = entries[names[0]].summary, []
        merged_names = tuple(name for name in names if name not in conflicting_names)
        groups = [StoryFiles(summary, merged_names, stored_id)]
        for name in conflicting_names:
            key = f"{stored_id}/{name}/{entries[name].summary.order}"
            derived_id = hashlib.sha256(os.fsencode(key)).hexdigest()[:16]
            copy_summary = replace(entries[name].summary, id=derived_id)
            groups.append(StoryFiles(copy_summary, (name,), stored_id))
        return groups

    def _merge_files(self, names: Iterable[str]) -> tuple[Story, list[str]]:
        """Merge the files into the first. Also return the names of those that conflict."""
        first_name, *other_names = names
        story, conflicting_names = self._cache.read_story(first_name), []
        for name in other_names:
            copy = self._cache.read_story(name)
            base, latest = (story, copy) if copy.order > story.order else (copy, story)
            if merged := merge_stories(base, latest):
                story = merged
            else:
                conflicting_names.append(name)
        return story, conflicting_names
