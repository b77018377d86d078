"""Reads a locale's text and TOML files. Each error names the file, the line and the cause."""

import tomllib
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from storyforge.errors import LocaleError

MAX_FILE_MEGABYTES = 5

_get_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_MEGABYTES * 1_000_000:
            raise LocaleError("file-large", file=path, line=1, why=MAX_FILE_MEGABYTES)
        return path.read_bytes()
    except FileNotFoundError as error:
        raise LocaleError("file-missing", file=path, line=1) from error
    except OSError as error:
        raise LocaleError("file-not-text", file=path, line=1) from error


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    """Return the text in NFC, in which an accented letter is one word character."""
    try:
        return unicodedata.normalize("NFC", read_bytes(path).decode(encoding))
    except UnicodeDecodeError as error:
        line_number = error.object.count(b"\n", 0, error.start) + 1
        raise LocaleError("file-not-text", file=path, line=line_number) from error


def read_toml[T](path: Path, schema: type[T]) -> T:
    try:
        value: T = _get_adapter(schema).validate_python(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise LocaleError("file-broken", file=path, line=error.lineno, why=error) from error
    except ValidationError as error:
        first_error = error.errors()[0]
        cause = f"{'.'.join(map(str, first_error['loc']))}: {first_error['msg']}"
        line_number = find_line_number(path, first_error["input"])
        raise LocaleError("file-broken", file=path, line=line_number, why=cause) from error
    return value


def find_line_number(path: Path, value: object) -> int:
    """Return the line of `path` that holds `value`, or the first string nested in `value`."""
    while isinstance(value, dict | list | tuple) and value:
        value = next(iter(value.values() if isinstance(value, dict) else value))
    spellings = (str(value), str(value).replace('"', '\\"'))
    # messages.po may have another charset, but its keys are ASCII.
    text = unicodedata.normalize("NFC", read_bytes(path).decode(errors="replace"))
    lines = enumerate(text.split("\n"), 1)
    return next((number for number, line in lines if any(s in line for s in spellings)), 1)
