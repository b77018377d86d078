"""The interface between the guard and its semantic layer."""

from collections.abc import Sequence
from typing import Protocol


class SafetyClassifier(Protocol):
    def score_lines(self, lines: Sequence[str]) -> list[float]:
        """Return, for each line, the probability that it is unsafe for a child of four."""

    def close(self) -> None: ...
