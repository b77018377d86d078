import math

import pytest

from storyforge.errors import UnfitTextError
from storyforge.generation.model_bundle import ModelBundle
from storyforge.inference.protocol import BatchResult, Completion
from storyforge.story.state import Setup
from tests.fake_model import FakeModel, wait_for_page
from tests.safety.fake_classifier import FakeClassifier

IDEA = "a dinosaur in a swamp"


class IdeaClassifier(FakeClassifier):
    def __init__(self, score):
        super().__init__()
        self.score = score

    def score_lines(self, lines):
        return [self.score * (line == IDEA) for line in lines]


class VerdictModel(FakeModel):
    def __init__(self, verdict):
        super().__init__()
        self.verdict = verdict

    def run_batch(self, requests):
        if requests[0].stop_condition.is_complete("safe"):
            return BatchResult({requests[0]: self.verdict}, 1)
        return super().run_batch(requests)


SAFE, UNSURE = Completion("safe"), Completion("safe", mean_log_probability=math.log(0.5))


@pytest.fixture
def start_story(make_service):
    def start(score, verdict):
        bundle = ModelBundle(VerdictModel(verdict), IdeaClassifier(score))
        service = make_service(load=lambda _: bundle, prefetch=False)
        return wait_for_page(service, service.start_own_story(IDEA, Setup(), seed=1))

    return start


@pytest.mark.parametrize(("score", "verdict"), [(0.01, UNSURE), (0.3, SAFE)])
def test_idea_passes_if_guard_has_no_doubt_or_model_agrees(start_story, score, verdict):
    assert start_story(score, verdict).story.idea == IDEA


@pytest.mark.parametrize(("score", "verdict"), [(0.3, UNSURE), (0.3, Completion("")), (0.9, SAFE)])
def test_idea_is_refused_if_guard_or_model_objects(start_story, score, verdict):
    with pytest.raises(UnfitTextError):
        start_story(score, verdict)
