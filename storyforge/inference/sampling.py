"""Samples the next token under a request's constraints."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from storyforge.inference.protocol import FORBIDDEN, MAX_LOGIT_BIAS

TOP_K = 96
MIN_P = 0.1


@dataclass(frozen=True, slots=True)
class SampledToken:
    token: int
    log_probability: float  # before any bias


def sample_token(
    logits: NDArray[np.float32], get_bias: Callable[[int], float], temperature: float, rng: Random
) -> SampledToken | None:
    """Return None if `get_bias` forbids all of the TOP_K tokens."""
    top_tokens = np.argpartition(logits, -TOP_K)[-TOP_K:]
    ranking = sorted(zip(logits[top_tokens].tolist(), top_tokens.tolist(), strict=True))[::-1]
    scores: dict[int, float] = {}
    min_score = FORBIDDEN
    for logit, token in ranking:
        # Constraints are slow Python code, so skip tokens that no bias could make eligible.
        if logit + MAX_LOGIT_BIAS < min_score:
            break
        if (score := logit + get_bias(token)) > FORBIDDEN:
            scores[token] = score
            min_score = max(min_score, score + math.log(MIN_P))
    if not scores:
        return None
    eligible = [token for token, score in scores.items() if score >= min_score]
    weights = [math.exp((scores[token] - min_score) / temperature) for token in eligible]
    [token] = rng.choices(eligible, weights)
    max_logit = ranking[0][0]
    normalizer = math.log(sum(math.exp(logit - max_logit) for logit, _ in ranking))
    return SampledToken(token, float(logits[token]) - max_logit - normalizer)
