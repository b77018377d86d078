"""Decides how the hero, the friends and the relatives look.

A look depends on a kind and a gender only, so it is the same on every page and in a sequel.
"""

from dataclasses import replace

from storyforge.hooks import Hero, PageContents
from storyforge_illustrator.characters import CHARACTER_HEIGHT
from storyforge_illustrator.cues import Cues
from storyforge_illustrator.mentions import Mention, find_modifier, is_drawable, split_words
from storyforge_illustrator.resources import (
    has_trait,
    is_character,
    is_creature,
    is_role,
    load_table,
    resolve_key,
)
from storyforge_illustrator.setting import get_theme
from storyforge_illustrator.sprites import get_sprite

FALLBACK_KEY = "fuzzy"  # a made-up species, since a wrong one would contradict the text
# For a friend who would otherwise look exactly like the hero or an earlier friend.
ALTERNATE_COLORS = ("#9aa3b2", "#96623e", "#f2bd4e", "#f4a0b0", "#5b8fc9")


def describe_hero(hero: Hero, theme: str, contents: PageContents, cues: Cues) -> Mention:
    if key := get_theme(theme).get("hero"):
        return Mention(key)
    return _describe_kind(contents.hero_kind, contents.hero_emoji, hero.gender, cues)


def describe_friends(hero: Mention, contents: PageContents, cues: Cues) -> tuple[Mention, ...]:
    # Companions come first, so that a friend who joins later changes no companion's look.
    subjects = [
        s for source in ("companion", "option") for s in contents.cast if s.source == source
    ]
    friends: list[Mention] = []
    for index, subject in enumerate(subjects):
        # An option's label may name another creature: "Gulp, who is not a prince".
        kind = subject.label if subject.source == "companion" else ""
        if not (kind or subject.emoji):
            kind = subject.name  # "the dog" of an idea
        friend = _describe_kind(kind, subject.emoji, subject.gender or "he", cues)
        if friend in (hero, *friends):
            friend = replace(friend, color=ALTERNATE_COLORS[index % len(ALTERNATE_COLORS)])
        friends.append(friend)
    return tuple(friends)


def resolve_roles(mention: Mention, hero: Mention) -> Mention:
    """Draw a relative as a member of the hero's species, which is human unless it is an animal."""
    if not is_role(mention.key):
        return mention
    role = load_table("subjects")["roles"][mention.key]
    mention = replace(mention, held=mention.held and resolve_roles(mention.held, hero))
    if has_trait(hero.key, "human"):
        return replace(mention, key=role["human"], scale=1)
    accessories = (*role["accessories"], *mention.accessories)
    scale = role["scale"] * get_hero_scale(hero.key)
    return replace(mention, key=hero.key, accessories=accessories, scale=scale, color=hero.color)


def get_hero_scale(key: str) -> float:
    """Return the scale at which `key` has the height of a hero, whatever its species."""
    if is_character(key):
        return 1 / float(load_table("characters")[key].get("scale", 1))
    sprite = get_sprite(key)
    return CHARACTER_HEIGHT * 0.85 / max(sprite.width, sprite.height)


def _describe_kind(kind: str, emoji: str, gender: str, cues: Cues) -> Mention:
    """Prefer the last noun of `kind` to `emoji`, which may only be of a related species."""
    words = split_words(kind)
    noun_keys = [cues.kinds.get(word) or cues.nouns.get(word, "") for word in reversed(words)]
    accessories = tuple(cues.costumes[word] for word in words if word in cues.costumes)
    keys = [
        cues.compounds.get(" ".join(words[-2:]), ""),
        *noun_keys,
        resolve_key(emoji),
        "person" if accessories else "",
    ]
    roles = load_table("subjects")["roles"]
    keys = [roles[key]["human"] if is_role(key) else key for key in keys if is_drawable(key)]
    # In "a wizard cat" and in "a cat wizard", the person is a costume for the animal.
    keys.sort(key=lambda key: (not is_creature(key), bool(accessories) and has_trait(key, "human")))
    key = keys[0] if keys else FALLBACK_KEY
    if key == "person" or (accessories and has_trait(key, "human")):
        key = "girl" if gender == "she" else "boy"
    color = find_modifier(cues.colors, words)
    return Mention(key, color=color, accessories=accessories if is_character(key) else ())
