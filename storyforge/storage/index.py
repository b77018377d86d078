"""A cache of summaries on disk, so that a launch need not parse every save."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from storyforge import story
from storyforge.storage.files import write_atomically
from storyforge.storage.summary import StorySummary

INDEX_FILE_NAME = ".index"

# A file's modification time in nanoseconds, size and inode number.
type FileStamp = tuple[int, int, int]


@dataclass(frozen=True, slots=True)
class IndexEntry:
    stamp: FileStamp
    summary: StorySummary


def read_index(directory: Path) -> dict[str, IndexEntry]:
    """Return entries by file name, or none if the index is missing, malformed or outdated."""
    with suppress(OSError, ValueError), (directory / INDEX_FILE_NAME).open("rb") as file:
        if file.readline() == compute_index_header():
            return _create_adapter().validate_json(file.read())
    return {}


def write_index(directory: Path, entries: dict[str, IndexEntry]) -> None:
    """A failure is ignored: it only makes the next launch slower."""
    with suppress(OSError, ValueError):
        data = compute_index_header() + _create_adapter().dump_json(entries)
        write_atomically(directory / INDEX_FILE_NAME, data)


@cache
def compute_index_header() -> bytes:
    """Hash the code that defines and computes summaries.

    Unlike a version number, this also changes when a checkout is updated between releases.
    """
    digest = hashlib.sha256()
    for package_directory in (Path(__file__).parent, Path(story.__file__).parent):
        for path in sorted(package_directory.glob("*.py")):
            digest.update(path.read_bytes())
    return f"{digest.hexdigest()}\n".encode()


@cache
def _create_adapter() -> TypeAdapter[dict[str, IndexEntry]]:
    return TypeAdapter(dict[str, IndexEntry])
