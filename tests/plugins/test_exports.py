import threading

import pytest

from storyforge.errors import InputError, PluginError
from storyforge.hooks import Exporter, File
from tests.plugins.support import create_speech, export_story, register_hooks, wait_until


def register_exporter(runner, write, format_name="txt", **options):
    exporter = Exporter(format_name, format_name.upper(), write, **options)
    register_hooks(runner, format_name, register_exporters=lambda: [exporter])


def test_start_export_replaces_previous_file_of_same_format_only(runner, story):
    for format_name in ("txt", "csv"):
        register_exporter(runner, lambda book, _: File("a", book.dedication.encode()), format_name)
    other, first = export_story(runner, story, "csv"), export_story(runner, story, "txt", "one")

    second = export_story(runner, story, "txt", "two")

    assert runner.find_media_path(second.id).read_bytes() == b"two"
    assert runner.find_media_path(first.id) is None
    assert other.path.exists()


@pytest.mark.parametrize("uses_narration", [False, True])
def test_start_export_passes_media_of_each_page(runner, story, uses_narration):
    books = []
    register_hooks(runner, speak=create_speech, illustrate=lambda page: File("a.png", b"picture"))
    register_exporter(runner, lambda book, _: books.append(book), uses_narration=uses_narration)

    assert export_story(runner, story, "txt").error.key == "layer-failed"
    assert [page.picture.read_bytes() for page in books[0].pages] == [b"picture"] * 4
    expected = [*story.page("").sentences, "Who will come?", "Nibs the goat"] * uses_narration
    assert [clip.path.read_text() for clip in books[0].pages[0].clips] == expected


def test_start_export_reports_progress_and_joins_running_export(runner, story):
    release = threading.Event()

    def write(book, report_progress):
        report_progress(0.5)
        release.wait()

    register_exporter(runner, write)
    export_id = runner.start_export(story, "txt")
    wait_until(lambda: runner.get_export_status(export_id).progress == pytest.approx(0.9))

    assert runner.start_export(story, "txt") == export_id
    release.set()


def test_get_export_status_keeps_error_message(runner, story):
    register_exporter(runner, lambda book, _: 1 / 0)

    assert export_story(runner, story, "txt").error.details == {"why": "division by zero"}


def test_start_export_refuses_missing_format(runner, story):
    with pytest.raises(PluginError, match="exporter-missing"):
        runner.start_export(story, "pdf")
    register_exporter(runner, lambda book, _: None)
    with pytest.raises(InputError, match="format-unknown"):
        runner.start_export(story, "pdf")
