"""`storyforge plugins` and `storyforge export`. Errors are raised as StoryForgeError."""

import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path

from storyforge.config import Settings, expand_path
from storyforge.errors import InputError
from storyforge.events import ChangeNotifier
from storyforge.i18n.catalog import Catalog
from storyforge.i18n.discovery import list_complete_locales
from storyforge.plugins.installer import list_plugins
from storyforge.plugins.packages import BUNDLED_NAMES, PackageManager
from storyforge.plugins.registry import PluginRegistry
from storyforge.plugins.runner import POLL_INTERVAL_SECONDS, PluginRunner
from storyforge.storage.files import write_atomically
from storyforge.storage.repository import StoryRepository
from storyforge.story.state import Story

PROGRESS_STEP_PERCENT = 10


def run_plugins(catalog: Catalog, settings: Settings, action: str, name: str | None) -> int:
    """`action` is "list", "install" or "uninstall". `name` is a bundled plug-in or "all"."""
    if action != "list":
        with PackageManager() as packages:
            for plugin_name in BUNDLED_NAMES if name == "all" else [name or ""]:
                if action == "install":
                    packages.install_plugin(plugin_name, _create_percent_printer(plugin_name))
                else:
                    packages.uninstall_plugin(plugin_name)
    print(*describe_plugins(catalog), sep="\n")
    return 0


def describe_plugins(catalog: Catalog) -> list[str]:
    """Return one line for each plug-in, for `plugins list` and `doctor`."""
    registry = PluginRegistry()
    registry.load_plugins()
    lines = []
    for status in list_plugins(registry):
        if status.error:
            state = " ".join(catalog.describe_error(status.error))
        elif status.is_installed:
            state = f"{catalog.get_text('plugin.installed')} ({status.version})"
        else:
            megabytes = round((status.download_bytes or 0) / 1_000_000)
            state = catalog.get_text("plugin.not-installed", megabytes=megabytes)
        lines.append(f"{status.name:<12} {state}")
    return lines


def run_export(
    catalog: Catalog,
    settings: Settings,
    story_id: str | None,
    format_name: str | None,
    output: str | Path | None,
    dedication: str = "",
) -> int:
    """Without `story_id`, list the stories. `format_name` defaults to the suffix of `output`."""
    with StoryRepository(settings.saves_directory) as repository:
        if not story_id:
            for summary in repository.list_summaries():
                print(f"{summary.id}  {summary.title}")
            print(catalog.get_text("export.usage"), file=sys.stderr)
            return 0
        story = repository.load_story(story_id)
    output_path = expand_path(output or ".")
    suffix = "" if output_path.is_dir() else output_path.suffix[1:].lower()
    with PluginRunner(
        ChangeNotifier(), catalog, settings.saves_directory, catalogs=list_complete_locales()
    ) as runner:
        runner.load_plugins()
        exported_path = _export_story(runner, story, format_name or suffix or "pdf", dedication)
        for error in runner.list_errors():
            print(*catalog.describe_error(error), file=sys.stderr)
    print(_copy_export(exported_path, output_path))
    return 0


def _create_percent_printer(label: str) -> Callable[[float], None]:
    last_percent = -1

    def print_progress(fraction: float) -> None:
        nonlocal last_percent
        percent = int(fraction * 100) // PROGRESS_STEP_PERCENT * PROGRESS_STEP_PERCENT
        if percent > last_percent:
            last_percent = percent
            print(f"{label} {percent}%", file=sys.stderr, flush=True)

    return print_progress


def _export_story(runner: PluginRunner, story: Story, format_name: str, dedication: str) -> Path:
    export_id = runner.start_export(story, format_name, dedication)
    print_progress = _create_percent_printer(format_name)
    while True:
        version = runner.notifier.version
        status = runner.get_export_status(export_id)
        if status.error:
            raise status.error
        if status.path:
            return status.path
        print_progress(status.progress)
        runner.notifier.wait(version, POLL_INTERVAL_SECONDS)


def _copy_export(source: Path, output_path: Path) -> Path:
    """A file that the parent names is replaced. A name that StoryForge picks replaces nothing."""
    target = output_path
    if output_path.is_dir():
        stems = (f"{source.stem} ({number})" if number > 1 else source.stem for number in count(1))
        paths = (output_path / f"{stem}{source.suffix}" for stem in stems)
        target = next(path for path in paths if not path.exists())
    try:
        write_atomically(target, source.read_bytes())
    except OSError as error:
        raise InputError("export-unwritable", path=target, why=error.strerror) from error
    return target
