"""The single thread that owns the models. Foreground requests preempt prefetch between batches."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Self

from storyforge.errors import GenerationError, StoryForgeError
from storyforge.events import ChangeNotifier
from storyforge.generation.model_bundle import ModelBundle
from storyforge.generation.task import Task
from storyforge.inference.protocol import BatchResult, Completion, GenerationRequest, LanguageModel
from storyforge.log import log_failure
from storyforge.models.progress import Progress, ProgressCallback

type ModelLoader = Callable[[ProgressCallback], ModelBundle]

# Tokens that one prefetch submission may decode. It covers a page with six choices, and bounds the
# CPU time spent on pages that may never be read.
PREFETCH_TOKEN_BUDGET = 1200
# A download or a model load cannot be interrupted, so `close` does not wait for it.
CLOSE_TIMEOUT_SECONDS = 1.0


@dataclass(eq=False)
class Submission:
    tasks: Sequence[Task[Any]]
    is_foreground: bool
    skips_optional_requests: bool
    on_change: Callable[[], None]
    token_count: int = 0

    def list_runnable_tasks(self) -> list[Task[Any]]:
        tasks = [task for task in self.tasks if not task.is_done]
        if self.is_foreground:
            # Tasks are in page order, and a shared batch would delay the earlier text.
            return [] if any(task.error for task in self.tasks) else tasks[:1]
        return tasks if self.token_count < PREFETCH_TOKEN_BUDGET else []

    def list_skipped_requests(self) -> list[GenerationRequest]:
        requests = (task.pending_request for task in self.list_runnable_tasks())
        return [r for r in requests if r and r.is_optional and self.skips_optional_requests]


class Scheduler:
    def __init__(self, load_models: ModelLoader) -> None:
        self.notifier = ChangeNotifier()
        self.progress = Progress("loading")
        self.models: ModelBundle | None = None
        self.error: StoryForgeError | None = None  # why the models failed to load
        self.has_downloaded = False
        self._load_models = load_models
        self._submissions: dict[object, Submission] = {}
        self._condition = threading.Condition()
        self._thread: threading.Thread | None = None
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Load the models and start running tasks. After a load error, retry."""
        with self._condition:
            if self._thread is None or self.error:
                self.error, self.progress = None, Progress("loading")
                self._thread = threading.Thread(target=self._run, name="scheduler", daemon=True)
                self._thread.start()

    def close(self) -> None:
        """Stop the thread after its current batch. The thread closes the models."""
        with self._condition:
            self._is_closed = True
            self._condition.notify()
        if self._thread:
            self._thread.join(CLOSE_TIMEOUT_SECONDS)

    def submit(
        self,
        owner: object,
        tasks: Sequence[Task[Any]],
        *,
        foreground: bool = False,
        skips_optional_requests: bool = False,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        """Replace the tasks of `owner`.

        `on_change` runs on the scheduler thread when a task emits a sentence or ends, so it must
        not block.
        """
        with self._condition:
            self._submissions.pop(owner, None)
            if tasks:
                self._submissions[owner] = Submission(
                    tasks, foreground, skips_optional_requests, on_change
                )
            self._condition.notify()

    @property
    def is_idle(self) -> bool:
        with self._condition:
            return not self._select_submissions()

    def _report_progress(self, progress: Progress) -> None:
        self.progress = progress
        self.has_downloaded |= progress.stage == "fetching"
        self.notifier.notify()

    def _run(self) -> None:
        try:
            self.models = self._load_models(self._report_progress)
        except Exception as error:
            self.error = _convert_error("loading the models", error)
            self.notifier.notify()
            return
        with closing(self.models):
            self._report_progress(Progress("ready"))
            while submissions := self._wait_for_submissions():
                self._run_step(self.models.language_model, submissions)

    def _wait_for_submissions(self) -> list[Submission]:
        """Block until there are runnable tasks. Return none once the scheduler is closed."""
        with self._condition:
            self._condition.wait_for(lambda: self._is_closed or self._select_submissions())
            return [] if self._is_closed else self._select_submissions()

    def _select_submissions(self) -> list[Submission]:
        """Select every foreground submission in order, or else the latest prefetch."""
        runnable = [s for s in self._submissions.values() if s.list_runnable_tasks()]
        return [submission for submission in runnable if submission.is_foreground] or runnable[-1:]

    def _run_step(self, model: LanguageModel, submissions: list[Submission]) -> None:
        """Advance the first task that needs no inference, or else run one batch for all tasks."""
        tasks = [task for submission in submissions for task in submission.list_runnable_tasks()]
        batch = BatchResult({}, 0)
        if ready_tasks := [task for task in tasks if not task.pending_request]:
            tasks = ready_tasks[:1]
        elif skipped := [r for s in submissions for r in s.list_skipped_requests()]:
            batch = BatchResult(dict.fromkeys(skipped, Completion("")), 0)
        else:
            try:
                batch = model.run_batch([t.pending_request for t in tasks if t.pending_request])
            except Exception as error:
                self._fail_tasks(tasks, _convert_error("inference", error))
                return
        for submission in submissions:
            submission.token_count += batch.token_count
        for task in tasks:
            try:
                if task.advance(batch.completions):
                    self._notify_owners(task)
            except Exception as error:
                self._fail_tasks([task], _convert_error("generating a page", error))
        if self.is_idle:
            self.notifier.notify()  # a spent prefetch budget changes `is_idle`

    def _fail_tasks(self, tasks: list[Task[Any]], error: StoryForgeError) -> None:
        for task in tasks:
            task.fail(error)
            self._notify_owners(task)

    def _notify_owners(self, task: Task[Any]) -> None:
        with self._condition:
            submissions = [s for s in self._submissions.values() if task in s.tasks]
        for submission in submissions:
            submission.on_change()
        self.notifier.notify()


def _convert_error(operation: str, error: Exception) -> StoryForgeError:
    if isinstance(error, StoryForgeError):
        return error
    log_failure(operation, error)
    # The message may quote a story, so only the type is reported.
    return GenerationError("inference-failed", why=type(error).__name__)
