"""Builds the `Book` that an exporter receives, without its media."""

from dataclasses import replace
from itertools import zip_longest

from babel import Locale, UnknownLocaleError, default_locale
from babel.core import get_global, parse_locale

from storyforge.errors import LimitError
from storyforge.hooks import Book, BookPage, TextLookup
from storyforge.paths import ASSETS_DIRECTORY
from storyforge.story.plan import get_title
from storyforge.story.state import Story

MAX_DEDICATION_LENGTH = 300
# CLDR's paperSize data, which Babel does not expose.
LETTER_TERRITORIES = frozenset("BZ CA CL CO CR GT MX NI PA PH PR SV US VE".split())  # noqa: SIM905


def build_book(story: Story, get_text: TextLookup, dedication: str = "") -> Book:
    """Follow the path to the ending reached last, or to the open page if there is none."""
    path = story.at if story.finished_at is None else story.finished_at
    pages = [*story.pages_before(path), story.page(path)]
    pairs = zip_longest(pages, story.get_choices_taken(path))
    covers = {file.name: file for file in (ASSETS_DIRECTORY / "themes").iterdir()}
    is_right_to_left = _parse_locale(story.language).text_direction == "rtl"
    return Book(
        story=replace(story, at=path),
        title=get_title(story),
        pages=tuple(BookPage(page, choice) for page, choice in pairs),
        get_text=get_text,
        dedication=normalize_dedication(dedication),
        cover=covers.get(f"{story.theme}-cover.svg", covers["plain-cover.svg"]),
        is_finished=story.is_final_path(path),
        text_direction="rtl" if is_right_to_left else "ltr",
        paper_size="Letter" if _get_territory(story.language) in LETTER_TERRITORIES else "A4",
    )


def normalize_dedication(text: str) -> str:
    """Collapse spaces, and drop blank lines and the characters that XML cannot hold."""
    if len(text) > MAX_DEDICATION_LENGTH:
        raise LimitError("dedication-long", most=MAX_DEDICATION_LENGTH)
    lines = (" ".join(line.split()) for line in text.splitlines())
    cleaned = ("".join(filter(_is_text_character, line)).strip() for line in lines)
    return "\n".join(filter(None, cleaned))


def _is_text_character(character: str) -> bool:
    return character.isprintable() or character in "\u200c\u200d"  # joiners are part of spelling


def _parse_locale(language: str) -> Locale:
    try:
        return Locale.parse(language)
    except ValueError, UnknownLocaleError:
        return Locale("en")


def _get_territory(language: str) -> str | None:
    """Prefer the language's own territory, then the system's, then the language's likeliest."""
    locale = _parse_locale(language)
    if locale.territory:
        return locale.territory
    system_territory = _parse_locale(default_locale("LC_PAPER") or "en").territory
    likely_locale = get_global("likely_subtags").get(locale.language, "und")
    return system_territory or parse_locale(likely_locale)[1]
