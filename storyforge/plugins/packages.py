"""The plug-ins that ship with StoryForge as source, and the pip commands that install them.

They are on no package registry, so pip is always given a directory and never a name.
"""

import re
import subprocess
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Self

from storyforge.errors import InputError, PluginError
from storyforge.paths import RESOURCE_DIRECTORY
from storyforge.plugins.registry import MAX_ERROR_LENGTH

BUNDLED_NAMES = ("narrator", "illustrator", "exporter")
# In a wheel, RESOURCE_DIRECTORY/plugins is this package, so the sources have another name.
_WHEEL_SOURCE_DIRECTORY = RESOURCE_DIRECTORY / "plugin_sources"
SOURCE_DIRECTORY = (
    _WHEEL_SOURCE_DIRECTORY if _WHEEL_SOURCE_DIRECTORY.is_dir() else RESOURCE_DIRECTORY / "plugins"
)
PIP_ARGUMENTS = ("-m", "pip", "--disable-pip-version-check", "--no-input")
PROGRESS_LINE = re.compile(r"Progress (\d+) of \d+")
MAX_RUNNING_PROGRESS = 0.99


def get_source_directory(name: str) -> Path:
    if name not in BUNDLED_NAMES:
        raise InputError("plugin-unknown", name=name, names=", ".join(BUNDLED_NAMES))
    return SOURCE_DIRECTORY / name


def get_download_bytes(name: str) -> int:
    path = get_source_directory(name) / "pyproject.toml"
    project = tomllib.loads(path.read_text(encoding="utf-8"))
    return int(project["tool"]["storyforge"]["download_bytes"])


class PackageManager:
    """Runs one pip command at a time. `close` terminates it from another thread."""

    def __init__(self, python: str = sys.executable) -> None:
        self._python = python
        self._process: subprocess.Popen[str] | None = None
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_closed = True
        if process := self._process:
            process.terminate()

    def install_plugin(self, name: str, report_progress: Callable[[float], None]) -> None:
        """Install the package, then its resources. Progress is a fraction of the download size."""
        total_bytes, received_bytes = max(get_download_bytes(name), 1), 0

        def add_bytes(byte_count: int) -> None:
            nonlocal received_bytes
            received_bytes += byte_count
            report_progress(min(received_bytes / total_bytes, MAX_RUNNING_PROGRESS))

        source = str(get_source_directory(name))
        self._run(name, [*PIP_ARGUMENTS, "install", "--progress-bar=raw", source], add_bytes)
        # A subprocess, so that the libraries that prepare resources never stay in the server.
        self._run(name, ["-m", "storyforge.plugins.resources", name], add_bytes)

    def uninstall_plugin(self, name: str) -> None:
        distribution = f"storyforge-{get_source_directory(name).name}"
        self._run(name, [*PIP_ARGUMENTS, "uninstall", "--yes", distribution], lambda _: None)

    def _run(self, name: str, arguments: list[str], add_bytes: Callable[[int], None]) -> None:
        last_line, file_bytes = "", 0
        # -P keeps the working directory, which may be anyone's, off the module search path.
        with subprocess.Popen(
            [self._python, "-P", "-u", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as self._process:
            if self._is_closed:
                self._process.terminate()
            for line in self._process.stdout or ():
                if match := PROGRESS_LINE.match(line):
                    # The count restarts from 0 for each file.
                    add_bytes(max(int(match[1]) - file_bytes, 0))
                    file_bytes = int(match[1])
                else:
                    last_line = line.strip() or last_line
        if self._process.returncode:
            raise PluginError("plugin-install", name=name, why=last_line[:MAX_ERROR_LENGTH])
