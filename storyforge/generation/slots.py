"""Fills a pattern's slots with creatures and things that suit the hero's world."""

from collections.abc import Collection

from storyforge.generation.constraints import OneOf
from storyforge.generation.context import GenerationContext
from storyforge.generation.task import Job, request_completion
from storyforge.inference.protocol import GenerationRequest
from storyforge.story.kit import Slot
from storyforge.story.language import normalize_case, split_words
from storyforge.story.state import Entity, Story, create_rng

MAX_TOKENS = 8
TEMPERATURE = 1.0
PROMPT_KEYS = ("prompt.slot", "prompt.slot.answer")


def generate_entities(
    context: GenerationContext, story: Story, path: str
) -> Job[dict[str, Entity]]:
    """Return an entity for each slot of the scene at `path`."""
    scene, catalog = story.get_planned_scene(path), context.catalog
    can_generate = context.can_generate_sentences and all(map(catalog.has_translation, PROMPT_KEYS))
    rng = create_rng(story, "slots", path[:-1], scene.question)
    # A noun that the story already uses would be taken for the same character.
    used_lines = [
        story.hero.kind,
        *(f"{companion.name} {companion.kind}" for companion in story.setup.companions),
        *(page.text for page in story.pages_before(path)),
        *scene.text,
        *scene.ideas,
    ]
    if not path:  # the first page fills the quest's slots, which hold for every scene
        used_lines += [line for step in story.plan.steps if step.scene for line in step.scene.text]
    entities: dict[str, Entity] = {}
    for name, slot in scene.slots.items():
        phrase = slot.default
        # A pattern fixes the pronoun of a slot's creature, so the noun must not imply one.
        excluded_nouns = catalog.lexicon.feminine_nouns.union(split_words(" ".join(used_lines)))
        nouns = catalog.lexicon.nouns[slot.category] - excluded_nouns
        if can_generate and nouns:
            phrase = yield from _generate_phrase(context, story, slot, nouns, rng.getrandbits(32))
        entities[name] = catalog.lexicon.create_entity(slot.category, phrase)
        used_lines.append(phrase)
    return entities


def _generate_phrase(
    context: GenerationContext, story: Story, slot: Slot, nouns: Collection[str], seed: int
) -> Job[str]:
    catalog = context.catalog
    terminator, articles = catalog.grammar.sentence_ends[0], catalog.lexicon.articles
    answers = OneOf({f"{article} {noun}{terminator}" for article in articles for noun in nouns})
    messages = context.prompts.build_slot_prompt(story, slot)
    prefix = catalog.get_text("prompt.slot.answer")
    completion = yield from request_completion(
        GenerationRequest(messages, prefix, (answers,), answers, seed, MAX_TOKENS, TEMPERATURE)
    )
    if not answers.is_complete(completion.text):
        return slot.default
    return normalize_case(completion.text).removesuffix(terminator)
