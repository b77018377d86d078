"""The interface between generation and a language model backend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

FORBIDDEN = float("-inf")
MAX_LOGIT_BIAS = 4.0


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


class Constraint(Protocol):
    """A sampling constraint over the generated text. The end of a turn appears as a newline."""

    def get_bias(self, text: str) -> float:
        """Return the bias for the token that yields `text`: FORBIDDEN up to MAX_LOGIT_BIAS."""


class StopCondition(Protocol):
    def is_complete(self, text: str) -> bool: ...


@dataclass(frozen=True, eq=False)
class GenerationRequest:
    """Continues `prefix`, the start of the assistant's turn. Compared by identity.

    A backend may cache all but the last of `messages` on disk, so those hold no user's text.
    """

    messages: tuple[Message, ...]
    prefix: str
    constraints: tuple[Constraint, ...]
    stop_condition: StopCondition
    seed: int
    max_tokens: int
    temperature: float
    is_optional: bool = False  # the job accepts an empty completion, which saves the inference

    def get_bias(self, text: str) -> float:
        total_bias = 0.0
        for constraint in self.constraints:
            if (total_bias := total_bias + constraint.get_bias(text)) == FORBIDDEN:
                break
        return min(total_bias, MAX_LOGIT_BIAS)


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    # Unbiased log-probabilities. A low minimum means that a constraint forced a token.
    min_log_probability: float = 0.0
    mean_log_probability: float = 0.0


@dataclass(frozen=True, slots=True)
class BatchResult:
    completions: dict[GenerationRequest, Completion]
    token_count: int


class LanguageModel(Protocol):
    def run_batch(self, requests: Sequence[GenerationRequest]) -> BatchResult:
        """Decode one small batch, earlier requests first, and return the requests it completed.

        A request that is omitted from a call is paused, and resumes when it is passed again.
        """

    def close(self) -> None: ...
