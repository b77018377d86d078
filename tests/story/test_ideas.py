import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyforge.errors import InputError, LimitError
from storyforge.story.ideas import find_wish_opening, match_wish, normalize_typed_text


@pytest.mark.parametrize(
    ("wish", "expected_key", "expected_topic"),
    [
        ("to feel brave about spiders", "worry", "spiders"),
        ("to feel brave about thunder", "thunder", "thunder"),
        ("to feel brave about haircuts", "haircut", "haircuts"),
        ("to get a haircut", "haircut", "get a haircut"),
        ("to see a rainbow", "glimpse", "a rainbow"),
        ("to see a whale", "meet", "a whale"),
        ("to feel brave about baths", "bath", "baths"),
        ("to go to the moon", "visit", "the moon"),
        ("to go to sleep", "sleep", "go to sleep"),
        ("to learn to fly", "fly", "fly"),
        ("to learn to fly a kite", "learn", "fly a kite"),
        ("to make a new friend", "friend", "to make a new friend"),
        ("to make friends with a dragon", "meet", "a dragon"),
        ("to find a friend", "friend", "to find a friend"),
        ("to help the whale find her way", "any", "help the whale find her way"),
        ("win the race", "any", "win the race"),
    ],
)
def test_match_wish_selects_pattern_and_topic(catalog, wish, expected_key, expected_topic):
    wishes = catalog.patterns.wishes
    assert match_wish(wish, wishes) == (wishes[expected_key], expected_topic)


@given(st.text(st.characters(), max_size=30))
def test_normalize_typed_text_gives_short_printable_line_or_refuses(text):
    try:
        normalized = normalize_typed_text(text, 20)
    except InputError, LimitError:
        return
    assert 0 < len(normalized) <= 20
    assert normalized.isprintable()


def test_find_wish_opening_makes_fear_a_wish_to_be_brave(catalog):
    wishes = catalog.patterns.wishes
    assert find_wish_opening("a dinosaur SCARED of baths", wishes) == "to feel brave about"
    assert find_wish_opening("a dinosaur who loves baths", wishes) == ""
