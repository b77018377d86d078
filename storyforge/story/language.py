"""A locale's language data: its grammar, vocabulary and guard rules."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from storyforge.story.kit import Gender

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def normalize_case(text: str) -> str:
    """Return the form in which text is compared: case-folded, straight quotes, single spaces."""
    normalized = unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES)
    return " ".join(normalized.casefold().split())


def split_words(text: str) -> list[str]:
    return WORD.findall(normalize_case(text))


@dataclass(frozen=True, slots=True)
class GuardRules:
    """guard.toml, whose comments describe each field."""

    sets: dict[str, tuple[str, ...]]
    harmless: tuple[str, ...]
    block: dict[str, tuple[str, ...]]
    must_block: tuple[str, ...]
    must_pass: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class WordList:
    """words.toml, whose comments describe each field."""

    words: dict[str, str]
    endings: tuple[tuple[str, str], ...] = ()
    never: str = ""

    def expand_forms(self) -> set[str]:
        base_words = normalize_case(" ".join(self.words.values())).split()
        inflected_words = {
            word.removesuffix(old_suffix) + new_suffix
            for old_suffix, new_suffix in self.endings
            for word in base_words
            if word.endswith(old_suffix)
        }
        return inflected_words.union(base_words).difference(normalize_case(self.never).split())


class Vocabulary:
    """The only words that a model may use. Look-ups ignore case."""

    def __init__(self, words: Iterable[str], base: Vocabulary | None = None) -> None:
        self._sorted_words, self._base = sorted(set(words)), base

    def __contains__(self, word: str) -> bool:
        normalized = normalize_case(word)
        return normalized in self._find_ceilings(normalized)

    def has_prefix(self, prefix: str) -> bool:
        normalized = normalize_case(prefix)
        return any(word.startswith(normalized) for word in self._find_ceilings(normalized))

    def extend_with(self, words: Iterable[str]) -> Vocabulary:
        """Return a vocabulary that also has `words`, without sorting this one again."""
        return Vocabulary(words, self)

    def _find_ceilings(self, word: str) -> list[str]:
        """Return the first word that sorts at or after `word`, here and in the base."""
        index = bisect_left(self._sorted_words, word)
        ceilings = self._sorted_words[index : index + 1]
        return ceilings + self._base._find_ceilings(word) if self._base else ceilings


@dataclass(frozen=True, slots=True)
class Grammar:
    """language.toml, whose comments describe each field."""

    letters: str
    pronouns: dict[Gender, tuple[str, ...]]
    small_words: frozenset[str]
    spare_ideas: tuple[str, ...]
    sentence_ends: str = ".!"
    name_initials: str = ""
    least_context: int = 1024
    joiners: frozenset[str] = frozenset()
    coordinators: frozenset[str] = frozenset()
    cannot_end: frozenset[str] = frozenset()
    never_written: frozenset[str] = frozenset()
    never_in_choices: frozenset[str] = frozenset()
    never_in_premise: frozenset[str] = frozenset()
    never_in_world: frozenset[str] = frozenset()
    stray_words: frozenset[str] = frozenset()
    never_first: frozenset[str] = frozenset()
    tired_words: frozenset[str] = frozenset()
    model: str = ""

    @property
    def genders_by_subject(self) -> dict[str, Gender]:
        return {pronouns[0]: gender for gender, pronouns in self.pronouns.items()}
