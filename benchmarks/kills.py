"""Kills a process at random times while it turns pages: python -m benchmarks.kills [--count N]

Every complete page that the process reported must be in a save afterwards, with the same text.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.common import ROOT
from benchmarks.silent import open_silent_service
from storyforge import autoplay
from storyforge.errors import StoryForgeError
from storyforge.storage.repository import StoryRepository
from storyforge.story.state import Setup

DEFAULT_KILL_COUNT = 200
MAX_KILL_DELAY_SECONDS = 0.15


def report_pages_forever(saves_directory: Path) -> None:
    with open_silent_service(saves_directory) as service:
        for seed in count():
            for turn in autoplay.play_story(service, "fox", Setup(), seed, "random"):
                print(json.dumps([turn.story.id, turn.page.path, turn.page.text]), flush=True)


def run_and_kill_child(saves_directory: Path, delay_seconds: float) -> list[bytes]:
    """Kill the child `delay_seconds` after its first page, and return its complete output lines."""
    command = [sys.executable, "-m", "benchmarks.kills", "--child", str(saves_directory)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as child:
        assert child.stdout
        first_line = child.stdout.readline()
        time.sleep(delay_seconds)
        child.kill()
        return [first_line, *(line for line in child.stdout if line.endswith(b"\n"))]


def is_page_saved(repository: StoryRepository, story_id: str, path: str, text: str) -> bool:
    try:
        story = repository.load_story(story_id)
    except StoryForgeError:
        return False
    return story.has_page(path) and story.page(path).text == text


def measure_kills(kill_count: int) -> bool:
    """Print the totals, and return whether nothing was lost or corrupted."""
    rng = Random(1)
    page_count = lost_count = corrupt_count = interrupted_count = 0
    for _ in range(kill_count):
        with tempfile.TemporaryDirectory() as name, StoryRepository(Path(name)) as repository:
            lines = run_and_kill_child(Path(name), rng.uniform(0, MAX_KILL_DELAY_SECONDS))
            page_count += len(lines)
            lost_count += sum(not is_page_saved(repository, *json.loads(line)) for line in lines)
            corrupt_count += len(repository.list_errors())
            interrupted_count += any(Path(name).glob(".*.tmp"))
    print(f"{kill_count} kills, {interrupted_count} of them during a write")
    print(f"{page_count} pages reported, {lost_count} lost; {corrupt_count} saves corrupt")
    return not (lost_count or corrupt_count)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=DEFAULT_KILL_COUNT)
    parser.add_argument("--child", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        report_pages_forever(arguments.child)
    return 0 if measure_kills(arguments.count) else 1


if __name__ == "__main__":
    sys.exit(main())
