import pytest

from storyforge import autoplay
from storyforge.errors import GenerationError
from storyforge.generation import scheduler
from storyforge.story.state import Setup
from tests.fake_model import FakeModel, complete_validly, create_bundle, play_to_path, wait_for_page

SETUP = Setup(name="Zoë", gender="she")


def test_inference_error_is_reported_without_story_text(make_service, caplog):
    errors = []

    def complete_or_raise(request):
        if errors:
            raise errors.pop()
        return complete_validly(request)

    service = make_service(FakeModel(complete_or_raise), prefetch=False)
    view = play_to_path(service, "0", setup=SETUP)
    errors.append(RuntimeError("Zoë"))

    with pytest.raises(GenerationError, match="inference-failed") as raised:
        wait_for_page(service, service.take_choice(view.story.id, "0", 0))

    assert raised.value.details == {"why": "RuntimeError"}
    assert "RuntimeError" in caplog.text
    assert "Zoë" not in caplog.text
    assert not wait_for_page(service, service.retry_page(view.story.id)).page.fallback


def test_prefetch_stops_at_token_budget_and_foreground_does_not(make_service):
    model = FakeModel(tokens_per_batch=scheduler.PREFETCH_TOKEN_BUDGET // 2)
    story = play_to_path(make_service(prefetch=False), "0", setup=SETUP).story
    service = make_service(model)

    model.is_running.clear()
    service.resume_story(story.id)
    model.is_running.set()
    autoplay.wait_until_idle(service)

    assert len(model.requests) in (2, 3)  # a batch may have started before the last submission
    assert wait_for_page(service, service.take_choice(story.id, "0", 4)).path == "04"


def test_foreground_request_preempts_later_prefetch_and_cancels_siblings(make_service):
    waiting = play_to_path(make_service(prefetch=False), "0", setup=SETUP)
    other_story = play_to_path(make_service(prefetch=False), "0", "moon").story
    model = FakeModel()
    service = make_service(model)
    model.is_running.clear()
    service.resume_story(waiting.story.id)
    view = service.take_choice(waiting.story.id, "0", 3)
    service.resume_story(other_story.id)

    model.is_running.set()
    wait_for_page(service, view)

    deeds = [f"Zoë {choice.fact.text}" for choice in waiting.page.choices]
    assert model.requests[0].prefix.startswith(deeds[3])
    assert not [
        request for request in model.requests if request.prefix.startswith(tuple(deeds[:3]))
    ]


def test_close_closes_both_models():
    bundle = create_bundle()
    with scheduler.Scheduler(lambda _: bundle) as instance:
        instance.start()
    instance._thread.join()
    assert (bundle.language_model.is_closed, bundle.classifier.is_closed) == (True, True)
