"""Converts between a Story and its save file."""

from collections.abc import Mapping
from pathlib import Path

from storyforge.errors import SaveFormatError
from storyforge.storage.consistency import find_inconsistent_fields
from storyforge.storage.documents import (
    MAX_FILE_BYTES,
    encode_record,
    read_document,
    validate_record,
)
from storyforge.storage.migrations import FORMAT_VERSION, migrate_save
from storyforge.storage.schema import SaveRecord
from storyforge.story.state import Story


def encode_save(story: Story) -> bytes:
    """Encode `story`. Raise SaveFormatError rather than produce what `read_save` would reject."""
    file_name = f"{story.id}.json"
    document: Mapping[str, object] = {"storyforge": FORMAT_VERSION, "story": story}
    data = encode_record(validate_record(SaveRecord, document, file_name))
    _check_consistency(story, file_name)
    if len(data) > MAX_FILE_BYTES:
        raise SaveFormatError("save-large", file=file_name)
    return data


def read_save(path: Path) -> Story:
    """Read a save of any supported format version. The file is not modified."""
    document = read_document(path, FORMAT_VERSION)
    if not isinstance(document.get("story"), dict):
        raise SaveFormatError("save-field", file=path.name, field="story")
    migrate_save(document)
    story: Story = validate_record(SaveRecord, document, path.name).story.to_runtime()
    _check_consistency(story, path.name)
    return story


def _check_consistency(story: Story, file_name: str) -> None:
    if field := next(find_inconsistent_fields(story), None):
        raise SaveFormatError("save-field", file=file_name, field=f"story.{field}")
