"""Word 4-grams, which detect repeated and copied phrases."""

from collections.abc import Collection, Sequence

NGRAM_SIZE = 4

type Ngram = tuple[str, ...]


def collect_ngrams(words: Sequence[str]) -> set[Ngram]:
    return set(zip(*(words[start:] for start in range(NGRAM_SIZE)), strict=False))


def count_words_outside_ngrams(words: Sequence[str], ngrams: Collection[Ngram]) -> int:
    covered_indexes = {
        index
        for start in range(len(words))
        if tuple(words[start : start + NGRAM_SIZE]) in ngrams
        for index in range(start, start + NGRAM_SIZE)
    }
    return len(words) - len(covered_indexes)
