"""Several files that hold one story, observed through StoryRepository."""

import shutil
from dataclasses import replace
from uuid import uuid4

from hypothesis import given, settings
from hypothesis import strategies as st

from storyforge.storage.repository import StoryRepository
from tests.storage.factories import get_paths, list_ids, make_story, visit_paths, write_save


def collect_pages(repository):
    stories = map(repository.load_story, list_ids(repository.list_summaries()))
    return {(page.path, page.text) for story in stories for page in story.pages}


def test_sync_copy_is_merged_through_play_remove_and_restore(repository, directory):
    story = repository.save_story(make_story("0"))
    shutil.copy(directory / f"{story.id}.json", directory / f"{story.id} (2).json")
    repository.save_story(visit_paths(story, "01"))
    assert list_ids(repository.list_summaries()) == [story.id]

    repository.remove_story(story.id)
    assert (repository.list_summaries(), list_ids(repository.list_trash())) == ([], [story.id])

    repository.restore_story(story.id)
    restored = StoryRepository(directory).load_story(story.id)
    assert (restored.at, get_paths(restored)) == ("01", {"", "0", "01"})


def test_load_story_merges_branches_and_opens_latest_copy(repository, directory):
    first_page = make_story()
    saved = repository.save_story(visit_paths(first_page, "0"))
    copy = replace(visit_paths(first_page, "12"), order=saved.order + 1, played=saved.played)
    write_save(directory / "laptop.json", copy)
    assert [summary.page_number for summary in repository.list_summaries()] == [3]
    merged = repository.load_story(saved.id)
    assert (merged.at, get_paths(merged)) == ("12", {"", "0", "1", "12"})


def test_conflicting_copy_keeps_its_own_id_when_original_is_removed(repository, directory):
    first_page = repository.save_story(make_story())
    original = repository.save_story(visit_paths(first_page, "0"))
    write_save(directory / f"{original.id} (2).json", visit_paths(first_page, "0", text="Other."))
    original_id, copy_id = list_ids(repository.list_summaries())
    assert repository.load_story(original_id) == original

    repository.remove_story(original_id)

    restarted = StoryRepository(directory)
    assert list_ids(restarted.list_summaries()) == [copy_id]
    assert restarted.load_story(copy_id).page("0").text == "Other."


OPERATIONS = st.tuples(
    st.sampled_from(["copy", "diverge", "play", "remove", "restore", "restart"]),
    st.integers(0, 9),
    st.text("01", min_size=1, max_size=2),
)


@settings(max_examples=25)
@given(st.lists(OPERATIONS, min_size=4, max_size=10))
def test_no_sequence_of_operations_loses_a_page(tmp_path, operations):
    directory = tmp_path / uuid4().hex
    repository = StoryRepository(directory)
    repository.save_story(make_story())
    expected_pages = collect_pages(repository)
    for number, (operation, index, path) in enumerate(operations):
        summaries = repository.list_summaries()
        if operation == "restore" or not summaries:
            for summary in repository.list_trash()[:1]:
                repository.restore_story(summary.id)
            continue
        story = repository.load_story(summaries[index % len(summaries)].id)
        if operation in ("diverge", "play"):
            story = visit_paths(story, path, text=f"Text {number}.")
            expected_pages |= {(page.path, page.text) for page in story.pages}
        match operation:
            case "copy" | "diverge":
                write_save(directory / f"{story.id} ({number}).json", story)
            case "play":
                repository.save_story(story)
            case "remove":
                repository.remove_story(story.id)
                assert story.id not in list_ids(repository.list_summaries())
            case "restart":
                repository = StoryRepository(directory)
    while trash := repository.list_trash():
        repository.restore_story(trash[0].id)
    assert collect_pages(StoryRepository(directory)) == expected_pages
