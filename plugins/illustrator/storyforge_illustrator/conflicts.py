"""Detects descriptions that a sprite would contradict, since each sprite has a single state.

An omitted subject contradicts nothing, so a word that is in no allowlist is a conflict.
"""

import re
from typing import Literal

from storyforge_illustrator.cues import Cues, has_match
from storyforge_illustrator.resources import has_trait, is_actor, is_animate

type Conflict = Literal["", "modifier", "state"]

WORD = re.compile(r"[\w'’-]+")


def find_conflict(cues: Cues, key: str, before: str, noun: str, after: str) -> Conflict:
    """`before` and `after` are the text between `noun` and its neighboring nouns."""
    phrase = re.split(cues.phrase_start, before, flags=re.IGNORECASE)[-1]
    if noun[0].islower() and _has_unsupported_modifier(cues, key, before, phrase):
        return "modifier"
    if has_trait(key, "imagined"):
        return "state"
    # An animate object that can be held, such as a balloon, is governed like any other object.
    is_agent = is_animate(key) and not has_trait(key, "handle")
    # In "a pig in a hat (waved)", the predicate is the wearer's.
    can_act = is_animate(key) or has_match(cues.attachment, before)
    is_supported = is_agent or _has_supported_verb(cues, before)
    return "" if is_supported and has_supported_predicates(cues, after, can_act) else "state"


def has_supported_predicates(cues: Cues, after: str, can_act: bool) -> bool:
    """Check the first content word of each clause of `after`: "was far too (heavy) to lift"."""
    if not cues.predicates:  # the language has no cue file
        return True
    allowed_words = cues.predicates | (cues.actor_predicates if can_act else set())
    for clause in re.split(cues.clause_boundary, after, flags=re.IGNORECASE):
        words = (word for word in WORD.findall(clause) if not has_match(cues.filler, word))
        word = next(words, "")
        if word.islower() and word not in allowed_words and word not in cues.counts:
            return False
    return True


def _has_supported_verb(cues: Cues, before: str) -> bool:
    """Check the word that governs an object: "(found) a map", but not "(tore) a map"."""
    match = re.search(cues.governor, before, re.IGNORECASE)
    return not match or match[1].casefold() in cues.governors


def _has_unsupported_modifier(cues: Cues, key: str, before: str, phrase: str) -> bool:
    """A creature has a denylist, since most of its adjectives describe a temperament."""
    modifiers = WORD.findall(phrase.casefold())
    if is_actor(key):
        age_modifiers = set() if has_trait(key, "young") else cues.age_modifiers
        return not (cues.creature_modifiers | age_modifiers).isdisjoint(modifiers[-2:])
    if not has_match(cues.determiner, before.removesuffix(phrase)):
        return False
    # In "a heap of socks" and "the cow's bell", only the last noun phrase is checked.
    for word in reversed(modifiers):
        if has_match(cues.modifier_boundary, word):
            break
        if word not in {*cues.neutral_modifiers, *cues.colors, *cues.scales, *cues.counts}:
            return True
    return False
