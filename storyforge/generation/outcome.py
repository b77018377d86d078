"""Generates the consequence of a deed: one sentence that tells how it solved the problem."""

from dataclasses import dataclass, replace

from storyforge.generation.constraints import (
    CapitalizedOpening,
    FirstWordNotIn,
    OpeningWordBias,
    SentenceEndOrCopy,
)
from storyforge.generation.context import GenerationContext
from storyforge.generation.ngrams import collect_ngrams, count_words_outside_ngrams
from storyforge.generation.prompts import render_deed, render_spare_sentence
from storyforge.generation.task import Job, request_completion
from storyforge.inference.protocol import Constraint, GenerationRequest
from storyforge.story import script
from storyforge.story.language import split_words
from storyforge.story.limits import MAX_SENTENCE_WORD_COUNT
from storyforge.story.lines import Cast, count_words
from storyforge.story.state import Companion, Story, create_rng

# Nearly greedy, with no retry: about half of the consequences that a hotter second attempt yields
# make no sense, whereas an authored line always does.
TEMPERATURE = 0.15
# The mean log-probability that a sentence needs to be shown instead of an authored consequence.
# Of tuning samples above it about 1 in 12 made no sense.
STRICT_MEAN_LOG_PROBABILITY = -0.75
# The same for a sentence that states the goal, which shows that the model followed the scene.
GOAL_MEAN_LOG_PROBABILITY = -0.85
# The same when the only alternative is the scene's `result`, which says nothing of the choice.
LENIENT_MEAN_LOG_PROBABILITY = -0.95
# Words of the `result` that show a problem solved. With fewer, the `result` follows the sentence.
MIN_GOAL_STEM_COUNT = 2
MIN_WORD_COUNT = 5
TARGET_WORD_COUNT = 13
TOKENS_PER_WORD = 2  # English needs fewer, but Portuguese does not
# A sentence that opens with the deed's object goes on to say what that object did.
DEED_WORD_BIAS = 2.0


@dataclass(frozen=True, slots=True)
class Outcome:
    sentences: tuple[str, ...]
    model_word_count: int = 0
    has_fallback: bool = False
    ends_on_character: bool = False  # the last sentence names someone other than the hero


class OutcomeGenerator:
    """Generates the outcome of the deed that leads to `path`."""

    def __init__(self, context: GenerationContext, story: Story, path: str) -> None:
        catalog, hero, parent_path = context.catalog, story.hero, path[:-1]
        self._context, self._hero = context, hero
        self._seed = create_rng(story, "outcome", path).getrandbits(32)
        self._choice = choice = story.get_choices_taken(path)[-1]
        cast = Cast(hero, {})
        problem = script.plan_problem(story, parent_path, story.page(parent_path).entities)
        self._has_goal = bool(problem.result)
        self._link = script.plan_link(story, path, catalog.patterns) if self._has_goal else ""
        if not self._has_goal:  # a typed choice answered a question that offers options
            result = cast.fill_slots(catalog.get_text("telling.spare-result"))
            problem = replace(problem, result=result)
        friends = [f for f in _list_friends(story, parent_path) if f.name in choice.fact.text]
        self._messages = context.prompts.build_problem_prompt(hero, problem, friends)
        self._deed = render_deed(catalog, hero, choice.fact.text)
        self._result = cast.format_sentence(problem.result + catalog.grammar.sentence_ends[0])
        self._idea = script.find_authored_idea(story, path, catalog.patterns, catalog.lexicon)
        scene_lines = [*problem.text, problem.question, self._result]
        lines = [*scene_lines, self._deed]
        for friend in friends:
            lines += [friend.kind, *catalog.grammar.pronouns[friend.gender]]
        self._validator = context.create_validator(story, path, lines)
        self._scene_stems = self._validator.get_content_stems(" ".join(scene_lines))
        self._goal_stems = self._validator.get_content_stems(problem.result)
        # A sentence that names an own story's topic instead of the goal may grant the wish early.
        topic = story.entities.get("topic") if not story.is_final_path(path) else None
        self._topic_stems = self._validator.get_content_stems(topic.name if topic else "")
        self._deed_stems = self._validator.get_content_stems(choice.fact.text) - self._scene_stems

    def generate_outcome(self, max_word_count: int) -> Job[Outcome]:
        """The choice's label has passed the guard, so the deed is shown before any inference."""
        yield self._deed
        available = max_word_count - count_words(self._deed)
        generated = yield from self._generate_consequence(min(available, MAX_SENTENCE_WORD_COUNT))
        if not (sentences := self._complete_consequence(generated, available)):
            generated, sentences = "", self._select_fallback(available)
        yield from sentences
        return Outcome(
            (self._deed, *sentences),
            self._choice.model_words + self._count_new_words(generated),
            has_fallback=not (generated or self._idea.is_scripted),
            ends_on_character=self._validator.mentions_character(sentences[-1]),
        )

    def _complete_consequence(self, sentence: str, max_word_count: int) -> tuple[str, ...]:
        """Add the result unless `sentence` states it. Return () if the problem stays unsolved."""
        if not sentence:
            return ()
        if not self._has_goal or self._states_goal(sentence):
            return (sentence,)
        fits = count_words(sentence, self._result) <= max_word_count
        is_usable = fits and self._validator.is_authored_safe(self._result)
        return (sentence, self._result) if is_usable else ()

    def _select_fallback(self, max_word_count: int) -> tuple[str, ...]:
        """Prefer the idea's consequence, then a link to the result, then the result alone."""
        preferred = ((self._idea.consequence,), (self._link, self._result))
        fitting = (p for p in preferred if all(p) and count_words(*p) <= max_word_count)
        is_safe = self._validator.is_authored_safe
        safe = (lines for lines in (*fitting, (self._result,)) if all(map(is_safe, lines)))
        return next(safe, (render_spare_sentence(self._context.catalog, self._hero),))

    def _generate_consequence(self, max_word_count: int) -> Job[str]:
        """Return a valid sentence, or ""."""
        can_generate = self._context.can_generate_sentences and not self._idea.is_scripted
        if not can_generate or max_word_count <= MIN_WORD_COUNT:
            return ""
        validator, grammar = self._validator, self._context.catalog.grammar
        stop_condition = SentenceEndOrCopy(validator.stop_condition, self._result, grammar.joiners)
        # A pronoun as the subject is often ambiguous, and the hero as the subject adds a second
        # deed that the child did not choose.
        subjects = {*grammar.genders_by_subject, *split_words(self._hero.name)[:1]}
        constraints: tuple[Constraint, ...] = (
            CapitalizedOpening(),
            FirstWordNotIn(subjects | grammar.never_first),
            OpeningWordBias(self._mentions_deed, DEED_WORD_BIAS),
            *validator.create_constraints(
                MIN_WORD_COUNT, min(TARGET_WORD_COUNT, max_word_count - 3)
            ),
        )
        max_tokens = max_word_count * TOKENS_PER_WORD
        request = GenerationRequest(
            self._messages,
            self._deed,
            constraints,
            stop_condition,
            self._seed,
            max_tokens,
            TEMPERATURE,
        )
        completion = yield from request_completion(request)
        sentence = stop_condition.complete_copy(completion.text).strip()
        is_valid = (
            validator.is_well_formed(request, completion, max_word_count)
            and count_words(sentence) <= max_word_count
            and self._is_relevant(sentence, completion.mean_log_probability)
            and validator.is_new(sentence)
            and validator.is_generated_safe(sentence, self._deed)
        )
        return sentence if is_valid else ""

    def _is_relevant(self, sentence: str, mean_log_probability: float) -> bool:
        """A sentence has to be probable, and to be about both the deed and the problem."""
        stems = self._validator.get_content_stems(sentence)
        mentions_deed = self._mentions_deed(sentence)
        mentions_scene = not stems.isdisjoint(self._scene_stems)
        if self._choice.origin == "typed":
            is_related, min_mean = mentions_scene or mentions_deed, LENIENT_MEAN_LOG_PROBABILITY
        elif not self._states_goal(sentence):
            is_related = mentions_scene and mentions_deed and stems.isdisjoint(self._topic_stems)
            min_mean = STRICT_MEAN_LOG_PROBABILITY
        elif self._idea.consequence:
            is_related, min_mean = mentions_deed, GOAL_MEAN_LOG_PROBABILITY
        else:
            is_related, min_mean = True, LENIENT_MEAN_LOG_PROBABILITY
        return is_related and mean_log_probability >= min_mean

    def _states_goal(self, sentence: str) -> bool:
        stem_count = len(self._validator.get_content_stems(sentence) & self._goal_stems)
        return stem_count >= min(len(self._goal_stems), MIN_GOAL_STEM_COUNT)

    def _mentions_deed(self, text: str) -> bool:
        return not self._deed_stems.isdisjoint(self._validator.get_content_stems(text))

    def _count_new_words(self, sentence: str) -> int:
        """Count the words of `sentence` that are in no 4-gram of the prompt."""
        prompt = " ".join((*(message.content for message in self._messages), self._deed))
        prompt_ngrams = collect_ngrams(split_words(prompt))
        return count_words_outside_ngrams(split_words(sentence), prompt_ngrams)


def _list_friends(story: Story, path: str) -> list[Companion]:
    """Return the chosen friend and the companions, each with a description as its `kind`."""
    friends = [replace(c, kind=f"{c.name}, {c.kind}".rstrip(", ")) for c in story.setup.companions]
    if option := story.get_selected_options(path).get("friend"):
        label = Cast(story.hero, {}).fill_slots(option.label)
        friends.append(Companion(option.name, label, option.gender or story.hero.gender))
    return friends
