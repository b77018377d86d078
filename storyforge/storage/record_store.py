"""A directory of small JSON records, with changes buffered until they can be written."""

from pathlib import Path

from storyforge.errors import StorageError
from storyforge.storage.documents import encode_record, read_document, validate_record
from storyforge.storage.files import (
    create_private_directory,
    find_unused_path,
    list_json_names,
    rename_with_retry,
    write_atomically,
)
from storyforge.storage.schema import Record


class RecordStore[R: Record]:
    """A record's key is the stem of its file name. Without a directory, records stay in memory."""

    def __init__(self, directory: Path | None, record_class: type[R], max_version: int) -> None:
        self.errors: dict[str, StorageError] = {}  # by key, as of the latest load_records
        self.pending_records: dict[str, R | None] = {}  # None marks a deletion
        self._directory = directory
        self._record_class, self._max_version = record_class, max_version

    @property
    def is_empty(self) -> bool:
        return not (self.load_records() or self.errors)

    def load_records(self) -> dict[str, R]:
        """Read the files on every call, because another process may have changed them."""
        self.errors = {}
        records = self._read_files(self._directory) if self._directory else {}
        return {key: record for key, record in (records | self.pending_records).items() if record}

    def put_record(self, key: str, record: R) -> None:
        self.pending_records[key] = record

    def delete_record(self, key: str) -> None:
        self.pending_records[key] = None

    def flush(self) -> None:
        """Write the pending changes. Raises OSError, in which case the rest stay pending."""
        if self._directory is None:
            return
        for key, record in list(self.pending_records.items()):
            path = self._directory / f"{key}.json"
            if record is None:
                path.unlink(missing_ok=True)
            else:
                create_private_directory(self._directory.parent)
                create_private_directory(self._directory)
                if self.errors.pop(key, None):  # keep the unreadable file for the parent to repair
                    rename_with_retry(path, find_unused_path(self._directory, key))
                write_atomically(path, encode_record(record))
            del self.pending_records[key]

    def _read_files(self, directory: Path) -> dict[str, R]:
        try:
            names = list_json_names(directory)
        except OSError:
            self.errors[""] = StorageError("save-unreadable", file=directory.name)
            return {}
        records = {}
        for name in names:
            path = directory / name
            try:
                document = read_document(path, self._max_version)
                records[path.stem] = validate_record(self._record_class, document, name)
            except StorageError as error:
                details = error.details | {"file": f"{directory.name}/{name}"}
                self.errors[path.stem] = type(error)(error.key, **details)
        return records
