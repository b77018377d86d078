"""Speech start and page turns in Chromium: python -m benchmarks.narration_latency

It needs the story model and the narrator plug-in. One server plays a story with narration, then a
copy of its first page without, with the same plan and picks. The child taps as soon as the server
is idle, since waiting longer would change nothing.
"""

import argparse
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import median

import psutil
from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks import common, reader
from benchmarks.harness import launch_browser, run_server
from storyforge.storage.directory import generate_story_id
from storyforge.storage.repository import StoryRepository

THEME = "forest"
SEED = 81_000
MIN_TURN_COUNT = 9
TIMEOUT_SECONDS = 120
SAMPLE_SECONDS = 0.5
# Media events do not bubble, so they are captured. A gap is the silence between two clips.
SPEECH_TIMING_SCRIPT = """
  window.speechTiming = {};
  addEventListener("click", ({timeStamp}) => (speechTiming = {tap: timeStamp, gaps: []}), true);
  addEventListener("ended", ({timeStamp}) => (speechTiming.end = timeStamp), true);
  addEventListener("playing", ({timeStamp}) => {
    speechTiming.start ??= timeStamp;
    if (speechTiming.end) speechTiming.gaps?.push(timeStamp - speechTiming.end);
  }, true);
"""


@dataclass(frozen=True)
class Turn:
    timing: reader.TurnTiming
    speech_seconds: float | None = None  # from the tap to the first audio
    longest_gap_seconds: float | None = None


def read_cpu_seconds(server: psutil.Process) -> float:
    """Include the synthesis subprocess."""
    seconds = 0.0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:2])
    return seconds


def wait_until_idle(server: psutil.Process) -> None:
    for _ in range(int(TIMEOUT_SECONDS / SAMPLE_SECONDS)):
        start_seconds = read_cpu_seconds(server)
        time.sleep(SAMPLE_SECONDS)
        cpu_percent = 100 * (read_cpu_seconds(server) - start_seconds) / SAMPLE_SECONDS
        if cpu_percent < reader.IDLE_CPU_PERCENT:
            return


def measure_turn(page: Page, server: psutil.Process, target: Locator, *, is_narrated: bool) -> Turn:
    """Tap `target`, and return once the next pages are prefetched."""
    timing = reader.measure_tap(page, target)
    if is_narrated:
        page.wait_for_function("speechTiming.start")
    wait_until_idle(server)
    if not is_narrated:
        return Turn(timing)
    speech = page.evaluate("speechTiming")
    gap_seconds = max(speech["gaps"]) / 1000 if speech["gaps"] else None
    return Turn(timing, (speech["start"] - speech["tap"]) / 1000, gap_seconds)


def play_to_end(page: Page, server: psutil.Process, *, is_narrated: bool) -> list[Turn]:
    rng, choices, turns = Random(SEED), page.locator(".choice"), []
    while choice_count := choices.count():
        target = choices.nth(rng.randrange(choice_count))
        turns.append(measure_turn(page, server, target, is_narrated=is_narrated))
    return turns


def copy_only_story(saves_directory: Path) -> None:
    with StoryRepository(saves_directory) as repository:
        [summary] = repository.list_summaries()
        repository.save_story(replace(repository.load_story(summary.id), id=generate_story_id()))


def measure_turns(
    page: Page, moment_count: int, choice_count: int
) -> tuple[Turn, list[Turn], list[Turn]]:
    """Return the narrated turn of the theme card, then the narrated and the silent page turns."""
    with (
        tempfile.TemporaryDirectory() as saves,
        run_server(STORYFORGE_SAVES=saves) as (process, url),
    ):
        server = psutil.Process(process.pid)
        page.goto(url)
        reader.set_story_size(page, moment_count, choice_count)
        page.check("[name=read_aloud]")
        page.wait_for_function("speechTiming.start")
        wait_until_idle(server)
        card = page.locator(f".theme-card[data-theme={THEME}]")
        card_turn = measure_turn(page, server, card, is_narrated=True)
        copy_only_story(Path(saves))
        narrated_turns = play_to_end(page, server, is_narrated=True)

        page.goto(url)
        page.uncheck("[name=read_aloud]")
        page.wait_for_selector("#listen", state="detached")
        measure_turn(page, server, page.locator("#continue"), is_narrated=False)
        return card_turn, narrated_turns, play_to_end(page, server, is_narrated=False)


def format_milliseconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds * 1000:.0f}"


def print_turns(mode: str, turns: list[Turn], first_page_number: int) -> None:
    header = (f"Page, {mode}", "Prefetched", "Painted (ms)", "Speech (ms)", "Longest gap (ms)")
    rows = []
    for number, turn in enumerate(turns, first_page_number):
        times = (turn.timing.choices_seconds, turn.speech_seconds, turn.longest_gap_seconds)
        rows.append((number, turn.timing.was_prefetched, *map(format_milliseconds, times)))
    common.print_table(header, rows)


def print_ratio(narrated_turns: list[Turn], silent_turns: list[Turn]) -> None:
    """Compare the pages that were prefetched in both modes. Exit with an error if too few were."""
    pairs = [
        (narrated.timing.choices_seconds, silent.timing.choices_seconds)
        for narrated, silent in zip(narrated_turns, silent_turns, strict=True)
        if narrated.timing.was_prefetched and silent.timing.was_prefetched
    ]
    if len(pairs) < MIN_TURN_COUNT:
        sys.exit(f"{len(pairs)} prefetched turns, expected {MIN_TURN_COUNT}: raise --moments")
    narrated_seconds, silent_seconds = map(median, zip(*pairs, strict=True))
    print(
        f"Median of {len(pairs)} prefetched turns: {format_milliseconds(narrated_seconds)} ms"
        f" narrated, {format_milliseconds(silent_seconds)} ms silent,"
        f" ratio {narrated_seconds / silent_seconds:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moments", type=int, default=MIN_TURN_COUNT + 1)
    parser.add_argument("--choices", type=int, default=5)
    arguments = parser.parse_args()
    common.print_machine()
    with sync_playwright() as playwright, launch_browser(playwright).new_page() as page:
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.add_init_script(SPEECH_TIMING_SCRIPT)
        card_turn, narrated_turns, silent_turns = measure_turns(
            page, arguments.moments, arguments.choices
        )
    print_turns("narrated", [card_turn, *narrated_turns], first_page_number=1)
    print_turns("silent", silent_turns, first_page_number=2)
    print_ratio(narrated_turns, silent_turns)


if __name__ == "__main__":
    main()
