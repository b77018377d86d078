"""Loads the plug-ins that are installed under the `storyforge` entry point."""

import importlib
import threading
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy

from storyforge import hooks
from storyforge.errors import PluginError, StoryForgeError
from storyforge.hooks import Exporter, TextLookup
from storyforge.log import log_failure

MAX_ERROR_LENGTH = 300
LEGACY_EXPORT_FORMAT = "file"


def convert_error(error: Exception) -> StoryForgeError:
    """Wrap a plug-in's exception for the parent. Its message may quote a story: never log it."""
    if isinstance(error, StoryForgeError):
        return error
    return PluginError("plugin-failed", why=(str(error) or type(error).__name__)[:MAX_ERROR_LENGTH])


def list_entry_points() -> list[EntryPoint]:
    importlib.invalidate_caches()  # pip may have added a package since the last import
    return list(entry_points(group=hooks.PROJECT))


class PluginRegistry:
    def __init__(self) -> None:
        self.manager = pluggy.PluginManager(hooks.PROJECT)
        self.manager.add_hookspecs(hooks)
        self.versions: dict[str, str] = {}
        self.errors: dict[str, StoryForgeError] = {}
        self._lock = threading.Lock()

    def load_plugins(self) -> None:
        """Register each installed plug-in that is not registered yet."""
        with self._lock:
            for entry_point in list_entry_points():
                if not self.manager.has_plugin(entry_point.name):
                    self._load_plugin(entry_point)

    def _load_plugin(self, entry_point: EntryPoint) -> None:
        name = entry_point.name
        self.errors.pop(name, None)
        try:
            plugin = entry_point.load()
            if getattr(plugin, "has_resources", lambda: True)():
                self.versions[name] = entry_point.dist.version if entry_point.dist else ""
                self.manager.register(plugin, name)
            else:
                self.errors[name] = PluginError("plugin-incomplete", name=name)
        except Exception as error:
            log_failure(f"loading plug-in {name}", error)
            self.errors[name] = convert_error(error)
            if self.manager.has_plugin(name):  # pluggy keeps a plug-in that fails validation
                self.manager.unregister(name=name)

    def list_providers(self, hook_name: str) -> list[tuple[str, str]]:
        """Return the name and version of each plug-in that implements `hook_name`."""
        implementations = getattr(self.manager.hook, hook_name).get_hookimpls()
        names = sorted(implementation.plugin_name for implementation in implementations)
        return [(name, self.versions.get(name, "")) for name in names]

    def call_hook(self, hook_name: str, **arguments: object) -> Any:
        return getattr(self.manager.hook, hook_name)(**arguments)

    def list_exporters(self, get_text: TextLookup) -> list[Exporter]:
        exporters: list[Exporter] = []
        # One call for each plug-in, so that a failure hides only that plug-in's formats.
        for implementation in self.manager.hook.register_exporters.get_hookimpls():
            try:
                arguments = [get_text] * len(implementation.argnames)
                exporters += implementation.function(*arguments)  # type: ignore[arg-type]
            except Exception as error:
                log_failure("register_exporters hook", error)
                self.errors[implementation.plugin_name] = convert_error(error)
        if self.list_providers("export"):
            exporters.append(
                Exporter(
                    LEGACY_EXPORT_FORMAT,
                    get_text("layer.export"),
                    lambda book, _: self.call_hook("export", story=book.story),
                )
            )
        return exporters
