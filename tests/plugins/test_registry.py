import runpy
from pathlib import Path
from types import SimpleNamespace

from storyforge.hooks import hookimpl
from tests.plugins.support import (
    create_entry_point,
    export_story,
    register_hooks,
    wait_for_narration,
    wait_for_result,
)

EXAMPLE_PATH = Path(__file__).parents[2] / "docs" / "plugin" / "toybox.py"


def test_load_plugins_runs_documented_example(runner, entry_points, story):
    plugin = type("Toybox", (), runpy.run_path(str(EXAMPLE_PATH)))
    entry_points.append(create_entry_point("toybox", lambda: plugin))
    runner.load_plugins()
    page = story.page("")

    assert wait_for_result(lambda: runner.request_picture(story, page)).path.name == "dots.svg"
    assert wait_for_narration(runner, story, page)[0].media.path.name == "tune.wav"
    [exporter] = runner.list_exporters()
    assert page.text in export_story(runner, story, exporter.format).path.read_text()


def test_load_plugins_reports_broken_plugins_and_loads_others(runner, entry_points):
    invalid = type("Invalid", (), {"illustrate": hookimpl(lambda unknown_argument: None)})
    entry_points += [
        create_entry_point("raises", lambda: 1 / 0),
        create_entry_point("invalid", lambda: invalid),
        create_entry_point("partial", lambda: SimpleNamespace(has_resources=lambda: False)),
        create_entry_point("good", object),
    ]
    runner.load_plugins()

    keys = [error.key for error in runner.list_errors()]
    assert keys == ["plugin-failed", "plugin-failed", "plugin-incomplete"]
    assert [name for name, _ in runner.registry.manager.list_name_plugin()] == ["good"]


def test_list_exporters_skips_failing_plugin(runner):
    register_hooks(runner, "broken", register_exporters=lambda get_text: get_text("no.such.key"))
    register_hooks(runner, "simple", export=lambda: None)

    assert [exporter.format for exporter in runner.list_exporters()] == ["file"]
    assert "no.such.key" in runner.list_errors()[0].details["why"]
