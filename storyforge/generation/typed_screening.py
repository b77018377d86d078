"""Refuses unfit typed text: by the guard, and where that is in doubt, by the story model too."""

import math

from storyforge.errors import UnfitTextError
from storyforge.generation.constraints import OneOf
from storyforge.generation.context import GenerationContext
from storyforge.generation.task import Job, request_completion
from storyforge.inference.protocol import GenerationRequest
from storyforge.safety.rules import mask_names
from storyforge.story.state import Story

# The probability that the story model must give to the answer `prompt.safety.safe`.
MIN_SAFE_PROBABILITY = 0.75
TEMPERATURE = 0.01


def require_safe_typed_text(
    context: GenerationContext, text: str, story: Story, error_key: str
) -> Job[None]:
    """Raise UnfitTextError unless `text` passes. The model can refuse it, but never admit it."""
    screener, names = context.screener, story.list_names()
    if not (screener.can_screen_generated and context.catalog.can_read_typed_text):
        raise UnfitTextError("typed-unavailable")
    if not screener.is_typed_safe(text, names):
        raise UnfitTextError(error_key)
    if screener.is_typed_uncertain(text, names):
        answer = OneOf({context.catalog.get_text("prompt.safety.safe")})
        messages = context.prompts.build_safety_prompt(mask_names(text, names))
        completion = yield from request_completion(
            GenerationRequest(messages, "", (answer,), answer, 0, 1, TEMPERATURE)
        )
        is_probable = math.exp(completion.mean_log_probability) >= MIN_SAFE_PROBABILITY
        if not (completion.text and is_probable):
            raise UnfitTextError(error_key)


def require_safe_restatement(
    context: GenerationContext, text: str, story: Story, error_key: str
) -> None:
    """`text` has corrected spelling, so the guard may find what the typed text hid."""
    if not context.screener.is_restatement_safe(text, story.list_names()):
        raise UnfitTextError(error_key)
