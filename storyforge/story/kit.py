"""Authored story content: a theme's kit, and patterns for every theme. See docs/kits.md."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

Gender = Literal["he", "she"]
Role = Literal["thing", "friend", "place"]
Category = Literal["creature", "thing"]
GENDERS: tuple[Gender, ...] = ("he", "she")
CONSEQUENCE_SEPARATOR = " => "
# The key of the wish pattern that takes any wish as its topic.
GENERAL_WISH = "any"


@dataclass(frozen=True, slots=True)
class Idea:
    """An entry of `Scene.ideas`, which is written as `[EMOJI ]LABEL[ => CONSEQUENCE]`."""

    label: str
    consequence: str = ""
    emoji: str = ""
    is_scripted: bool = False  # the consequence is always shown as authored


def parse_idea(entry: str) -> Idea:
    label, _, consequence = entry.partition(CONSEQUENCE_SEPARATOR)
    emoji, _, rest = label.strip().partition(" ")
    if emoji.isascii() or any(map(str.isalpha, emoji)):
        emoji, rest = "", label
    return Idea(rest.strip(), consequence.strip(), emoji)


@dataclass(frozen=True, slots=True)
class Slot:
    """A noun phrase that the model chooses for the hero's world. `default` is the fallback."""

    category: Category
    description: str
    default: str


@dataclass(frozen=True, slots=True)
class Scene:
    """A situation and its question. Without `ideas`, its choices are the step's options."""

    text: tuple[str, ...]
    question: str
    ideas: tuple[str, ...] = ()
    result: str = ""
    after: tuple[str, ...] = ()
    slots: dict[str, Slot] = field(default_factory=dict)

    def iter_lines(self) -> Iterator[str]:
        yield from (*self.text, self.question, self.result, *self.after)
        for idea in map(parse_idea, self.ideas):
            yield from (idea.label, idea.consequence)
        yield from (slot.default for slot in self.slots.values())


@dataclass(frozen=True, slots=True)
class Option:
    """A thing to take, a friend to bring or a place to go."""

    emoji: str
    label: str
    forms: dict[str, str]
    outcome: tuple[str, ...]
    recall: str
    cheer: str = ""
    gender: Gender | None = None
    scenes: tuple[Scene, ...] = ()

    @property
    def name(self) -> str:
        return self.forms["name"]

    @property
    def is_plural(self) -> bool:
        return self.forms.get("number") == "plural"

    def iter_lines(self) -> Iterator[str]:
        yield from (self.label, *self.forms.values(), *self.outcome, self.recall, self.cheer)
        for scene in self.scenes:
            yield from scene.iter_lines()


@dataclass(frozen=True, slots=True)
class Quest:
    """`endings` maps an approach to its ending. A quest needs it, or `ending`, or both.

    With `pack`, `meet` and `forks` it offers a kit's options. The fields from `reminders` on
    are for a wish pattern: a quest about the `{topic}` of a child's own idea.
    """

    title: str
    wish: str
    opening: tuple[str, ...]
    scenes: tuple[Scene, ...]
    hardest: Scene
    refrain: str = ""
    pack: Scene | None = None
    meet: Scene | None = None
    forks: tuple[Scene, Scene] | None = None
    ending: tuple[str, str] | None = None
    endings: dict[str, tuple[str, str]] = field(default_factory=dict)
    slots: dict[str, Slot] = field(default_factory=dict)
    reminders: tuple[str, ...] = ()  # one opens each problem pattern, to keep the wish in view
    triggers: tuple[str, ...] = ()  # other openings of a wish that select this pattern
    exceptions: str = ""  # words of a topic that this pattern cannot tell
    openers: str = ""  # if any, a topic must open with one of these words
    subjects: tuple[str, ...] = ()  # phrases of an idea that select this pattern and its `wish`
    refines: str = ""  # the keys of the patterns that this one replaces when the topic has a cue
    cues: str = ""  # without `refines`, words of an idea that call for this pattern

    @property
    def option_scenes(self) -> tuple[Scene, ...]:
        return tuple(filter(None, (self.pack, self.meet, *(self.forks or ()))))

    def iter_lines(self) -> Iterator[str]:
        yield from (self.title, self.wish, self.refrain, *self.opening, *(self.ending or ()))
        yield from chain(self.reminders, *self.endings.values())
        yield from (slot.default for slot in self.slots.values())
        for scene in (*self.option_scenes, *self.scenes, self.hardest):
            yield from scene.iter_lines()


@dataclass(frozen=True, slots=True)
class Kit:
    """A theme. Without quests and options, its stories come from patterns alone."""

    order: int
    emoji: str
    title: str
    hero: str
    world: str
    names: dict[Gender, tuple[str, ...]]
    quests: tuple[Quest, ...] = ()
    things: tuple[Option, ...] = ()
    friends: tuple[Option, ...] = ()
    places: tuple[Option, ...] = ()
    surprises: tuple[Scene, ...] = ()

    def iter_lines(self) -> Iterator[str]:
        yield from (self.title, self.hero, self.world)
        options = (*self.things, *self.friends, *self.places)
        parts: tuple[Quest | Option | Scene, ...] = (*self.quests, *options, *self.surprises)
        for part in parts:
            yield from part.iter_lines()


@dataclass(frozen=True, slots=True)
class Reprise:
    """Lines that bring back an `{entity}` which an earlier choice introduced."""

    hardest: tuple[str, ...]
    ideas: tuple[str, ...]
    ending: tuple[str, ...]

    def iter_lines(self) -> Iterator[str]:
        yield from (*self.hardest, *self.ideas, *self.ending)


@dataclass(frozen=True, slots=True)
class KindLines:
    """Actions for a `{companion}` whose kind has one of the words of `cues`."""

    cues: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class CompanionLines:
    """`arrival` names all `{companions}`. The other lines are about one `{companion}`."""

    arrival: tuple[str, ...] = ()
    before: tuple[str, ...] = ()  # on seeing a problem
    after: tuple[str, ...] = ()  # once a problem is solved
    ending: tuple[str, ...] = ()
    ideas: tuple[str, ...] = ()
    kinds: tuple[KindLines, ...] = ()

    def iter_actions(self) -> Iterator[str]:
        yield from (*self.before, *self.after, *self.ending)
        for kind in self.kinds:
            yield from (*kind.before, *kind.after)

    def iter_lines(self) -> Iterator[str]:
        yield from (*self.arrival, *self.ideas, *self.iter_actions())


@dataclass(frozen=True, slots=True)
class Patterns:
    """Content that suits every hero and world: the merged files of a locale's `patterns/`."""

    problems: tuple[Scene, ...] = ()
    quests: tuple[Quest, ...] = ()
    reprises: dict[Category, Reprise] = field(default_factory=dict)
    # The last sentence for each approach, for a quest that has no `endings` of its own.
    closings: dict[str, str] = field(default_factory=dict)
    # Last-page lines about an `{entity}` of an earlier choice that cannot return, such as a song.
    recalls: tuple[str, ...] = ()
    # Say that a deed worked, before a scene's `result`, when nothing else tells its consequence.
    links: tuple[str, ...] = ()
    wishes: dict[str, Quest] = field(default_factory=dict)
    companions: CompanionLines = CompanionLines()

    def merge_with(self, other: Patterns) -> Patterns:
        return Patterns(
            self.problems + other.problems,
            self.quests + other.quests,
            self.reprises | other.reprises,
            self.closings | other.closings,
            self.recalls + other.recalls,
            self.links + other.links,
            self.wishes | other.wishes,
            other.companions if other.companions.arrival else self.companions,
        )

    def iter_lines(self) -> Iterator[str]:
        yield from (*self.closings.values(), *self.recalls, *self.links)
        yield from self.companions.iter_lines()
        parts: tuple[Scene | Quest | Reprise, ...]
        parts = (*self.problems, *self.quests, *self.wishes.values(), *self.reprises.values())
        for part in parts:
            yield from part.iter_lines()
