"""A child's own idea, typed or tapped as pictures, and the premise that it gives a story."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from storyforge.errors import InputError, LimitError
from storyforge.story.kit import GENERAL_WISH, Gender, Quest
from storyforge.story.language import split_words
from storyforge.story.lines import PLACEHOLDER_NAME, Cast
from storyforge.story.state import Hero

OWN_THEME = "own"
MAX_IDEA_LENGTH = 200
MAX_TYPED_CHOICE_LENGTH = 80
TOPIC_SLOT = "{topic"


@dataclass(frozen=True, slots=True)
class WishCard:
    wish: str
    type: str = GENERAL_WISH
    topic: str = ""


@dataclass(frozen=True, slots=True)
class PictureIdea:
    """Keys of `IdeaCards.who`, `IdeaCards.where` and `IdeaCards.wishes`."""

    who: str
    where: str
    wish: str


@dataclass(frozen=True, slots=True)
class Premise:
    kind: str  # "a ninja unicorn"
    world: str  # "in the jungle"
    quest: Quest
    topic: str
    emoji: str = ""
    name: str = ""  # if the idea names its hero
    gender: Gender | None = None
    sidekick: str = ""  # "a dog"


@dataclass(frozen=True, slots=True)
class IdeaCards:
    """ideas.toml. Each table is keyed by its card's emoji."""

    names: dict[Gender, tuple[str, ...]]
    who: Annotated[dict[str, str], Field(min_length=1)]
    where: Annotated[dict[str, str], Field(min_length=1)]
    wishes: Annotated[dict[str, WishCard], Field(min_length=1)]

    def list_labels(
        self, group: Literal["who", "where", "wishes"], gender: Gender | None
    ) -> dict[str, str]:
        wishes = {emoji: card.wish for emoji, card in self.wishes.items()}
        lines = {"who": self.who, "where": self.where, "wishes": wishes}[group]
        cast = Cast(Hero(PLACEHOLDER_NAME, "", gender or "she"), {})
        return {emoji: cast.render_line(line) for emoji, line in lines.items()}

    def create_premise(self, idea: PictureIdea, wishes: Mapping[str, Quest]) -> Premise:
        try:
            kind, world, card = self.who[idea.who], self.where[idea.where], self.wishes[idea.wish]
        except KeyError:
            raise InputError("bad-tap") from None
        key, topic = card.type, card.topic or card.wish
        if key not in wishes:
            key, topic = GENERAL_WISH, card.wish
        # A card with two forms shows the feminine one when the hero's gender is open.
        gender: Gender | None = "she" if "|" in kind else None
        quest = _refine_quest(key, topic, wishes)
        return Premise(kind, world, quest, topic, idea.who, gender=gender)


def normalize_typed_text(text: str, max_length: int) -> str:
    """Return `text` as one line in NFC. Raise if it is blank or longer than `max_length`."""
    # Checked first, since composing only shortens text by a bounded factor.
    if len(text) <= 4 * max_length:
        text = " ".join(unicodedata.normalize("NFC", text).split())
    if len(text) > max_length:
        raise LimitError("text-long", most=max_length)
    if not (printable_text := "".join(filter(str.isprintable, text)).strip()):
        raise InputError("text-empty")
    return printable_text


def find_subject_pattern(idea: str, wishes: Mapping[str, Quest]) -> Quest | None:
    """Return the pattern for a subject, such as the dentist, that `idea` names outright."""
    text = f" {' '.join(split_words(idea))} "
    return next((q for q in wishes.values() if any(f" {s} " in text for s in q.subjects)), None)


def find_wish_opening(idea: str, wishes: Mapping[str, Quest]) -> str:
    """Return the opening of the wish whose `cues` the idea has, or "".

    Left alone, the model may turn "scared of baths" into the wish "to avoid baths".
    """
    words = set(split_words(idea))
    quests = (q for q in wishes.values() if not (q.refines or words.isdisjoint(q.cues.split())))
    return next(map(_get_wish_opening, quests), "")


def match_wish(wish: str, wishes: Mapping[str, Quest]) -> tuple[Quest, str]:
    """Return the pattern with the longest trigger that opens `wish`, and the rest as its topic."""
    matches = [
        (len(trigger), key, wish[len(trigger) :].strip())
        for key, quest in wishes.items()
        for trigger in (_get_wish_opening(quest), *quest.triggers)
        if not quest.refines and f"{wish.lower()} ".startswith(f"{trigger.lower()} ")
    ]
    usable = [match for match in matches if _accepts_topic(wishes[match[1]], match[2])]
    _, key, topic = max(usable, default=(0, GENERAL_WISH, wish))
    return _refine_quest(key, topic, wishes), topic or wish


def _get_wish_opening(quest: Quest) -> str:
    return quest.wish.partition(TOPIC_SLOT)[0].strip()


def _accepts_topic(quest: Quest, topic: str) -> bool:
    """A pattern has a topic exactly if its wish has the slot for one."""
    words = split_words(topic)
    is_exception = not set(words).isdisjoint(split_words(quest.exceptions))
    has_opener = not quest.openers or not set(words[:1]).isdisjoint(split_words(quest.openers))
    return bool(topic) == (TOPIC_SLOT in quest.wish) and has_opener and not is_exception


def _refine_quest(key: str, topic: str, wishes: Mapping[str, Quest]) -> Quest:
    topic_words = set(split_words(topic))
    special_cases = (
        quest
        for quest in wishes.values()
        if key in quest.refines.split()
        and not topic_words.isdisjoint(split_words(quest.cues))
        and topic_words.isdisjoint(split_words(quest.exceptions))
    )
    return next(special_cases, wishes[key])
