from types import SimpleNamespace

from storyforge.models import progress
from storyforge.models.progress import Progress, ProgressTracker


def test_progress_tracker_estimates_remaining_time_from_bytes_of_this_run(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(progress, "time", clock)
    reports = []
    tracker = ProgressTracker({"resumed": 500, "new": 0}, 1000, reports.append)

    tracker.update("resumed", 501)  # throttled
    clock.monotonic = lambda: 10
    tracker.update("resumed", 600)

    assert reports == [Progress("fetching", 500, 1000), Progress("fetching", 600, 1000, 40)]
