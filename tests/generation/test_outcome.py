from dataclasses import replace

import pytest

from storyforge.i18n.catalog import Catalog
from storyforge.inference.protocol import BatchResult
from storyforge.story import script
from storyforge.story.state import Setup
from tests.fake_model import FakeModel, play_to_end, play_to_path, wait_for_page

CATALOG = Catalog()
SETUP = Setup(10, 2, "Mary-Jo", "he")


class UnsureModel(FakeModel):
    def run_batch(self, requests):
        completions = super().run_batch(requests).completions
        unsure = {r: replace(c, mean_log_probability=-1.0) for r, c in completions.items()}
        return BatchResult(unsure, 1)


@pytest.fixture
def generate_page(make_service):
    """Return the view of the first deed's page, and the model.

    The model answers `sentence`, in which `{noun}` is the last word of the deed.
    """

    def generate(sentence, model_class=FakeModel):
        model = model_class(lambda r: sentence.format(noun=r.prefix.split()[-1].rstrip(".")))
        service = make_service(model, directory=None, prefetch=False)
        return play_to_path(service, "00", setup=SETUP), model

    return generate


def find_idea(view):
    return script.find_authored_idea(view.story, view.path, CATALOG.patterns, CATALOG.lexicon)


def assert_authored_consequence_is_shown(view):
    expected = find_idea(view).consequence
    assert expected
    assert view.page.sentences[1] == expected
    assert (view.page.fallback, view.page.model_words) == (True, 0)


def test_outcome_is_deed_then_consequence(generate_page):
    view, _ = generate_page(" The {noun} got him over the wide puddle.")
    assert view.page.sentences[0].startswith("Mary-Jo ")
    assert view.page.sentences[1].endswith(" got him over the wide puddle.")
    assert (view.page.fallback, view.page.model_words) == (False, 8)


def test_invalid_completion_is_not_retried(generate_page):
    view, model = generate_page("<b>##</b>")
    assert_authored_consequence_is_shown(view)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "sentence",
    [
        " The {noun} got her over the puddle.",
        " The {noun} got Mary over the puddle.",
        " The {noun} got Tomo over the puddle.",
        " The {noun} got Arsenic over the puddle.",
        " The {noun} smashed the sheep in the puddle.",
        " The {noun} crossed the puddle like a.",
        " The {noun} had a nice cup of tea.",
        " A lucky breeze dried the puddle.",
    ],
)
def test_consequence_is_replaced_if_off_cast_unsafe_incomplete_or_unrelated(
    generate_page, sentence
):
    assert_authored_consequence_is_shown(generate_page(sentence)[0])


def test_improbable_consequence_is_replaced(generate_page):
    view, _ = generate_page(" The {noun} got him over the wide puddle.", UnsureModel)
    assert_authored_consequence_is_shown(view)


def test_deed_is_shown_before_any_inference(make_service):
    model = FakeModel()
    service = make_service(model, prefetch=False)
    view = play_to_path(service, "0", setup=SETUP)
    model.is_running.clear()

    pending = service.take_choice(view.story.id, "0", 1)
    while not pending.sentences:
        pending = service.get_view(view.story.id)

    assert pending.sentences == (f"Mary-Jo {view.page.choices[1].fact.text}.",)
    model.is_running.set()
    assert wait_for_page(service, pending).sentences[0] == pending.sentences[0]


def test_prompt_has_hero_scene_and_goal(generate_page):
    _, model = generate_page("")
    [request] = model.requests
    assert "aged 4 to 8" in request.messages[0].content
    assert "Mary-Jo (he)" in request.messages[-1].content
    assert "How can Mary-Jo cross the puddle?" in request.messages[-1].content
    assert "the puddle was far behind" in request.messages[-1].content


def test_copy_of_result_is_completed_without_inference_and_not_counted(generate_page):
    view, _ = generate_page(" The {noun} helped, and soon the puddle")
    assert view.page.sentences[1].endswith(" helped, and soon the puddle was far behind.")
    assert (view.page.fallback, view.page.model_words) == (False, 4)


def test_result_follows_consequence_that_leaves_problem_unsolved(generate_page):
    view, _ = generate_page(" The {noun} went round the hedge.")
    parent_path = view.path[:-1]
    problem = script.plan_problem(view.story, parent_path, view.story.page(parent_path).entities)
    assert view.page.sentences[1].endswith(" went round the hedge.")
    assert view.page.sentences[2].lower() == f"{problem.result}.".lower()
    assert not view.page.fallback


def test_link_and_result_replace_invalid_consequence_of_typed_choice(make_service):
    model = FakeModel(lambda request: " a rocket." if request.prefix.endswith("used") else "")
    service = make_service(model, directory=None, prefetch=False)
    start = play_to_path(service, "0", setup=SETUP)
    view = wait_for_page(service, service.take_typed_choice(start.story.id, "0", "use a rocket"))
    assert view.sentences[0] == "Mary-Jo used a rocket."
    assert view.sentences[1] in CATALOG.patterns.links
    assert "puddle" in view.sentences[2]


def test_returning_entity_has_its_authored_consequence(make_service):
    service = make_service(directory=None, prefetch=False)
    story = play_to_end(service)
    hardest = service.turn_back(story.id, story.at)
    ideas = []
    for index in range(len(hardest.page.choices)):
        view = wait_for_page(service, service.take_choice(story.id, hardest.path, index))
        ideas.append((find_idea(view), view.page))
        service.turn_back(story.id, view.path)
    [(idea, page)] = [(idea, page) for idea, page in ideas if idea.is_scripted]
    assert (page.sentences[1], page.fallback) == (idea.consequence, False)
