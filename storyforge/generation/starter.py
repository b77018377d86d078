"""Creates the draft of a new story's first page: from a theme, an idea or an earlier story."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from storyforge.errors import InputError
from storyforge.generation.drafts import StoryDraft
from storyforge.generation.page_generator import PageGenerator
from storyforge.i18n.catalog import Catalog
from storyforge.storage.directory import generate_story_id
from storyforge.story.ideas import MAX_IDEA_LENGTH, OWN_THEME, PictureIdea, normalize_typed_text
from storyforge.story.kit import GENERAL_WISH, Kit, Quest
from storyforge.story.own_story import create_sequel
from storyforge.story.plan import Recency, create_story
from storyforge.story.state import Setup, Story

OWN_EMOJI = "✨"


class StoryStarter:
    """A `seed` of None is drawn at random."""

    def __init__(
        self, catalog: Catalog, generator: PageGenerator, get_recency: Callable[[str], Recency]
    ) -> None:
        self._catalog, self._generator, self._get_recency = catalog, generator, get_recency

    def create_theme_draft(self, theme: str, setup: Setup, seed: int | None) -> StoryDraft:
        kit = self._catalog.get_kit(theme)
        story = self._create_story(theme, kit, setup, seed, self._get_recency(theme))
        return StoryDraft(story, self._generator.generate_first_page)

    def create_own_draft(
        self, idea: str | PictureIdea, setup: Setup, seed: int | None
    ) -> StoryDraft:
        """The draft's story is a placeholder until its job has applied the premise."""
        if not (cards := self._catalog.ideas):
            raise InputError("typed-unavailable")
        wishes = self._catalog.patterns.wishes
        if isinstance(idea, str):
            text, premise = normalize_typed_text(idea, MAX_IDEA_LENGTH), None
        else:
            text, premise = "", cards.create_premise(idea, wishes)
        kit = Kit(0, OWN_EMOJI, self._catalog.get_text("own.title"), "", "", cards.names)
        recency = self._get_recency(OWN_THEME)
        story = self._create_story(OWN_THEME, kit, setup, seed, recency, wishes[GENERAL_WISH])
        job = partial(self._generator.generate_own_first_page, premise=premise, recency=recency)
        return StoryDraft(replace(story, idea=text), job)

    def create_sequel_draft(self, parent: Story, seed: int | None) -> StoryDraft:
        catalog = self._catalog
        story = create_sequel(
            generate_story_id(),
            parent,
            catalog.kits.get(parent.theme),
            catalog.patterns,
            _draw_seed(seed),
            self._get_recency(parent.theme),
            catalog.get_text("telling.sequel"),
        )
        return StoryDraft(story, self._generator.generate_first_page)

    def _create_story(
        self,
        theme: str,
        kit: Kit,
        setup: Setup,
        seed: int | None,
        recency: Recency,
        quest: Quest | None = None,
    ) -> Story:
        catalog = self._catalog
        return create_story(
            generate_story_id(),
            catalog.language,
            theme,
            kit,
            catalog.patterns,
            setup,
            _draw_seed(seed),
            recency,
            quest,
        )


def _draw_seed(seed: int | None) -> int:
    return secrets.randbits(32) if seed is None else seed
