"""A service whose model returns empty completions, so that pages use authored lines at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from storyforge.generation.model_bundle import ModelBundle
from storyforge.generation.scheduler import Scheduler
from storyforge.i18n.catalog import Catalog
from storyforge.inference.protocol import BatchResult, Completion, GenerationRequest
from storyforge.service import StoryService
from storyforge.storage.repository import StoryRepository


class SilentModel:
    def close(self) -> None:
        pass

    def run_batch(self, requests: Sequence[GenerationRequest]) -> BatchResult:
        return BatchResult(dict.fromkeys(requests, Completion("")), 0)


@contextmanager
def open_silent_service(saves_directory: Path) -> Iterator[StoryService]:
    repository = StoryRepository(saves_directory)
    with (
        Scheduler(lambda _: ModelBundle(SilentModel(), None)) as scheduler,
        StoryService(repository, Catalog(), scheduler, prefetch=False) as service,
    ):
        scheduler.start()
        yield service
