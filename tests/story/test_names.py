import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyforge.errors import InvalidNameError
from storyforge.story.names import MAX_NAME_LENGTH, NAME_PUNCTUATION, normalize_name

MARKUP_CHARACTERS = '<>{}[]~$&"`\\/|:*?%#\0\n\N{RIGHT-TO-LEFT OVERRIDE}'


@pytest.mark.parametrize(
    "name",
    [
        *("Gal·la", "A.J.", "マリー・アン", "Zoë", "Anne-Marie", "D’Arcy", "O'Neil", "McKay"),
        *("St. John", "Sam, Jr.", "ʻIolana", "'Alohi", "Nguyễn Thị", "李小龍", "阿依·古丽"),
        *("ג׳ורג׳", "علی\N{ZERO WIDTH NON-JOINER}رضا", "लक्ष्मी", "བསྟན་འཛིན", "ნინო", "A" * 24),
    ],
)
def test_normalize_name_keeps_real_name(name):
    assert normalize_name(name) == name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  mary \r\n ann ", "Mary Ann"),
        ("gal·la", "Gal·la"),
        ("a.j.", "A.J."),
        ("o'neil-smith", "O'Neil-Smith"),
        ("Zoe\N{COMBINING DIAERESIS}", "Zoë"),
        ("\ufeffMia\u200f", "Mia"),
        (" ", ""),
    ],
)
def test_normalize_name_normalizes_spacing_case_and_composition(text, expected):
    assert normalize_name(text) == expected


@pytest.mark.parametrize(
    "text",
    ["<b>Zoë</b>", "{hero}", "${1+1}", "a\\u b", "../x", "<|im_end|>", "a~b", "-", "'", "a..b"],
)
def test_normalize_name_rejects_markup(text):
    with pytest.raises(InvalidNameError, match="name-not-letters"):
        normalize_name(text)


@pytest.mark.parametrize("length", [MAX_NAME_LENGTH + 1, 1_000_000])
def test_normalize_name_rejects_long_input(length):
    with pytest.raises(InvalidNameError, match="name-long"):
        normalize_name("a" * length)


@given(
    st.text(
        st.characters(categories=["L", "M"])
        | st.sampled_from(sorted(NAME_PUNCTUATION) + list(MARKUP_CHARACTERS)),
        max_size=8,
    )
)
def test_normalize_name_is_idempotent_and_returns_no_markup(text):
    name = ""
    with contextlib.suppress(InvalidNameError):
        name = normalize_name(f"a{text}")

    assert normalize_name(name) == name
    assert set(name).isdisjoint(MARKUP_CHARACTERS)
