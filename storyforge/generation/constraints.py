"""Sampling constraints and stop conditions. Each sees all of the text generated so far."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import lru_cache

from storyforge.generation.ngrams import NGRAM_SIZE, Ngram
from storyforge.inference.protocol import FORBIDDEN, MAX_LOGIT_BIAS
from storyforge.story.language import WORD, Vocabulary, normalize_case, split_words


@lru_cache(maxsize=256)
def _get_words(text: str) -> list[str]:
    """Cached, since every constraint of a request splits the same text."""
    return split_words(text)


def _forbid_unless(condition: object) -> float:
    return 0.0 if condition else FORBIDDEN


@dataclass(frozen=True)
class SentenceEnd:
    """Stops at the end of a sentence."""

    terminators: str

    def is_complete(self, text: str) -> bool:
        return text.rstrip().endswith(tuple(self.terminators))


@dataclass(frozen=True)
class SentenceEndOrCopy:
    """Also stops once the text starts to copy `source`, so that no token is spent on the rest."""

    sentence_end: SentenceEnd
    source: str
    conjunctions: Collection[str]
    trigger_word_count: int = 3

    def is_complete(self, text: str) -> bool:
        return self.sentence_end.is_complete(self.complete_copy(text))

    def complete_copy(self, text: str) -> str:
        """Append the rest of `source` if the last clause of `text` is its first words."""
        source_words, count = self.source.split(), self.trigger_word_count
        clause = text.rpartition(",")[2].lower().split()
        if clause[:1] and clause[0] in self.conjunctions:
            del clause[0]
        if clause != [word.lower() for word in source_words[:count]]:
            return text
        return " ".join((text, *source_words[count:]))


@dataclass(frozen=True)
class OpeningWordBias:
    """Favors the token that first makes `is_satisfied` true, among the first few words."""

    is_satisfied: Callable[[str], bool]
    bias: float
    word_count: int = 3

    def get_bias(self, text: str) -> float:
        if not (text[-1:].isalpha() and len(_get_words(text)) <= self.word_count):
            return 0.0
        head, _, last_word = text.rpartition(" ")
        return self.bias if self.is_satisfied(last_word) and not self.is_satisfied(head) else 0.0


@dataclass(frozen=True)
class SentenceShape:
    """Allows only words of `letters`, each after one space, then commas and one terminator."""

    letters: str
    terminators: str

    def get_bias(self, text: str) -> float:
        word = f" [{self.letters}][{self.letters}'-]*,?"
        terminator = f"(?<![',-])[{re.escape(self.terminators)}]\\s*"
        return _forbid_unless(re.fullmatch(f"(?:{word})+(?:{terminator})?", text))


@dataclass(frozen=True)
class KnownWords:
    """Allows only words of `vocabulary`, and capitals only in `names` or the first word."""

    vocabulary: Vocabulary
    names: Collection[str]
    # Denied a word, the model otherwise starts any known word that shares its first token.
    incomplete_word_bias: float = -1.0

    def get_bias(self, text: str) -> float:
        words = WORD.findall(text)
        if not words or not all(self._is_known(word, i) for i, word in enumerate(words[:-1])):
            return FORBIDDEN
        word, index = words[-1], len(words) - 1
        if self._is_known(word, index):
            return 0.0
        is_prefix = any(name.startswith(word) for name in self.names) or (
            self._has_valid_case(word, index) and self.vocabulary.has_prefix(word)
        )
        return self.incomplete_word_bias if is_prefix and text.endswith(word) else FORBIDDEN

    def _is_known(self, word: str, index: int) -> bool:
        if word.partition("'")[0] in self.names or word in self.names:
            return True
        return self._has_valid_case(word, index) and word in self.vocabulary

    @staticmethod
    def _has_valid_case(word: str, index: int) -> bool:
        rest = word[1:] if index == 0 else word
        return rest == rest.lower()


@dataclass(frozen=True)
class ForbiddenWords:
    """Also forbids a word as the start of a longer one, which would force the model to bend it."""

    words: Collection[str]

    def get_bias(self, text: str) -> float:
        return _forbid_unless(not any(word in self.words for word in _get_words(text)))


@dataclass(frozen=True)
class WordBias:
    words: Collection[str]
    bias: float

    def get_bias(self, text: str) -> float:
        words = _get_words(text)
        return self.bias if words and text[-1].isalpha() and words[-1] in self.words else 0.0


@dataclass(frozen=True)
class CapitalizedOpening:
    def get_bias(self, text: str) -> float:
        return _forbid_unless(not text.lstrip()[:1].islower())


@dataclass(frozen=True)
class FirstWordNotIn:
    words: Collection[str]

    def get_bias(self, text: str) -> float:
        return _forbid_unless(next(iter(_get_words(text)), "") not in self.words)


@dataclass(frozen=True)
class FirstWordIn:
    words: Collection[str]

    def get_bias(self, text: str) -> float:
        first_word, separator, _ = text.lstrip().partition(" ")
        if separator:
            return _forbid_unless(first_word in self.words)
        return _forbid_unless(any(word.startswith(first_word) for word in self.words))


@dataclass(frozen=True)
class CompleteEnding:
    """Forbids a terminator after too few words, or after a word that cannot end a sentence."""

    stop_condition: SentenceEnd
    dangling_words: Collection[str]
    min_word_count: int

    def get_bias(self, text: str) -> float:
        if not self.stop_condition.is_complete(text):
            return 0.0
        words = _get_words(text)
        if len(words) < self.min_word_count:
            return FORBIDDEN
        clitic = "".join(words[-1].partition("'")[1:])
        return _forbid_unless(not any(end in self.dangling_words for end in (words[-1], clitic)))


@dataclass(frozen=True)
class LengthPressure:
    """Favors the terminator more with each word past `target_word_count`.

    There is no hard limit here: a forced terminator would leave the sentence incomplete.
    """

    stop_condition: SentenceEnd
    target_word_count: int
    bias_per_word: float = 0.8

    def get_bias(self, text: str) -> float:
        if not self.stop_condition.is_complete(text):
            return 0.0
        excess_word_count = max(0, len(_get_words(text)) - self.target_word_count)
        return min(MAX_LOGIT_BIAS, excess_word_count * self.bias_per_word)


@dataclass(frozen=True)
class NoRepeatedWords:
    """Forbids a content word twice, except in a phrase such as "round and round"."""

    function_words: Collection[str]

    def get_bias(self, text: str) -> float:
        words = _get_words(text)
        return _forbid_unless(
            all(
                word in self.function_words or word not in words[: max(0, index - 2)]
                for index, word in enumerate(words)
            )
        )


@dataclass(frozen=True)
class PenalizedNgrams:
    ngrams: Collection[Ngram]
    bias: float

    def get_bias(self, text: str) -> float:
        ngram = tuple(_get_words(text)[-NGRAM_SIZE:])
        return self.bias if text[-1:].isalpha() and ngram in self.ngrams else 0.0


@dataclass(frozen=True)
class SingleWord:
    """Completes one lower-case word of `letters`. It is also its own stop condition."""

    letters: str

    def extract_word(self, text: str) -> str:
        match = re.fullmatch(rf"([{self.letters}]{{2,8}})[\W_]+", text)
        return match[1] if match and match[1].islower() else ""

    def is_complete(self, text: str) -> bool:
        return bool(self.extract_word(text))

    def get_bias(self, text: str) -> float:
        is_prefix = re.fullmatch(rf"[{self.letters}]{{1,8}}", text) and text.islower()
        return _forbid_unless(is_prefix or self.is_complete(text))


@dataclass(frozen=True)
class SingleLine:
    """Completes one line of words of `letters`. It is also its own stop condition."""

    letters: str

    @classmethod
    def create_for(cls, letters: str, *texts: str) -> SingleLine:
        """Also allow the letters of `texts`, such as those of a name from another language."""
        return cls(letters + "".join(sorted(set(filter(str.isalpha, "".join(texts))))))

    def extract_text(self, text: str) -> str:
        return text.strip().rstrip(".!") if self.is_complete(text) else ""

    def is_complete(self, text: str) -> bool:
        return text.endswith(("\n", ".", "!"))

    def get_bias(self, text: str) -> float:
        return _forbid_unless(re.fullmatch(rf"(?: [{self.letters}0-9'-]+,?)+[.!]?\n*", text))


@dataclass(frozen=True)
class OneOf:
    """Allows only one of `answers`. It is also its own stop condition."""

    answers: Collection[str]
    _prefixes: set[str] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        prefixes = {answer[:end] for answer in self.answers for end in range(1, len(answer) + 1)}
        object.__setattr__(self, "_prefixes", prefixes)

    def is_complete(self, text: str) -> bool:
        return normalize_case(text) in self.answers

    def get_bias(self, text: str) -> float:
        return _forbid_unless(normalize_case(text) in self._prefixes)
