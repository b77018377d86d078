"""Progress of downloading, converting and loading models."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

REPORT_INTERVAL_SECONDS = 0.25
# The transfer rate is averaged over this many reports, so that it recovers from a stall.
RATE_SAMPLE_COUNT = 120
MIN_RATE_WINDOW_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Progress:
    """`stage` selects a `status.*` catalog entry. `done` and `total` count bytes of all files."""

    stage: Literal["fetching", "building", "loading", "ready"]
    done: int = 0
    total: int = 0
    remaining_seconds: float | None = None


type ProgressCallback = Callable[[Progress], None]


class ProgressTracker:
    """Sums the byte counts of several files into throttled reports that never decrease."""

    def __init__(
        self, initial_bytes: dict[object, int], total_bytes: int, report_progress: ProgressCallback
    ) -> None:
        self._bytes_by_file = dict(initial_bytes)
        self._total_bytes = total_bytes
        self._report_progress = report_progress
        self._samples: deque[tuple[float, int]] = deque(maxlen=RATE_SAMPLE_COUNT)
        self._report()

    def update(self, file: object, byte_count: int) -> None:
        # A file that restarts from offset 0 keeps its previous maximum.
        self._bytes_by_file[file] = max(self._bytes_by_file[file], byte_count)
        is_due = time.monotonic() - self._samples[-1][0] >= REPORT_INTERVAL_SECONDS
        if is_due or self._samples[-1][1] < self._count_bytes() == self._total_bytes:
            self._report()

    def report_conversion(self) -> None:
        self._report_progress(Progress("building", self._total_bytes, self._total_bytes))

    def _count_bytes(self) -> int:
        return min(sum(self._bytes_by_file.values()), self._total_bytes)

    def _report(self) -> None:
        now, done_bytes = time.monotonic(), self._count_bytes()
        self._samples.append((now, done_bytes))
        start_time, start_bytes = self._samples[0]
        remaining_seconds = None
        if now - start_time >= MIN_RATE_WINDOW_SECONDS and done_bytes > start_bytes:
            bytes_per_second = (done_bytes - start_bytes) / (now - start_time)
            remaining_seconds = (self._total_bytes - done_bytes) / bytes_per_second
        self._report_progress(
            Progress("fetching", done_bytes, self._total_bytes, remaining_seconds)
        )
