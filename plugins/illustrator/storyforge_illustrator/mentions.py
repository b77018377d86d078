"""Finds the drawable subjects that a sentence names, and how they relate to each other."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from storyforge.hooks import Hero, PageContents, Subject
from storyforge_illustrator.conflicts import Conflict, find_conflict, has_supported_predicates
from storyforge_illustrator.cues import Cues, find_cue, has_match, mask_absent, mask_ground_phrases
from storyforge_illustrator.resources import (
    HERO_KEY,
    has_trait,
    is_animate,
    is_character,
    is_role,
    resolve_key,
)
from storyforge_illustrator.sprites import find_sprite

WORD = re.compile(r"\w+(?:['’]\w+)?")
MODIFIER_WINDOW = 4  # words before a noun that may give its color, size or count
PLURAL_COUNT = 3


@dataclass(frozen=True, slots=True)
class Mention:
    """A subject as the text describes it. `relation` says how it is placed on `support`."""

    key: str
    count: int = 1
    scale: float = 1
    color: str = ""
    accessories: tuple[str, ...] = ()
    states: tuple[str, ...] = ()  # overlays and rotations of data/attributes.toml
    is_asleep: bool = False
    is_airborne: bool = False
    is_resting: bool = False
    is_heap: bool = False
    is_possessive: bool = False
    pose: str = ""  # the key in `Cues.poses` of its clause
    mood: str = ""  # the key in `Cues.moods` of its sentence
    preposition: str = ""  # the key in `Cues.prepositions` of the words before it: "(under) a bed"
    is_displaced: bool = False  # the text gives it a position that no `support` shows
    conflict: Conflict = ""
    link: str = ""  # the key in `Cues.links` of the words between the previous subject and this
    relation: str = ""
    support: Mention | None = None
    held: Mention | None = None
    worn: tuple[Mention, ...] = ()

    def list_keys(self) -> list[str]:
        parts = filter(None, (self.support, self.held, *self.worn))
        return [self.key, *(key for part in parts for key in part.list_keys())]


def is_drawable(key: str) -> bool:
    if is_role(key) or is_character(key):
        return True
    sprite = find_sprite(key)
    # A sprite without a size is a part or a layer, not a subject.
    return bool(sprite and sprite.height) and not has_trait(key, "abstract")


def split_words(text: str) -> list[str]:
    return [_strip_clitic(word) for word in WORD.findall(text.casefold())]


def find_modifier(table: dict[str, str], modifiers: list[str]) -> str:
    return next((table[word] for word in reversed(modifiers) if word in table), "")


class MentionFinder:
    """Matches words against the cue file's nouns and the subjects of one page."""

    def __init__(self, cues: Cues, hero: Hero, contents: PageContents) -> None:
        self._cues = cues
        self._is_final = contents.is_final
        self._keys: dict[str, str] = {}
        self._plural_words: set[str] = set(cues.irregular_plurals)
        self._hero_words = {*split_words(hero.name), *split_words(contents.hero_kind)[-1:]}
        self._names = set(split_words(hero.name))
        for subject in (*contents.things, *contents.cast):
            if subject in contents.cast and subject.source in ("option", "companion"):
                self._names.update(split_words(subject.name)[-1:])
            # The emoji of a "text" subject may be only related to its word, or part of a simile.
            elif subject.source != "text" and (
                not cues.nouns or (subject in contents.cast and _has_exact_emoji(subject))
            ):
                for word in split_words(subject.name)[-1:]:
                    self._keys[word] = self._keys.get(word) or _find_entity_key(subject)
                    self._plural_words |= {word} if subject.is_plural else set()
        self._keys |= cues.nouns
        for pattern in cues.naming:
            for match in re.finditer(pattern, contents.opening):
                if key := self._keys.get(match["noun"]):
                    self._keys[match["name"].casefold()] = key

    def find_mentions(self, sentence: str, referent: Mention | None = None) -> Iterator[Mention]:
        """Yield the subjects that `sentence` asserts to be present, with HERO_KEY for the hero.

        `referent` is the subject that a pronoun at the start of `sentence` stands for.
        """
        cues, literal = self._cues, mask_absent(self._cues, sentence)
        positions = mask_absent(cues, mask_ground_phrases(cues, sentence))
        nouns = [
            (token, *entry)
            for token in WORD.finditer(literal)
            if (entry := self._look_up_noun(token, literal))[0]
        ]
        starts = [token.start() for token, _, _ in nouns] + [len(literal)]
        is_fronted = has_match(cues.fronted_position, positions)
        mood = find_cue(cues.moods, sentence)
        previous_end = 0
        if referent:
            is_supported = has_supported_predicates(
                cues, literal[: starts[0]], is_animate(referent.key)
            )
            yield replace(
                referent,
                conflict=referent.conflict or ("" if is_supported else "state"),
                is_asleep=referent.is_asleep or self.is_asleep(sentence),
                is_airborne=referent.is_airborne or has_match(cues.airborne, literal),
                is_displaced=has_match(cues.position, positions[: starts[0]]),
                mood=mood or referent.mood,
                preposition="",
            )
            previous_end = next((token.end() for token in WORD.finditer(literal)), 0)
        for (token, key, is_plural), next_start in zip(nouns, starts[1:], strict=True):
            before, after = slice(previous_end, token.start()), slice(token.end(), next_start)
            link = find_cue(cues.links, literal[before]) if previous_end else ""
            if link == "has_on" and not has_match(cues.on_top, literal[after]):
                link = ""
            previous_end = token.end()
            if key != HERO_KEY and not is_drawable(key):
                continue
            conflict = find_conflict(cues, key, literal[before], token[0], literal[after])
            is_possessive = has_match(cues.possessive, token[0])
            phrase = re.sub(cues.noun_phrase_end, "", positions[before], flags=re.IGNORECASE)
            preposition = "" if is_possessive else find_cue(cues.prepositions, phrase)
            # "Under a hat sat a mouse" gives the position of the first subject after the phrase.
            is_displaced = is_fronted and not (preposition or is_possessive)
            is_fronted &= not is_displaced
            # The words before a noun are its own only if no other noun precedes it in its clause.
            _, comma, clause = literal[before].rpartition(",")
            clause = (clause if comma or not before.start else "") + literal[after].partition(",")[
                0
            ]
            yield replace(
                self._read_modifiers(key, is_plural, literal[before]),
                is_asleep=self.is_asleep(sentence),
                is_airborne=has_match(cues.airborne, clause),
                is_resting=has_match(cues.resting, clause),
                is_heap=has_match(cues.heap, sentence[: token.start()]),
                is_possessive=is_possessive,
                pose=find_cue(cues.poses, clause),
                mood=mood,
                preposition=preposition,
                is_displaced=is_displaced or has_match(cues.position, positions[after]),
                conflict="" if key == HERO_KEY else conflict,
                link=link,
            )

    def find_missing_keys(self, sentence: str) -> set[str]:
        """Return the subjects that `sentence` says are lost or gone."""
        match = re.search(self._cues.missing, sentence, re.IGNORECASE)
        phrase = " ".join(filter(None, match.groups())) if match else ""
        return {mention.key for mention in self.find_mentions(phrase) if not mention.is_possessive}

    def is_asleep(self, sentence: str) -> bool:
        literal = mask_absent(self._cues, sentence)
        return has_match(self._cues.asleep, literal) and not has_match(self._cues.awake, sentence)

    def _read_modifiers(self, key: str, is_plural: bool, before: str) -> Mention:
        phrase = re.split(self._cues.phrase_start, before, flags=re.IGNORECASE)[-1]
        modifiers = split_words(phrase)[-MODIFIER_WINDOW:]
        is_plural |= has_match(self._cues.plural_quantifier, before)
        count = find_modifier(self._cues.counts, modifiers) or PLURAL_COUNT
        return Mention(
            key,
            count=int(count) if is_plural else 1,
            scale=float(find_modifier(self._cues.scales, modifiers) or 1),
            color=find_modifier(self._cues.colors, modifiers),
        )

    def _look_up_noun(self, token: re.Match[str], text: str) -> tuple[str, bool]:
        """Return the key of `token` ("" unless it heads a noun phrase), and if it is plural."""
        word = _strip_clitic(token[0].casefold())
        before, after = text[: token.start()], text[token.end() :]
        if (word in self._names and token[0][0].isupper()) or word in self._hero_words:
            is_hero = word in self._hero_words and not has_match(self._cues.possessive, token[0])
            return HERO_KEY if is_hero else "", False
        lemma, is_plural = self._find_lemma(word)
        previous_word = "".join(split_words(before)[-1:]) if before[-1:] in (" ", "-") else ""
        compound = f"{previous_word} {lemma}"
        key = self._cues.compounds.get(compound, self._keys.get(lemma, ""))
        if not key:
            return "", False
        is_verb = not is_plural and token[0].islower() and has_match(self._cues.before_verb, before)
        if (
            word in self._cues.verb_homographs
            and token[0].islower()
            and compound not in self._cues.compounds
        ):
            is_verb |= not self._has_determiner(before)
        is_head = (
            is_plural
            or self._is_title_at_ending(key, after)
            or has_match(self._cues.possessive, token[0])
            or not has_match(self._cues.after_modifier, after)
        )
        return (key, is_plural) if is_head and not is_verb else ("", False)

    def _has_determiner(self, preceding_text: str) -> bool:
        """Match "a red " before "rose", but not "the rocket " or "Robin "."""
        cues, words = self._cues, split_words(preceding_text)
        while words and (words[-1] in cues.colors or words[-1] in cues.scales):
            words.pop()
        return has_match(cues.determiner, " ".join(words))

    def _is_title_at_ending(self, key: str, after: str) -> bool:
        """Match "Granny Glug", whom the hero reaches on the last page, but not "Granny Hippo"."""
        is_named = after[1:2].isupper() and self._cues.nouns.keys().isdisjoint(
            split_words(after)[:1]
        )
        return self._is_final and is_role(key) and is_named

    def _find_lemma(self, word: str) -> tuple[str, bool]:
        for suffix in self._cues.plural_suffixes:
            if word.endswith(suffix) and word.removesuffix(suffix) in self._cues.nouns:
                return word.removesuffix(suffix), True
        return word, word in self._plural_words


def _has_exact_emoji(subject: Subject) -> bool:
    """Return False if `subject.emoji` is only a related species, such as a bear for a wombat."""
    emoji_name = " ".join(unicodedata.name(character, "") for character in subject.emoji)
    is_named = not set(split_words(subject.name)[-1:]).isdisjoint(split_words(emoji_name))
    return is_named or has_trait(_find_entity_key(subject), "human")


def _find_entity_key(subject: Subject) -> str:
    key = resolve_key(subject.emoji)
    # A person whom the cue file does not list is one with a job, such as a librarian.
    return ("man" if subject.gender == "he" else "woman") if key == "person" else key


def _strip_clitic(word: str) -> str:
    return word.replace("’", "'").partition("'")[0]
