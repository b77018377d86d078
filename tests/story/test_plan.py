from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from storyforge.story.kit import Patterns
from storyforge.story.plan import create_story, get_content_keys
from storyforge.story.state import CHOICE_RANGE, MOMENT_RANGE, Setup
from tests.fake_model import play_to_end


@given(
    st.sampled_from(MOMENT_RANGE), st.sampled_from(CHOICE_RANGE), st.integers(0, 99), st.booleans()
)
def test_create_story_never_plans_scene_twice(catalog, moments, choices, seed, has_seen_quest):
    kit = catalog.kits["fox"]
    recency = {kit.quests[0].title: 1} if has_seen_quest else {}

    story = create_story(
        "a", "en", "fox", kit, catalog.patterns, Setup(moments, choices), seed, recency
    )

    steps = story.plan.steps
    scenes = [scene.text for s in steps if s.scene for scene in (s.scene, *s.alternatives)]
    assert len(steps) == moments - 1
    assert len(set(scenes)) == len(scenes)


def test_create_story_gives_closings_to_quest_without_endings(catalog):
    kit = catalog.kits["fox"]
    quest = replace(kit.quests[0], endings={})
    patterns = Patterns(closings=catalog.patterns.closings)

    plan = create_story(
        "a", "en", "fox", replace(kit, quests=(quest,)), patterns, Setup(), 1, {}
    ).plan

    assert len(set(plan.endings.values())) == 4
    assert {lines[0] for lines in plan.endings.values()} == {quest.ending[0]}


def test_same_theme_every_night_prefers_least_recently_used_content(make_service, catalog):
    service = make_service(directory=None, prefetch=False)

    stories = [play_to_end(service, seed=7) for _ in range(14)]

    kit_titles = {quest.title for quest in catalog.kits["fox"].quests}
    assert len({story.plan.title for story in stories}) == 14
    assert [story.plan.title in kit_titles for story in stories[:4]] == [True, False] * 2
    assert not get_content_keys(stories[0]) & get_content_keys(stories[1])
