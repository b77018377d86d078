"""Generation work that can be paused, batched or cancelled between any two tokens."""

from collections.abc import Generator, Mapping

from storyforge.errors import StoryForgeError
from storyforge.inference.protocol import Completion, GenerationRequest

# Yields a request and is sent its completion, or yields a sentence that is ready to be shown.
type Job[T] = Generator[GenerationRequest | str, Completion | None, T]


def request_completion(request: GenerationRequest) -> Job[Completion]:
    completion = yield request
    assert completion is not None
    return completion


class Task[T]:
    """A job and its progress. Only the scheduler thread advances it."""

    def __init__(self, job: Job[T]) -> None:
        self._job = job
        self.pending_request: GenerationRequest | None = None
        self.sentences: list[str] = []
        self.result: T | None = None
        self.error: StoryForgeError | None = None
        self.is_done = False

    def advance(self, completions: Mapping[GenerationRequest, Completion]) -> bool:
        """Run the job to its next request or sentence. Return whether there is new output."""
        completion = completions.get(self.pending_request) if self.pending_request else None
        if self.pending_request and not completion:
            return False
        self.pending_request = None
        try:
            step = self._job.send(completion)
        except StopIteration as stop:
            self.result, self.is_done = stop.value, True
            return True
        if isinstance(step, str):
            self.sentences.append(step)
            return True
        self.pending_request = step
        return False

    def fail(self, error: StoryForgeError) -> None:
        self.error, self.is_done = error, True
