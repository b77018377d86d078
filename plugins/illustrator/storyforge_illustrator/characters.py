"""Assembles a character from its parts, in a pose and a mood."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from storyforge_illustrator.colors import replace_hue, tint_markup
from storyforge_illustrator.resources import has_trait, load_table
from storyforge_illustrator.sprites import Sprite, fit_sprite, get_sprite, load_art, wrap_group

type Point = tuple[float, float]

CHARACTER_WIDTH = 92
CHARACTER_HEIGHT = 140
HEAD_TOP = 44  # above the centre of the face
HAT_HEIGHT = 22
SHOULDER = (17, -56)
HIP = (10, -20)
# The features move toward the side that the character faces, for a three-quarter view.
FACE_TRANSFORM = "translate(9 0) scale(0.87 1)"
TENTACLE_GRIP_TRANSFORM = "translate(24 -28)"  # a tentacle reaches farther than a hand
HELD_SIZE = 56
RAISED_SIZE = 84
MUD_COLOR = "#6b452f"


@dataclass(frozen=True, slots=True)
class Character:
    """An entry of data/characters.toml."""

    color: str
    parts: str = ""  # the prefix of its parts' ids, if that is not its own key
    accessories: Sequence[str] = ()
    belly: str = ""
    arms: str = ""
    legs: str = ""
    paws: str = ""
    has_tentacles: bool = False
    head_y: float = -96
    eyes_y: float = 0
    mouth_y: float = 20
    scale: float = 1


@dataclass(frozen=True, slots=True)
class Outfit:
    """What sets one character apart from others of its kind. `worn` pairs keys with sprites."""

    color: str = ""
    accessories: tuple[str, ...] = ()
    worn: tuple[tuple[str, Sprite], ...] = ()
    held: Sprite | None = None
    grip: str = ""  # the key in GRIPS that holds `held`
    is_muddy: bool = False


@dataclass(frozen=True, slots=True)
class Pose:
    """Each pair is (rear, front), for a character that faces right."""

    hands: tuple[Point, Point]
    feet: tuple[Point, Point] = ((-13, -5), (13, -5))
    head_degrees: float = 0
    body_degrees: float = 0
    y_offset: float = 0


POSES = {
    "stand": Pose(((-27, -30), (31, -32)), head_degrees=-4),
    "walk": Pose(((-38, -38), (38, -46)), ((-28, -13), (22, -7)), -4, 6),
    "run": Pose(((-44, -52), (44, -60)), ((-36, -24), (26, -11)), -8, 13),
    "wave": Pose(((-29, -30), (52, -80)), head_degrees=-8),
    "reach": Pose(((-30, -34), (50, -48)), ((-22, -8), (15, -6)), 3, 6),
    "gasp": Pose(((-42, -58), (42, -62)), ((-14, -4), (24, -9)), -7, -7),
    "cheer": Pose(((-52, -80), (52, -80)), ((-14, -5), (29, -20)), -8, -5),
    "think": Pose(((-26, -32), (18, -66)), head_degrees=9, body_degrees=2),
    "scratch": Pose(((-36, -106), (27, -30)), ((-13, -5), (19, -6)), -10, -3),
    "point": Pose(((-22, -32), (62, -66)), ((-24, -7), (15, -6)), -5, 4),
    "pull": Pose(((44, -26), (56, -34)), ((-6, -9), (32, 2)), -6, -17),
    "stretch": Pose(((-40, -46), (56, -98)), ((-22, -12), (8, -2)), -17, 3, -4),
    "search": Pose(((-44, -46), (36, -70)), ((-32, -5), (14, -7)), -9, 15),
    "crouch": Pose(((8, -34), (52, -44)), ((-28, -12), (22, -22)), 6, 16, 11),
    "hug": Pose(((38, -42), (60, -58)), ((-30, -14), (12, -7)), 6, 9),
    "cover-ears": Pose(((-42, -86), (45, -86)), ((-10, -6), (20, -3)), -3, -8),
    "flap": Pose(((-58, -70), (58, -54)), ((-26, -12), (6, -8)), -9, 10),
    "clasp": Pose(((-3, -40), (9, -42)), ((-8, -5), (7, -5)), 12, -3),
    "shrug": Pose(((-45, -58), (47, -62)), ((-13, -5), (17, -5)), -11, -3),
    "sit": Pose(((-22, -26), (34, -38)), ((10, -17), (38, -20)), 5, -3, 13),
    "stomp": Pose(((-38, -30), (40, -32)), ((-15, -5), (27, -20)), 5, 3),
    "hold-hands": Pose(((-50, -42), (50, -42)), ((-18, -5), (22, -12)), 6, 2),
    "hold-hands-high": Pose(((-52, -62), (52, -62)), ((-18, -5), (22, -12)), -10, 2),
    "snuggle": Pose(((10, -34), (54, -52)), ((6, -19), (34, -19)), 13, 8, 12),
    "dance": Pose(((-56, -52), (44, -92)), ((-34, -26), (8, -3)), 10, 9),
    "leap": Pose(((-46, -44), (54, -92)), ((-38, -22), (34, -26)), -12, 10, -20),
    "push": Pose(((48, -58), (54, -44)), ((-38, 2), (2, -6)), -10, 18),
    "bow": Pose(((-44, -58), (10, -36)), ((-16, -1), (6, -9)), 18, 24),
    "doze": Pose(((-8, -34), (14, -36)), ((4, -22), (36, -8)), 12, -22, 12),
    "sleep": Pose(((-6, -38), (10, -40)), ((-24, -8), (26, -8)), 16, -8),
}

# The (rear, front) hands of each grip. None leaves the rear hand as the pose has it.
GRIPS: dict[str, tuple[Point | None, Point]] = {
    "raise": (None, (56, -52)),
    "hang": (None, (46, -52)),
    "offer": (None, (52, -42)),
    "carry": ((14, -28), (62, -32)),
    "cradle": ((10, -26), (40, -22)),
}


def has_tail(key: str) -> bool:
    """Return True if the character `key` has a back layer, which is wider than its body."""
    return f"{key}-back" in load_art()


def draw_character(key: str, pose_name: str, mood: str, outfit: Outfit) -> Sprite:
    character, pose = Character(**load_table("characters")[key]), POSES[pose_name]
    if outfit.grip:
        rear_hand, front_hand = GRIPS[outfit.grip]
        pose = replace(pose, hands=(rear_hand or pose.hands[0], front_hand))
    prefix = character.parts or key
    accessories = (*character.accessories, *outfit.accessories)

    def draw_layer(layer: str) -> str:
        own = _recolor_parts(_get_part(f"{prefix}-{layer}"), character, outfit)
        return own + "".join(_get_part(f"{name}-{layer}") for name in accessories)

    head = draw_layer("head") + _draw_face(draw_layer("face"), character, mood)
    head += draw_layer("overlay")
    head += _draw_worn(outfit, "headwear", [(0, -24)], 60)
    head += _draw_worn(outfit, "eyewear", [(7, 32)], 64)
    head = wrap_group(head, f"translate(2 {character.head_y}) rotate({pose.head_degrees})")
    if character.has_tentacles:
        body, arms = _draw_tentacles(prefix, pose), ""
    else:
        body, arms = _draw_body(character, pose), _draw_arms(character, pose)
    arms, held = _recolor_parts(arms, character, outfit), _draw_held(outfit.held, outfit.grip)
    if character.has_tentacles:
        held = wrap_group(held, TENTACLE_GRIP_TRANSFORM)
    back = draw_layer("back")
    markup = (
        (tint_markup(back, MUD_COLOR, 0.75) if outfit.is_muddy else back)
        + _recolor_parts(body, character, outfit)
        + ("" if character.has_tentacles else draw_layer("front"))
        + _draw_worn(outfit, "footwear", [(x + 4, y + 7) for x, y in pose.feet], 28)
        + _draw_worn(outfit, "neckwear", [(0, -62)], 60)
        + head
        + (arms + held if outfit.grip == "cradle" else held + arms)
        + _draw_worn(outfit, "handwear", [(x, y + 11) for x, y in pose.hands], 24)
    )
    lean_degrees = 0 if character.has_tentacles else pose.body_degrees
    y_offset = 0 if character.has_tentacles else pose.y_offset
    transform = f"scale({character.scale}) translate(0 {y_offset}) rotate({lean_degrees})"
    markup = wrap_group(markup, transform)
    width = CHARACTER_WIDTH * (1.6 if character.has_tentacles else 1)
    has_hat = any(has_trait(key, "headwear") for key, _ in outfit.worn)
    height = -character.head_y + HEAD_TOP + HAT_HEIGHT * has_hat - y_offset
    return Sprite(markup, width * character.scale, height * character.scale)


def _get_part(part_id: str) -> str:
    return load_art().get(part_id, Sprite("")).markup


def _recolor_parts(markup: str, character: Character, outfit: Outfit) -> str:
    markup = markup.replace("currentColor", character.color)
    return replace_hue(markup, character.color, outfit.color) if outfit.color else markup


def _draw_face(features: str, character: Character, mood: str) -> str:
    markup = (
        get_sprite("cheeks").render(-3, 0, 0.92)
        + features
        + get_sprite(f"eyes-{mood}").render(3, character.eyes_y)
        + get_sprite(f"mouth-{mood}").render(3, character.mouth_y)
    )
    # Eyes that are not level with the face's centre sit on stalks, which do not turn.
    return markup if character.eyes_y else wrap_group(markup, FACE_TRANSFORM)


def _draw_worn(outfit: Outfit, trait: str, points: Sequence[Point], size: float) -> str:
    sprites = [sprite for key, sprite in outfit.worn if has_trait(key, trait)][:1]
    return "".join(fit_sprite(sprite, size).render(x, y) for sprite in sprites for x, y in points)


def _draw_held(item: Sprite | None, grip: str) -> str:
    if not item:
        return ""
    x, y = GRIPS[grip][1]
    size = max(item.width, item.height)
    if grip == "raise":
        item = fit_sprite(item, min(RAISED_SIZE, size * 1.1))
        return wrap_group(item.render(y=14), f"translate({x + 2} {y}) rotate(24)")
    item = fit_sprite(item, min(HELD_SIZE, size))
    if grip == "hang":
        return item.render(x + 2, y + item.height - 5)
    if grip == "offer":
        return item.render(x + 8, y - 3)
    return item.render(38, min(item.height / 2 - 38, -12))


def _draw_body(character: Character, pose: Pose) -> str:
    markup = ""
    for side, (x, y) in zip((-1, 1), pose.feet, strict=True):
        markup += _draw_limb((side * HIP[0], HIP[1]), (x, y - 2), character.legs or character.color)
        color = character.legs if character.parts else _get_paw_color(character)
        markup += f'<ellipse cx="{x + 4}" cy="{y}" rx="11" ry="6" fill="{color}"/>'
    belly = get_sprite(f"belly:{character.belly}").render(3) if character.belly else ""
    return markup + _get_part("torso") + belly


def _draw_arms(character: Character, pose: Pose) -> str:
    markup = ""
    for side, (x, y) in zip((-1, 1), pose.hands, strict=True):
        shoulder = (side * SHOULDER[0], SHOULDER[1])
        markup += _draw_limb(shoulder, (x, y), character.arms or character.color)
        markup += f'<circle cx="{x}" cy="{y}" r="7" fill="{_get_paw_color(character)}"/>'
    return markup


def _draw_tentacles(prefix: str, pose: Pose) -> str:
    parts = [f"{prefix}-raised-arm" if y < SHOULDER[1] else f"{prefix}-arm" for _, y in pose.hands]
    return get_sprite(parts[0]).render(mirror=True) + get_sprite(parts[1]).render()


def _draw_limb(start: Point, end: Point, color: str) -> str:
    joint_x, joint_y = (start[0] + end[0]) / 2 + start[0] * 0.4, (start[1] + end[1]) / 2 + 9
    path = f"M{start[0]} {start[1]}Q{joint_x:.1f} {joint_y:.1f} {end[0]} {end[1]}"
    return f'<path d="{path}" fill="none" stroke="{color}" stroke-width="11"/>'


def _get_paw_color(character: Character) -> str:
    return character.paws or character.arms or character.color
