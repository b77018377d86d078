"""Removes differences of case, spacing and invisible characters that carry no meaning."""

import unicodedata

from storyforge.story.language import normalize_case


def remove_invisible_characters(text: str) -> str:
    """Remove format characters, such as a zero-width space that would split a blocked word."""
    return "".join(character for character in text if unicodedata.category(character) != "Cf")


def normalize_text(text: str) -> str:
    return normalize_case(remove_invisible_characters(text))
