"""Finds and parses the authored direction of a scene. docs/illustrator.md has the syntax."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from storyforge_illustrator.characters import POSES
from storyforge_illustrator.mentions import Mention, is_drawable
from storyforge_illustrator.relations import RELATIONS
from storyforge_illustrator.resources import HERO_KEY, find_language_table, load_table

TOPIC_KEY = "topic"
SLOT_KEYS = ("$1", "$2")
PLACEHOLDER_KEYS = (HERO_KEY, TOPIC_KEY, *SLOT_KEYS)
CONNECTORS = (*RELATIONS, "with", "wearing")
THOUGHT_PREFIX = "imagined "
CONFETTI_KEY = "confetti"


@dataclass(frozen=True, slots=True)
class Direction:
    """An empty `terrain`, `sky` or `landmarks` keeps that of the page's setting."""

    hero: Mention
    subjects: tuple[Mention, ...] = ()
    thought: Mention | None = None
    terrain: str = ""
    sky: str = ""
    landmarks: tuple[str, ...] = ()
    has_confetti: bool = False


def load_directions(language: str) -> dict[str, str]:
    """Map a phrase of each directed scene's text to its unparsed direction."""
    return find_language_table("directions", language)


def find_direction(text: str, language: str) -> Direction | None:
    """Return the direction of the last scene in `text`, since a first page may have two."""
    directions = load_directions(language)
    phrases = [phrase for phrase in directions if phrase in text]
    return parse_direction(directions[max(phrases, key=text.find)]) if phrases else None


def parse_direction(source: str) -> Direction:
    """Raise ValueError if `source` has an unknown word."""
    cast, _, options = source.partition(";")
    hero, *others = (part.strip() for part in cast.split(","))
    direction = Direction(_parse_figure(hero.split()))
    for part in others:
        figure = _parse_figure(part.removeprefix(THOUGHT_PREFIX).split())
        if part.startswith(THOUGHT_PREFIX):
            direction = replace(direction, thought=figure)
        else:
            direction = replace(direction, subjects=(*direction.subjects, figure))
    for word in options.split():
        direction = _apply_option(direction, word)
    return direction


def _apply_option(direction: Direction, word: str) -> Direction:
    backdrops = load_table("backdrops")
    if word in backdrops["terrains"]:
        return replace(direction, terrain=word)
    if word in backdrops["skies"]:
        return replace(direction, sky=word)
    if word == CONFETTI_KEY:
        return replace(direction, has_confetti=True)
    if not is_drawable(word):
        raise ValueError(f"option {word!r} is not a terrain, a sky or a sprite")
    return replace(direction, landmarks=(*direction.landmarks, word))


def _parse_figure(words: Sequence[str]) -> Mention:
    """All words after a relation describe the support, which may have its own support."""
    figure, index = _parse_noun(words, 0)
    while index < len(words):
        connector = words[index]
        if connector in RELATIONS:
            return replace(figure, relation=connector, support=_parse_figure(words[index + 1 :]))
        item, index = _parse_noun(words, index + 1)
        if connector == "with":
            figure = replace(figure, held=item)
        else:
            figure = replace(figure, worn=(*figure.worn, item))
    return figure


def _parse_noun(words: Sequence[str], index: int) -> tuple[Mention, int]:
    """Return the key at `index` with its attributes, and the index of the next connector."""
    key = words[index]
    if key not in PLACEHOLDER_KEYS and not is_drawable(key):
        raise ValueError(f"key {key!r} is not a character or a sprite")
    mention, index = Mention(key), index + 1
    while index < len(words) and words[index] not in CONNECTORS:
        mention, index = _apply_attribute(mention, words[index]), index + 1
    return mention, index


def _apply_attribute(mention: Mention, word: str) -> Mention:
    attributes = load_table("attributes")
    if word.isdigit():
        return replace(mention, count=int(word))
    if word in attributes["moods"]:
        return replace(mention, mood=word, is_asleep=word == "asleep")
    if word in POSES:
        return replace(mention, pose=word)
    if word in attributes["colors"]:
        return replace(mention, color=attributes["colors"][word])
    if word in attributes["scales"]:
        return replace(mention, scale=attributes["scales"][word])
    if word in attributes["costumes"]:
        return replace(mention, accessories=(*mention.accessories, word))
    if word in attributes["overlays"] or word in attributes["rotations"]:
        return replace(mention, states=(*mention.states, word))
    if word == "flying":
        return replace(mention, is_airborne=True)
    if word == "heap":
        return replace(mention, is_heap=True)
    raise ValueError(f"attribute {word!r} of {mention.key!r} is unknown")
