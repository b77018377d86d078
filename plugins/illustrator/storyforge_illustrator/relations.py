"""Joins the mentions of one sentence into groups: a pig on a bed, a mouse with a drum."""

from collections.abc import Iterable
from dataclasses import replace

from storyforge_illustrator.mentions import Mention
from storyforge_illustrator.resources import (
    HERO_KEY,
    has_trait,
    is_actor,
    is_character,
    is_creature,
    is_motif,
    is_role,
    load_table,
)
from storyforge_illustrator.sprites import get_sprite

MAX_HELD_SIZE = 92
RELATIONS = ("on", "in", "under", "behind", "from")
WORN_TRAITS = ("headwear", "eyewear", "neckwear", "footwear", "handwear")


def is_wearable(key: str) -> bool:
    return any(has_trait(key, trait) for trait in WORN_TRAITS)


def is_portable(mention: Mention) -> bool:
    key = mention.key
    if is_actor(key) or is_motif(key) or mention.is_heap or mention.support or mention.scale > 1.2:
        return False
    if has_trait(key, "handle"):
        return True
    if any(has_trait(key, trait) for trait in ("flat", "airborne", "landmark", "fixed")):
        return False
    return _is_small(key)


def link_mentions(mentions: Iterable[Mention]) -> list[Mention]:
    """Return the groups. Both sides of a position that no group shows get a state conflict."""
    groups: list[Mention] = []
    for mention in mentions:
        if groups and (group := _join_pair(groups[-1], mention)):
            groups[-1] = replace(group, is_displaced=False, preposition="")
        elif (
            groups
            and mention.link in ("with", "wearing")
            and is_actor(groups[-1].key)
            and not is_actor(mention.key)
        ):
            groups.append(replace(mention, is_displaced=True))  # it would lie on the ground
        else:
            groups.append(mention)
    return [replace(m, conflict=m.conflict or "state") if _is_unplaced(m) else m for m in groups]


def _is_unplaced(group: Mention) -> bool:
    key = group.key
    if (
        key == HERO_KEY
        or has_trait(key, "landmark")
        or (has_trait(key, "airborne") and group.is_airborne)
    ):
        return False
    # Whatever is under a heap or behind a screen is hidden, so the support alone is accurate.
    is_cover = group.preposition in ("under", "behind") and (
        group.is_heap or has_trait(key, "screen")
    )
    is_empty_support = group.preposition and not (
        is_cover or is_actor(key) or has_trait(key, "flat")
    )
    return group.is_displaced or bool(is_empty_support)


def _is_small(key: str) -> bool:
    return max(get_sprite(key).width, get_sprite(key).height) <= MAX_HELD_SIZE


def _join_pair(first: Mention, second: Mention) -> Mention | None:
    link = second.link
    if first.key == second.key or first.support or first.conflict or second.conflict:
        return None
    if is_actor(first.key) and (group := _equip_actor(first, second)):
        return group
    if link in RELATIONS and _can_support(second, link, first):
        return _add_relation(first, link, second)
    # Inverted word order: "On a swing sat a pig", "a basket of buns".
    relation = link.removeprefix("has_") if link.startswith("has_") else ""
    relation = relation or (first.preposition if second.is_displaced else "")
    if relation in RELATIONS and _can_support(first, relation, second):
        return _add_relation(second, relation, first)
    return first if link in ("has_in", "identity") else None


def _add_relation(mention: Mention, relation: str, support: Mention) -> Mention:
    support = replace(support, is_asleep=False, is_airborne=False)
    return replace(mention, relation=relation, support=support, is_airborne=False)


def _equip_actor(actor: Mention, item: Mention) -> Mention | None:
    has_limbs = actor.key == HERO_KEY or is_role(actor.key) or is_character(actor.key)
    # "A mouse asleep in a boot" does not wear it.
    is_dressed = item.link == "wearing" or (item.link == "in" and not actor.is_asleep)
    if is_dressed and is_wearable(item.key) and has_limbs:
        return replace(actor, worn=(*actor.worn, item))
    if item.link != "with" or actor.held or item.is_displaced:
        return None
    is_cradled = is_role(actor.key) and has_trait(item.key, "infant")
    can_hold = (has_limbs or _is_small(actor.key)) and is_portable(item) and item.count == 1
    return replace(actor, held=item) if is_cradled or can_hold else None


def _can_support(support: Mention, relation: str, mention: Mention) -> bool:
    key, subjects = support.key, load_table("subjects")
    if key == HERO_KEY or is_role(key) or has_trait(mention.key, "landmark"):
        return False
    match relation:
        case "in":
            is_perch = has_trait(key, "tree") and mention.key != HERO_KEY
            return (
                is_perch or support.is_heap or any(has_trait(key, t) for t in ("container", "flat"))
            )
        case "on":
            is_seat = key in subjects["seat_heights"] or support.is_heap
            return is_seat or is_creature(key) or has_trait(key, "flat")
        case "under":
            return key in subjects["clearances"]
        case "from":
            return has_trait(key, "tethered")
        case _:
            return has_trait(key, "screen")
