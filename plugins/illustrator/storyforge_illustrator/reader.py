"""Reads a page's sentences in the light of its story's opening and wish."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from storyforge.hooks import Hero, Page, PageContents
from storyforge_illustrator.cues import Cues, find_cue, has_match, has_terrain_destination
from storyforge_illustrator.mentions import Mention, MentionFinder, split_words
from storyforge_illustrator.relations import link_mentions
from storyforge_illustrator.resources import HERO_KEY, has_trait, is_actor, is_creature, is_role

SENTENCE_END = re.compile(r"(?<=[.!?])\s")
BABY_KEY = "baby"


class PageReader:
    def __init__(self, page: Page, hero: Hero, contents: PageContents, cues: Cues) -> None:
        self._page, self._hero, self._contents, self._cues = page, hero, contents, cues
        self._finder = MentionFinder(cues, hero, contents)
        topic = contents.topic if has_match(cues.distant_wish, contents.wish) else ""
        self._wished = [m for m in self._finder.find_mentions(topic) if m.key != HERO_KEY]
        self._wish_keys = {cues.nouns.get(word, "") for word in split_words(contents.wish)}
        self._is_bedtime = find_cue(cues.rooms, contents.wish) == "bedroom"
        self._is_destination_terrain = has_terrain_destination(cues, contents.wish)
        self._goal_keys = self._find_goal_keys()
        # The goals that `read_groups` has left out. The first page always introduces the wish.
        self._sought = [] if page.path else [m for m in self._wished if self._is_sought(m)]
        self.omitted: dict[str, Mention] = {}  # each other subject that it has left out, by key
        self.missing_keys: set[str] = set()  # the keys in `omitted` that are lost

    def read_groups(self, sentences: Sequence[str]) -> list[Mention]:
        """Return the groups that `sentences` assert to be present and that have no conflict."""
        groups: list[Mention] = []
        previous: list[Mention] = []
        missing_keys = {key for line in sentences for key in self._finder.find_missing_keys(line)}
        self.missing_keys |= missing_keys
        self._record_omitted(Mention(key, conflict="state") for key in sorted(missing_keys))
        for sentence in sentences:
            found = self._finder.find_mentions(sentence, self._find_referent(sentence, previous))
            mentions = list(map(self._apply_variant, found))
            self._sought += [m for m in mentions if self._is_sought(m)]
            is_kept = [self._is_present(m) and m.key not in missing_keys for m in mentions]
            # A link refers to the previous mention, so it is removed with that mention.
            previous = link_mentions(
                m if not index or is_kept[index - 1] else replace(m, link="")
                for index, m in enumerate(mentions)
                if is_kept[index]
            )
            self._record_omitted(
                m for m in previous if m.conflict and not has_trait(m.key, "landmark")
            )
            self._record_omitted(self._find_undressed(sentence, previous))
            groups += previous
        groups = [m for m in groups if m.key not in self.omitted]
        return list(map(self._remove_omitted_parts, groups))

    def list_goals(self) -> list[Mention]:
        """Return what `read_groups` has found to be sought or missing."""
        goals = [*self._sought, *map(Mention, sorted(self.missing_keys))]
        return [self._apply_variant(m) for m in goals if m.conflict != "modifier"]

    def list_wish_subjects(self) -> list[Mention]:
        """Return whoever the hero is helping, or on the last page what the hero wished for."""
        cues, wish = self._cues, self._contents.wish
        if has_match(cues.helping_wish, wish):
            return self._wished
        is_shown = not (self._is_destination_terrain or has_match(cues.feared_wish, wish))
        return self._wished if self._contents.is_final and is_shown else []

    def find_mood(self) -> str:
        """Return the mood of the page's situation, which overrides that of its outcome."""
        page, cues = self._page, self._cues
        if not self._contents.is_final:
            mood = find_cue(cues.moods, " ".join(page.scene if page.path else page.sentences[2:]))
            is_afraid = has_match(cues.feared_wish, self._contents.wish)
            if is_afraid and mood in ("", "joyful", "surprised"):
                return "unsure" if page.path else "worried"
            return mood or "happy"
        lines = (
            line
            for line in self._page.sentences[1:]
            if line.startswith(self._hero.name)
            or (self._is_bedtime and has_match(self._cues.actor_pronoun, line))
        )
        return "asleep" if any(map(self._is_hero_asleep, lines)) else "joyful"

    def _record_omitted(self, mentions: Iterable[Mention]) -> None:
        self.omitted |= {m.key: m for m in mentions if m.key != HERO_KEY}

    def _find_undressed(self, sentence: str, groups: Sequence[Mention]) -> list[Mention]:
        """Return the actors that `sentence` dresses in something that has no wearable sprite."""
        if not has_match(self._cues.clothing, sentence):
            return []
        return [replace(m, conflict="modifier") for m in groups[:1] if not m.worn]

    def _remove_omitted_parts(self, group: Mention) -> Mention:
        def filter_part(part: Mention | None) -> Mention | None:
            return part if part and part.key not in self.omitted else None

        worn = tuple(filter(filter_part, group.worn))
        return replace(
            group, support=filter_part(group.support), held=filter_part(group.held), worn=worn
        )

    def _find_referent(self, sentence: str, previous: Sequence[Mention]) -> Mention | None:
        """Return the subject of `previous` that a pronoun at the start of `sentence` stands for."""
        candidates = [m for m in previous if m.key != HERO_KEY and not has_trait(m.key, "landmark")]
        if has_match(self._cues.thing_pronoun, sentence):
            objects = [m for m in candidates if not is_actor(m.key)]
            return next(reversed(objects or [m for m in candidates if m.count > 1]), None)
        is_actor_pronoun = has_match(self._cues.actor_pronoun, sentence)
        return next(
            (m for m in reversed(candidates) if is_actor_pronoun and is_creature(m.key)), None
        )

    def _is_hero_asleep(self, sentence: str) -> bool:
        has_other_actor = any(map(is_actor, self._find_keys([sentence]) - {HERO_KEY}))
        return self._finder.is_asleep(sentence.partition(",")[0] if has_other_actor else sentence)

    def _find_keys(self, sentences: Iterable[str]) -> set[str]:
        return {mention.key for line in sentences for mention in self._finder.find_mentions(line)}

    def _find_goal_keys(self) -> set[str]:
        page, contents = self._page, self._contents
        if contents.is_final or (
            self._wished and has_match(self._cues.helping_wish, contents.wish)
        ):
            return set()
        if self._wished:
            return {mention.key for mention in self._wished}
        is_searching = page.number < contents.page_count - 1
        lines = SENTENCE_END.split(contents.opening)
        keys = self._find_keys(lines) & self._cues.goals if is_searching else set()
        keys |= self._find_keys(s for s in lines if has_match(self._cues.vanishing, s)) - {HERO_KEY}
        # A relative on the first page is seeing the hero off.
        return {key for key in keys if page.path or not is_role(key)}

    def _is_sought(self, mention: Mention) -> bool:
        return mention.key in self._goal_keys and not mention.is_airborne

    def _is_present(self, mention: Mention) -> bool:
        """An owner may be anywhere: "Grandpa's pumpkin"."""
        if self._is_destination_terrain and mention.key in self._wish_keys:
            return False
        if mention.key == BABY_KEY:  # any other story's baby is of an unknown species
            return find_cue(self._cues.rooms, self._contents.wish) == BABY_KEY
        return not (self._is_sought(mention) or mention.is_possessive)

    def _apply_variant(self, mention: Mention) -> Mention:
        for variant in self._cues.variants:
            if (
                variant["key"] == mention.key
                and has_match(variant["opening"], self._contents.opening)
                and (variant["is_permanent"] or not self._contents.is_final)
            ):
                return replace(mention, key=variant["replacement"])
        return mention
