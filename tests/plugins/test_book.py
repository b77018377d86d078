from dataclasses import replace

import pytest

from storyforge.errors import LimitError
from storyforge.plugins.book import MAX_DEDICATION_LENGTH, build_book, normalize_dedication
from tests.plugins.support import create_story


def test_build_book_follows_finished_path_after_turning_back(catalog, story):
    book = build_book(replace(story, at="0"), catalog.get_text)

    assert [page.page.path for page in book.pages] == ["", "0", "00", "000"]
    assert (book.pages[0].choice.label, book.pages[-1].choice) == ("Nibs the goat", None)
    assert (book.is_finished, book.story.at, book.cover.name) == (True, "000", "fox-cover.svg")


def test_build_book_ends_unfinished_story_at_open_page(catalog, story):
    book = build_book(replace(story, at="0", finished_at=None, theme="../x"), catalog.get_text)

    assert (len(book.pages), book.is_finished, book.cover.name) == (2, False, "plain-cover.svg")


@pytest.mark.parametrize(
    ("language", "system_locale", "paper_size", "direction"),
    [
        ("en", "en_US.UTF-8", "Letter", "ltr"),
        ("en", "en_GB.UTF-8", "A4", "ltr"),
        ("pt_BR", "en_US.UTF-8", "A4", "ltr"),
        ("ar", "ar", "A4", "rtl"),
    ],
)
def test_build_book_selects_layout_by_locale(
    catalog, monkeypatch, language, system_locale, paper_size, direction
):
    monkeypatch.setenv("LC_PAPER", system_locale)

    book = build_book(create_story(language=language), catalog.get_text)

    assert (book.paper_size, book.text_direction) == (paper_size, direction)


def test_normalize_dedication_drops_bom_controls_and_blank_lines():
    assert normalize_dedication("\ufeffFor  Zoë\x00\r\n\r\n love\u200c ") == "For Zoë\nlove\u200c"


def test_normalize_dedication_refuses_overlong_text():
    with pytest.raises(LimitError, match="dedication-long"):
        normalize_dedication("a" * (MAX_DEDICATION_LENGTH + 1))
