import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from storyforge.autoplay import play_story
from storyforge.errors import InputError, LimitError, StoryNotFoundError, UnfitTextError
from storyforge.generation.constraints import SingleLine
from storyforge.generation.model_bundle import ModelBundle
from storyforge.inference.protocol import FORBIDDEN
from storyforge.story.ideas import PictureIdea
from storyforge.story.plan import get_title
from storyforge.story.state import CHOICE_RANGE, MOMENT_RANGE, Companion, Setup
from tests.fake_model import FORM, FakeModel, complete_typed_text, complete_validly, wait_for_page

IDEA = "a dinosaur who is scared of baths, and our dog is in it"
FIELD_NAMES = ("kind", "name", "pronoun", "sidekick", "world", "wish", "title")


@pytest.fixture
def start_story(make_service):
    """Return page 1's view. `values` replace lines of the form that the model fills in."""

    def start(idea=IDEA, setup=None, **values):
        form = list((dict(zip(FIELD_NAMES, FORM, strict=True)) | values).values())

        def complete(request):
            is_form = isinstance(request.stop_condition, SingleLine)
            return complete_typed_text(request, form) if is_form else complete_validly(request)

        service = make_service(FakeModel(complete), prefetch=False)
        return wait_for_page(service, service.start_own_story(idea, setup or Setup(), seed=1))

    return start


def test_typed_idea_gives_hero_world_wish_sidekick_and_title(start_story):
    view = start_story()
    name = view.story.hero.name
    assert view.sentences[0] == f"Once there was a dinosaur called {name}, who lived in a swamp."
    assert "bath" in view.page.text
    assert "the dog" in view.page.text
    assert (get_title(view.story), view.story.idea) == ("The Big Splash", IDEA)


def test_child_is_hero_unless_idea_names_another(start_story):
    setup = Setup(name="Zoë", gender="she")
    hero = start_story(setup=setup).story.hero
    assert (hero.name, hero.gender) == ("Zoë", "she")
    hero = start_story("a dinosaur named rex", setup, name="Rex").story.hero
    assert (hero.name, hero.gender) == ("Rex", "he")


def test_name_that_idea_lacks_is_ignored(start_story):
    assert start_story(name="Greta").story.hero.name != "Greta"


def test_sidekick_without_words_is_ignored(start_story):
    assert not start_story(sidekick="-,").story.setup.companions


def test_misspelled_kind_is_not_taken_for_name(start_story):
    assert start_story("a dinosor", name="Dinosor").story.hero.name != "Dinosor"


def test_sidekick_is_merged_with_companion_of_same_kind(start_story):
    companions = (Companion("Biscuit", "a dog", "he"),)
    assert start_story(setup=Setup(companions=companions)).story.setup.companions == companions


def test_companion_named_by_idea_becomes_hero(start_story):
    setup = Setup(companions=(Companion("Mog", "a cat", "she"),))
    story = start_story("mog has a bath", setup, name="Mog", sidekick="-").story
    assert (story.hero.name, story.hero.kind, story.hero.gender) == ("Mog", "a cat", "she")
    assert not story.setup.companions


@pytest.mark.parametrize(
    "values",
    [
        {"idea": "a cat on the window ledge"},
        {"idea": "a cat", "wish": "to dance on the window ledge"},
        {"world": "on the window ledge"},
        {"sidekick": "a window ledge"},
        {"kind": "-"},
    ],
)
def test_unfit_idea_or_reading_of_it_is_refused(start_story, saves, values):
    with pytest.raises(UnfitTextError, match="unfit-idea"):
        start_story(**values)
    assert not list(saves.glob("*.json"))


def test_unfit_title_is_replaced(start_story):
    view = start_story(title="The Window Ledge")
    assert "ledge" not in f"{view.page.text} {get_title(view.story)}".lower()


def test_unfit_idea_never_reaches_model_and_is_reported_once(make_service):
    model = FakeModel()
    service = make_service(model)
    with (
        service._lock,
        service.scheduler._condition,
    ):  # so that the call returns before the guard runs
        view = service.start_own_story("a cat on the window ledge", Setup())
    with pytest.raises(UnfitTextError):
        wait_for_page(service, view)
    with pytest.raises(StoryNotFoundError):
        service.get_view(view.story.id)
    assert not model.requests


def test_typed_idea_is_refused_without_classifier(make_service):
    service = make_service(load=lambda _: ModelBundle(FakeModel(), None))
    with pytest.raises(UnfitTextError, match="typed-unavailable"):
        wait_for_page(service, service.start_own_story(IDEA, Setup()))


@pytest.mark.parametrize(
    ("idea", "error_class"),
    [(" \n", InputError), ("a" * 201, LimitError), (PictureIdea("?", "?", "?"), InputError)],
)
def test_invalid_idea_is_refused_at_once(service, idea, error_class):
    with pytest.raises(error_class):
        service.start_own_story(idea, Setup())


@settings(max_examples=20, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data(), st.sampled_from(MOMENT_RANGE), st.sampled_from(CHOICE_RANGE))
def test_any_pictures_give_complete_story(service, catalog, data, moment_count, choice_count):
    groups = (catalog.ideas.who, catalog.ideas.where, catalog.ideas.wishes)
    idea = PictureIdea(*(data.draw(st.sampled_from(list(group))) for group in groups))

    turns = list(play_story(service, "", Setup(moment_count, choice_count), 1, "random", idea=idea))

    pages = [turn.page for turn in turns]
    assert [len(page.choices) for page in pages] == [choice_count] * (moment_count - 1) + [0]
    assert catalog.ideas.where[idea.where] in pages[0].text
    assert len({page.question + page.scene[0] for page in pages}) == moment_count
    assert not any("{" in page.text or "=>" in page.text for page in pages)
    assert service.repository.load_story(turns[-1].story.id) == turns[-1].story


@pytest.mark.parametrize(
    ("idea", "expected"),
    [("a crocodile AT THE DENTIST!", "dentist"), ("im getting a baby brother", "baby")],
)
def test_subject_of_idea_overrides_wish_of_model(start_story, catalog, idea, expected):
    view = start_story(idea, wish="to find a hat")
    assert view.story.plan.wish == catalog.patterns.wishes[expected].wish


@pytest.mark.parametrize("kind", [" Leo and Max", " the goldfish", " a tooth"])
def test_kind_is_indefinite_and_not_subject_of_story(make_service, kind):
    model = FakeModel()
    service = make_service(model, prefetch=False)
    wait_for_page(service, service.start_own_story("my tooth is wobbly", Setup(), seed=1))
    assert model.requests[0].get_bias(kind) == FORBIDDEN
    assert model.requests[0].get_bias(" a little boy") == 0
