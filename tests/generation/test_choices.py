from dataclasses import replace

import pytest

from storyforge import autoplay
from storyforge.story.state import Setup
from tests.fake_model import FakeModel, complete_validly, play_to_path, wait_for_page

SETUP = Setup(10, 6, "Pip", "he")


@pytest.fixture
def generate_choices(make_service):
    """Return the choices of a fixed scene, for which the model proposes `deed`."""

    def generate(deed, ideas=("Call a wise owl", "Push the tall gate")):
        model = FakeModel(lambda r: deed if r.prefix == "Pip" else complete_validly(r))
        service = make_service(model, directory=None, prefetch=False)
        story = play_to_path(service, "", setup=SETUP).story
        first, second, *rest = story.plan.steps
        scene = replace(second.scene, text=("A tall gate was shut.",), ideas=ideas)
        plan = replace(story.plan, steps=(first, replace(second, scene=scene), *rest))
        service.repository.save_story(replace(story, plan=plan))
        return wait_for_page(service, service.take_choice(story.id, "", 0)).page.choices

    return generate


@pytest.mark.parametrize(
    ("deed", "expected_labels"),
    [
        (" asked a wise frog.", ["Ask a wise frog"]),
        (" used his green kite.", ["Use his green kite"]),
        (" used her green kite.", []),  # changes the hero's pronoun
        (" waved to an owl.", []),  # another choice has the owl
        (" climbed the tall gate.", []),  # introduces nothing
        (" found a hat for the little girl.", []),
        (" found a hat made from a cow's.", []),
        (" found a hat and waved it.", []),
        (" sat on the window ledge.", []),
        (" yodeled at a frog.", []),
    ],
)
def test_invented_choice_is_offered_only_if_valid(generate_choices, deed, expected_labels):
    choices = generate_choices(deed)
    assert len(choices) == SETUP.choices
    assert [choice.label for choice in choices if choice.origin == "model"] == expected_labels


@pytest.mark.parametrize(
    ("label", "expected_emoji"),
    [
        ("Put on some red shoes", "👟👞"),
        ("Toss the nightcap up", "🎩🧢👒💤🙌"),
        ("Ride a kind cow", "🐮🐄"),
    ],
)
def test_choice_emoji_depicts_its_noun_or_verb(generate_choices, label, expected_emoji):
    [choice] = [choice for choice in generate_choices("", (label,)) if choice.label == label]
    assert choice.emoji in expected_emoji


def test_sibling_pages_share_one_invention_request(make_service):
    model = FakeModel()
    service = make_service(model)
    play_to_path(service, "", setup=SETUP)
    autoplay.wait_until_idle(service)
    assert sum(request.prefix == "Pip" for request in model.requests) == 1


@pytest.mark.parametrize(("prefetch", "expected_count"), [(False, 1), (True, 0)])
def test_choice_is_not_invented_while_child_waits(make_service, prefetch, expected_count):
    model = FakeModel()
    service = make_service(model, prefetch=prefetch)
    if prefetch:
        # The hero is given and an option's outcome is authored, so only invention needs the model.
        model.is_running.clear()
    choices = play_to_path(service, "0", setup=SETUP).page.choices
    assert len(choices) == SETUP.choices
    assert sum(choice.origin == "model" for choice in choices) == expected_count


@pytest.mark.parametrize(("noun", "expected_count"), [("a kite", 1), ("a pair of tweezers", 0)])
def test_invented_choice_needs_listed_entity(make_service, noun, expected_count):
    model = FakeModel(lambda request: complete_validly(request, objects=[noun]))
    view = play_to_path(make_service(model, prefetch=False), "0")
    assert sum(choice.origin == "model" for choice in view.page.choices) == expected_count
