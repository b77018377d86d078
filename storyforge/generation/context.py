"""The collaborators that every generation step needs."""

from collections.abc import Callable, Iterable
from functools import cached_property

from storyforge.generation.model_bundle import ModelBundle
from storyforge.generation.prompts import PromptBuilder
from storyforge.generation.screening import Screener
from storyforge.generation.validation import Validator
from storyforge.i18n.catalog import Catalog
from storyforge.story.state import Story


class GenerationContext:
    def __init__(self, catalog: Catalog, get_models: Callable[[], ModelBundle | None]) -> None:
        """`get_models` is called from a running job, so after the models have loaded."""
        self.catalog = catalog
        self.prompts = PromptBuilder(catalog)
        self._has_outcome_prompt = catalog.has_prompt("outcome")
        self._get_models = get_models

    @cached_property
    def screener(self) -> Screener:
        models = self._get_models()
        assert models is not None
        return Screener(self.catalog, models.classifier)

    @property
    def can_generate_sentences(self) -> bool:
        return self._has_outcome_prompt and self.screener.can_screen_generated

    def create_validator(self, story: Story, path: str, context: Iterable[str]) -> Validator:
        return Validator(self.catalog, self.screener, story, path, context)
