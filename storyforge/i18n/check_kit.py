"""Checks that every story drawn from a kit or patterns is complete, safe and free of repeats."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product

from storyforge.i18n.catalog import Catalog
from storyforge.safety.rules import RuleGuard
from storyforge.story.companions import GROUP_KEY
from storyforge.story.ideas import IdeaCards
from storyforge.story.kit import (
    GENDERS,
    CompanionLines,
    Gender,
    Kit,
    Option,
    Patterns,
    Quest,
    Scene,
    Slot,
    parse_idea,
)
from storyforge.story.limits import MAX_CHOICE_WORD_COUNT, MAX_SENTENCE_WORD_COUNT
from storyforge.story.lines import PLACEHOLDER_NAME, Cast, count_words
from storyforge.story.own_story import create_topic
from storyforge.story.plan import SCENES_PER_PLACE
from storyforge.story.script import RESULT_KEY
from storyforge.story.state import CHOICE_RANGE, Entity, Hero

FORK_COUNT = MIN_SURPRISE_COUNT = MIN_QUEST_SCENE_COUNT = 2
MIN_IDEA_COUNT = 3
MAX_CONSEQUENCE_WORD_COUNT = 24
MAX_CHOICE_COUNT = CHOICE_RANGE[-1]
ROLES = ("thing", "friend", "place")
RESULT = {RESULT_KEY: [Entity("thing", {"name": PLACEHOLDER_NAME})]}

# Maps a slot's name to every value that may fill it.
type Candidates = Mapping[str, Sequence[Option | Entity]]


@dataclass(frozen=True, slots=True)
class Defect:
    key: str  # the suffix of a `check.*` key
    line: str  # the text that locates it in the file
    detail: object


class ContentChecker:
    def __init__(self, catalog: Catalog, guard: RuleGuard) -> None:
        self._catalog, self._lexicon, self._guard = catalog, catalog.lexicon, guard

    def check_kit(self, kit: Kit) -> Iterator[Defect]:
        options = (*kit.things, *kit.friends, *kit.places)
        place_scenes = [scene for place in kit.places for scene in place.scenes]
        quest_scenes = [scene for quest in kit.quests for scene in (*quest.scenes, quest.hardest)]
        names = ((f"names.{g}", kit.names.get(g, ()), 1, kit.title) for g in GENDERS)
        yield from _check_sizes(names)
        yield from self._check_lines((kit.title, kit.hero, kit.world), {})
        if not (options or kit.quests or kit.surprises):  # its stories come from patterns
            yield from _check_sizes(
                [("patterns: quests", self._catalog.patterns.quests, 1, kit.title)]
            )
            return
        yield from _check_kit_sizes(kit)
        yield from _check_repeats([*quest_scenes, *place_scenes, *kit.surprises], options)
        roles = dict(zip(ROLES, (kit.things, kit.friends, kit.places), strict=True))
        if not all(roles.values()):
            return
        for quest in kit.quests:
            yield from self._check_quest(quest, roles)
        for option in options:
            yield from self._check_lines([option.label], {}, MAX_CHOICE_WORD_COUNT)
            yield from self._check_lines((*option.outcome, option.recall, option.cheer), {})
        for scene in place_scenes:
            yield from self._check_problem(scene, {}, roles)
        for scene in kit.surprises:
            yield from self._check_problem(scene, {"place": kit.places}, roles)

    def check_patterns(self, patterns: Patterns) -> Iterator[Defect]:
        quests = (*patterns.quests, *patterns.wishes.values())
        quest_scenes = [scene for quest in quests for scene in (*quest.scenes, quest.hardest)]
        yield from _check_repeats([*patterns.problems, *quest_scenes], ())
        for scene in patterns.problems:
            yield from self._check_problem(scene, {}, {})
        for quest in patterns.quests:
            yield from self._check_quest(quest, {})
        entities = self._create_any_entities()
        entity = {"entity": entities}
        # A topic may be a verb phrase, which has no article.
        phrases = (*(entity.forms["a"] for entity in entities), PLACEHOLDER_NAME)
        topics = [create_topic(self._lexicon, phrase) for phrase in phrases]
        premise = {"role": entities, "topic": topics, "world": [_create_name()]}
        for wish in patterns.wishes.values():
            yield from self._check_quest(wish, {}, premise)
        yield from self._check_companions(patterns.companions)
        yield from self._check_lines(patterns.recalls, entity)
        for category, reprise in patterns.reprises.items():
            sizes = {"hardest": reprise.hardest, "ideas": reprise.ideas, "ending": reprise.ending}
            yield from _check_sizes((name, lines, 1, category) for name, lines in sizes.items())
            yield from self._check_lines((*reprise.hardest, *reprise.ending), entity)
            yield from self._check_ideas(reprise.ideas, entity | RESULT)
        yield from self._check_lines((*patterns.closings.values(), *patterns.links), {})

    def check_cards(self, cards: IdeaCards) -> Iterator[Defect]:
        yield from _check_sizes((f"names.{g}", cards.names.get(g, ()), 1, "names") for g in GENDERS)
        wishes = chain.from_iterable((card.wish, card.topic) for card in cards.wishes.values())
        yield from self._check_lines((*cards.who.values(), *cards.where.values(), *wishes), {})

    def _check_companions(self, lines: CompanionLines) -> Iterator[Defect]:
        companion = {"companion": [_create_name(gender) for gender in GENDERS]}
        groups = [_create_name(g, is_plural=p) for g in GENDERS for p in (False, True)]
        yield from self._check_lines(lines.arrival, {GROUP_KEY: groups})
        yield from self._check_lines(lines.iter_actions(), companion)
        yield from self._check_ideas(lines.ideas, companion | RESULT)

    def _check_quest(
        self, quest: Quest, roles: Candidates, premise: Candidates | None = None
    ) -> Iterator[Defect]:
        slots = {**(premise or {}), **self._create_defaults(quest.slots)}
        endings = [*(quest.ending or ()), *chain.from_iterable(quest.endings.values())]
        option_scenes = quest.option_scenes
        yield from _check_sizes(
            [
                ("opening", quest.opening, 1, quest.title),
                ("ending", endings, 1, quest.title),
                ("scenes", quest.scenes, MIN_QUEST_SCENE_COUNT, quest.title),
                *(("text", scene.text, 1, scene.question) for scene in option_scenes),
            ]
        )
        yield from self._check_lines([quest.title], premise or {})
        yield from self._check_lines(
            (quest.wish, quest.refrain, *quest.opening, *quest.reminders), slots
        )
        things = {role: options for role, options in roles.items() if role == "thing"}
        yield from self._check_lines(endings, {**slots, **things})
        for scene in option_scenes:
            yield from self._check_lines((*scene.text, scene.question), slots)
        for scene in (*quest.scenes, quest.hardest):
            yield from self._check_problem(scene, slots, roles)

    def _check_problem(
        self, scene: Scene, known: Candidates, roles: Candidates
    ) -> Iterator[Defect]:
        """Any line may use `known`. Ideas and `after` are skippable, so they may use `roles`."""
        known = {**known, **self._create_defaults(scene.slots)}
        yield from _check_sizes([("text", scene.text, 1, scene.question)])
        yield from self._check_lines((*scene.text, scene.question, scene.result), known)
        yield from self._check_ideas(scene.ideas, {**roles, **known})
        yield from self._check_lines(scene.after, {**roles, **known})
        plain_ideas = [i for i in scene.ideas if not any(f"{{{role}" in i for role in ROLES)]
        if len(plain_ideas) < MIN_IDEA_COUNT or not scene.result:
            yield Defect("few", scene.question, f"ideas ≥ {MIN_IDEA_COUNT}, result")

    def _check_ideas(self, entries: Sequence[str], candidates: Candidates) -> Iterator[Defect]:
        for idea in map(parse_idea, entries):
            yield from self._check_lines([idea.label], candidates, MAX_CHOICE_WORD_COUNT)
            yield from self._check_lines([idea.consequence], candidates, MAX_CONSEQUENCE_WORD_COUNT)
            if not self._lexicon.can_convert_to_deed(idea.label):
                yield Defect("verb", idea.label, idea.label)

    def _check_lines(
        self,
        lines: Iterable[str],
        candidates: Candidates,
        max_word_count: int = MAX_SENTENCE_WORD_COUNT,
    ) -> Iterator[Defect]:
        """Report the first defect of each line, over every way to fill its slots."""
        for line in lines:
            used = {name: values for name, values in candidates.items() if f"{{{name}" in line}
            genders = GENDERS if "|" in line else GENDERS[:1]
            for gender, members in product(genders, product(*used.values())):
                hero = Hero(PLACEHOLDER_NAME, PLACEHOLDER_NAME, gender)
                cast = Cast(hero, dict(zip(used, members, strict=True)))
                if defect := self._find_line_defect(line, cast, max_word_count):
                    yield defect
                    break

    def _find_line_defect(self, line: str, cast: Cast, max_word_count: int) -> Defect | None:
        text = cast.fill_slots(line) if cast.can_fill(line) else line
        if "{" in text or "}" in text:
            return Defect("slot", line, line)
        if count_words(text) > max_word_count:
            return Defect("long", line, max_word_count)
        violation = self._guard.find_rule_violation(text)
        return Defect("must-pass", line, violation) if violation else None

    def _create_any_entities(self) -> list[Entity]:
        """Return an entity of each gender and number that the locale's articles give."""
        phrases = [f"{article} {PLACEHOLDER_NAME}" for article in self._lexicon.articles]
        return [self._lexicon.create_entity("thing", p) for p in phrases or [PLACEHOLDER_NAME]]

    def _create_defaults(self, slots: Mapping[str, Slot]) -> Candidates:
        create_entity = self._lexicon.create_entity
        return {name: [create_entity(slot.category, slot.default)] for name, slot in slots.items()}


def _create_name(gender: Gender | None = None, *, is_plural: bool = False) -> Entity:
    return Entity("creature", {"name": PLACEHOLDER_NAME}, gender=gender, is_plural=is_plural)


def _check_sizes(sizes: Iterable[tuple[str, Sequence[object], int, str]]) -> Iterator[Defect]:
    """Each of `sizes` is a field's name, its value, its minimum length and a line near it."""
    for name, items, min_length, line in sizes:
        if len(items) < min_length:
            yield Defect("few", line, f"{name} ≥ {min_length}")


def _check_kit_sizes(kit: Kit) -> Iterator[Defect]:
    options = (*kit.things, *kit.friends, *kit.places)
    return _check_sizes(
        [
            ("quests", kit.quests, 1, kit.title),
            ("things", kit.things, MAX_CHOICE_COUNT, kit.title),
            ("friends", kit.friends, MAX_CHOICE_COUNT, kit.title),
            ("places", kit.places, MAX_CHOICE_COUNT * FORK_COUNT, kit.title),
            ("surprises", kit.surprises, MIN_SURPRISE_COUNT, kit.title),
            *(("scenes", place.scenes, SCENES_PER_PLACE, place.label) for place in kit.places),
            *(("cheer", option.cheer, 1, option.label) for option in kit.things + kit.friends),
            *(("outcome", option.outcome, 1, option.label) for option in options),
            *(("forms.name", option.forms.get("name", ""), 1, option.label) for option in options),
        ]
    )


def _check_repeats(scenes: Iterable[Scene], options: Iterable[Option]) -> Iterator[Defect]:
    lines = [
        line
        for scene in scenes
        for line in (*scene.text, *(parse_idea(idea).label for idea in scene.ideas), *scene.after)
    ]
    counts = Counter([*lines, *(option.label for option in options)])
    yield from (Defect("twice", line, line) for line, count in counts.items() if count > 1)
