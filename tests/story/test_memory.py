from types import SimpleNamespace

import pytest

from storyforge.story.memory import select_ending
from storyforge.story.state import Fact


@pytest.mark.parametrize(
    ("approaches", "expected"),
    [
        (["bold", "bold", "bold", "clever"], "bold"),
        (["bold", "bold", "clever"], "clever"),  # the last choice counts twice and wins a tie
        (["", "playful", ""], "playful"),
        (["", "unknown"], "together"),
    ],
)
def test_select_ending_returns_most_frequent_approach(approaches, expected):
    endings = dict.fromkeys(("together", "clever", "playful", "bold"), ())
    facts = [Fact("deed", "", approach) for approach in approaches]
    story = SimpleNamespace(plan=SimpleNamespace(endings=endings), get_facts=lambda _: facts)
    assert select_ending(story, "") == expected
