"""File system operations that are safe against crashes and concurrent processes."""

import os
import tempfile
import time
from itertools import count
from pathlib import Path

# On Windows a rename fails while a virus scanner or an indexer has the file open.
RENAME_RETRY_DELAYS_SECONDS = (0.01, 0.03, 0.1)
PRIVATE_DIRECTORY_MODE = 0o700


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with `data`, readable only by its owner. No reader sees a partial file."""
    descriptor, temporary_name = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".tmp")
    temporary_path = Path(temporary_name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        rename_with_retry(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)


def rename_with_retry(source: Path, target: Path) -> None:
    for delay in RENAME_RETRY_DELAYS_SECONDS:
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(delay)
    os.replace(source, target)


def create_private_directory(directory: Path) -> None:
    directory.mkdir(mode=PRIVATE_DIRECTORY_MODE, parents=True, exist_ok=True)


def list_json_names(directory: Path) -> list[str]:
    """List the JSON files in `directory`, except hidden ones such as macOS's `._NAME.json`."""
    try:
        with os.scandir(directory) as entries:
            return [
                entry.name
                for entry in entries
                if entry.name.endswith(".json") and entry.name[0] != "." and entry.is_file()
            ]
    except FileNotFoundError, NotADirectoryError:
        return []


def find_unused_path(directory: Path, stem: str) -> Path:
    """Return `STEM.json`, or `STEM-N.json` with the lowest N that overwrites no file."""
    names = (f"{stem}-{number}.json" if number else f"{stem}.json" for number in count())
    return next(path for name in names if not os.path.lexists(path := directory / name))
