"""The save files of one directory, each parsed again only when it changes."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from storyforge.errors import SaveFormatError, StorageError
from storyforge.storage import save_file
from storyforge.storage.files import list_json_names, write_atomically
from storyforge.storage.index import FileStamp, IndexEntry, read_index, write_index
from storyforge.storage.summary import StorySummary, summarize_story
from storyforge.story.state import Story

MAX_CACHED_STORY_COUNT = 8
# The index is rewritten once this many saves would otherwise be parsed at the next launch.
MAX_UNINDEXED_FILE_COUNT = 20


class SaveFileCache:
    """Methods that detect changes return the story ids stored in the files that changed."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.entries: dict[str, IndexEntry] = {}
        self.errors: dict[str, StorageError] = {}
        self.scan_error: StorageError | None = None
        self.names_by_id: defaultdict[str, set[str]] = defaultdict(set)
        self._malformed_stamps: dict[str, FileStamp] = {}
        self._stories: dict[str, Story] = {}  # least recently parsed first
        self._persisted_entries: dict[str, IndexEntry] | None = None
        self._unindexed_names: set[str] = set()

    def scan_directory(self) -> set[str]:
        if self._persisted_entries is None:
            self._persisted_entries = read_index(self.directory)
        try:
            names, self.scan_error = list_json_names(self.directory), None
        except OSError:
            names, self.scan_error = [], StorageError("save-unreadable", file=self.directory.name)
        changed_ids = self.refresh_files({*names, *self.entries, *self.errors})
        # A remaining entry describes a deleted file, and holds a child's name.
        is_outdated = bool(self._persisted_entries)
        self._persisted_entries = {}
        if is_outdated or len(self._unindexed_names) >= MAX_UNINDEXED_FILE_COUNT:
            self.persist_index()
        return changed_ids

    def refresh_files(self, names: Iterable[str]) -> set[str]:
        changed_ids: set[str] = set()
        for name in list(names):
            previous = self.entries.get(name)
            self._refresh_file(name)
            if (current := self.entries.get(name)) is not previous:
                changed_ids.update(entry.summary.id for entry in (previous, current) if entry)
        return changed_ids

    def read_story(self, name: str) -> Story:
        story = self._stories.get(name) or save_file.read_save(self.directory / name)
        self._cache_story(name, story)
        return story

    def write_story(self, name: str, story: Story) -> None:
        data, summary = save_file.encode_save(story), self._summarize(name, story)
        write_atomically(self.directory / name, data)
        self._discard_file(name)
        self._add_entry(name, IndexEntry(self._read_stamp(name), summary), story)

    def persist_index(self) -> None:
        write_index(self.directory, self.entries)
        self._unindexed_names.clear()

    def _refresh_file(self, name: str) -> None:
        try:
            stamp = self._read_stamp(name)
        except OSError as error:
            self._discard_file(name)
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                self.errors[name] = StorageError("save-unreadable", file=name)
            return
        entry = self.entries.get(name)
        if stamp != (entry.stamp if entry else self._malformed_stamps.get(name)):
            self._discard_file(name)
            self._load_file(name, stamp)

    def _load_file(self, name: str, stamp: FileStamp) -> None:
        entry = self._persisted_entries.pop(name, None) if self._persisted_entries else None
        # Restoring a backup or remounting a drive changes inode numbers but not contents.
        if entry and entry.stamp[:2] == stamp[:2]:
            self._add_entry(name, IndexEntry(stamp, entry.summary))
            return
        try:
            story = save_file.read_save(self.directory / name)
            self._add_entry(name, IndexEntry(stamp, self._summarize(name, story)), story)
        except StorageError as error:
            self.errors[name] = error
            if isinstance(error, SaveFormatError):  # any other error may be transient
                self._malformed_stamps[name] = stamp

    def _add_entry(self, name: str, entry: IndexEntry, parsed_story: Story | None = None) -> None:
        self.entries[name] = entry
        self.names_by_id[entry.summary.id].add(name)
        if parsed_story:
            self._cache_story(name, parsed_story)
            self._unindexed_names.add(name)

    def _discard_file(self, name: str) -> None:
        if entry := self.entries.pop(name, None):
            self.names_by_id[entry.summary.id].discard(name)
        for mapping in (self.errors, self._malformed_stamps, self._stories):
            mapping.pop(name, None)

    def _cache_story(self, name: str, story: Story) -> None:
        self._stories.pop(name, None)
        self._stories[name] = story
        if len(self._stories) > MAX_CACHED_STORY_COUNT:
            del self._stories[next(iter(self._stories))]

    def _read_stamp(self, name: str) -> FileStamp:
        status = os.stat(os.path.join(self.directory, name))  # cheaper than a Path per file
        return status.st_mtime_ns, status.st_size, status.st_ino

    @staticmethod
    def _summarize(name: str, story: Story) -> StorySummary:
        try:
            return summarize_story(story)
        except LookupError as error:
            raise SaveFormatError("save-field", file=name, field="story.plan.steps") from error
