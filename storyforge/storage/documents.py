"""Versioned JSON files, with errors that name the file and the line or field."""

import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from storyforge.errors import SaveFormatError, StorageError
from storyforge.storage.migrations import JsonObject
from storyforge.storage.schema import Record

MAX_FILE_BYTES = 10_000_000


def read_document(path: Path, max_version: int) -> JsonObject:
    """Parse `path` as a JSON object whose `storyforge` key is from 1 to `max_version`.

    A SaveFormatError lasts until the file changes. Any other StorageError may be transient.
    """
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SaveFormatError("save-large", file=path.name)
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise StorageError("save-unreadable", file=path.name) from error
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise SaveFormatError("save-damaged", file=path.name) from error
        raise SaveFormatError("save-syntax", file=path.name, line=error.lineno) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SaveFormatError("save-syntax", file=path.name, line=line) from error
    except (ValueError, RecursionError) as error:
        raise SaveFormatError("save-damaged", file=path.name) from error
    if not (isinstance(document, dict) and "storyforge" in document):
        raise SaveFormatError("save-damaged", file=path.name)
    version = document["storyforge"]
    if type(version) is not int or version < 1:
        raise SaveFormatError("save-field", file=path.name, field="storyforge")
    if version > max_version:
        raise SaveFormatError("save-newer", file=path.name)
    return document


def validate_record[R: Record](
    record_class: type[R], document: Mapping[str, object], file_name: str
) -> R:
    """Validate `document`, whose values are JSON values or runtime objects."""
    try:
        return record_class.model_validate(document, from_attributes=True)
    except ValidationError as error:
        location = error.errors()[0]["loc"]
        field = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in location)
        # The cause is dropped because its message quotes story text.
        raise SaveFormatError("save-field", file=file_name, field=field.lstrip(".")) from None


def encode_record(record: Record) -> bytes:
    text = json.dumps(
        record.model_dump(), ensure_ascii=False, indent=1, default=lambda time: time.isoformat()
    )
    # A file name that is not UTF-8 yields a lone surrogate, which becomes its JSON escape.
    return text.encode(errors="backslashreplace")
