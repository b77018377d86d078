"""Helpers that the benchmarks share."""

import json
import platform
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from storyforge.inference.loader import count_usable_cores

ROOT = Path(__file__).parent.parent

type StoryJson = dict[str, Any]  # one line of `storyforge tell --json`


def run_json_module(*arguments: object, checkout: Path = ROOT) -> list[StoryJson]:
    command = [sys.executable, "-m", *map(str, arguments)]
    output = subprocess.run(command, cwd=checkout, check=True, stdout=subprocess.PIPE).stdout
    return [json.loads(line) for line in output.splitlines()]


def run_tell(theme: str, seed: int, checkout: Path = ROOT, **flags: object) -> list[StoryJson]:
    options = [part for name, value in flags.items() for part in (f"--{name}", value)]
    arguments = ("tell", "--json", "--theme", theme, "--seed", seed, *options)
    return run_json_module("storyforge", *arguments, checkout=checkout)


def compute_percentile(values: Iterable[float], fraction: float) -> float:
    sorted_values = sorted(values)
    return sorted_values[min(len(sorted_values) - 1, int(fraction * len(sorted_values)))]


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    column_names = list(header)
    for row in (column_names, ["---"] * len(column_names), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def print_machine() -> None:
    python_version, core_count = platform.python_version(), count_usable_cores()
    print(f"{platform.platform()}, Python {python_version}, {core_count} cores\n")
