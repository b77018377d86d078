import errno
import os
import shutil
import stat
import threading
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from storyforge.errors import LimitError, SaveFormatError, StorageError, StoryNotFoundError
from storyforge.storage import repository as repository_module
from storyforge.storage.repository import StoryRepository
from storyforge.story.state import Setup
from tests.storage.factories import get_paths, list_ids, make_story, visit_paths


def test_save_story_keeps_malformed_file_and_writes_another(repository, directory):
    other, story = (repository.save_story(make_story()) for _ in range(2))
    malformed_path = directory / f"{story.id}.json"
    malformed_path.write_bytes(b"{")
    assert list_ids(repository.list_summaries()) == [other.id]
    assert [error.details["file"] for error in repository.list_errors()] == [malformed_path.name]
    with pytest.raises(SaveFormatError, match="save-syntax"):
        repository.load_story(story.id)

    repository.save_story(story)

    assert malformed_path.read_bytes() == b"{"
    assert StoryRepository(directory).load_story(story.id).pages == story.pages


@pytest.mark.parametrize("story_id", ["", "../outside", "a\0b", "f" * 16, "f" * 5000])
def test_load_story_raises_not_found_for_unknown_id(repository, directory, story_id):
    story = repository.save_story(make_story())
    shutil.copy(directory / f"{story.id}.json", directory.parent / "outside.json")
    with pytest.raises(StoryNotFoundError):
        repository.load_story(story_id)
    assert repository.list_errors() == []


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_save_story_keeps_story_in_memory_and_retries_on_write_error(
    repository, directory, fail_writes, monkeypatch, code
):
    saved = repository.save_story(make_story("0"))
    monkeypatch.setattr(repository_module, "RETRY_INTERVAL_SECONDS", 0.01)
    with fail_writes(code):
        story = repository.save_story(visit_paths(saved, "01"))
        assert repository.pop_save_error().key == "save-failed"
        story = repository.save_story(visit_paths(story, "011"))
        assert repository.pop_save_error() is None
        assert repository.load_story(story.id) == story
        assert StoryRepository(directory).load_story(story.id) == saved
    for _ in range(1000):
        if repository.list_unsaved():
            threading.Event().wait(0.01)
    assert StoryRepository(directory).load_story(story.id).pages == story.pages
    assert not list(directory.glob("*.tmp"))


def test_get_unsaved_error_names_stories_after_close(repository, fail_writes, catalog):
    repository.save_story(make_story(title="Saved"))
    assert repository.get_unsaved_error() is None
    with fail_writes():
        repository.save_story(make_story(title="The Moon"))
        repository.save_story(make_story(title="The Sea"))
        repository.close()
    assert "The Moon; The Sea" in catalog.describe_error(repository.get_unsaved_error())[0]


def test_save_story_merges_pages_from_another_process(repository, directory):
    story = repository.save_story(make_story())
    StoryRepository(directory).save_story(visit_paths(story, "1"))
    assert get_paths(repository.save_story(visit_paths(story, "0"))) == {"", "0", "1"}


def test_save_story_forks_on_conflicting_page(repository, directory):
    story = repository.save_story(make_story())
    original = StoryRepository(directory).save_story(visit_paths(story, "0"))
    conflicting = visit_paths(story, "0", text="Other.")
    fork = repository.save_story(conflicting)
    assert repository.load_story(fork.id).pages == conflicting.pages
    assert repository.load_story(story.id) == original


def test_list_summaries_orders_by_last_played_after_clock_set_back(
    repository, directory, monkeypatch
):
    class PastDatetime(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2001, 1, 1, tzinfo=UTC)

    earlier = repository.save_story(make_story())
    monkeypatch.setattr(repository_module, "datetime", PastDatetime)
    later = StoryRepository(directory).save_story(make_story())
    assert list_ids(StoryRepository(directory).list_summaries()) == [later.id, earlier.id]


@pytest.mark.parametrize("is_copied_story_last", [True, False])
def test_list_summaries_orders_by_last_played_across_computers(
    repository, directory, tmp_path, is_copied_story_last
):
    other_computer = StoryRepository(tmp_path / "other")
    first, second = (repository, other_computer)[:: 1 if is_copied_story_last else -1]
    for _ in range(3):
        first.save_story(make_story())
    expected = second.save_story(make_story())
    shutil.copytree(other_computer.directory, directory, dirs_exist_ok=True)
    assert repository.list_summaries()[0].id == expected.id


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_save_story_creates_private_files(repository, directory):
    story = repository.save_story(make_story())
    assert stat.S_IMODE(directory.stat().st_mode) == 0o700
    assert stat.S_IMODE((directory / f"{story.id}.json").stat().st_mode) == 0o600


def test_remove_story_keeps_every_story_restorable(repository, directory):
    stories = [repository.save_story(make_story("000")) for _ in range(21)]
    for story in stories:
        repository.remove_story(story.id)
    restarted = StoryRepository(directory)
    assert (restarted.list_summaries(), len(restarted.list_trash())) == ([], 21)
    restarted.restore_story(stories[0].id)
    assert repository.load_story(stories[0].id) == stories[0]


def test_remove_and_restore_story_are_idempotent(repository):
    kept, removed = (repository.save_story(make_story()) for _ in range(2))
    for _ in range(2):
        repository.remove_story(removed.id)
    assert list_ids(repository.list_summaries()) == [kept.id]
    for _ in range(2):
        repository.restore_story(removed.id)
    assert list_ids(repository.list_summaries()) == [removed.id, kept.id]


def test_remove_story_refuses_story_with_unsaved_pages(repository, fail_writes):
    story = repository.save_story(make_story())
    with fail_writes():
        repository.save_story(visit_paths(story, "0"))
        with pytest.raises(StorageError, match="shelf-locked"):
            repository.remove_story(story.id)
    assert repository.load_story(story.id).at == "0"


def test_save_story_updates_trash_when_another_process_removed_story(repository, directory):
    story = repository.save_story(make_story())
    StoryRepository(directory).remove_story(story.id)
    repository.save_story(visit_paths(story, "0"))
    assert repository.list_summaries() == []
    repository.restore_story(story.id)
    assert repository.load_story(story.id).at == "0"


def test_empty_trash_deletes_only_removed_stories_and_their_media(repository, directory):
    kept, removed = (repository.save_story(make_story(title=t)) for t in ("Kept", "Secret"))
    for story in (kept, removed):
        (directory / story.id).mkdir()
    repository.remove_story(removed.id)
    assert (directory / removed.id).exists()

    repository.empty_trash()

    assert (repository.list_trash(), list_ids(repository.list_summaries())) == ([], [kept.id])
    assert [(directory / story.id).exists() for story in (kept, removed)] == [True, False]
    assert not [p for p in directory.rglob("*") if p.is_file() and b"Secret" in p.read_bytes()]


def test_max_story_count_limits_library_and_trash(directory):
    repository = StoryRepository(directory, max_story_count=1)
    removed = repository.save_story(make_story())
    repository.remove_story(removed.id)
    repository.check_capacity()
    story = repository.save_story(make_story())
    with pytest.raises(LimitError, match="shelf-full"):
        repository.restore_story(removed.id)
    with pytest.raises(LimitError, match="trash-full"):
        repository.remove_story(story.id)


def test_count_found_endings_counts_same_child_theme_and_quest(repository):
    setup = Setup(4, 2, "Ana")
    for other in (
        make_story("000", "001", setup=setup),
        make_story("010", setup=replace(setup, name="Bia")),
        make_story("011", setup=setup, theme="sea"),
        make_story("100", setup=setup, title="Another quest"),
    ):
        repository.save_story(other)
    assert repository.count_found_endings(make_story("001", "111", setup=setup)) == 3


def test_get_content_recency_maps_keys_to_latest_order_of_theme(repository):
    stories = [repository.save_story(make_story(title=title)) for title in ("A", "B", "A")]
    repository.save_story(make_story(title="B", theme="sea"))
    recency = repository.get_content_recency("fox")
    assert (recency["A"], recency["B"]) == (stories[2].order, stories[1].order)


def test_repository_without_directory_keeps_stories_in_memory():
    with StoryRepository(None) as repository:
        story = repository.save_story(make_story())
    assert repository.load_story(story.id) == story
    assert (repository.pop_save_error(), repository.get_unsaved_error()) == (None, None)
