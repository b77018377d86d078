"""Turns a mention into one sprite, with its count, what it holds and what it rests on."""

import math
from dataclasses import replace

from storyforge_illustrator.characters import Outfit, draw_character
from storyforge_illustrator.mentions import Mention
from storyforge_illustrator.paint import clip_at_waterline
from storyforge_illustrator.resources import has_trait, is_character, is_creature, load_table
from storyforge_illustrator.sprites import (
    Sprite,
    fit_sprite,
    get_sprite,
    recolor_sprite,
    scale_sprite,
    wrap_group,
)

SUPPORT_WIDTH = 100  # of the ripple and dinghy sprites
SUBMERGED_FRACTION = 0.2
FURNITURE_SCALE = 1.45
MAX_GROUP_WIDTH = 190
MAX_STACK_HEIGHT = 230
MAX_SUPPORT_SCALE = 2.4
MAX_OFFERED_HEIGHT = 46
PERCHED_SIZE = 66
CROWD_COUNT = 13
HEAP_ROW_COUNTS = (6, 5, 4, 3, 2)
HEAP_ITEM_SIZE = 40
OVERLAY_SIZE = 100
DEFAULT_CLEARANCE = 0.5
EYES_BY_MOOD = {"asleep": "eye-asleep", "worried": "eye-worried", "joyful": "eye-joyful"}
DEFAULT_SEAT_HEIGHT = 0.9  # as a fraction of the support's height


def draw_mention(mention: Mention, pose: str = "stand", mood: str = "happy") -> Sprite:
    sprite = scale_sprite(_draw_individual(mention, pose, mood), mention.scale)
    for state in mention.states:
        sprite = _apply_state(sprite, state)
    if mention.is_heap or (mention.count >= CROWD_COUNT and not is_creature(mention.key)):
        sprite = _draw_heap(sprite)
    elif mention.count > 1 and not has_trait(mention.key, "collective"):
        sprite = _repeat_sprite(sprite, mention.count, mention.is_airborne)
    if not mention.support:
        return sprite
    if mention.relation == "on" and is_character(mention.key) and is_character(mention.support.key):
        return _place_piggyback(sprite, _draw_part(mention.support))
    return _place_on(sprite, mention.relation, mention.support, is_holding=bool(mention.held))


def add_face(sprite: Sprite, mood: str) -> Sprite:
    """Bring an object to life. It is mirrored, since Twemoji's vehicles face left."""
    face = get_sprite("cheeks").render() + get_sprite(f"eyes-{mood}").render()
    face += get_sprite(f"mouth-{mood}").render(0, 14)
    markup = sprite.render(mirror=True) + Sprite(face).render(0, -sprite.height * 0.46, 0.7)
    return replace(sprite, markup=markup, color="")


def add_support(sprite: Sprite, key: str, surface: str) -> Sprite:
    """Add a ripple, a boat, a helmet or a pool, according to `key` and `surface`."""
    scale = sprite.width / SUPPORT_WIDTH
    is_swimmer = has_trait(key, "swimmer")
    markup = sprite.render()
    can_swim = is_swimmer or has_trait(key, "diver") or has_trait(key, "buoyant")
    if surface == "pool" or (surface == "water" and can_swim):
        depth = sprite.height * (0.08 if has_trait(key, "buoyant") else SUBMERGED_FRACTION)
        ripple = get_sprite("ripple").render()
        markup = clip_at_waterline(sprite.render(y=depth))
        markup += wrap_group(ripple, f"scale({scale * 1.15:.2f} {min(scale * 1.15, 1.3):.2f})")
    elif surface == "water" and is_creature(key):
        markup = sprite.render(y=-4) + get_sprite("dinghy").render(0, 0, max(scale * 1.2, 0.6))
        markup += get_sprite("ripple").render(0, 11 * scale, max(scale * 1.2, 0.6))
    elif surface == "water":
        markup = get_sprite("raft").render(0, 8, max(scale * 1.2, 0.6)) + markup
    elif surface == "seabed" and is_swimmer:
        return Sprite(sprite.render(y=-40), sprite.width, sprite.height + 40)
    elif surface == "seabed" and is_creature(key) and not can_swim:
        size, y = (0.84, -0.3) if is_character(key) else (1.3, 0.1)
        helmet = fit_sprite(get_sprite("air-bubble"), sprite.height * size)
        markup += helmet.render(2, sprite.height * y)
    elif is_swimmer:
        pool = get_sprite("puddle:#52aeac").render(0, 12 * scale, scale)
        markup = (
            pool
            + clip_at_waterline(sprite.render(y=sprite.height * 0.12))
            + get_sprite("ripple").render(0, -2, scale * 0.95)
        )
    return replace(sprite, markup=markup, color="")


def _draw_individual(mention: Mention, pose: str, mood: str) -> Sprite:
    held = _draw_part(replace(mention.held, count=1)) if mention.held else None
    if is_character(mention.key):
        if mention.is_asleep:
            pose, mood = "doze", "asleep"
        grip = _choose_grip(mention.held.key, held) if mention.held and held else ""
        worn = tuple((item.key, draw_mention(replace(item, count=1))) for item in mention.worn)
        is_muddy = "muddy" in mention.states
        outfit = Outfit(mention.color, mention.accessories, worn, held, grip, is_muddy)
        return draw_character(mention.key, pose, mood, outfit)
    sprite = get_sprite(mention.key)
    sprite = recolor_sprite(sprite, mention.color) if mention.color else sprite
    sprite = _apply_mood(sprite, "asleep" if mention.is_asleep else mood)
    for hat in (item for item in mention.worn if has_trait(item.key, "headwear")):
        sprite = _add_hat(sprite, draw_mention(hat), is_in_profile=is_creature(mention.key))
    if not held:
        return sprite
    item = fit_sprite(held, max(sprite.height * 0.55, 34)).render(sprite.width * 0.55)
    return Sprite(item + sprite.render(), sprite.width * 1.4, sprite.height)


def _choose_grip(key: str, item: Sprite) -> str:
    if is_creature(key):
        return "cradle"
    if has_trait(key, "handle"):
        return "raise"
    if has_trait(key, "hanging"):
        return "hang"
    return "offer" if item.height <= MAX_OFFERED_HEIGHT else "carry"


def _draw_part(mention: Mention) -> Sprite:
    return draw_mention(mention, mention.pose or "stand", mention.mood or "happy")


def _apply_mood(sprite: Sprite, mood: str) -> Sprite:
    """A creature that is not posable contains a copy of `eyes-happy` or of `eye`."""
    markup = sprite.markup
    for old_id, new_id in (
        ("eyes-happy", f"eyes-{mood}"),
        ("mouth-happy", f"mouth-{mood}"),
        ("eye", EYES_BY_MOOD.get(mood, "eye")),
    ):
        markup = markup.replace(get_sprite(old_id).markup, get_sprite(new_id).markup)
    return replace(sprite, markup=markup)


def _add_hat(sprite: Sprite, hat: Sprite, is_in_profile: bool) -> Sprite:
    hat = fit_sprite(hat, sprite.width * (0.45 if is_in_profile else 0.75))
    x, y = sprite.width * 0.22 * is_in_profile, sprite.height * 0.88
    return Sprite(sprite.render() + hat.render(x, -y), sprite.width, y + hat.height)


def _apply_state(sprite: Sprite, state: str) -> Sprite:
    width, height = sprite.width, sprite.height
    if degrees := load_table("attributes")["rotations"].get(state):
        width, height = (height, width * 0.8) if degrees % 180 == 90 else (width, height)
        transform = f"translate(0 {-height / 2:.0f}) rotate({degrees})"
        return Sprite(wrap_group(sprite.render(y=sprite.height / 2), transform), width, height)
    # The aspect ratio is limited, so that bubbles and drops keep their shape.
    overlay_width = min(max(width, height * 0.82), height * 1.5)
    scale = f"scale({overlay_width / OVERLAY_SIZE:.2f} {height / OVERLAY_SIZE:.2f})"
    overlay = wrap_group(get_sprite(f"state-{state}").markup, scale)
    return Sprite(sprite.render() + overlay, width, height * (1.55 if state == "rained-on" else 1))


def _place_on(sprite: Sprite, relation: str, support: Mention, is_holding: bool) -> Sprite:
    base = _draw_part(support if support.is_heap else replace(support, count=1))
    if has_trait(support.key, "flat"):
        base = scale_sprite(base, max(sprite.width * 1.7, 150) / base.width)
        return Sprite(base.render(y=14) + sprite.render(), base.width * 0.8, sprite.height)
    if relation == "under":
        clearance = load_table("subjects")["clearances"].get(support.key, DEFAULT_CLEARANCE)
        stack = _place_under(sprite, base, clearance)
    elif relation == "behind":
        stack = _place_behind(sprite, base, has_trait(support.key, "tree"))
    elif relation == "from":
        markup = base.render(y=6 - sprite.height) + sprite.render()
        stack = Sprite(markup, max(base.width, sprite.width), base.height + sprite.height)
    elif has_trait(support.key, "tree"):
        perched = fit_sprite(sprite, min(PERCHED_SIZE, max(sprite.width, sprite.height)))
        markup = base.render() + perched.render(-base.width * 0.12, -base.height * 0.56)
        stack = Sprite(markup, base.width, base.height)
    else:
        stack = _place_on_seat(sprite, base, relation, support.key, is_holding)
    return scale_sprite(stack, min(1, MAX_STACK_HEIGHT / stack.height))


def _place_piggyback(rider: Sprite, carrier: Sprite) -> Sprite:
    rider = scale_sprite(rider, min(1, carrier.height * 0.72 / rider.height))
    lift = carrier.height * 0.36
    markup = rider.render(-carrier.width * 0.3, -lift) + carrier.render(carrier.width * 0.2)
    return Sprite(markup, carrier.width * 1.4, max(lift + rider.height, carrier.height))


def _enlarge_support(base: Sprite, scale: float) -> Sprite:
    return scale_sprite(base, min(max(1, scale), MAX_SUPPORT_SCALE))


def _place_under(sprite: Sprite, base: Sprite, clearance: float) -> Sprite:
    base = _enlarge_support(base, sprite.height / (base.height * clearance))
    sprite = scale_sprite(sprite, min(1, base.height * clearance / sprite.height))
    return Sprite(base.render(y=-4) + sprite.render(-base.width * 0.14), base.width, base.height)


def _place_behind(sprite: Sprite, base: Sprite, has_trunk: bool) -> Sprite:
    """The figure looks over a low `base`, and leans out from the side of a tall one."""
    base = _enlarge_support(base, sprite.height * 0.6 / base.height)
    if base.height < sprite.height * 0.8:
        figure = sprite.render(y=-8)
    else:
        offset = base.width * (0.22 if has_trunk else 0.44)
        figure = wrap_group(sprite.render(), f"translate({offset:.0f} -6) rotate(14)")
    width = max(base.width, base.width / 2 + sprite.width)
    return Sprite(figure + base.render(y=4), width, max(base.height, sprite.height + 8))


def _place_on_seat(
    sprite: Sprite, base: Sprite, relation: str, key: str, is_holding: bool
) -> Sprite:
    if has_trait(key, "furniture"):
        base = scale_sprite(base, FURNITURE_SCALE)
    if has_trait(key, "vehicle"):
        base = replace(base, markup=base.render(mirror=True))
    if is_creature(key) or has_trait(key, "moon"):
        sprite = fit_sprite(sprite, min(base.height * 0.65, max(sprite.width, sprite.height)))
    else:
        default_ratio = 1.35 if relation == "in" else 1.1
        width_ratio = load_table("subjects")["seat_widths"].get(key, default_ratio)
        base = _enlarge_support(base, sprite.width * width_ratio / base.width)
    seat_y = base.height * load_table("subjects")["seat_heights"].get(key, DEFAULT_SEAT_HEIGHT)
    if relation == "in":
        # The hands must be above the rim for a held item to be visible.
        lift = max(seat_y - sprite.height * (0.16 if is_holding else 0.34), base.height * 0.2)
        markup = sprite.render(y=-lift) + base.render()
    else:
        lift = seat_y - 3
        seat_x = base.width * load_table("subjects")["seat_offsets"].get(key, 0)
        markup = base.render() + sprite.render(seat_x, -lift)
    return Sprite(markup, max(base.width, sprite.width), max(lift + sprite.height, base.height))


def _draw_heap(sprite: Sprite) -> Sprite:
    item, step = fit_sprite(sprite, HEAP_ITEM_SIZE), HEAP_ITEM_SIZE * 0.62
    row_height = min(item.height * 0.62, 19)
    markup = "".join(
        wrap_group(
            item.render(),
            f"translate({(index - (count - 1) / 2) * step:.0f} {-row * row_height:.0f}) "
            f"rotate({math.sin(index * 5 + row * 3) * 22:.0f})",
        )
        for row, count in reversed(list(enumerate(HEAP_ROW_COUNTS)))
        for index in range(count)
    )
    height = row_height * (len(HEAP_ROW_COUNTS) - 1) + item.height
    return Sprite(markup, step * HEAP_ROW_COUNTS[0] + 14, height)


def _repeat_sprite(sprite: Sprite, count: int, is_scattered: bool) -> Sprite:
    """Return exactly `count` copies in two staggered rows, each leaning its own way."""
    step = sprite.width * (0.7 if count <= 3 else 0.5)
    rise = sprite.height * (0.7 if is_scattered else 0.1 if count <= 3 else 0.28)
    width = sprite.width + step * (count - 1)
    markup = "".join(
        wrap_group(
            sprite.render(scale=1 - 0.1 * (index % 2)),
            f"translate({(index - (count - 1) / 2) * step:.0f} {-rise * (index % 2):.0f}) "
            f"rotate({math.sin(index * 2.4 + 4) * (24 if is_scattered else 6):.0f})",
        )
        for index in sorted(range(count), key=lambda index: index % 2 == 0)
    )
    group = Sprite(markup, width, sprite.height + rise)
    return scale_sprite(group, min(0.85, (MAX_GROUP_WIDTH + count * 10) / width))
