"""Loads a language's cue words from data/cues/. A language without a file has no cues."""

import re
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any

from storyforge_illustrator.resources import find_language_table, invert_table

NEVER_MATCHES = "(?!)"


@dataclass(frozen=True, slots=True)
class Cues:
    """Patterns are regular expressions. Word tables map a word to its value."""

    absent: list[str] = field(default_factory=list)
    missing: str = NEVER_MATCHES
    thing_pronoun: str = NEVER_MATCHES
    actor_pronoun: str = NEVER_MATCHES
    naming: list[str] = field(default_factory=list)
    helping_wish: str = NEVER_MATCHES
    speech: str = NEVER_MATCHES
    resting: str = NEVER_MATCHES
    invitation: str = NEVER_MATCHES
    habit: str = NEVER_MATCHES
    before_verb: str = NEVER_MATCHES
    after_modifier: str = NEVER_MATCHES
    phrase_start: str = NEVER_MATCHES
    heap: str = NEVER_MATCHES
    distant_wish: str = NEVER_MATCHES
    feared_wish: str = NEVER_MATCHES
    outing_wish: str = NEVER_MATCHES
    travel_wish: str = NEVER_MATCHES
    caped_wish: str = NEVER_MATCHES
    winged_wish: str = NEVER_MATCHES
    plural_quantifier: str = NEVER_MATCHES
    possessive: str = NEVER_MATCHES
    asleep: str = NEVER_MATCHES
    awake: str = NEVER_MATCHES
    airborne: str = NEVER_MATCHES
    determiner: str = NEVER_MATCHES
    modifier_boundary: str = NEVER_MATCHES
    clause_boundary: str = NEVER_MATCHES
    filler: str = NEVER_MATCHES
    attachment: str = NEVER_MATCHES
    governor: str = NEVER_MATCHES
    ground_phrase: str = NEVER_MATCHES
    position: str = NEVER_MATCHES
    fronted_position: str = NEVER_MATCHES
    noun_phrase_end: str = NEVER_MATCHES
    on_top: str = NEVER_MATCHES
    vanishing: str = NEVER_MATCHES
    hovering: str = NEVER_MATCHES
    clothing: str = NEVER_MATCHES
    solitude: str = NEVER_MATCHES
    neutral_modifiers: frozenset[str] = frozenset()
    creature_modifiers: frozenset[str] = frozenset()
    age_modifiers: frozenset[str] = frozenset()
    predicates: frozenset[str] = frozenset()
    actor_predicates: frozenset[str] = frozenset()
    governors: frozenset[str] = frozenset()
    verb_homographs: frozenset[str] = frozenset()
    irregular_plurals: frozenset[str] = frozenset()
    goals: frozenset[str] = frozenset()
    plural_suffixes: list[str] = field(default_factory=list)
    lasting_skies: dict[str, str] = field(default_factory=dict)
    skies: dict[str, str] = field(default_factory=dict)
    weather: dict[str, str] = field(default_factory=dict)
    areas: dict[str, str] = field(default_factory=dict)
    moods: dict[str, str] = field(default_factory=dict)
    terrains: dict[str, str] = field(default_factory=dict)
    rooms: dict[str, str] = field(default_factory=dict)
    opening_rooms: dict[str, str] = field(default_factory=dict)
    poses: dict[str, str] = field(default_factory=dict)
    interiors: dict[str, str] = field(default_factory=dict)
    efforts: dict[str, str] = field(default_factory=dict)
    motifs: dict[str, str] = field(default_factory=dict)
    prepositions: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    compounds: dict[str, str] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    costumes: dict[str, str] = field(default_factory=dict)
    variants: list[dict[str, Any]] = field(default_factory=list)
    colors: dict[str, str] = field(default_factory=dict)
    scales: dict[str, str] = field(default_factory=dict)
    counts: dict[str, str] = field(default_factory=dict)
    nouns: dict[str, str] = field(default_factory=dict)


@cache
def load_cues(language: str) -> Cues:
    """Return the cues for a locale code such as "pt_BR", or else those of its language."""
    table = dict(find_language_table("cues", language))
    for name in ("colors", "scales", "counts", "nouns", "kinds", "costumes"):
        table[name] = invert_table(table.get(name, {}))
    for name in (item.name for item in fields(Cues) if item.default == frozenset()):
        table[name] = frozenset(table.get(name, "").split())
    return Cues(**table)


def has_match(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def find_cue(patterns: dict[str, str], text: str) -> str:
    """Return the key of the first pattern that matches `text`, or ""."""
    return next((key for key, pattern in patterns.items() if has_match(pattern, text)), "")


def has_terrain_destination(cues: Cues, wish: str) -> bool:
    """Return True if `wish` is to visit what a backdrop shows, such as the moon."""
    return has_match(cues.travel_wish, wish) and bool(find_cue(cues.terrains, wish))


def mask_absent(cues: Cues, sentence: str) -> str:
    """Speech goes first, so that a denial inside it does not hide the speaker."""
    return _mask_spans(cues.absent, _mask_spans([cues.speech], sentence))


def mask_ground_phrases(cues: Cues, sentence: str) -> str:
    """Mask the positions that any standing figure is in: "on the path", "in the garden"."""

    def mask_phrase(match: re.Match[str]) -> str:
        is_modifier = has_match(cues.after_modifier, sentence[match.end() :])  # "the garden wall"
        return match[0] if is_modifier else " " * len(match[0])

    return re.sub(cues.ground_phrase, mask_phrase, sentence, flags=re.IGNORECASE)


def _mask_spans(patterns: list[str], sentence: str) -> str:
    """Replace each match in `sentence` with spaces, so that character offsets are unchanged."""
    masked = list(sentence)
    for pattern in patterns:
        for match in re.finditer(pattern, sentence, re.IGNORECASE):
            masked[match.start() : match.end()] = " " * len(match[0])
    return "".join(masked)
