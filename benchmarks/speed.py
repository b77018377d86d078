"""Page turns in Chromium against the plain approach: python -m benchmarks.speed [SIZE ...]"""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean, median

import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks import common, reader
from benchmarks.harness import launch_browser, run_server

# Moments and choices, with the theme that is played at that size.
THEMES_BY_SIZE = {"3/2": "moon", "10/5": "forest", "15/6": "balloon"}
SEED = 81_000


@dataclass(frozen=True)
class Playthrough:
    card_turn: reader.TurnTiming
    turns: list[reader.TurnTiming]
    peak_bytes: int


def read_peak_bytes(process_id: int) -> int:
    """Return the peak resident memory. Linux only."""
    status = Path(f"/proc/{process_id}/status").read_text(encoding="utf-8")
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def play_in_browser(browser: Browser, size: str, checkout: Path, *, reads: bool) -> Playthrough:
    """Play one story, starting once the model has loaded and the server is idle."""
    command = (sys.executable, checkout / "app.py")
    with (
        tempfile.TemporaryDirectory() as saves,
        run_server(command, STORYFORGE_SAVES=saves) as (process, url),
        browser.new_page() as page,
    ):
        server = psutil.Process(process.pid)
        page.goto(url)
        reader.set_story_size(page, *map(int, size.split("/")))
        reader.wait_until_idle(server)
        card = page.locator(f".theme-card[data-theme={THEMES_BY_SIZE[size]}]")
        card_turn = reader.measure_tap(page, card)
        turns = reader.play_to_end(page, server, Random(SEED), reads=reads)
        return Playthrough(card_turn, turns, read_peak_bytes(process.pid))


def measure_size(
    browser: Browser, size: str, plain_page_count: int, previous: Path | None
) -> dict[str, str]:
    moments, choices = size.split("/")
    arguments = (THEMES_BY_SIZE[size], moments, choices, SEED, plain_page_count)
    [plain_story] = common.run_json_module("benchmarks.plain", *arguments)
    baseline_seconds = median(page["seconds"] for page in plain_story["pages"])

    def format_speedup(seconds: float) -> str:
        duration = f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
        return f"{duration} ({baseline_seconds / seconds:.1f}×)"

    def summarize_hasty(name: str, checkout: Path) -> dict[str, str]:
        turns = play_in_browser(browser, size, checkout, reads=False).turns
        return {
            f"{name}: first sentence": format_speedup(
                median(t.first_sentence_seconds for t in turns)
            ),
            f"{name}: whole page": format_speedup(median(t.choices_seconds for t in turns)),
            f"{name}: slowest page": format_speedup(max(t.choices_seconds for t in turns)),
        }

    reading = play_in_browser(browser, size, common.ROOT, reads=True)
    return {
        "Plain approach: a page": f"{baseline_seconds:.1f} s",
        "Theme card": format_speedup(reading.card_turn.choices_seconds),
        "Reader: median": format_speedup(median(t.choices_seconds for t in reading.turns)),
        "Reader: slowest page": format_speedup(max(t.choices_seconds for t in reading.turns)),
        "Reader: pages found ready": f"{mean(t.was_prefetched for t in reading.turns):.0%}",
        "Peak resident memory": f"{reading.peak_bytes / 1e9:.2f} GB",
        **summarize_hasty("Hasty", common.ROOT),
        **(summarize_hasty("Hasty, previous", previous) if previous else {}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", choices=THEMES_BY_SIZE)
    parser.add_argument("--previous", type=Path, help="a checkout to compare the hasty child with")
    parser.add_argument("--plain-pages", type=int, default=15, help="pages of the plain approach")
    arguments = parser.parse_args()
    common.print_machine()
    with sync_playwright() as playwright:
        browser = launch_browser(playwright)
        for size in arguments.sizes or THEMES_BY_SIZE:
            figures = measure_size(browser, size, arguments.plain_pages, arguments.previous)
            common.print_table(("", size), figures.items())


if __name__ == "__main__":
    main()
