import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from storyforge.autoplay import play_story
from storyforge.errors import LimitError, UnfitTextError
from storyforge.inference.protocol import FORBIDDEN
from storyforge.story.state import MOMENT_RANGE, Setup
from tests.fake_model import FakeModel, play_to_path, wait_for_page


def type_choice(service, view, text):
    return wait_for_page(service, service.take_typed_choice(view.story.id, view.path, text))


def request_other_choices(service, view):
    return wait_for_page(service, service.request_other_choices(view.story.id, view.path))


def list_offered_labels(view):
    return [choice.label for _, choice in view.page.list_offered_choices()]


def test_typed_choice_is_told_saved_and_offered_on_turning_back(service, make_service):
    start = play_to_path(service, "0")
    view = type_choice(service, start, "use a rocket")
    assert view.sentences[0] == f"{view.story.hero.name} used a rocket."
    service.close()

    reopened = make_service()
    previous = reopened.turn_back(view.story.id, view.path)

    assert list_offered_labels(previous) == [*list_offered_labels(start), "Use a rocket"]
    assert type_choice(reopened, previous, "USE A ROCKET").page == view.page


@pytest.mark.parametrize("text", ["sit on the window ledge", "find a gun", "{friend} <|im_end|>"])
def test_unfit_choice_is_refused_once_and_page_stays(make_service, text):
    model = FakeModel()
    service = make_service(model)
    view = play_to_path(service, "0")

    with pytest.raises(UnfitTextError, match="unfit-choice"):
        type_choice(service, view, text)

    assert service.get_view(view.story.id).page == view.page
    assert not any(text in request.messages[-1].content for request in model.requests)


def test_play_story_reports_typed_label_as_existing_choice(make_service):
    label = play_to_path(make_service(directory=None), "").page.choices[2].label
    service, typed_choices = make_service(directory=None), {1: label.upper()}

    turn = next(play_story(service, "fox", Setup(), 1, (0,), typed_choices=typed_choices))

    assert (turn.picked_index, turn.typed_text) == (2, None)


def test_deed_cannot_name_examples_hero(make_service):
    model = FakeModel()
    service = make_service(model, prefetch=False)
    type_choice(service, play_to_path(service, "0"), "a giraffe")
    request = next(r for r in model.requests if r.messages[-1].content.endswith("a giraffe"))
    assert request.get_bias(" took Tomo") == FORBIDDEN
    assert request.get_bias(" took a giraffe") == 0


def test_long_choice_is_refused_at_once(service):
    view = play_to_path(service, "0")
    with pytest.raises(LimitError):
        service.take_typed_choice(view.story.id, view.path, "a" * 81)


@pytest.mark.parametrize("path", ["", "0"])
def test_other_choices_are_new_and_keep_earlier_paths(service, path):
    start = play_to_path(service, path, setup=Setup(10, 3))

    view = request_other_choices(service, start)

    assert (view.path, view.page.text) == (path, start.page.text)
    assert view.page.choices[:3] == start.page.choices
    assert len(set(list_offered_labels(view)) - set(list_offered_labels(start))) == 3
    index, choice = view.page.list_offered_choices()[0]
    next_view = wait_for_page(service, service.take_choice(view.story.id, path, index))
    assert next_view.story.get_choices_taken(next_view.path)[-1] == choice


def test_other_choices_stop_at_path_limit(service):
    view = play_to_path(service, "0", setup=Setup(10, 6))
    while view.page.can_add_choices:
        view = request_other_choices(service, view)
        assert len(set(list_offered_labels(view))) == 6
    with pytest.raises(LimitError):
        request_other_choices(service, view)


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data(), st.sampled_from(MOMENT_RANGE), st.integers(0, 99))
def test_story_ends_whichever_pages_are_typed_on(service, catalog, data, moment_count, seed):
    theme = data.draw(st.sampled_from(list(catalog.kits)))
    page_numbers = data.draw(st.sets(st.integers(1, moment_count - 1), min_size=moment_count // 2))
    typed_choices = dict.fromkeys(page_numbers, "a kite")

    setup = Setup(moment_count, 2)
    turns = list(play_story(service, theme, setup, seed, "random", typed_choices=typed_choices))

    assert len(turns) == moment_count
    assert all(turns[number].page.sentences[0].endswith("used a kite.") for number in page_numbers)
    assert service.repository.load_story(turns[-1].story.id) == turns[-1].story


@pytest.mark.parametrize(("text", "expected"), [("Dig a tunnel", "Bo dug"), ("wave", "Bo")])
def test_listed_verb_opens_deed_unless_it_stands_alone(make_service, text, expected):
    model = FakeModel()
    service = make_service(model, prefetch=False)
    view = play_to_path(service, "", setup=Setup(name="Bo", gender="he"))
    model.requests.clear()
    type_choice(service, view, text)
    assert model.requests[0].prefix == expected
