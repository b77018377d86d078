"""Stores hook results as files under the saves directory, addressed by media id.

The id `OWNER.ENTRY` is the directory `<saves>/OWNER/ENTRY/`, which holds one visible file.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path, PurePath

from storyforge.errors import PluginError, StoryForgeError
from storyforge.hooks import File, Speech, WordTiming
from storyforge.storage.files import create_private_directory, write_atomically

MAX_FILE_MEGABYTES = 32
MAX_FILE_STEM_BYTES = 120
SHARED_OWNER = "shared-media"  # for speech that belongs to no story
# For the speech of first pages that are prefetched. Most of those stories are never started.
FIRST_PAGE_OWNER = "first-page-media"
MEDIA_ID = re.compile(r"(?P<owner>[\w-]{1,64})\.(?P<entry>[0-9a-f]{32})", re.ASCII)
TIMINGS_FILE_NAME = ".timings.json"
FORBIDDEN_CHARACTER = re.compile(r'[<>:"/\\|?*]')
WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)")


@dataclass(frozen=True, slots=True)
class Media:
    """The state of one result. With no `path`, `is_pending` or `error`, there is none."""

    id: str = ""
    path: Path | None = None
    is_pending: bool = False
    error: StoryForgeError | None = None
    duration_seconds: float = 0.0
    words: tuple[WordTiming, ...] = ()


def compute_digest(*inputs: object) -> str:
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:32]


def sanitize_file_name(name: str) -> str:
    """Return `name` as one visible path component that is valid on Windows, macOS and Linux."""
    printable = "".join(character for character in name if character.isprintable())
    path = PurePath("_" + FORBIDDEN_CHARACTER.sub("_", printable).rstrip(". "))
    stem = path.stem[1:].encode()[:MAX_FILE_STEM_BYTES].decode(errors="ignore").strip(". ")
    prefix = "_" if not stem or WINDOWS_DEVICE_NAME.match(stem.lower()) else ""
    return f"{prefix}{stem}{path.suffix[:16]}".rstrip(". ")


class MediaStore:
    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def find_path(self, media_id: str) -> Path | None:
        """Return the file for `media_id`, which may come from a request, or None."""
        if not MEDIA_ID.fullmatch(media_id):
            return None
        return next(self._get_entry_directory(media_id).glob("[!.]*"), None)

    def load_media(self, media_id: str) -> Media | None:
        if not (path := self.find_path(media_id)):
            return None
        try:
            duration, words = json.loads(path.with_name(TIMINGS_FILE_NAME).read_bytes())
            timings = tuple(WordTiming(*word) for word in words)
        except OSError, ValueError, TypeError:
            return Media(media_id, path)
        return Media(media_id, path, duration_seconds=duration, words=timings)

    def save_result(self, media_id: str, result: File | Speech) -> None:
        file = result.file if isinstance(result, Speech) else result
        if len(file.data) > MAX_FILE_MEGABYTES * 1_000_000:
            raise PluginError("plugin-file-large", most=MAX_FILE_MEGABYTES)
        directory = self._get_entry_directory(media_id)
        # mkdir applies its mode to the last component only.
        for path in (self._directory, directory.parent, directory):
            create_private_directory(path)
        if isinstance(result, Speech):  # first, since the visible file marks the entry complete
            timings = [result.duration_seconds, [astuple(word) for word in result.words]]
            write_atomically(directory / TIMINGS_FILE_NAME, json.dumps(timings).encode())
        write_atomically(directory / sanitize_file_name(file.name), file.data)

    def move_entry(self, source_id: str, target_id: str) -> None:
        """Rename the entry `source_id` to `target_id`, if it is complete."""
        if self.find_path(source_id):
            target_directory = self._get_entry_directory(target_id)
            with suppress(OSError):  # another thread has moved or deleted it
                create_private_directory(target_directory.parent)
                self._get_entry_directory(source_id).rename(target_directory)

    def delete_entries(self, id_prefix: str, retained_ids: Collection[str] = ()) -> None:
        owner, _, entry_prefix = id_prefix.partition(".")
        for directory in (self._directory / owner).glob(f"{entry_prefix}*"):
            if f"{owner}.{directory.name}" not in retained_ids:
                shutil.rmtree(directory, ignore_errors=True)

    def _get_entry_directory(self, media_id: str) -> Path:
        return self._directory.joinpath(*media_id.split("."))
