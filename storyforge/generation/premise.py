"""Reads a child's idea: the model fills in a form, one line at a time, as its examples do.

The lines of a `prompt.idea.example-N.answer` are `LABEL: VALUE`, for the hero's kind, name and
pronoun, a sidekick, the world, the wish and the title.
"""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

from storyforge.errors import UnfitTextError
from storyforge.generation.constraints import FirstWordIn, ForbiddenWords, SingleLine
from storyforge.generation.context import GenerationContext
from storyforge.generation.hero import infer_gender
from storyforge.generation.task import Job, request_completion
from storyforge.generation.typed_screening import require_safe_restatement, require_safe_typed_text
from storyforge.inference.protocol import Constraint, GenerationRequest
from storyforge.story.ideas import Premise, find_subject_pattern, find_wish_opening, match_wish
from storyforge.story.kit import Gender, Quest
from storyforge.story.language import split_words
from storyforge.story.lines import Cast, capitalize_first
from storyforge.story.names import MAX_NAME_LENGTH
from storyforge.story.own_story import apply_premise
from storyforge.story.plan import Recency
from storyforge.story.state import Story

MAX_TOKENS = 20
TEMPERATURE = 0.05
EMPTY_VALUE = "-"
# Of a misspelled word to the right one, by difflib's ratio.
MIN_SIMILARITY = 0.75


class PremiseGenerator:
    def __init__(self, context: GenerationContext, story: Story) -> None:
        self._context, self._catalog, self._story = context, context.catalog, story
        self._idea = story.idea
        self._subject_pattern = find_subject_pattern(self._idea, self._catalog.patterns.wishes)
        self._values: list[str] = []

    def generate_opening(self, premise: Premise | None, recency: Recency) -> Job[Story]:
        """Yield the first sentence, and return the story with its premise."""
        catalog, story, is_typed = self._catalog, self._story, premise is None
        assert catalog.ideas is not None
        gender = story.setup.gender
        if story.setup.name and not gender:
            gender = (yield from infer_gender(self._context, story.hero)).gender
        if premise:
            premise = replace(premise, gender=gender or premise.gender)
        else:
            premise = yield from self._read_premise(gender)
        story = apply_premise(
            story, premise, catalog.ideas.names, catalog.patterns, catalog.lexicon, recency
        )
        cast = Cast(story.hero, story.entities)
        line = catalog.get_text("telling.own-opening", world=story.world)
        if is_typed:
            self._require_safe(cast.render_line(line))
            self._require_safe(" ".join(map(cast.render_line, story.plan.opening)))
        yield cast.render_line(line)
        title = (yield from self._generate_title(story)) if is_typed else ""
        opening = (line, *story.plan.opening)
        return replace(
            story, plan=replace(story.plan, title=title or story.plan.title, opening=opening)
        )

    def _read_premise(self, gender: Gender | None) -> Job[Premise]:
        """`gender` is the child's, and applies unless the idea names another hero."""
        grammar = self._catalog.grammar
        yield from require_safe_typed_text(self._context, self._idea, self._story, "unfit-idea")
        kind = yield from self._generate_value("", *self._create_kind_constraints())
        name = self._validate_name((yield from self._generate_value()), kind)
        if gender and name in ("", self._story.setup.name):
            self._values.append(grammar.pronouns[gender][0])
        else:
            gender = grammar.genders_by_subject.get((yield from self._generate_value()).lower())
        one_character = ForbiddenWords(grammar.never_in_premise | grammar.joiners)
        sidekick = yield from self._generate_value("", one_character)
        world = yield from self._generate_value("", ForbiddenWords(grammar.never_in_world))
        wish, quest, topic = yield from self._read_wish()
        if not (kind and world and topic):
            raise UnfitTextError("unfit-idea")
        for phrase in filter(None, (f"{kind} {wish}", sidekick)):
            self._require_safe(phrase)
        return Premise(kind, world, quest, topic, name=name, gender=gender, sidekick=sidekick)

    def _create_kind_constraints(self) -> Iterator[Constraint]:
        """A kind is one indefinite noun phrase, and never the subject that the story is about."""
        catalog, quest = self._catalog, self._subject_pattern
        subject_words = set(split_words(quest.wish)[-1:]) if quest else set()
        yield ForbiddenWords(catalog.grammar.never_in_premise | subject_words)
        if articles := catalog.lexicon.articles:
            yield FirstWordIn(articles)

    def _read_wish(self) -> Job[tuple[str, Quest, str]]:
        """Return the wish, its pattern and its topic. The topic is "" if the model gave none."""
        wishes = self._catalog.patterns.wishes
        if quest := self._subject_pattern:
            self._values.append(quest.wish)
            return quest.wish, quest, quest.wish
        opening = find_wish_opening(self._idea, wishes)
        forbidden_words = ForbiddenWords(self._catalog.grammar.never_in_premise)
        rest = yield from self._generate_value(opening, forbidden_words)
        wish = f"{opening} {rest}".lstrip()
        quest, topic = match_wish(wish, wishes)
        return wish, quest, topic if rest else ""

    def _validate_name(self, name: str, kind: str) -> str:
        """Return `name`, or "" if the model made it up or it is a misspelling of `kind`."""
        words = split_words(name)
        is_typed = set(words) <= set(split_words(self._idea)) and len(name) <= MAX_NAME_LENGTH
        is_kind = any(get_close_matches(w, split_words(kind), 1, MIN_SIMILARITY) for w in words)
        return capitalize_first(name) if is_typed and not is_kind else ""

    def _generate_title(self, story: Story) -> Job[str]:
        """Return "" if the guard blocks it. It may use any word, as the idea does."""
        title = capitalize_first((yield from self._generate_value()))
        screener, words = self._context.screener, split_words(title)
        return title if screener.is_generated_safe(title, "", story.list_names(), words) else ""

    @cached_property
    def _labels(self) -> list[str]:
        _, answer = self._catalog.list_examples("idea")[0]
        return [line.partition(":")[0] for line in answer.splitlines()]

    def _generate_value(self, opening: str = "", *constraints: Constraint) -> Job[str]:
        """Generate the form's next line. Return its value after `opening`, or "" if it has none."""
        lines = zip(self._labels, (*self._values, opening), strict=False)
        prefix = "\n".join(f"{label}: {value}" for label, value in lines).rstrip()
        line = SingleLine.create_for(self._catalog.grammar.letters, self._idea)
        messages, seed = self._context.prompts.build_idea_prompt(self._idea), self._story.seed
        completion = yield from request_completion(
            GenerationRequest(
                messages, prefix, (line, *constraints), line, seed, MAX_TOKENS, TEMPERATURE
            )
        )
        self._values.append(f"{opening}{completion.text}".strip() or EMPTY_VALUE)
        value = line.extract_text(completion.text).strip(f"{EMPTY_VALUE} ")
        return value if split_words(value) else ""

    def _require_safe(self, text: str) -> None:
        require_safe_restatement(self._context, text, self._story, "unfit-idea")
