"""Converts the JSON document of an older save to the current format."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

from storyforge.storage.ordering import compute_order

type JsonObject = dict[str, Any]


def migrate_version_1(document: JsonObject) -> None:
    """Add the keys of format 2 that have no default."""
    story = document["story"]
    story.setdefault("theme_card", {"title": "", "emoji": ""})
    # A malformed value only skips its own step. Validation then names the field.
    with suppress(LookupError, TypeError, ValueError):
        # Format 1 counted the writes to one directory, which is meaningless in another.
        story["order"] = compute_order(datetime.fromisoformat(story["played"]))
    story["finished_at"] = None
    with suppress(LookupError, TypeError):
        paths = [*(page["path"] for page in story["pages"]), story["at"]]
        final_paths = [path for path in paths if len(path) == len(story["plan"]["steps"])]
        story["finished_at"] = final_paths[-1] if final_paths else None
    for page in _select_objects(story.get("pages")):
        for choice in _select_objects(page.get("choices")):
            choice.setdefault("origin", "model" if choice.get("model_words") else "authored")


def _select_objects(array: object) -> list[JsonObject]:
    return [item for item in array if isinstance(item, dict)] if isinstance(array, list) else []


# The function at index N converts format N + 1 to format N + 2, in place.
MIGRATIONS: tuple[Callable[[JsonObject], None], ...] = (migrate_version_1,)
FORMAT_VERSION = len(MIGRATIONS) + 1


def migrate_save(document: JsonObject) -> None:
    """Apply each migration from the format version of `document` up to FORMAT_VERSION."""
    for migration in MIGRATIONS[document["storyforge"] - 1 :]:
        migration(document)
    document["storyforge"] = FORMAT_VERSION
