"""Simulates a child in Chromium. Latency is measured in the page, from click to painted frame."""

import time
from dataclasses import dataclass
from random import Random

import psutil
from playwright.sync_api import Locator, Page

WORDS_PER_MINUTE = 183
IDLE_CPU_PERCENT = 15
# A painted choice counts while it is still aria-disabled: the debounce is not latency.
TIMING_SCRIPT = """() => {
  const getKey = () => document.querySelector("#screen > *").dataset.key;
  const previousKey = getKey();
  const observers = [];
  let clickTime;
  addEventListener("click", (event) => (clickTime = event.timeStamp), {capture: true, once: true});
  const waitForPaint = (selector) => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (getKey() === previousKey || !document.querySelector(selector)) return;
      observer.disconnect();
      const resolveElapsed = () => resolve((performance.now() - clickTime) / 1000);
      requestAnimationFrame(() => setTimeout(resolveElapsed));
    });
    observer.observe(document.querySelector("#screen"), { childList: true, subtree: true });
    observers.push(observer);
  });
  let wasPrefetched = true;
  waitForPaint(".writing").then(() => (wasPrefetched = false));
  const paints = [waitForPaint("#page-text span"), waitForPaint(".choice, .the-end")];
  window.turnTiming = Promise.all(paints).then((seconds) => {
    observers.forEach((observer) => observer.disconnect());
    return [...seconds, wasPrefetched];
  });
}"""


@dataclass(frozen=True)
class TurnTiming:
    first_sentence_seconds: float
    choices_seconds: float
    was_prefetched: bool


def measure_tap(page: Page, target: Locator) -> TurnTiming:
    """Click `target` as soon as the debounce allows, and time the next page."""
    # click() would wait too, but its retry interval adds up to 500 ms of prefetch time.
    page.wait_for_function("() => !document.querySelector('#screen [aria-disabled]')")
    page.evaluate(TIMING_SCRIPT)
    target.click()
    return TurnTiming(*page.evaluate("turnTiming"))


def wait_until_idle(server: psutil.Process, timeout_seconds: float = 60) -> None:
    deadline = time.monotonic() + timeout_seconds
    while (remaining_seconds := deadline - time.monotonic()) > 0:
        if server.cpu_percent(min(0.5, remaining_seconds)) < IDLE_CPU_PERCENT:
            return


def set_story_size(page: Page, moments: int, choices: int) -> None:
    page.fill("#moments", str(moments))
    page.fill("#choices", str(choices))


def play_to_end(
    page: Page, server: psutil.Process, rng: Random, *, reads: bool
) -> list[TurnTiming]:
    """With `reads`, wait each page's reading time, or until the server is idle if sooner."""
    timings = []
    while choice_count := page.locator(".choice").count():
        if reads:
            texts = page.locator("#page-text, .choice-pane h2, .label").all_inner_texts()
            wait_until_idle(server, len(" ".join(texts).split()) * 60 / WORDS_PER_MINUTE)
        timings.append(measure_tap(page, page.locator(".choice").nth(rng.randrange(choice_count))))
    return timings
