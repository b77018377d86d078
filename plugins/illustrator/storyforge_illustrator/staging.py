"""Arranges a scene's figures as one overlapping group, and chooses the camera that frames it.

Stage coordinates have their origin between the hero's feet. The hero faces right.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from storyforge_illustrator.cast import get_hero_scale
from storyforge_illustrator.characters import CHARACTER_HEIGHT, has_tail
from storyforge_illustrator.figures import FURNITURE_SCALE, add_face, add_support, draw_mention
from storyforge_illustrator.mentions import Mention
from storyforge_illustrator.paint import HEIGHT, WIDTH
from storyforge_illustrator.relations import is_portable
from storyforge_illustrator.resources import has_trait, is_character, is_creature, is_motif
from storyforge_illustrator.scene import Scene
from storyforge_illustrator.sprites import Sprite, fit_sprite, get_sprite, scale_sprite

MARGIN = 44
TOP_MARGIN = 26
MAX_FOOT_Y = 302
FOCUS_GAP = 30
# The gap to the focus, for each pose in which the hero touches it.
CONTACT_GAPS: dict[str, float] = {
    "pull": -8,
    "push": 12,
    "hug": 2,
    "snuggle": -2,
    "hold-hands": 2,
    "reach": 6,
    "crouch": 18,
    "stretch": 4,
    "sit": 8,
    "dance": 24,
}
# The poses that the friends join in, and those that the focus returns.
SHARED_POSES = ("walk", "run", "pull", "push", "hold-hands", "cover-ears")
MUTUAL_POSES = ("hug", "snuggle", "hold-hands", "dance")
# How a bystander reacts to the page's mood, on successive pages.
REACTIONS = {
    "happy": ("reach", "point", "sit", "walk"),
    "joyful": ("cheer", "dance", "leap"),
    "worried": ("reach", "think", "gasp", "crouch"),
    "unsure": ("think", "scratch", "search"),
    "surprised": ("gasp", "point"),
    "asleep": ("doze",),
}
# A bystander does not share these moods of the hero, but is concerned.
PRIVATE_MOODS = ("angry", "shy", "tired")
MIN_LEVEL_HANDS_HEIGHT = 112  # a shorter figure reaches up to hold the hero's hand
# The focus's y on successive pages, so that the cast does not stand in one row.
FOCUS_DEPTHS = (-3, 16, -20, 10, -14)
TAIL_WIDTH = 30
MOON_Y = -120  # above the scenery, when the hero is on the ground
LEAN_WIDTH = 14  # how far a leaning head or an outstretched arm exceeds a character's width
MAX_CROUCH_FOCUS_HEIGHT = 72
MIN_CLOSE_SCALE = 1.6
MAX_FLAT_WIDTH = 190
MIN_FOCUS_SIZE = 62  # of a creature; an object keeps its own size
MIN_CROPPED_HEIGHT = 84  # a shorter figure would be mostly below the edge of a close shot
THOUGHT_ITEM_SIZE = 60
ART_HORIZON_Y = 228  # where the ground begins in the terrain sprites
MAX_THOUGHT_NEIGHBOR_HEIGHT = 100  # a taller subject would be covered by the bubble
MAX_TABLETOP_WIDTH = 64
HORIZON_GAP = 24
PERSPECTIVE_SCALE = 0.008  # the change in a figure's scale for each unit of y


@dataclass(frozen=True, slots=True)
class Figure:
    sprite: Sprite
    x: float = 0
    y: float = 0
    is_mirrored: bool = False
    is_grounded: bool = True
    is_asleep: bool = False
    is_flat: bool = False
    has_shadow: bool = True

    @property
    def left(self) -> float:
        return self.x - self.sprite.width / 2

    @property
    def right(self) -> float:
        return self.x + self.sprite.width / 2

    @property
    def top(self) -> float:
        return self.y - self.sprite.height


@dataclass(frozen=True, slots=True)
class Camera:
    """The stage's origin is at (`x`, `ground_y`) in the picture, and is drawn at `scale`."""

    scale: float
    ground_y: float
    horizon_y: float
    zoom: float  # of the backdrop
    x: float = 0
    cast_range: tuple[float, float] = (0, 0)  # the x range that the figures cover


@dataclass(frozen=True, slots=True)
class Slot:
    """A friend's position: `side` is -1 behind the hero and 1 opposite; a lower `y` is farther."""

    side: int
    y: float


FORMATIONS = (
    (Slot(-1, -20), Slot(-1, 12), Slot(1, -30)),
    (Slot(-1, 10), Slot(1, -32), Slot(-1, -24)),
    (Slot(-1, -16), Slot(1, 10), Slot(-1, -30)),
    (Slot(1, -26), Slot(-1, 10), Slot(-1, -28)),
    (Slot(-1, -28), Slot(1, 12), Slot(-1, 6)),
)
SHOTS = {
    "far": Camera(0.88, 292, 222, 1.1),
    "wide": Camera(1.2, 286, 228, 1),
    "medium": Camera(1.45, 292, 214, 1.2),
    "low": Camera(1.6, 302, 262, 1.25),
    "high": Camera(1.25, 278, 178, 1.56),
    "close": Camera(2.05, 352, 250, 1.5),
}
SHOT_CYCLE = ("wide", "medium", "close", "high", "far", "low")


def arrange_figures(scene: Scene) -> list[Figure]:
    """Return the figures in painting order."""
    flying = [mention for mention in scene.subjects if _is_flying(mention)]
    standing = [mention for mention in scene.subjects if mention not in flying]
    subjects = _arrange_subjects(scene, standing)
    is_focus_low = subjects and -subjects[0].top < MAX_CROUCH_FOCUS_HEIGHT
    if scene.pose == "reach" and is_focus_low and not scene.hero.held:
        scene = replace(scene, pose="crouch")
    hero = _build_hero(scene)
    gap = FOCUS_GAP if scene.hero.held else CONTACT_GAPS.get(scene.pose, FOCUS_GAP)
    if scene.pose in MUTUAL_POSES and is_focus_low:
        gap += LEAN_WIDTH  # otherwise the leaning hero would hide its face
    elif scene.pose == "hug" and hero.sprite.width > hero.sprite.height:
        gap -= hero.sprite.width * 0.28  # tentacles reach around the focus
    if standing and standing[0].relation == "behind":
        gap = max(gap, FOCUS_GAP)  # it leans out on the hero's side
    start_x = hero.right + gap
    figures = [hero, *(replace(figure, x=figure.x + start_x) for figure in subjects)]
    # A flying subject is above the low figures, and beyond the tall ones.
    air_x = max(start_x, *(f.right for f in figures if -f.top > MAX_CROUCH_FOCUS_HEIGHT), 0)
    for mention in flying:
        sprite = _draw_subject(scene, mention, is_focus=not standing)
        is_touched = scene.pose in MUTUAL_POSES and not standing
        y = -14 if is_touched else min(sprite.height - CHARACTER_HEIGHT - 24, -44)
        if any(figure.right > air_x for figure in figures[1:] if figure.is_grounded):
            y = min(y, -MAX_CROUCH_FOCUS_HEIGHT)
        if has_trait(mention.key, "moon") and scene.setting.surface == "land":
            y = MOON_Y
        x, is_mirrored = air_x + sprite.width / 2, is_creature(mention.key)
        figures.append(Figure(sprite, x, y, is_mirrored, False, mention.is_asleep))
        air_x += sprite.width * 0.9
    has_back = has_tail(scene.hero.key) or scene.hero.accessories
    left = hero.left - (TAIL_WIDTH if has_back and scene.pose != "hold-hands" else 0)
    friends = _arrange_friends(scene, left, max(start_x, *(figure.right for figure in figures)))
    if scene.thought:
        figures.append(_build_thought(scene.thought, hero, figures[1:] + friends))
    figures += friends
    return sorted(figures, key=lambda figure: (not figure.is_flat, figure.y))


def choose_camera(scene: Scene, figures: Sequence[Figure], rng: Random) -> Camera:
    shot = _choose_shot(scene, figures)
    camera = SHOTS[shot]
    left, right = min(f.left for f in figures), max(f.right for f in figures)
    height = -min(figure.top for figure in figures)
    scale = min(
        camera.scale, (WIDTH - 2 * MARGIN) / (right - left), (camera.ground_y - TOP_MARGIN) / height
    )
    if shot == "close":  # crop the legs by the same amount at any scale
        camera = replace(camera, ground_y=camera.ground_y - (camera.scale - scale) * 20)
    else:  # the nearest figure's feet must be in the picture
        nearest_y = max(figure.y for figure in figures)
        camera = replace(camera, ground_y=min(camera.ground_y, MAX_FOOT_Y - nearest_y * scale))
        scale = min(scale, (camera.ground_y - TOP_MARGIN) / height)
    slack = WIDTH - 2 * MARGIN - (right - left) * scale
    # The main structure is on the right, so the cast leaves it uncovered.
    share = rng.uniform(0.05, 0.35) if scene.setting.list_structures() else rng.uniform(0.15, 0.85)
    start_x = MARGIN + slack * share
    # The farthest figure must stand below the horizon, and the ground must fill the picture.
    farthest_y = min((figure.y for figure in figures if figure.is_grounded), default=0)
    horizon_y = min(camera.horizon_y, camera.ground_y + farthest_y * scale - HORIZON_GAP)
    return replace(
        camera,
        scale=scale,
        x=start_x - left * scale,
        horizon_y=horizon_y,
        zoom=max(camera.zoom, (HEIGHT - horizon_y) / (HEIGHT - ART_HORIZON_Y)),
        cast_range=(start_x, start_x + (right - left) * scale),
    )


def _choose_shot(scene: Scene, figures: Sequence[Figure]) -> str:
    setting = scene.setting
    if setting.landmarks and not scene.subjects and setting.surface != "floor":
        return "wide"
    shot = SHOT_CYCLE[(scene.page_number - 1) % len(SHOT_CYCLE)]
    can_crop = setting.surface not in ("water", "pool") and not (
        scene.hero.support or scene.hero.held
    )
    can_crop &= not any(m.support or m.is_asleep or m.states for m in (scene.hero, *scene.subjects))
    can_crop &= scene.pose not in ("sit", "snuggle", "sleep", "doze")
    width = max(figure.right for figure in figures) - min(figure.left for figure in figures)
    can_crop &= width * MIN_CLOSE_SCALE <= WIDTH - 2 * MARGIN
    can_crop &= all(f.sprite.height - f.y >= MIN_CROPPED_HEIGHT for f in figures if f.is_grounded)
    has_flat = any(figure.is_flat for figure in figures) or any(
        has_trait(key, "flat") for key in setting.list_structures()
    )
    if shot in ("close", "low") and has_flat:
        return "medium"
    if shot == "high" and (setting.landmarks or setting.surface == "floor"):
        return "wide" if setting.surface != "floor" else "medium"
    if shot == "far" and (setting.surface == "floor" or scene.subjects):
        return "medium"
    return "low" if shot == "close" and not can_crop else shot


def _build_hero(scene: Scene) -> Figure:
    hero, surface = replace(scene.hero, scale=get_hero_scale(scene.hero.key)), scene.setting.surface
    if scene.pose == "sleep" and surface != "water":
        hero = replace(hero, support=None, held=None, is_asleep=False)
        sleeper = draw_mention(hero, "sleep", scene.mood)
        markup = get_sprite("headboard").render(0, 0, 1.15) if surface == "floor" else ""
        markup += get_sprite("pillow").render(-4, -62, 1.7) + sleeper.render()
        markup += get_sprite("quilt").render(0, 4, 1.3)
        return Figure(Sprite(markup, 140, sleeper.height), is_asleep=scene.mood == "asleep")
    sprite = draw_mention(hero, scene.pose, scene.mood)
    if not (is_creature(hero.key) or hero.support):
        sprite = add_face(sprite, scene.mood)
    if hero.is_airborne:
        return Figure(sprite, y=-56, is_grounded=False)
    sprite = add_support(sprite, (hero.support or hero).key, surface)
    return Figure(sprite, is_asleep=scene.mood == "asleep")


def _arrange_friends(scene: Scene, left: float, right: float) -> list[Figure]:
    """Place the friends around the x range from `left` to `right`, each at its own depth."""
    formation = FORMATIONS[(scene.page_number - 1) % len(FORMATIONS)]
    is_shared = scene.pose in SHARED_POSES
    mood = "unsure" if scene.mood in PRIVATE_MOODS else scene.mood
    figures, edges = [], {-1: left - 4, 1: right + 10}
    for index, friend in enumerate(scene.friends):
        slot = formation[index % len(formation)]
        side, pose = slot.side, _choose_reaction(scene, mood, index + 1)
        if is_shared:
            side, pose = -1, _match_pose(scene.pose, friend)
        if scene.pose == "hold-hands":
            slot = Slot(1 if index == 1 and not scene.subjects else -1, 1)
            side = slot.side
        elif scene.pose in ("hug", "snuggle", "sit") and mood in ("happy", "joyful"):
            pose = "reach" if scene.pose == "hug" else "sit"
        sprite = draw_mention(friend, pose, mood)
        size = min(max(sprite.width, sprite.height, 54), 165)
        sprite = fit_sprite(sprite, size * (1 + slot.y * PERSPECTIVE_SCALE))
        x = edges[side] + side * sprite.width * 0.42
        edges[side] = x + side * sprite.width * 0.42
        if has_trait(friend.key, "airborne"):
            figures.append(Figure(sprite, x, -84, side > 0, is_grounded=False))
        else:
            sprite = add_support(sprite, friend.key, scene.setting.surface)
            figures.append(Figure(sprite, x, slot.y, side > 0))
    return figures


def _choose_reaction(scene: Scene, mood: str, index: int) -> str:
    poses = REACTIONS.get(mood, ("clasp",))
    return poses[(scene.page_number + index) % len(poses)]


def _match_pose(pose: str, partner: Mention) -> str:
    is_short = pose == "hold-hands" and draw_mention(partner).height < MIN_LEVEL_HANDS_HEIGHT
    return "hold-hands-high" if is_short else pose


def _arrange_subjects(scene: Scene, mentions: Sequence[Mention]) -> list[Figure]:
    """Start at x = 0 with the focus. The others overlap it, in front if they are smaller."""
    figures: list[Figure] = []
    x, focus_y = (
        0.0,
        FOCUS_DEPTHS[0 if scene.pose in CONTACT_GAPS else scene.page_number % len(FOCUS_DEPTHS)],
    )
    # Successive pages alternate the order of a room's residents, which are on every page.
    is_object_first = scene.pose in ("pull", "stretch") or bool(
        scene.setting.residents and scene.page_number % 2
    )
    if not scene.is_directed:
        mentions = sorted(
            mentions,
            key=lambda m: (
                not is_motif(m.key),
                is_creature(m.key) == is_object_first,
                not has_trait(m.key, "flat"),
            ),
        )
    for mention in mentions:
        if has_trait(mention.key, "flat"):
            sprite = draw_mention(replace(mention, count=1, scale=1))
            sprite = scale_sprite(sprite, min(1.2, MAX_FLAT_WIDTH / sprite.width) * mention.scale)
            figures.append(
                Figure(sprite, x + sprite.width / 2 - 6, 14, is_flat=True, has_shadow=False)
            )
            x += sprite.width
            continue
        focus = next((figure for figure in figures if not figure.is_flat), None)
        sprite = _draw_subject(scene, mention, is_focus=not focus)
        is_tabletop = scene.setting.surface == "floor" and (
            is_portable(mention) and sprite.width <= MAX_TABLETOP_WIDTH
        )
        is_served = is_tabletop or has_trait(mention.key, "tableware")
        if is_served and not (mention.support or scene.is_directed):
            sprite = _serve_on_table(sprite, scene.setting.surface)
        sprite = add_support(sprite, (mention.support or mention).key, scene.setting.surface)
        is_in_front = (
            focus
            and sprite.height < focus.sprite.height * 0.8
            and not has_trait(mention.key, "furniture")
        )
        y = focus_y + (0 if not focus else 8 if is_in_front else -10)
        sprite = scale_sprite(sprite, 1 + y * PERSPECTIVE_SCALE)
        x += sprite.width * (0.46 if focus and not is_creature(mention.key) else 0.5)
        if is_character(mention.key) and not mention.support:
            x += LEAN_WIDTH * (
                bool(focus) + bool(mention.held) + (mention.pose in ("crouch", "bow"))
            )
        is_asleep = mention.is_asleep and is_creature(mention.key)
        is_in_water = any(has_trait(key, "flat") for key in mention.list_keys())
        has_shadow = not (is_in_water or has_trait(mention.key, "marking"))
        figures.append(
            Figure(
                sprite, x, y, is_creature(mention.key), is_asleep=is_asleep, has_shadow=has_shadow
            )
        )
        x += sprite.width * 0.46
    return figures


def _draw_subject(scene: Scene, mention: Mention, is_focus: bool) -> Sprite:
    mood = _choose_subject_mood(scene, mention)
    pose = "stand" if mention.held else _choose_reaction(scene, mood, 0)
    if mention.relation in ("on", "in", "under"):
        pose = "sit"
    elif mention.is_airborne:
        pose = "flap"
    elif is_focus and scene.pose in MUTUAL_POSES:
        pose = _match_pose(scene.pose, mention)
    if scene.is_directed or not (mention.support or mention.is_airborne or scene.pose == "hug"):
        pose = mention.pose or pose
    sprite = draw_mention(mention, pose, mood)
    size = max(sprite.width, sprite.height)
    if has_trait(mention.key, "furniture") and not mention.support:
        return scale_sprite(sprite, FURNITURE_SCALE)
    if is_focus and is_creature(mention.key) and not mention.accessories:
        min_size = MIN_FOCUS_SIZE * min(mention.scale, 1)
        return fit_sprite(sprite, max(size * (1.12 if size < 130 else 1), min_size))
    return sprite


def _choose_subject_mood(scene: Scene, mention: Mention) -> str:
    """A subject shares the page's mood, except that a grown-up stays calm."""
    if mention.mood and scene.is_directed:
        return mention.mood
    if has_trait(mention.key, "helper") or mention.accessories:
        return "joyful" if scene.mood == "joyful" else "happy"
    if scene.mood != "joyful" and mention.mood in ("worried", "shy", "tired"):
        return mention.mood
    if scene.mood == "worried" and not scene.is_directed:  # it may be from the page's outcome
        return "unsure"
    return "happy" if scene.mood in (*PRIVATE_MOODS, "asleep") else scene.mood


def _serve_on_table(sprite: Sprite, surface: str) -> Sprite:
    if surface not in ("floor", "land"):
        return sprite
    table = get_sprite("table" if surface == "floor" else "picnic-cloth")
    table = scale_sprite(table, max(1, sprite.width * 1.25 / table.width))
    lift = table.height - 3 if surface == "floor" else 3
    return Sprite(table.render() + sprite.render(y=-lift), table.width, lift + sprite.height)


def _is_flying(mention: Mention) -> bool:
    if mention.support:
        return mention.is_airborne or _is_flying(mention.support)
    if mention.pose == "sit" or (mention.is_resting and is_creature(mention.key)):
        return False
    if has_trait(mention.key, "buoyant") or has_trait(mention.key, "flat"):
        return False
    return has_trait(mention.key, "airborne") or mention.is_airborne


def _build_thought(thought: Mention, hero: Figure, others: Sequence[Figure]) -> Figure:
    """Put the bubble on the side of the hero's head where the nearby figures are lower."""
    bubble = get_sprite("thought")
    heights = {
        side: max((-f.top for f in others if 0 < f.x * side < hero.right + 170), default=0)
        for side in (1, -1)
    }
    side = 1 if heights[1] <= max(heights[-1], MAX_THOUGHT_NEIGHBOR_HEIGHT) else -1
    item = fit_sprite(draw_mention(thought, mood=thought.mood or "happy"), THOUGHT_ITEM_SIZE)
    markup = bubble.render(mirror=side < 0) + item.render(4 * side, item.height / 2 - 55)
    y = -min(max(heights[side] - 14, 80), CHARACTER_HEIGHT - 16)
    return Figure(
        Sprite(markup, bubble.width, bubble.height), side * (hero.right + 64), y, is_grounded=False
    )
