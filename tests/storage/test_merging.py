from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from storyforge.storage.merging import merge_stories
from tests.storage.factories import get_paths, make_choice, make_story, visit_paths

PATHS = st.lists(st.text("012", max_size=3), max_size=4)


def append_choice(story, label):
    page = story.pages[0]
    choices = (*page.choices, make_choice(label, origin="typed"))
    return replace(story, pages=(replace(page, choices=choices), *story.pages[1:]))


@given(PATHS, PATHS)
def test_merge_stories_keeps_all_pages_and_finished_state(base_paths, latest_paths):
    story = make_story()
    base, latest = visit_paths(story, *base_paths), visit_paths(story, *latest_paths)
    merged = merge_stories(base, latest)
    assert get_paths(merged) == get_paths(base) | get_paths(latest)
    assert merged.at == latest.at
    assert bool(merged.finished_at) == any(len(path) == 3 for path in base_paths + latest_paths)


def test_merge_stories_keeps_appended_choices_from_either_side():
    story = make_story("0")
    extended = append_choice(story, "use a rocket")
    assert merge_stories(story, extended) == merge_stories(extended, story) == extended


def test_merge_stories_returns_none_on_different_text_or_appended_choices():
    story = make_story()
    assert merge_stories(visit_paths(story, "0"), visit_paths(story, "0", text="Other.")) is None
    assert merge_stories(append_choice(story, "fly"), append_choice(story, "swim")) is None
