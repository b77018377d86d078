"""Builds prompts from a story's state alone.

Each runs from what never changes to what changes most, so that its prefix is already cached.
"""

from collections.abc import Iterable
from functools import cache, cached_property

from storyforge.i18n.catalog import Catalog
from storyforge.inference.protocol import Message
from storyforge.story.kit import Slot
from storyforge.story.lines import Cast
from storyforge.story.script import Problem
from storyforge.story.state import Companion, Hero, Story

# The prompts that open with an instruction and examples.
EXAMPLE_PROMPT_NAMES = ("outcome", "idea", "deed")
# Stands for the deed while the text before it is cut from `telling.choice`.
DEED_SENTINEL = "\0"


def render_deed(catalog: Catalog, hero: Hero, deed: str) -> str:
    """Return the sentence that restates a choice. It opens both the page and the model's turn."""
    return Cast(hero, {}).render_line(catalog.get_text("telling.choice", deed=deed))


def render_deed_opening(catalog: Catalog, hero: Hero) -> str:
    return render_deed(catalog, hero, DEED_SENTINEL).partition(DEED_SENTINEL)[0].rstrip()


def render_spare_sentence(catalog: Catalog, hero: Hero) -> str:
    """Return the fallback for an authored sentence that the guard blocks."""
    return Cast(hero, {}).render_line(catalog.get_text("telling.spare-sentence"))


class PromptBuilder:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._get_text = catalog, catalog.get_text
        self._system = Message("system", catalog.get_text("prompt.system"))
        self._get_examples = cache(self._build_examples)

    @cached_property
    def _safety_examples(self) -> list[Message]:
        return _list_examples(Catalog(), "safety", self._get_text("prompt.safety.instruction"))

    def build_question(self, question: str) -> tuple[Message, ...]:
        return (self._system, Message("user", question))

    def build_slot_prompt(self, story: Story, slot: Slot) -> tuple[Message, ...]:
        world = Cast(story.hero, {}).fill_slots(story.world)
        return self.build_question(
            self._get_text("prompt.slot", world=world, description=slot.description)
        )

    def list_warm_up_prompts(self) -> list[tuple[Message, ...]]:
        names = filter(self._catalog.has_prompt, EXAMPLE_PROMPT_NAMES)
        return [
            *(self._build_example_prompt(name, "") for name in names),
            self.build_safety_prompt(""),
        ]

    def build_safety_prompt(self, text: str) -> tuple[Message, ...]:
        """It is English in every locale, so that one threshold serves them all."""
        return (*self._safety_examples, Message("user", text))

    def build_idea_prompt(self, idea: str) -> tuple[Message, ...]:
        return self._build_example_prompt("idea", idea)

    def build_deed_prompt(self, question: str, text: str) -> tuple[Message, ...]:
        return self._build_example_prompt("deed", f"{question}\n{text}")

    def build_problem_prompt(
        self, hero: Hero, problem: Problem, friends: Iterable[Companion] = ()
    ) -> tuple[Message, ...]:
        """The model's own choice and the outcomes of all choices on a page share this prefix.

        A small model works whatever its prompt has into the sentence. So the hero's kind is left
        out, and `friends` are passed only for a deed that names them.
        """
        get_text, scene = self._get_text, " ".join((*problem.text, problem.question))
        lines = [
            Cast(hero, {}).fill_slots(get_text("prompt.outcome.hero")),
            get_text("prompt.outcome.problem", scene=scene, result=problem.result),
            *(get_text("prompt.outcome.friend", friend=friend.kind) for friend in friends),
        ]
        return self._build_example_prompt("outcome", "\n".join(lines))

    def _build_example_prompt(self, name: str, request: str) -> tuple[Message, ...]:
        return (*self._get_examples(name), Message("user", request))

    def _build_examples(self, name: str) -> list[Message]:
        instruction = self._get_text(f"prompt.{name}.instruction")
        return _list_examples(self._catalog, name, f"{self._system.content} {instruction}")


def _list_examples(catalog: Catalog, name: str, system_prompt: str) -> list[Message]:
    messages = [Message("system", system_prompt)]
    for request, answer in catalog.list_examples(name):
        messages += [Message("user", request), Message("assistant", answer)]
    return messages
