"""Reads messages.po. An entry's context is its key, so the code holds keys and no English."""

import io
import re
from collections.abc import Sequence
from functools import cache
from gettext import c2py
from pathlib import Path

from babel.messages import Catalog as PoFile
from babel.messages import Message
from babel.messages.pofile import PoFileError, read_po

from storyforge.errors import LocaleError
from storyforge.i18n.files import read_bytes, read_text
from storyforge.paths import LOCALES_DIRECTORY
from storyforge.story.language import WORD

ENGLISH_DIRECTORY = LOCALES_DIRECTORY / "en"
PLACEHOLDER = re.compile(r"\{(\w+)\}")
# A template's header has the placeholder CHARSET.
CHARSET_PATTERN = re.compile(rb'^"Content-Type:.*?charset=(?!CHARSET)([\w.:-]+)', re.MULTILINE)
PLURAL_TEST_COUNTS = (*range(201), 1_000_000)
ERROR_KEY_PREFIX = "problem."
# Flags of English entries: a complete locale may lack it; it is shown before any locale is loaded.
OPTIONAL_FLAG, ENGLISH_ONLY_FLAG = "optional", "english-only"

type MessageText = str | Sequence[str] | None


def read_messages(path: Path) -> PoFile:
    text = read_text(path, _read_encoding(path))
    try:
        messages = read_po(io.StringIO(text, newline=None), abort_invalid=True)
    except PoFileError as error:
        cause = str(error).removesuffix(f" on {error.lineno}")  # Babel counts lines from 0
        raise LocaleError("file-broken", file=path, line=error.lineno + 1, why=cause) from error
    except ValueError as error:
        raise LocaleError("file-broken", file=path, line=1, why=error) from error
    if not _has_valid_plural_rule(messages):
        line_number = text.count("\n", 0, max(0, text.find("Plural-Forms"))) + 1
        raise LocaleError("file-plural", file=path, line=line_number, why=messages.plural_expr)
    return messages


def _read_encoding(path: Path) -> str:
    """Return the codec of the header's charset. Raise if it is unknown or does not match."""
    content = read_bytes(path)
    if not (match := CHARSET_PATTERN.search(content)):
        return "utf-8-sig"
    charset, line_number = match[1].decode(), content.count(b"\n", 0, match.start()) + 1
    error = LocaleError("file-charset", file=path, line=line_number, why=charset)
    try:
        if "é".encode(charset, "replace") == "é".encode():
            return "utf-8-sig"
    except LookupError:
        raise error from None
    # A single-byte charset decodes UTF-8 without an error, but to the wrong letters.
    if not content.isascii() and content.decode(errors="ignore").encode() == content:
        raise error
    return charset


def _has_valid_plural_rule(messages: PoFile) -> bool:
    try:
        indexes = set(map(c2py(messages.plural_expr), PLURAL_TEST_COUNTS))
    except ValueError, ArithmeticError:
        return False
    return indexes <= set(range(messages.num_plurals))


@cache
def load_english_messages() -> dict[str, Message]:
    messages = read_messages(ENGLISH_DIRECTORY / "messages.po")
    return {message.context: message for message in messages if message.context}


def get_plural_forms(text: MessageText) -> tuple[str, ...]:
    return (text or "",) if text is None or isinstance(text, str) else tuple(text)


def is_optional(source: Message) -> bool:
    return not source.flags.isdisjoint((OPTIONAL_FLAG, ENGLISH_ONLY_FLAG))


@cache
def group_english_messages() -> tuple[tuple[Message, ...], ...]:
    """Return the entries to translate, in groups that share one translation.

    Errors with the same English text form a group, whose required entries come first. Elsewhere
    the same text may need different translations, so each other entry is a group of one.
    """
    groups: dict[object, list[Message]] = {}
    for key, source in load_english_messages().items():
        if ENGLISH_ONLY_FLAG not in source.flags:
            group_key = (source.id,) if key.startswith(ERROR_KEY_PREFIX) else key
            groups.setdefault(group_key, []).append(source)
    return tuple(tuple(sorted(group, key=is_optional)) for group in groups.values())


def list_required_messages() -> list[Message]:
    return [source for source, *_ in group_english_messages() if not is_optional(source)]


def is_reworded(source: Message, translation: Message) -> bool:
    """Return whether the English text has changed since `translation` was written."""
    return get_plural_forms(translation.id) != get_plural_forms(source.id)


def find_translation_defect(
    source: Message, translation: Message | None, plural_count: int
) -> str | None:
    """Return why `translation` is unusable, as the suffix of a `check.*` key."""
    if translation is None or not any(strings := get_plural_forms(translation.string)):
        return "untranslated"
    if translation.fuzzy:
        return "stale"
    is_copy = strings == get_plural_forms(translation.id)
    if is_copy and len(WORD.findall(PLACEHOLDER.sub("", strings[0]))) > 1:
        return "untranslated"
    if len(strings) != (plural_count if source.pluralizable else 1) or not all(strings):
        return "plurals"
    if _find_placeholders(strings) != _find_placeholders(get_plural_forms(source.id)):
        return "stale" if is_reworded(source, translation) else "placeholders"
    return None


def _find_placeholders(strings: Sequence[str]) -> set[str]:
    return set(PLACEHOLDER.findall(" ".join(strings)))
