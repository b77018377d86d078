"""Builds a problem's choices: the authored ideas, and one that the model invents."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from storyforge.generation.constraints import FirstWordIn, ForbiddenWords
from storyforge.generation.context import GenerationContext
from storyforge.generation.prompts import render_deed_opening
from storyforge.generation.task import Job, request_completion
from storyforge.inference.protocol import GenerationRequest
from storyforge.story import script
from storyforge.story.kit import Idea
from storyforge.story.language import split_words
from storyforge.story.limits import MAX_CHOICE_WORD_COUNT
from storyforge.story.lines import count_words, get_first_word
from storyforge.story.state import Choice, Entity, Fact, Story, create_rng

# With fewer choices on a page, all of them are authored.
MIN_CHOICE_COUNT_FOR_INVENTION = 3
MAX_INVENTION_COUNT_IN_LATER_SET = 3
MIN_WORD_COUNT = 3
TARGET_WORD_COUNT = 4
MAX_TOKENS = 12
TEMPERATURE = 0.3
# An idea that the model finds less probable than this seldom suits the problem.
MIN_MEAN_LOG_PROBABILITY = -1.3
DEFAULT_EMOJI = "💡"


class ChoiceGenerator:
    def __init__(
        self,
        context: GenerationContext,
        story: Story,
        path: str,
        situation: script.Situation,
        scene_entities: Mapping[str, Entity],
    ) -> None:
        self._context, self._story, self._path, self._situation = context, story, path, situation
        self._lexicon = context.catalog.lexicon
        self._cast = script.get_cast(story, path, scene_entities)
        self._problem = problem = script.plan_problem(story, path, scene_entities)
        self._rng = create_rng(story, "choices", path[:-1], situation.question)
        self._validator = context.create_validator(story, path, (*problem.text, problem.question))
        self._choices: list[Choice] = []
        self._earlier_choices: Sequence[Choice] = ()

    def generate_choices(self, earlier_choices: Sequence[Choice] = ()) -> Job[tuple[Choice, ...]]:
        """Return a set of choices that are not among the page's `earlier_choices`."""
        choice_count, self._earlier_choices = self._story.setup.choices, earlier_choices
        self._rng.seed(f"{self._rng.random()}:{len(earlier_choices)}")
        attempt_count = self._count_invention_attempts()
        self._add_authored_choices(self._situation.ideas, choice_count - min(attempt_count, 1))
        for _ in range(attempt_count):
            if len(self._choices) < choice_count and (label := (yield from self._invent_label())):
                self._add_choice(Idea(label), "model")
        grammar = self._context.catalog.grammar
        spare_ideas = [script.render_idea(self._cast, entry) for entry in grammar.spare_ideas]
        ideas = (*self._situation.ideas, *spare_ideas)
        self._add_authored_choices(ideas, choice_count)
        # A long story, or many sets on one page, can use up every new idea.
        self._add_authored_choices(ideas, choice_count, allows_repeats=True)
        self._rng.shuffle(self._choices)
        return tuple(self._choices)

    def _count_invention_attempts(self) -> int:
        # Without listed verbs to open it, an invented choice seldom makes sense.
        if not (self._context.can_generate_sentences and self._lexicon.verbs):
            return 0
        if self._earlier_choices:
            return MAX_INVENTION_COUNT_IN_LATER_SET
        has_enough_choices = self._story.setup.choices >= MIN_CHOICE_COUNT_FOR_INVENTION
        return int(has_enough_choices and not self._situation.reprise)

    def _add_authored_choices(
        self, ideas: Iterable[Idea], choice_count: int, *, allows_repeats: bool = False
    ) -> None:
        for idea in ideas:
            is_needed = len(self._choices) < choice_count
            if (
                is_needed
                and (allows_repeats or self._is_new(idea.label))
                and self._is_usable(idea.label)
            ):
                self._add_choice(idea, "authored")

    def _is_new(self, label: str) -> bool:
        return self._validator.is_new(label) and not _has_label(self._earlier_choices, label)

    def _is_usable(self, label: str) -> bool:
        return (
            self._lexicon.can_convert_to_deed(label)
            and not _has_label(self._choices, label)
            and self._validator.is_authored_safe(label)
        )

    def _invent_label(self) -> Job[str | None]:
        """The model opens an outcome with a deed, so the prompt is the one that outcomes use."""
        catalog, validator, hero = self._context.catalog, self._validator, self._story.hero
        forbidden_words = catalog.grammar.never_in_choices.union(split_words(hero.name))
        choices = (*self._earlier_choices, *self._choices)
        used_verbs = {get_first_word(choice.fact.text) for choice in choices}
        unused_verbs = {get_first_word(deed) for deed in self._lexicon.imperatives} - used_verbs
        request = GenerationRequest(
            self._context.prompts.build_problem_prompt(hero, self._problem),
            render_deed_opening(catalog, hero),
            (
                FirstWordIn(unused_verbs),
                ForbiddenWords(forbidden_words),
                *validator.create_constraints(MIN_WORD_COUNT, TARGET_WORD_COUNT),
            ),
            validator.stop_condition,
            self._rng.getrandbits(32),
            MAX_TOKENS,
            TEMPERATURE,
            is_optional=not self._earlier_choices,
        )
        completion = yield from request_completion(request)
        if not validator.is_well_formed(request, completion, MAX_CHOICE_WORD_COUNT):
            return None
        label = self._lexicon.convert_to_label(completion.text.strip()[:-1])
        is_valid = (
            completion.mean_log_probability >= MIN_MEAN_LOG_PROBABILITY
            and "," not in label
            and self._introduces_own_noun(label)
            and self._lexicon.can_convert_to_deed(label)
            and self._is_new(label)
            and validator.is_generated_safe(label, self._problem.question)
        )
        return label if is_valid else None

    def _introduces_own_noun(self, label: str) -> bool:
        """A choice is concrete and distinct if it brings in a noun that no other choice has."""
        choices = (*self._earlier_choices, *self._choices)
        other_words = split_words(" ".join(choice.label for choice in choices))
        words = split_words(label)
        nouns = set(self._lexicon.find_pictured_nouns(label))
        if not self._lexicon.articles.keys().isdisjoint(words):
            nouns.add(words[-1])
        new_nouns = (
            nouns - self._validator.context_words - self._context.catalog.grammar.small_words
        )
        # The guard misses props such as tweezers or glitter, and the listed nouns are all safe.
        listed_nouns = frozenset[str]().union(*self._lexicon.nouns.values())
        is_listed = not listed_nouns or new_nouns <= listed_nouns
        return bool(new_nouns) and is_listed and new_nouns.isdisjoint(other_words)

    def _add_choice(self, idea: Idea, origin: Literal["authored", "model"]) -> None:
        lexicon, label = self._lexicon, idea.label
        entity = lexicon.find_introduced_entity(label, self._validator.context_words)
        # A locale that classifies no verbs still gets different endings from different choices.
        approaches = list(self._story.plan.endings) or [""]
        approach = lexicon.get_approach(label) or approaches[len(self._choices) % len(approaches)]
        fact = Fact("deed", lexicon.convert_to_deed(label), approach, entity)
        candidates = [idea.emoji] if idea.emoji else self._rank_emoji(label)
        used_emoji = {choice.emoji for choice in self._choices}
        emoji = next((emoji for emoji in candidates if emoji not in used_emoji), candidates[0])
        model_word_count = count_words(label) if origin == "model" else 0
        self._choices.append(Choice(label, emoji, fact, model_word_count, origin))

    def _rank_emoji(self, label: str) -> list[str]:
        """Best first: a chosen option, a noun that is new to the scene, the verb, another noun."""
        lexicon, options = self._lexicon, self._story.get_selected_options(self._path)
        nouns = lexicon.find_pictured_nouns(label)
        new_nouns = [noun for noun in nouns if noun not in self._validator.context_words]
        verb = lexicon.verbs.get(lexicon.find_verb(label))
        return [
            *(option.emoji for option in options.values() if option.name in label),
            *(lexicon.noun_emoji[noun] for noun in new_nouns),
            verb.emoji if verb else DEFAULT_EMOJI,
            *(lexicon.noun_emoji[noun] for noun in nouns),
        ]


def _has_label(choices: Iterable[Choice], label: str) -> bool:
    return any(split_words(choice.label) == split_words(label) for choice in choices)
