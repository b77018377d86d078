import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from storyforge_illustrator import illustrate
from storyforge_illustrator.cues import load_cues
from storyforge_illustrator.figures import add_support, draw_mention
from storyforge_illustrator.mentions import Mention
from storyforge_illustrator.resources import load_table
from storyforge_illustrator.sprites import get_sprite

from storyforge.hooks import Choice, Subject
from storyforge.story.state import Fact
from tests.plugins.illustrator.support import make_arguments

# No filter, mask, image or text: a PDF keeps all of these as vectors, and none needs a font.
ALLOWED_TAGS = {"svg", "metadata", "g", "path", "rect", "circle", "ellipse", "defs", "clipPath"}
ALLOWED_TAGS |= {"linearGradient", "radialGradient", "stop", "pattern"}
LINKS = [
    " and ",
    " sat on a ",
    " hid in a ",
    " with a ",
    " wearing a ",
    " under a ",
    " stood behind a ",
    " hung from a ",
    ", a pile of ",
]
WISHES = [
    "",
    "to learn to fly",
    "to visit the moon",
    "to feel safe in the dark",
    "to help a pig",
    "to feel brave in the water",
]
OTHER_WORDS = [
    "red",
    "two",
    "giant",
    "asleep",
    "flew",
    "dreamed",
    "Robin",
    "that night",
    '"',
    "<b>",
]
words = st.sampled_from(sorted(load_cues("en").nouns)) | st.sampled_from(OTHER_WORDS)
sentences = st.builds(str.join, st.sampled_from(LINKS), st.lists(words, max_size=6)) | st.text(
    max_size=20
)
emoji = st.sampled_from(["", "🐟", "🦒", "🌙", "🍎", "🪸", "🐾", "🧜‍♀️", "x", "../", "head"])


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    lines=st.tuples(sentences, sentences),
    theme=st.sampled_from([*load_table("backdrops")["themes"], "own"]),
    wish=st.sampled_from(WISHES),
    kind=words,
    emojis=st.tuples(emoji, emoji, emoji),
    is_final=st.booleans(),
)
def test_illustrate_returns_plain_svg_for_any_page(lines, theme, wish, kind, emojis, is_final):
    arguments = make_arguments(
        lines[0],
        outcome=lines[1:],
        theme=theme,
        wish=wish,
        topic=kind,
        hero_kind=kind,
        hero_emoji=emojis[0],
        cast=(Subject("companion", "Pip", emojis[1]),),
        place=Subject("option", "there", emojis[2]),
        choice=Choice("", "", Fact("deed", "")),
        is_at_place=True,
        is_final=is_final,
    )

    file = illustrate(seed=1, **arguments)

    root = ElementTree.fromstring(file.data)
    assert root.get("viewBox") == "0 0 640 320"
    assert {element.tag.partition("}")[2] for element in root.iter()} <= ALLOWED_TAGS
    assert b"currentColor" not in file.data
    assert b"href" not in file.data
    ids = {element.get("id") for element in root.iter()}
    assert set(re.findall(r"url\(#([\w-]+)\)", file.data.decode())) <= ids


def test_illustrate_is_deterministic_for_a_seed():
    arguments = make_arguments("A giraffe came by.")

    first, second, other = (illustrate(seed=seed, **arguments) for seed in (1, 1, 2))

    assert first == second != other
    assert b"CC BY 4.0" in first.data


@pytest.mark.parametrize(
    ("key", "surface", "expected"),
    [
        ("fish", "land", "ripple"),
        ("sheep", "seabed", "air-bubble"),
        ("sheep", "water", "dinghy"),
        ("🍎", "water", "raft"),
    ],
)
def test_add_support_matches_subject_and_surface(key, surface, expected):
    support = get_sprite(expected)

    figure = add_support(get_sprite(key), key, surface)

    assert support.markup.replace("currentColor", support.color) in figure.markup


@pytest.mark.parametrize("count", [1, 2, 6, 9, 12])
def test_draw_mention_draws_exact_count(count):
    sprite = draw_mention(Mention("snail", count=count))

    assert sprite.markup.count(get_sprite("snail").markup) == count


@pytest.mark.parametrize("key", ["sheep", "tortoise", "duck", "pig"])
def test_draw_mention_closes_eyes_of_sleeper(key):
    markup = draw_mention(Mention(key, is_asleep=True)).markup

    assert any(get_sprite(eyes).markup in markup for eyes in ("eyes-asleep", "eye-asleep"))


@pytest.mark.parametrize("key", ["dragon", "boot", "🍎"])
def test_draw_mention_applies_color(key):
    assert draw_mention(Mention(key, color="#5b8fc9")) != draw_mention(Mention(key))
