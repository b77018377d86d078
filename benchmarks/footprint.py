"""Launch time, large libraries, memory and shutdown: python -m benchmarks.footprint [PART...]

With no PART, all of them run. `storage` needs neither a browser nor a model.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median
from threading import Event

import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks import common, reader
from benchmarks.harness import SERVER_COMMAND, find_unused_port, launch_browser, run_server
from benchmarks.silent import open_silent_service
from storyforge import autoplay
from storyforge.service import StoryService
from storyforge.storage.index import INDEX_FILE_NAME
from storyforge.storage.repository import StoryRepository
from storyforge.storage.save_file import encode_save
from storyforge.story.state import Setup

REPEAT_COUNT = 3
PAGE_TURN_COUNT = 100
STORY_COUNT = 20
IDLE_SECONDS = 15
SMALL_SAVE_COUNT = 10
LARGE_SAVE_COUNT = 10_000
SAVE_COUNTS = (SMALL_SAVE_COUNT, LARGE_SAVE_COUNT)
COMPARISON = f"{LARGE_SAVE_COUNT:,} saves; {SMALL_SAVE_COUNT} saves"
OPEN_PAGE_NUMBER = 5
EMPTY_APP_COMMAND = (
    sys.executable,
    "-c",
    """import sys, time, gradio
with gradio.Blocks(analytics_enabled=False) as app:
    gradio.HTML("<p id='empty'>.</p>")
app.launch(server_port=int(sys.argv[-1]), prevent_thread_lock=True, quiet=True)
print(flush=True)
time.sleep(600)""",
)

type Row = tuple[str, str]


@contextmanager
def open_browser() -> Iterator[Browser]:
    with sync_playwright() as playwright, launch_browser(playwright) as browser:
        yield browser


def format_ratio(seconds: float, baseline_seconds: float) -> str:
    return (
        f"{seconds * 1000:,.1f} ms; {baseline_seconds * 1000:,.1f} ms"
        f" ({seconds / baseline_seconds:.2f})"
    )


def measure_seconds(operation: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    operation()
    return time.perf_counter() - start_time


def create_saves(work_directory: Path, save_count: int) -> Path:
    """Return an indexed directory of unfinished stories, whose next page is already saved."""
    directory = work_directory / str(save_count)
    if directory.exists():
        return directory
    with open_silent_service(directory) as service:
        *_, last_turn = autoplay.play_story(service, "fox", Setup(), 1, (0,))
    story = last_turn.story
    story = replace(story, at=story.at[: OPEN_PAGE_NUMBER - 1], finished_at=None)
    data = encode_save(story)
    for story_id in (story.id, *(f"{number:016x}" for number in range(save_count - 1))):
        (directory / f"{story_id}.json").write_bytes(
            data.replace(story.id.encode(), story_id.encode())
        )
    with StoryRepository(directory) as repository:
        repository.list_summaries()
    return directory


def measure_page_turn_seconds(service: StoryService, story_id: str) -> float:
    path = service.get_view(story_id).path
    seconds = measure_seconds(lambda: service.take_choice(story_id, path, 0))
    service.turn_back(story_id, f"{path}0")
    return seconds


def measure_storage(work_directory: Path) -> Iterator[Row]:
    directories = [create_saves(work_directory, count) for count in SAVE_COUNTS]
    with ExitStack() as stack:
        services = [stack.enter_context(open_silent_service(path)) for path in directories]
        small, large = (measure_seconds(s.repository.list_summaries) for s in services)
        yield f"First listing after launch: {COMPARISON}", format_ratio(large, small)
        small, large = (measure_seconds(s.repository.list_summaries) for s in services)
        yield f"Later listing: {COMPARISON}", format_ratio(large, small)
        stories = [(service, service.repository.list_summaries()[0].id) for service in services]
        # Alternating between the libraries cancels changes in the machine's load.
        samples = [
            [measure_page_turn_seconds(*story) for story in stories] for _ in range(PAGE_TURN_COUNT)
        ]
        small, large = map(median, zip(*samples, strict=True))
        yield f"Page turn in the service: {COMPARISON}", format_ratio(large, small)
    (directories[-1] / INDEX_FILE_NAME).unlink()
    with StoryRepository(directories[-1]) as repository:
        seconds = measure_seconds(repository.list_summaries)
    yield f"Rebuilding the index of {LARGE_SAVE_COUNT:,} saves", f"{seconds:.1f} s"


def measure_launch_seconds(browser: Browser, saves_directory: Path | None) -> tuple[float, float]:
    """Time the first screen and the resumed page. If `saves_directory` is None, an empty app."""
    command = SERVER_COMMAND if saves_directory else EMPTY_APP_COMMAND
    with browser.new_page() as page:
        start_time = time.perf_counter()
        with run_server(command, STORYFORGE_SAVES=saves_directory) as (_, url):
            page.goto(url, wait_until="commit")
            page.wait_for_function("document.querySelector('#continue, #empty')")
            first_screen_seconds = time.perf_counter() - start_time
            if saves_directory:
                page.dispatch_event("#continue", "click")
                page.wait_for_function("document.querySelector('.choice')")
            return first_screen_seconds, time.perf_counter() - start_time


def measure_reload_seconds(browser: Browser, saves_directory: Path) -> float:
    samples = []
    with run_server(STORYFORGE_SAVES=saves_directory) as (process, url), browser.new_page() as page:
        for _ in range(REPEAT_COUNT + 1):
            page.goto(url, wait_until="commit")
            handle = page.wait_for_function(
                "document.querySelector('#continue') && performance.now()"
            )
            samples.append(float(handle.json_value()) / 1000)
            reader.wait_until_idle(psutil.Process(process.pid))
    return median(samples[1:])


def measure_launch(work_directory: Path) -> Iterator[Row]:
    directories = [create_saves(work_directory, count) for count in SAVE_COUNTS]
    with open_browser() as browser:
        runs = [
            [measure_launch_seconds(browser, directory) for directory in (None, *directories)]
            for _ in range(REPEAT_COUNT)
        ]
    empty, small, large = (median(run[index][0] for run in runs) for index in range(3))
    resumed = median(run[1][1] for run in runs)
    yield "Launch to a resumed page; empty app", format_ratio(resumed, empty)
    yield f"Launch to the first screen: {COMPARISON}", format_ratio(large, small)


def measure_reload(work_directory: Path) -> Iterator[Row]:
    directories = [create_saves(work_directory, count) for count in SAVE_COUNTS]
    with open_browser() as browser:
        small, large = (measure_reload_seconds(browser, directory) for directory in directories)
    yield f"Reloading the first screen: {COMPARISON}", format_ratio(large, small)


@contextmanager
def sample_resident_bytes(process: psutil.Process) -> Iterator[list[int]]:
    samples: list[int] = []
    is_stopped = Event()

    def collect_samples() -> None:
        while not is_stopped.wait(0.05):
            samples.append(process.memory_info().rss)

    with ThreadPoolExecutor(1) as executor:
        executor.submit(collect_samples)
        try:
            yield samples
        finally:
            is_stopped.set()


def measure_empty_app_cpu_percent(browser: Browser) -> float:
    with run_server(EMPTY_APP_COMMAND) as (process, url), browser.new_page() as page:
        page.goto(url)
        time.sleep(3)
        return float(psutil.Process(process.pid).cpu_percent(IDLE_SECONDS))


def measure_long_session(work_directory: Path) -> Iterator[Row]:
    with open_browser() as browser:
        empty_cpu_percent = measure_empty_app_cpu_percent(browser)
        with run_server(STORYFORGE_SAVES=work_directory / "session") as (process, url):
            server, page, sizes_after_story = psutil.Process(process.pid), browser.new_page(), []
            with sample_resident_bytes(server) as samples:
                page.goto(url)
                for index in range(STORY_COUNT):
                    reader.set_story_size(page, *((4, 3) if index else (15, 6)))
                    reader.measure_tap(page, page.locator(".theme-card").nth(index % 6))
                    reader.play_to_end(page, server, Random(index), reads=False)
                    sizes_after_story.append(server.memory_info().rss)
                    page.click(".home")
            yield "Peak memory", f"{max(samples) / 1e9:.2f} GB"
            growth = sizes_after_story[-1] / sizes_after_story[0] - 1
            yield f"Memory growth over {STORY_COUNT} stories", f"{growth:.1%}"
            reader.wait_until_idle(server)
            cpu_percent = server.cpu_percent(IDLE_SECONDS)
            yield "Idle CPU; empty app", f"{cpu_percent}%; {empty_cpu_percent}%"
            page.click(".theme-card")
            page.click(".choice")
            process.send_signal(signal.SIGINT)
            yield "Ctrl-C during generation", f"{measure_seconds(process.wait):.2f} s"


def measure_offline_error(work_directory: Path) -> Iterator[Row]:
    environment = os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{find_unused_port()}",
        "XDG_DATA_HOME": str(work_directory),
    }
    start_time = time.perf_counter()
    command = [*SERVER_COMMAND, "download"]
    if subprocess.run(command, env=environment, capture_output=True).returncode:
        yield "Error with no model and no network", f"{time.perf_counter() - start_time:.1f} s"


PARTS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "storage": measure_storage,
    "launch": measure_launch,
    "reload": measure_reload,
    "session": measure_long_session,
    "offline": measure_offline_error,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS)
    part_names = parser.parse_args().parts or PARTS
    common.print_machine()
    with tempfile.TemporaryDirectory() as work_directory:
        rows = (row for name in part_names for row in PARTS[name](Path(work_directory)))
        common.print_table(("", "Measured"), rows)


if __name__ == "__main__":
    main()
