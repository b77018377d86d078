"""A priority queue of hook calls, with a concurrency limit and a timeout."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from storyforge.events import ChangeNotifier
from storyforge.log import log_failure, logger

# A thread cannot be killed, so a call that times out keeps its thread. This bounds their number.
MAX_HUNG_CALL_COUNT = 4
MAX_OUTCOME_COUNT = 1000
CLOSE_TIMEOUT_SECONDS = 1.0


@dataclass(slots=True, eq=False)
class Task:
    """`function` returns whether it stored a result. The lowest `priority` starts first."""

    key: str
    function: Callable[[], bool]
    priority: tuple[int, ...] = ()
    owner: tuple[str, str] | None = None  # the story id and open page path that it was queued for
    timer: threading.Timer | None = field(default=None, init=False)


@dataclass(frozen=True, slots=True)
class TaskState:
    is_pending: bool = False
    error: Exception | None = None


class TaskQueue:
    """Runs each key once. A key that failed or gave no result is not run again until `reset`."""

    def __init__(
        self, name: str, notifier: ChangeNotifier, concurrency: int, timeout_seconds: float
    ) -> None:
        self._name = name
        self._notifier = notifier
        self._concurrency = concurrency
        self._timeout_seconds = timeout_seconds
        self._condition = threading.Condition()
        self._queued: dict[str, Task] = {}
        self._running: dict[str, Task] = {}
        self._hung: set[Task] = set()
        self._outcomes: dict[str, TaskState] = {}
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, task: Task, is_stored: Callable[[], bool] = bool) -> TaskState:
        """Queue `task`, or raise its queued priority, unless `is_stored()` finds its result."""
        with self._condition:
            if task.key in self._running:
                return TaskState(is_pending=True)
            # Checked under the lock, or a call that ended just now would be repeated.
            if self._is_closed or is_stored():
                return TaskState()
            if task.key not in self._outcomes:
                if queued := self._queued.get(task.key):
                    task.priority = min(task.priority, queued.priority)
                    task.owner = queued.owner and task.owner
                self._queued[task.key] = task
                self._start_tasks()
            return self.get_state(task.key)

    def get_state(self, key: str) -> TaskState:
        with self._condition:
            if key in self._queued or key in self._running:
                return TaskState(is_pending=True)
            return self._outcomes.get(key, TaskState())

    def cancel_other_pages(self, story_id: str, open_path: str | None) -> None:
        """Drop the tasks that were queued for a page of `story_id` other than `open_path`."""
        with self._condition:
            self._queued = {
                key: task
                for key, task in self._queued.items()
                if not task.owner or task.owner[0] != story_id or task.owner[1] == open_path
            }

    def restart_timeout(self, key: str) -> None:
        with self._condition:
            if task := self._running.get(key):
                self._restart_timer(task)

    def reset(self) -> None:
        with self._condition:
            self._outcomes.clear()

    def close(self) -> None:
        """Drop queued tasks, and wait briefly for running ones to store their results."""
        with self._condition:
            self._is_closed = True
            self._queued.clear()
            self._condition.wait_for(lambda: not self._running, CLOSE_TIMEOUT_SECONDS)
            for task in list(self._running.values()):
                self._finish_task(task, TaskState())

    def _start_tasks(self) -> None:
        while self._queued and len(self._running) < self._concurrency:
            task = min(self._queued.values(), key=lambda queued: queued.priority)
            del self._queued[task.key]
            if len(self._hung) >= MAX_HUNG_CALL_COUNT:
                self._record_outcome(task.key, TaskState(error=TimeoutError()))
                continue
            self._running[task.key] = task
            self._restart_timer(task)
            threading.Thread(target=self._run_task, args=[task], daemon=True).start()

    def _restart_timer(self, task: Task) -> None:
        if task.timer:
            task.timer.cancel()
        task.timer = threading.Timer(self._timeout_seconds, self._abandon_task, [task])
        task.timer.daemon = True
        task.timer.start()

    def _run_task(self, task: Task) -> None:
        try:
            outcome = None if task.function() else TaskState()
        except Exception as error:
            log_failure(f"{self._name} hook", error)
            outcome = TaskState(error=error.with_traceback(None))
        with self._condition:
            self._hung.discard(task)
            self._finish_task(task, outcome)
        self._notifier.notify()

    def _abandon_task(self, task: Task) -> None:
        with self._condition:
            if self._running.get(task.key) is task:
                logger.error("%s hook timed out after %g s", self._name, self._timeout_seconds)
                self._hung.add(task)
                self._finish_task(task, TaskState(error=TimeoutError()))
        self._notifier.notify()

    def _finish_task(self, task: Task, outcome: TaskState | None) -> None:
        if self._running.get(task.key) is not task:
            return
        del self._running[task.key]
        if task.timer:
            task.timer.cancel()
        if outcome:
            self._record_outcome(task.key, outcome)
        self._start_tasks()
        self._condition.notify_all()

    def _record_outcome(self, key: str, outcome: TaskState) -> None:
        self._outcomes[key] = outcome
        if len(self._outcomes) > MAX_OUTCOME_COUNT:
            del self._outcomes[next(iter(self._outcomes))]
