"""The subprocess that calls one plug-in's `download_resources` hook. It prints pip's format."""

import sys

from storyforge.plugins.registry import PluginRegistry, list_entry_points


def download_resources(name: str) -> None:
    registry = PluginRegistry()
    for entry_point in list_entry_points():
        if entry_point.name == name:
            registry.manager.register(entry_point.load(), name)
    registry.call_hook("download_resources", report_bytes=print_progress)


def print_progress(byte_count: int) -> None:
    print(f"Progress {byte_count} of 0")


if __name__ == "__main__":
    try:
        download_resources(sys.argv[1])
    except Exception as error:
        sys.exit(" ".join(str(error).split()) or type(error).__name__)
