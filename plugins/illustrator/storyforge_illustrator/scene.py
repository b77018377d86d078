"""Decides what a page's picture shows. It draws nothing.

An authored direction decides it where there is one, and otherwise the cues in the text do.
A page tells of two moments: what came of the last choice, and the new situation. A picture shows
one, since the subjects of both together would show something that never happened.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from storyforge.hooks import Hero, Page, PageContents
from storyforge_illustrator.cast import describe_friends, describe_hero, resolve_roles
from storyforge_illustrator.cues import Cues, find_cue, has_match, load_cues
from storyforge_illustrator.directions import Direction, find_direction
from storyforge_illustrator.mentions import Mention
from storyforge_illustrator.reader import PageReader
from storyforge_illustrator.relations import is_portable
from storyforge_illustrator.resolver import DirectionResolver, direct_setting, list_figures
from storyforge_illustrator.resources import (
    HERO_KEY,
    has_trait,
    is_actor,
    is_animate,
    is_character,
    is_creature,
    is_motif,
    load_table,
    resolve_key,
)
from storyforge_illustrator.setting import OWN_THEME, Setting, choose_setting

MAX_ACTOR_COUNT = 3
OUTCOME_SENTENCE_COUNT = 2  # later sentences of an outcome are mostly asides
TWO_HANDED_POSES = ("pull", "stretch", "cover-ears", "hug")
POSES_BY_MOOD = {
    "worried": ("think", "clasp", "scratch"),
    "unsure": ("shrug", "think", "scratch"),
    "angry": ("stomp",),
    "shy": ("clasp",),
    "tired": ("sit",),
    "joyful": ("cheer",),
    "asleep": ("sleep",),
    "surprised": ("gasp",),
}


@dataclass(frozen=True, slots=True)
class Scene:
    setting: Setting
    hero: Mention
    pose: str
    mood: str
    friends: tuple[Mention, ...] = ()
    subjects: tuple[Mention, ...] = ()  # the first is the focus, which faces the hero
    thought: Mention | None = None  # what the hero is looking for
    is_celebration: bool = False
    page_number: int = 1
    is_directed: bool = False  # the subjects have an authored order, pose and mood


def build_scene(page: Page, hero: Hero, world: str, theme: str, contents: PageContents) -> Scene:
    cues = load_cues(contents.language)
    setting = choose_setting(page, world, theme, contents, cues)
    look = describe_hero(hero, theme, contents, cues)
    friends = describe_friends(look, contents, cues)
    scene = Scene(setting, look, "stand", "happy", friends, page_number=page.number)
    resolver = DirectionResolver(hero, look, contents, cues)
    # A first page's opening is in `outcome`.
    text = " ".join(page.scene) if page.path else page.text
    if direction := find_direction(text, contents.language):
        return _apply_direction(scene, direction, resolver, theme)
    scene = _apply_cues(scene, page, PageReader(page, hero, contents, cues), theme, contents, cues)
    if opening := find_direction(contents.opening, contents.language):
        # Only the opening's direction has the goal in its true state: "a rooster, asleep".
        goal = resolver.resolve_figure(opening.thought) if scene.thought else None
        scene = replace(scene, thought=goal)
    return scene


def _apply_direction(
    scene: Scene, direction: Direction, resolver: DirectionResolver, theme: str
) -> Scene:
    hero = resolver.resolve_hero(direction)
    subjects = list(
        filter(None, map(resolver.resolve_figure, list_figures(direction, scene.setting)))
    )
    setting = direct_setting(scene.setting, direction, [hero, *subjects])
    if theme != OWN_THEME and not direction.terrain:
        setting = _choose_sea_level(setting, subjects)
    mood = hero.mood or "happy"
    pose = hero.pose or ("sit" if hero.support else "reach" if subjects else "stand")
    if pose in ("hug", "snuggle", "hold-hands") and not (subjects or scene.friends):
        pose = "cheer"
    friends = scene.friends
    if pose in ("hug", "snuggle") and not subjects:  # the first friend is the partner
        subjects, friends = list(friends[:1]), friends[1:]
    thought = resolver.resolve_figure(direction.thought)
    return Scene(
        setting,
        hero,
        pose,
        mood,
        friends,
        tuple(subjects),
        thought,
        direction.has_confetti,
        scene.page_number,
        is_directed=True,
    )


def _apply_cues(
    scene: Scene, page: Page, reader: PageReader, theme: str, contents: PageContents, cues: Cues
) -> Scene:
    setting, look, friends = scene.setting, scene.hero, scene.friends
    # The keys that must not be subjects, since something else in the picture stands for them.
    excluded_keys = {HERO_KEY, look.key, *(friend.key for friend in friends)}
    outcome_lines, scene_lines = _split_sentences(page, contents, cues)
    groups = reader.read_groups(scene_lines)
    if motif := "" if contents.is_final else find_cue(cues.motifs, " ".join(scene_lines)):
        groups.insert(0, Mention(motif))
        excluded_keys.update(load_table("subjects")["motifs"][motif].split())
    wished = reader.list_wish_subjects()
    groups = wished + groups if contents.is_final else groups + wished
    groups += _list_offered_friends(page)
    deed = reader.read_groups(outcome_lines[:1])
    if contents.is_final:  # what the last choice put somewhere stays there
        groups += [m for m in reader.read_groups(outcome_lines) if m.support and m.key != HERO_KEY]
    if not _has_focus(groups, excluded_keys | set(setting.residents)):
        groups += deed
    look = _equip_hero(look, groups, deed, contents, cues)
    look = replace(look, is_airborne=look.is_airborne or has_match(cues.hovering, page.text))
    if support_key := setting.hero_support or setting.vehicle:
        relation = "in" if has_trait(support_key, "container") else "on"
        look = replace(look, relation=relation, support=Mention(support_key))
        excluded_keys.update(load_table("subjects")["motifs"].get(support_key, "").split())
    friends += _list_helpers(deed, groups, excluded_keys, contents, cues)
    mood = reader.find_mood()
    if mood == "asleep":  # a sleeping hero is drawn with a bed
        excluded_keys.add("bed")
    groups += map(Mention, setting.residents)
    subjects = list(map(_add_crib, _deduplicate(groups, excluded_keys | set(look.list_keys()))))
    setting = _move_landmarks(setting, subjects)
    setting = setting if theme == OWN_THEME else _choose_sea_level(setting, subjects)
    subjects = _choose_subjects(subjects, setting)
    shown_keys = {key for mention in (look, *friends, *subjects) for key in mention.list_keys()}
    extras = tuple(key for key in setting.extras if key not in shown_keys | set(reader.omitted))
    excluded_keys |= shown_keys | {name.partition(":")[0] for name in setting.list_structures()}
    has_subject = any(mention.key not in setting.residents for mention in subjects)
    # A bubble shows a default state, so it is never used for what the text puts in another state.
    excluded_keys |= reader.omitted.keys() - reader.missing_keys
    thoughts = [] if has_subject or contents.is_final else reader.list_goals()
    thought = _choose_thought(thoughts, excluded_keys)
    is_fork = any(choice.fact.kind == "place" for choice in page.choices)
    if is_fork and not (subjects or thought) and setting.surface == "land":
        subjects = [Mention("signpost")]
    effort = _find_effort(scene_lines, subjects, contents, cues)
    action = next((m.pose for m in groups if m.key == HERO_KEY), "") or (
        "think" if thought and page.path else ""
    )
    pose = _choose_pose(page, look, mood, effort, action, subjects)
    if contents.is_final and pose == "cheer" and friends and not (subjects or look.support):
        pose = "hold-hands"
    return Scene(
        replace(setting, extras=extras),
        replace(look, held=None) if pose in TWO_HANDED_POSES else look,
        pose,
        mood,
        friends,
        tuple(resolve_roles(mention, look) for mention in subjects),
        thought and resolve_roles(thought, look),
        page_number=page.number,
    )


def _choose_thought(candidates: Sequence[Mention], excluded_keys: set[str]) -> Mention | None:
    """Return the first usable candidate, with only the details that a thought bubble shows."""
    usable = (m for m in candidates if m.key not in excluded_keys and not has_trait(m.key, "flat"))
    return next((Mention(m.key, color=m.color) for m in usable), None)


def _split_sentences(
    page: Page, contents: PageContents, cues: Cues
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the sentences about the last choice, and those about the present situation."""
    if not page.path:
        # An opening starts with the hero's home and habits, and ends with the quest's problem.
        lines = page.sentences[2:] or page.sentences
        return (), tuple(line for line in lines if not has_match(cues.habit, line))
    if contents.is_final and not page.outcome:
        return page.sentences[:1], page.sentences[1:]
    is_deed = not contents.choice or contents.choice.fact.kind == "deed"
    is_meeting = contents.choice and contents.choice.fact.kind == "friend"
    outcome = page.outcome[: OUTCOME_SENTENCE_COUNT if is_deed else 0 if is_meeting else 1]
    return outcome, page.scene[:2] if contents.is_final else page.scene


def _list_offered_friends(page: Page) -> list[Mention]:
    keys = (resolve_key(choice.emoji) for choice in page.choices if choice.fact.kind == "friend")
    return [Mention(key) for key in keys if is_creature(key)]


def _has_focus(groups: Sequence[Mention], excluded_keys: set[str]) -> bool:
    return any(
        mention.support or not (mention.key in excluded_keys or has_trait(mention.key, "landmark"))
        for mention in groups
    )


def _list_helpers(
    deed: Sequence[Mention],
    groups: Sequence[Mention],
    excluded_keys: set[str],
    contents: PageContents,
    cues: Cues,
) -> tuple[Mention, ...]:
    """Return the creature that the last choice invited, unless it is drawn already."""
    if not (contents.choice and has_match(cues.invitation, contents.choice.label)):
        return ()
    drawn_keys = excluded_keys.union(*(group.list_keys() for group in groups))
    return tuple(m for m in deed if is_creature(m.key) and m.key not in drawn_keys)[:1]


def _equip_hero(
    hero: Mention,
    groups: Sequence[Mention],
    deed: Sequence[Mention],
    contents: PageContents,
    cues: Cues,
) -> Mention:
    """Add what `groups` say of the hero, and the object of the last choice, from `deed`."""
    for group in groups:
        if group.key == HERO_KEY and not hero.support:
            hero = replace(hero, support=group.support, relation=group.relation)
            hero = replace(hero, held=hero.held or group.held, worn=hero.worn or group.worn)
    if (
        contents.choice
        and has_match(cues.caped_wish, contents.wish)
        and "cape" not in hero.accessories
    ):
        hero = replace(hero, accessories=(*hero.accessories, "cape"))
    if contents.choice and has_match(cues.winged_wish, contents.wish):
        accessories = (*hero.accessories, "wings")
        hero = replace(hero, accessories=accessories, is_airborne=contents.is_final)
    if contents.is_final or not contents.choice or contents.choice.fact.kind in ("place", "friend"):
        return hero
    taken_keys = {key for m in groups for key in m.list_keys() if m not in deed}
    candidates = [part for m in deed for part in (*m.worn, m.held, m) if part]
    for item in candidates:
        if is_portable(item) and item.key not in taken_keys:
            is_worn = any(item in group.worn for group in deed)
            if is_worn and is_character(hero.key):
                return replace(hero, worn=(item,))
            return replace(hero, held=hero.held or item) if item.count <= 3 else hero
    return hero


def _deduplicate(groups: Sequence[Mention], excluded: set[str]) -> list[Mention]:
    """Keep one group for each subject: the one that says most about it."""
    kept: list[Mention] = []
    seen_keys = set(excluded)
    for group in sorted(groups, key=_count_details, reverse=True):
        if seen_keys.isdisjoint(group.list_keys()):
            kept.append(group)
            seen_keys.update(group.list_keys())
    return kept


def _add_crib(mention: Mention) -> Mention:
    if has_trait(mention.key, "infant") and not mention.support:
        return replace(mention, relation="in", support=Mention("crib"))
    return mention


def _count_details(mention: Mention) -> int:
    details = (mention.is_airborne, mention.is_asleep, mention.color, mention.count > 1)
    return 2 * len(mention.list_keys()) + sum(map(bool, details))


def _move_landmarks(setting: Setting, subjects: Sequence[Mention]) -> Setting:
    """Put the named landmarks in the backdrop, and take out of it what is a subject."""
    keys = [key for mention in subjects for key in mention.list_keys()]
    named = [mention.key for mention in subjects if has_trait(mention.key, "landmark")]
    if setting.surface != "land":
        named = [key for key in named if setting.surface == "water" and has_trait(key, "offshore")]
    own = [
        reference
        for reference in setting.landmarks
        if (key := reference.partition(":")[0]) not in keys or has_trait(key, "landmark")
    ]
    fixtures = tuple(name for name in setting.fixtures if name.partition(":")[0] not in keys)
    return replace(setting, landmarks=tuple(own if setting.landmarks else named), fixtures=fixtures)


def _choose_sea_level(setting: Setting, subjects: Sequence[Mention]) -> Setting:
    """Move a sea story to the surface or the shore if one of `subjects` cannot be in the water."""
    if setting.surface == "seabed" and not all(map(_can_submerge, subjects)):
        setting = Setting("bay", setting.sky)
    if setting.surface == "water" and not (setting.landmarks or all(map(_can_float, subjects))):
        return Setting("beach", setting.sky)
    return setting


def _choose_subjects(subjects: Sequence[Mention], setting: Setting) -> list[Mention]:
    """Return the actors that can be in `setting`, its residents, and one object if it fits."""
    has_ground = setting.surface == "land"
    has_water = any(has_trait(key, "flat") for key in setting.list_structures())
    fitting = [
        mention
        for mention in subjects
        if not has_trait(mention.key, "landmark")
        and not (has_trait(mention.key, "outdoor") and setting.surface == "floor")
        and not (has_trait(mention.key, "flat") and (has_water or not has_ground))
    ]
    actors = [mention for mention in fitting if is_animate(mention.key)][:MAX_ACTOR_COUNT]
    objects = [mention for mention in fitting if not is_animate(mention.key)]
    objects.sort(key=lambda mention: not is_motif(mention.key))
    residents = [mention for mention in objects if mention.key in setting.residents]
    # Two objects usually have a spatial relation, which standing side by side would contradict.
    named = [mention for mention in objects if mention not in residents][:1]
    return actors + (named if len(actors) < MAX_ACTOR_COUNT else []) + residents


def _find_effort(
    lines: Sequence[str], subjects: Sequence[Mention], contents: PageContents, cues: Cues
) -> str:
    """Return the pose that `lines` call for, or "" if it has no subject to act on."""
    names = tuple(subject.name for subject in contents.cast if subject.source == "companion")
    effort = find_cue(cues.efforts, " ".join(line for line in lines if not line.startswith(names)))
    if effort == "hug":
        actors = [mention for mention in subjects if is_actor(mention.key)]
        return effort if [(m.count, m.support) for m in actors] == [(1, None)] else ""
    has_no_object = all(is_animate(mention.key) for mention in subjects)
    return "" if contents.is_final or (effort == "pull" and has_no_object) else effort


def _choose_pose(
    page: Page, hero: Mention, mood: str, effort: str, action: str, subjects: Sequence[Mention]
) -> str:
    """`effort` is the pose that the situation calls for, and `action` that of the hero's verb."""
    if hero.support and mood not in ("asleep", "joyful"):
        return "sit"
    if mood not in ("asleep", "tired") and (effort or hero.is_airborne):
        return "flap" if hero.is_airborne else effort
    poses = POSES_BY_MOOD.get(mood, ("walk", "run") if page.path else ("wave",))
    if subjects and mood == "happy":
        poses = ("reach", "wave", "point") if is_actor(subjects[0].key) else ("reach", "point")
    return action if action and mood == "happy" else poses[page.number % len(poses)]


def _can_float(mention: Mention) -> bool:
    key = (mention.support or mention).key
    traits = ("swimmer", "diver", "buoyant", "airborne", "landmark", "flat")
    return any(has_trait(key, trait) for trait in traits)


def _can_submerge(mention: Mention) -> bool:
    key = mention.key
    if has_trait(key, "swimmer") or has_trait(key, "diver"):
        return True
    return not (is_creature(key) or has_trait(key, "buoyant"))
