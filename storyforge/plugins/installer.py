"""Installs bundled plug-ins in the background, for the Add buttons."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Self

from storyforge.errors import InputError, PluginError, StoryForgeError
from storyforge.plugins.packages import (
    BUNDLED_NAMES,
    PackageManager,
    get_download_bytes,
    get_source_directory,
)
from storyforge.plugins.registry import PluginRegistry, convert_error
from storyforge.plugins.runner import PluginRunner


@dataclass(frozen=True, slots=True)
class PluginStatus:
    name: str
    is_installed: bool
    version: str = ""
    download_bytes: int | None = None  # None for a third party's plug-in
    progress: float | None = None  # from 0 to 1 while it is being installed
    error: StoryForgeError | None = None


def list_plugins(registry: PluginRegistry) -> list[PluginStatus]:
    """List the bundled plug-ins, then any others that `registry` has tried to load."""
    return [
        PluginStatus(
            name,
            is_installed=registry.manager.has_plugin(name),
            version=registry.versions.get(name, ""),
            download_bytes=get_download_bytes(name) if name in BUNDLED_NAMES else None,
            error=registry.errors.get(name),
        )
        for name in dict.fromkeys((*BUNDLED_NAMES, *registry.versions, *registry.errors))
    ]


class PluginInstaller:
    def __init__(
        self, runner: PluginRunner, *, is_space: bool, packages: PackageManager | None = None
    ) -> None:
        self._runner = runner
        self._is_space = is_space
        self._packages = packages or PackageManager()
        self._executor = ThreadPoolExecutor(1)  # two pip processes may corrupt an environment
        self._progress: dict[str, float] = {}
        self._errors: dict[str, StoryForgeError] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._packages.close()
        self._executor.shutdown(cancel_futures=True)

    def list_plugins(self) -> list[PluginStatus]:
        """The list is empty on a Space, whose visitors must not install anything."""
        if self._is_space:
            return []
        # Copied first: a finished installation is registered before its progress is removed.
        progress = self._progress.copy()
        return [
            replace(
                status,
                progress=progress.get(status.name),
                error=self._errors.get(status.name, status.error),
            )
            for status in list_plugins(self._runner.registry)
        ]

    def start_install(self, name: str) -> None:
        """Queue `name`, unless it is queued or installed. The notifier fires on each change."""
        if self._is_space:
            raise InputError("bad-tap")
        get_source_directory(name)  # raises for an unknown name
        if name not in self._progress and not self._runner.registry.manager.has_plugin(name):
            self._errors.pop(name, None)
            self._progress[name] = 0.0
            self._executor.submit(self._install_plugin, name)

    def _install_plugin(self, name: str) -> None:
        def report_progress(fraction: float) -> None:
            self._progress[name] = fraction
            self._runner.notifier.notify()

        try:
            self._packages.install_plugin(name, report_progress)
            self._runner.load_plugins()
        except (PluginError, OSError) as error:
            self._errors[name] = convert_error(error)
        finally:
            self._progress.pop(name, None)
            self._runner.notifier.notify()
