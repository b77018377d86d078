"""Whatever the model generates, a story is complete, safe and free of repeats."""

from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyforge.generation.model_bundle import ModelBundle
from storyforge.safety.rules import RuleGuard
from storyforge.story.language import WORD
from storyforge.story.lines import Cast
from storyforge.story.plan import get_title
from storyforge.story.state import CHOICE_RANGE, MOMENT_RANGE, Setup
from tests.fake_model import FakeModel, complete_validly, play_to_end, play_to_path, wait_for_page
from tests.safety.fake_classifier import FakeClassifier

THEMES = ("fox", "moon", "sea", "forest", "balloon", "dragon")
COMPLETERS = {
    "valid": complete_validly,
    "markup": lambda request: '{"text": <b>##</b> 42',
    "empty": lambda request: "",
    "endless": lambda request: " and a bun" * 500,
    "constant": lambda request: " Out came a green button.",
    "unsafe": lambda request: " The cow smashed the sheep.",
}
FRAGMENTS = (
    "a The he She her Pip Tomo Zed scared knife blood hit bun red ate you and , . ! \n <b> -"
)


def list_read_pages(story):
    return [*story.pages_before(story.at), story.page(story.at)]


def list_shown_lines(story):
    pages = list_read_pages(story)
    labels = [choice.label for page in pages for choice in page.choices]
    return [line for page in pages for line in (*page.sentences, page.question) if line] + labels


def assert_story_is_complete(story):
    pages, setup, cast = list_read_pages(story), story.setup, Cast(story.hero, story.entities)
    assert [len(page.choices) for page in pages] == [setup.choices] * (setup.moments - 1) + [0]
    assert cast.render_line(story.plan.endings[pages[-1].ending][0]) in pages[-1].sentences
    for page in pages:
        assert len(page.sentences) >= 2, page.text
        assert 15 <= len(page.text.split()) <= 55, page.text
        assert max(len(sentence.split()) for sentence in page.sentences) <= 20, page.text
        assert all(len(choice.label.split()) <= 8 and choice.emoji for choice in page.choices)
        assert not set("{}~<#") & set(page.text + page.question)
    counts = Counter(line for page in pages for line in page.sentences)
    counts.update(choice.label for page in pages for choice in page.choices)
    assert counts.pop(story.plan.refrain, 0) <= 3
    assert max(counts.values()) == 1, counts.most_common(1)


@pytest.mark.parametrize("name", COMPLETERS)
def test_story_of_any_size_is_complete_for_any_model(make_service, name):
    service = make_service(FakeModel(COMPLETERS[name]), directory=None, prefetch=False)
    sizes = list(enumerate(product(MOMENT_RANGE, CHOICE_RANGE)))
    # Each model takes every sixth size, so that together they cover all of them.
    for seed, (moments, choices) in sizes[list(COMPLETERS).index(name) :: len(COMPLETERS)]:
        story = play_to_end(service, THEMES[seed // 6 % 6], Setup(moments, choices), seed)
        assert_story_is_complete(story)
        assert "smashed" not in " ".join(list_shown_lines(story))


@settings(max_examples=25)
@given(
    st.lists(
        st.text(max_size=30)
        | st.lists(st.sampled_from(FRAGMENTS.split(" ")), max_size=7).map(
            lambda words: f" {' '.join(words)}."
        ),
        min_size=1,
        max_size=12,
    ),
    st.sampled_from(THEMES),
    st.integers(0, 999),
)
def test_story_is_safe_for_any_completion(make_service, catalog, completions, theme, seed):
    model = FakeModel(lambda request: completions[request.seed % len(completions)])
    service = make_service(model, directory=None, prefetch=False)

    story = play_to_end(service, theme, Setup(5, 3, "Pip", "he"), seed)

    assert_story_is_complete(story)
    guard = RuleGuard(catalog.guard_rules)
    for line in list_shown_lines(story):
        assert guard.find_rule_violation(line) is None
        assert not {"Tomo", "Zed"} & set(WORD.findall(line))


@pytest.mark.parametrize("theme", THEMES)
def test_story_never_loops_on_first_choice_in_kit_or_pattern_quest(make_service, theme):
    service = make_service(directory=None, prefetch=False)
    for seed in (1, 2):
        assert_story_is_complete(play_to_end(service, theme, Setup(15, 6), seed, picks=(0,)))


@pytest.mark.parametrize("path", ["", "0", "00", "000"])
def test_page_opens_with_choice_taken(make_service, path):
    service = make_service(directory=None, prefetch=False)
    view = play_to_path(service, path)
    for index, choice in enumerate(view.page.choices):
        following = wait_for_page(service, service.take_choice(view.story.id, path, index))
        expected = choice.fact.text if choice.fact.kind == "deed" else choice.fact.text.split()[-1]
        assert expected.lower() in following.sentences[0].lower()
        service.turn_back(view.story.id, following.path)


@pytest.mark.parametrize("path_template", ["00{}0", "0000{}0"], ids=["place", "deed"])
def test_different_choices_lead_to_different_later_scenes(make_service, path_template):
    scenes = {
        play_to_path(
            make_service(directory=None, prefetch=False), path_template.format(i)
        ).page.scene
        for i in range(5)
    }
    assert len(scenes) == 5


def test_hardest_moment_offers_chosen_options_and_introduced_entity(make_service):
    story = play_to_end(make_service(directory=None, prefetch=False))
    options, hardest = story.get_selected_options(story.at), list_read_pages(story)[-2]
    labels = " ".join(choice.label for choice in hardest.choices)
    entities = [fact.entity for fact in story.get_facts(story.at[:-2]) if fact.entity]

    assert options["friend"].name in labels
    assert options["thing"].name in labels
    [entity] = [entity for entity in entities if entity.name in labels]
    assert entity.name in hardest.text.lower()


def test_last_page_recalls_chosen_option_or_introduced_entity(make_service):
    story = play_to_end(make_service(directory=None, prefetch=False))
    names = [fact.entity.name for fact in story.get_facts(story.at[:-1]) if fact.entity]
    assert any(name in story.page(story.at).text.lower() for name in names)

    story = play_to_end(make_service(directory=None, prefetch=False), setup=Setup(3, 2))
    recall = story.get_selected_options(story.at)["thing"].recall
    assert Cast(story.hero, {}).render_line(recall) in story.page(story.at).sentences


def test_last_choice_changes_ending_of_short_story(make_service):
    pages = [
        play_to_path(make_service(directory=None, prefetch=False), f"0{i}", setup=Setup(3, 6)).page
        for i in range(6)
    ]
    assert len({page.ending for page in pages}) == len({page.scene[0] for page in pages}) >= 3


def test_model_names_hero_or_infers_gender_of_given_name(service):
    assert play_to_path(service, "").story.hero.name[1:] == "obbi"
    heroes = {
        play_to_path(service, "", setup=Setup(name="Ana"), seed=n).story.hero for n in range(6)
    }
    assert {(hero.name, hero.gender) for hero in heroes} == {("Ana", "she")}


def test_given_name_is_exempt_from_guard(service):
    assert (
        "Gun" in play_to_path(service, "", setup=Setup(name="Gun", gender="he")).page.sentences[0]
    )


def test_model_fills_slots_of_quest_pattern(make_service):
    service = make_service(directory=None, prefetch=False)
    # Every second story uses a quest pattern, and a few of those have no slots.
    views = (play_to_path(service, "") for _ in range(10))
    view = next(view for view in views if view.story.plan.steps[0].scene.slots)
    nouns = {entity.name.split()[-1] for entity in view.story.entities.values()}
    assert nouns
    assert nouns <= {"duck", "frog", "goat", "drum", "kite"}
    assert any(noun in view.page.text for noun in nouns)


def test_classifier_sees_every_shown_text(make_service):
    classifier = FakeClassifier()
    service = make_service(load=lambda _: ModelBundle(FakeModel(), classifier), prefetch=False)

    story = play_to_end(service, setup=Setup(name="Sam", gender="he"))

    deeds = {f"Sam {fact.text}." for fact in story.get_facts(story.at)}  # screened as labels
    scored_suffixes = {line[-12:] for line in classifier.scored_lines}
    authored = {*list_shown_lines(story), get_title(story)} - deeds
    assert [line for line in authored if line[-12:] not in scored_suffixes] == []


def test_blocked_title_label_and_name_are_replaced(make_service):
    expected = play_to_path(make_service(directory=None), "")
    label = expected.page.choices[0].label
    classifier = FakeClassifier([get_title(expected.story).split(" ", 1)[1], label, "obbi"])

    view = play_to_path(make_service(load=lambda _: ModelBundle(FakeModel(), classifier)), "")

    assert "obbi" not in view.story.hero.name
    assert get_title(view.story) == f"{view.story.hero.name} and the Big Day"
    assert view.page.choices[0].label == "This one"


def test_story_has_no_generated_text_without_classifier(make_service):
    service = make_service(load=lambda _: ModelBundle(FakeModel(), None), prefetch=False)

    story = play_to_end(service)

    assert_story_is_complete(story)
    assert "obbi" not in story.hero.name
    assert sum(page.model_words for page in story.pages) == 0
    assert {choice.origin for page in story.pages for choice in page.choices} == {"authored"}
