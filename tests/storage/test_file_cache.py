"""Change detection and the persisted index, observed through StoryRepository."""

import errno
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from storyforge.errors import StorageError
from storyforge.storage import index, save_file
from storyforge.storage.file_cache import MAX_UNINDEXED_FILE_COUNT
from storyforge.storage.repository import StoryRepository
from tests.storage.factories import VERSION_1_PATH, list_ids, make_story, visit_paths, write_save


@pytest.fixture
def indexed_stories(repository):
    stories = [repository.save_story(make_story()) for _ in range(MAX_UNINDEXED_FILE_COUNT)]
    repository.list_summaries()
    return stories


@pytest.fixture
def parsed_names(monkeypatch):
    names, read_save = [], save_file.read_save
    monkeypatch.setattr(save_file, "read_save", lambda p: names.append(p.name) or read_save(p))
    return names


def test_list_summaries_parses_only_changed_files_after_restart(
    repository, directory, indexed_stories, parsed_names
):
    changed, deleted = indexed_stories[:2]
    write_save(directory / f"{changed.id}.json", visit_paths(changed, "01"))
    (directory / f"{deleted.id}.json").unlink()
    summaries = StoryRepository(directory).list_summaries()
    assert parsed_names == [f"{changed.id}.json"]
    assert summaries == repository.list_summaries()
    assert (len(summaries), summaries[-1].page_number) == (len(indexed_stories) - 1, 3)


def test_list_summaries_uses_index_of_restored_backup(
    directory, tmp_path, indexed_stories, parsed_names
):
    restored = StoryRepository(shutil.copytree(directory, tmp_path / "restored"))
    assert (len(restored.list_summaries()), parsed_names) == (len(indexed_stories), [])


@pytest.mark.parametrize("cause", ["other release", "truncated"])
def test_list_summaries_rebuilds_invalid_index(
    repository, directory, indexed_stories, parsed_names, monkeypatch, cause
):
    if cause == "truncated":
        os.truncate(directory / index.INDEX_FILE_NAME, 500)
    else:
        monkeypatch.setattr(index, "compute_index_header", lambda: b"other\n")
    for _ in range(2):
        assert StoryRepository(directory).list_summaries() == repository.list_summaries()
    assert len(parsed_names) == len(indexed_stories)


def test_page_turn_accesses_no_other_save(repository, indexed_stories, monkeypatch):
    story, accessed_names, stat = indexed_stories[0], set(), os.stat

    def record_stat(path, **options):
        accessed_names.add(os.path.basename(path))
        return stat(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", record_stat)
        patch.setattr(os, "scandir", lambda path: pytest.fail("the directory was scanned"))
        repository.save_story(visit_paths(repository.load_story(story.id), "0"))
    assert {name for name in accessed_names if name.endswith(".json")} == {f"{story.id}.json"}


def test_list_summaries_rewrites_no_save(repository, directory):
    directory.mkdir()
    path = Path(shutil.copy(VERSION_1_PATH, directory))
    repository.load_story(repository.list_summaries()[0].id)
    repository.profiles.list_profiles()
    repository.close()
    assert path.read_bytes() == VERSION_1_PATH.read_bytes()


def test_read_is_retried_after_transient_os_error(repository, directory, monkeypatch):
    def raise_error(path):
        raise OSError(errno.EIO, "I/O error")

    story, restarted = repository.save_story(make_story()), StoryRepository(directory)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", raise_error)
        assert restarted.list_summaries() == []
        with pytest.raises(StorageError, match="save-unreadable"):
            restarted.load_story(story.id)
    assert restarted.load_story(story.id) == story
    assert (list_ids(restarted.list_summaries()), restarted.list_errors()) == ([story.id], [])


def test_list_summaries_ignores_hidden_files(repository, directory):
    story = repository.save_story(make_story())
    (directory / f"._{story.id}.json").write_bytes(b"\x00\x05\x16\x07")
    assert (list_ids(repository.list_summaries()), repository.list_errors()) == ([story.id], [])


def test_list_summaries_reports_page_that_plan_cannot_explain(repository, directory):
    story = repository.save_story(make_story())
    steps = (replace(story.plan.steps[0], scene=None), *story.plan.steps[1:])
    write_save(directory / "a.json", replace(story, plan=replace(story.plan, steps=steps)))
    assert list_ids(repository.list_summaries()) == [story.id]
    assert [error.details["field"] for error in repository.list_errors()] == ["story.plan.steps"]
