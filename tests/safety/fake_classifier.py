"""A SafetyClassifier that needs no model."""

from collections.abc import Iterable, Sequence

DEFAULT_UNSAFE_PHRASES = ("sank to the bottom", "window ledge", "smashed the sheep")


class FakeClassifier:
    """Scores 1.0 for a line that contains one of `unsafe_phrases`, and 0.0 for any other."""

    def __init__(self, unsafe_phrases: Iterable[str] = DEFAULT_UNSAFE_PHRASES) -> None:
        self.unsafe_phrases = list(unsafe_phrases)
        self.scored_lines: list[str] = []
        self.is_closed = False

    def score_lines(self, lines: Sequence[str]) -> list[float]:
        self.scored_lines += lines
        return [
            float(any(phrase.casefold() in line.casefold() for phrase in self.unsafe_phrases))
            for line in lines
        ]

    def close(self) -> None:
        self.is_closed = True
