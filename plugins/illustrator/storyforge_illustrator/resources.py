"""Loads the package's data files, and classifies subject keys."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE_DIRECTORY = Path(__file__).parent
VARIATION_SELECTOR = "\ufe0f"
HERO_KEY = "hero"


@cache
def load_table(name: str) -> dict[str, Any]:
    return tomllib.loads((PACKAGE_DIRECTORY / "data" / f"{name}.toml").read_text("utf-8-sig"))


@cache
def find_language_table(directory: str, language: str) -> dict[str, Any]:
    """Return the table for a locale code such as "pt_BR", or for its language, or an empty one."""
    available = {path.stem for path in (PACKAGE_DIRECTORY / "data" / directory).glob("*.toml")}
    codes = [code for code in (language, language.partition("_")[0]) if code in available]
    return load_table(f"{directory}/{codes[0]}") if codes else {}


def invert_table(table: dict[str, str]) -> dict[str, str]:
    """Map each whitespace-separated word of a value to that value's key."""
    return {word: key for key, words in table.items() for word in words.split()}


def normalize_emoji(emoji: str) -> str:
    return emoji.replace(VARIATION_SELECTOR, "")


def resolve_key(emoji: str) -> str:
    """Return the character, sprite id or emoji that is drawn for `emoji`."""
    return _load_aliases().get(normalize_emoji(emoji), normalize_emoji(emoji))


def has_trait(key: str, trait: str) -> bool:
    return key in _load_trait(trait)


def is_character(key: str) -> bool:
    return key in load_table("characters")


def is_role(key: str) -> bool:
    return key in load_table("subjects")["roles"]


def is_motif(key: str) -> bool:
    return key in load_table("subjects")["motifs"]


def is_creature(key: str) -> bool:
    return is_character(key) or has_trait(key, "creature")


def is_actor(key: str) -> bool:
    return key == HERO_KEY or is_role(key) or is_creature(key)


def is_animate(key: str) -> bool:
    return is_actor(key) or has_trait(key, "animate")


@cache
def _load_aliases() -> dict[str, str]:
    return invert_table(load_table("subjects")["aliases"])


@cache
def _load_trait(trait: str) -> frozenset[str]:
    return frozenset(load_table("subjects")["traits"][trait].split())
