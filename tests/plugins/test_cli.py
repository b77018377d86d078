import pytest
import storyforge_exporter

from storyforge.cli.plugins import run_export, run_plugins
from storyforge.config import read_settings
from storyforge.errors import InputError, PluginError, StoryNotFoundError
from storyforge.storage.repository import StoryRepository
from tests.plugins.support import create_entry_point, create_story


@pytest.fixture
def story_id(saves, entry_points):
    entry_points.append(create_entry_point("exporter", lambda: storyforge_exporter))
    story = create_story("Con")
    with StoryRepository(saves) as repository:
        repository.save_story(story)
    return story.id


def test_run_plugins_lists_state_and_download_size(catalog, story_id, capsys):
    assert run_plugins(catalog, read_settings(), "list", None) == 0

    narrator, _, exporter = capsys.readouterr().out.splitlines()
    assert narrator.split() == ["narrator", "Not", "added", "(98", "MB)"]
    assert exporter.split() == ["exporter", "Added", "(1.0)"]


def test_run_export_without_id_lists_stories(catalog, story_id, capsys):
    assert run_export(catalog, read_settings(), None, None, None) == 0

    assert capsys.readouterr().out == f"{story_id}  Con\n"


def test_run_export_takes_format_from_suffix(catalog, story_id, tmp_path):
    assert run_export(catalog, read_settings(), story_id, None, tmp_path / "a.EPUB") == 0

    assert b"application/epub+zip" in (tmp_path / "a.EPUB").read_bytes()


def test_run_export_to_directory_overwrites_nothing(catalog, story_id, tmp_path):
    for _ in range(2):
        run_export(catalog, read_settings(), story_id, "epub", tmp_path)

    assert {path.name for path in tmp_path.glob("*.epub")} == {"_Con.epub", "_Con (2).epub"}


def test_run_export_raises_for_bad_arguments(catalog, story_id, entry_points, tmp_path):
    with pytest.raises(StoryNotFoundError):
        run_export(catalog, read_settings(), "f" * 16, "epub", tmp_path)
    with pytest.raises(InputError, match="export-unwritable"):
        run_export(catalog, read_settings(), story_id, "epub", tmp_path / "missing" / "a.epub")
    entry_points.clear()
    with pytest.raises(PluginError, match="exporter-missing"):
        run_export(catalog, read_settings(), story_id, "epub", tmp_path)
