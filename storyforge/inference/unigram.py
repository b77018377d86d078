"""The sentence encoder's unigram tokenizer.

llama.cpp's own takes 127 MB for this vocabulary, which is four times as much.
"""

import unicodedata
from array import array
from collections.abc import Iterable

START_TOKEN_ID = 0
END_TOKEN_ID = 2
UNKNOWN_TOKEN_ID = 3
UNKNOWN_TOKEN_SCORE = -30.0
MAX_PIECE_LENGTH = 16
WORD_PREFIX = "▁"


class UnigramTokenizer:
    def __init__(self, entries: Iterable[str]) -> None:
        """Each entry is a piece, a space and its log probability, in order of token id."""
        self._token_ids: dict[str, int] = {}
        self._scores = array("f")
        for token_id, entry in enumerate(entries):
            piece, _, score = entry.rpartition(" ")
            self._scores.append(float(score))
            # Control tokens are left out, so that "</s>" in the input is ordinary text.
            if token_id > UNKNOWN_TOKEN_ID:
                self._token_ids[piece] = token_id
        self._scores[UNKNOWN_TOKEN_ID] = UNKNOWN_TOKEN_SCORE

    def tokenize_text(self, text: str) -> list[int]:
        """Return the token ids of `text`, without the start and end tokens."""
        words = unicodedata.normalize("NFKC", text).split()
        return [token_id for word in words for token_id in self._segment_word(WORD_PREFIX + word)]

    def _segment_word(self, word: str) -> list[int]:
        """Find the most probable segmentation with the Viterbi algorithm."""
        best_paths: list[tuple[float, list[int]]] = [(0.0, [])]
        for end in range(1, len(word) + 1):
            candidates = [(end - 1, UNKNOWN_TOKEN_ID)] + [
                (start, token_id)
                for start in range(max(0, end - MAX_PIECE_LENGTH), end)
                if (token_id := self._token_ids.get(word[start:end]))
            ]
            score, start, token_id = max(
                (best_paths[start][0] + self._scores[token_id], start, token_id)
                for start, token_id in candidates
            )
            best_paths.append((score, [*best_paths[start][1], token_id]))
        return best_paths[-1][1]
