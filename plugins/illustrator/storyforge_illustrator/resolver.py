"""Applies an authored direction to the cast and the setting of one story."""

from dataclasses import replace

from storyforge.hooks import Hero, PageContents
from storyforge_illustrator.cast import resolve_roles
from storyforge_illustrator.cues import Cues, has_match, has_terrain_destination
from storyforge_illustrator.directions import SLOT_KEYS, TOPIC_KEY, Direction
from storyforge_illustrator.mentions import Mention, MentionFinder, split_words
from storyforge_illustrator.resources import HERO_KEY, has_trait, is_actor, is_character, load_table
from storyforge_illustrator.setting import Setting


class DirectionResolver:
    """Replaces a direction's placeholders and relatives with the figures of one story."""

    def __init__(self, hero: Hero, look: Mention, contents: PageContents, cues: Cues) -> None:
        self._look, self._contents, self._cues = look, contents, cues
        self._finder = MentionFinder(cues, hero, contents)
        names = [
            s.name for source in ("scene", "quest") for s in contents.cast if s.source == source
        ]
        is_destination = contents.is_final and has_terrain_destination(cues, contents.wish)
        topic = "" if is_destination else contents.topic
        self._names = dict(zip(SLOT_KEYS, names, strict=False)) | {TOPIC_KEY: topic}

    def resolve_hero(self, direction: Direction) -> Mention:
        look, figure = self._look, self._resolve_parts(direction.hero)
        accessories = (*look.accessories, *figure.accessories)
        if self._contents.choice and has_match(self._cues.winged_wish, self._contents.wish):
            accessories += ("wings",)
        return replace(figure, key=look.key, color=look.color, accessories=accessories)

    def resolve_figure(self, figure: Mention | None) -> Mention | None:
        """A placeholder whose noun has no art gives way to what it rests on or holds, if any."""
        if figure and figure.key in (TOPIC_KEY, *SLOT_KEYS):
            if not (noun := self._find_noun(self._names.get(figure.key, ""))):
                return self.resolve_figure(figure.support or figure.held)
            scale = noun.scale * figure.scale
            figure = replace(figure, key=noun.key, color=noun.color, count=noun.count, scale=scale)
        return figure and resolve_roles(self._resolve_parts(figure), self._look)

    def _find_noun(self, name: str) -> Mention | None:
        if key := self._cues.compounds.get(" ".join(split_words(name)[-2:])):
            return Mention(key)
        mentions = (m for m in self._finder.find_mentions(name) if m.key != HERO_KEY)
        return next((m for m in mentions if not (m.conflict or m.is_possessive)), None)

    def _resolve_parts(self, figure: Mention) -> Mention:
        support, held = map(self.resolve_figure, (figure.support, figure.held))
        return replace(figure, support=support, held=held)


def list_figures(direction: Direction, setting: Setting) -> tuple[Mention, ...]:
    """Add the room's grown-ups if `direction` has no other actor, so that no child is alone."""
    keys = (key for figure in (direction.hero, *direction.subjects) for key in figure.list_keys())
    if direction.terrain or any(key != HERO_KEY and is_actor(key) for key in keys):
        return direction.subjects
    adults = [key for key in setting.residents if is_actor(key) and not has_trait(key, "infant")]
    return (*direction.subjects, *map(Mention, adults))


def direct_setting(setting: Setting, direction: Direction, figures: list[Mention]) -> Setting:
    """Apply `direction`, and remove from the backdrop whatever `figures` already show."""
    if direction.terrain:
        terrain = load_table("backdrops")["terrains"][direction.terrain]
        setting = Setting(direction.terrain, terrain.get("sky", setting.sky))
    replacements = load_table("subjects")["motifs"]
    if setting.vehicle:  # it is parked, unless a figure is in it
        setting = replace(setting, fixtures=(replacements[setting.vehicle],), vehicle="")
    if direction.landmarks:
        setting = replace(setting, landmarks=direction.landmarks, fixtures=(), goods=())
    keys = {key for figure in figures for key in figure.list_keys()}
    keys |= {name for key in keys for name in replacements.get(key, "").split()}
    if direction.hero.pose == "sleep":
        keys.add("bed")

    def filter_references(references: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in references if name.partition(":")[0] not in keys)

    has_company = any(is_character(figure.key) for figure in figures[1:])
    return replace(
        setting,
        sky=direction.sky or setting.sky,
        landmarks=filter_references(setting.landmarks),
        fixtures=filter_references(setting.fixtures),
        extras=() if has_company else filter_references(setting.extras),
        residents=(),
        foreground_keys=frozenset(keys),
    )
