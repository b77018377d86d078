from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from storyforge.inference.protocol import FORBIDDEN
from storyforge.inference.sampling import TOP_K, sample_token


@given(st.integers(0, 999), st.sets(st.integers(0, 99)))
def test_sample_token_never_returns_forbidden_token(seed, allowed_tokens):
    logits = np.random.default_rng(seed).normal(size=100).astype(np.float32)

    def get_bias(token):
        return 0.0 if token in allowed_tokens else FORBIDDEN

    sampled = sample_token(logits, get_bias, 0.7, Random(seed))

    assert sampled.token in allowed_tokens if sampled else len(allowed_tokens) <= 100 - TOP_K
