"""Draws the layers behind and in front of the cast."""

from collections.abc import Sequence
from random import Random
from typing import Any

from storyforge_illustrator.colors import mix_colors, tint_markup
from storyforge_illustrator.figures import draw_mention
from storyforge_illustrator.mentions import Mention
from storyforge_illustrator.paint import HEIGHT, INK_COLOR, WIDTH, draw_glow, paint_shapes
from storyforge_illustrator.resources import has_trait, load_table
from storyforge_illustrator.setting import Setting
from storyforge_illustrator.sprites import fit_sprite, get_sprite, load_art, wrap_group
from storyforge_illustrator.staging import ART_HORIZON_Y, Camera

LANDMARK_POSITIONS = (530, 70, 390, 230)
EXTRA_POSITIONS = (590, 470, 405, 50, 335, 120)
EXTRA_POSES = ("wave", "sit", "walk", "reach")
WINDOW_STRUCTURE_LIMIT = 2  # a third structure stands where the window would be
INDOOR_SCALE = 1.15
MIN_LANDMARK_SIZE = 110
# (x, scale) of the scenery, from far to near.
SCENERY_POSITIONS = (
    *((x, 0.34) for x in (180, 225, 400, 440)),
    *((320, 0.48), (560, 0.55), (130, 0.66), (480, 0.72), (625, 1.15), (18, 1.25)),
)
STAR_COUNT = 34
DETAIL_COUNT = 22
SCENERY_LINE_STRENGTH = 0.16
LANDMARK_LINE_STRENGTH = 0.3
UNDERWATER_HAZE = "#52aeac"


class Backdrop:
    def __init__(self, setting: Setting, camera: Camera, rng: Random) -> None:
        self._setting, self._camera, self._rng = setting, camera, rng
        self._terrain: dict[str, Any] = load_table("backdrops")["terrains"][setting.terrain]
        self._sky: dict[str, Any] = load_table("backdrops")["skies"][setting.sky]
        self._horizon_y = camera.horizon_y
        self.has_ground = setting.surface not in ("water", "pool")

    def draw_background(self, has_moon: bool) -> str:
        """`has_moon` is True if the Moon is in the cast, so that the sky gets no second one."""
        far, near = self._draw_terrain()
        if self._setting.surface == "floor":
            markup = self.apply_light(far + near) + self._draw_wall()
        else:
            markup = self._draw_sky(has_moon) + self.apply_light(far) + self._draw_haze()
            markup += self._draw_scenery() + self.apply_light(near + self._draw_path())
            markup += self.apply_light(self._draw_details())
        markup = paint_shapes(markup, 0)
        landmarks = self._draw_landmarks() + self._draw_extras()
        landmarks = self.apply_light(landmarks, 1 if self._setting.sky == "dark" else 0.6)
        light = draw_glow(self._camera.x + 70, 200, (270, 170), self._sky["light"], 0.26)
        if self._setting.sky == "night" and self._setting.surface == "floor":
            light += draw_glow(self._camera.x, 170, (250, 200), "#ffcf80", 0.42)  # a night light
        if fog_color := self._sky.get("fog"):
            for x, y in ((120, 190), (520, 150), (380, 250)):
                light += draw_glow(x, y, (360, 130), fog_color, 0.8)
        return markup + paint_shapes(landmarks, LANDMARK_LINE_STRENGTH) + light

    def draw_foreground(self) -> str:
        """Draw plants or drapes that the picture's edge cuts off, which give depth."""
        markup, rng = "", self._rng
        if canopies := self._terrain.get("canopy"):
            # On the right it would hide the main landmark.
            is_right = not self._setting.list_structures() and self._camera.x > WIDTH / 2.6
            canopy = get_sprite(rng.choice(canopies))
            markup += canopy.render(WIDTH * is_right, 0, 1, is_right)
        if plants := self._terrain.get("frame"):
            for x, direction in ((0, 1), (WIDTH, -1)):
                size = rng.uniform(0.7, 1.1)
                for offset, degrees, scale in ((2, 2, 1.15), (8, 30, 0.95), (30, 58, 0.75)):
                    plant = get_sprite(rng.choice(plants)).render(scale=scale * size)
                    origin = f"{x + direction * offset} {HEIGHT + 8}"
                    degrees *= direction * self._terrain.get("frame_spread", 1)
                    markup += wrap_group(plant, f"translate({origin}) rotate({degrees})")
        return paint_shapes(self.apply_light(markup), 0)

    def draw_ground_cover(self, left: float, right: float, y: float) -> str:
        """Draw grass over a figure's feet, so that it stands in the ground and not on top of it."""
        if not (reference := self._terrain.get("cover")):
            return ""
        sprite = get_sprite(reference)
        markup = "".join(
            sprite.render(left + (right - left) * share, y + 4, self._rng.uniform(0.14, 0.24))
            for share in (0.14, 0.27, 0.8)
        )
        return self.apply_light(markup)

    def apply_light(self, markup: str, strength: float = 1) -> str:
        if self._terrain.get("is_lit"):  # drawn in its own light already
            return markup
        amount = self._sky["tint_amount"] * strength
        is_indoors = self._setting.surface == "floor"
        if is_indoors and not self._setting.is_night:
            amount /= 2
        return tint_markup(markup, self._sky["tint"], amount) if amount else markup

    def _draw_terrain(self) -> list[str]:
        zoom, rng = self._camera.zoom, self._rng
        x = -rng.uniform(0, WIDTH * (zoom - 1))
        y = self._horizon_y - ART_HORIZON_Y * zoom
        transform = f"translate({x:.0f} {y:.1f}) scale({zoom})"
        if rng.random() < 0.5:
            transform += f" matrix(-1 0 0 1 {WIDTH} 0)"
        layers = []
        for name, color in (("far", self._setting.far_color), ("near", self._setting.near_color)):
            key, _, default_color = self._terrain[name].partition(":")
            layers.append(get_sprite(f"{key}:{color or default_color}").render())
        return [wrap_group(layer, transform) for layer in layers]

    def _draw_sky(self, has_moon: bool) -> str:
        sky, rng = self._sky, self._rng
        markup = f'<rect width="{WIDTH}" height="{HEIGHT}" fill="{sky["color"]}" opacity="1"/>'
        markup += draw_glow(rng.randint(300, 520), self._horizon_y, (520, 240), sky["glow"], 1)
        if self._setting.is_night:
            stars = ("sparkle", "sparkle:#f2bd4e")
            markup += self._scatter_sprites(stars, STAR_COUNT, (10, self._horizon_y - 40))
            if feature := self._terrain.get("sky_feature"):
                markup += get_sprite(feature).render(rng.randint(60, 300))
            # In the clouds the Moon is a character, who must not appear before her page.
            if not has_moon and not self._terrain.get("is_lit"):
                markup += draw_glow(420, 52, (70, 70), "#fce9b0", 0.25)
                markup += get_sprite("crescent").render(420, 74)
            return markup
        if sun_height := sky.get("sun_height"):
            x = rng.randint(250, 420)
            markup += get_sprite("sun").render(x, self._horizon_y - sun_height, 1.2)
        color = "#9aa3b2" if self._setting.sky == "rain" else "#fffaf0"
        for x in (rng.randint(40, 220), rng.randint(280, 400), rng.randint(460, 620)):
            y, scale = rng.randint(44, 120), rng.uniform(0.6, 1.5)
            cloud = get_sprite(f"cloud:{color}").render(0, 0, scale)
            markup += f'<g opacity="0.7">{wrap_group(cloud, f"matrix(1.3 0 0 0.8 {x} {y})")}</g>'
        return markup

    def _draw_haze(self) -> str:
        color = self._get_haze_color()
        return draw_glow(WIDTH / 2, self._horizon_y - 14, (WIDTH * 0.8, 60), color, 0.35)

    def _get_haze_color(self) -> str:
        return UNDERWATER_HAZE if self._setting.surface == "seabed" else str(self._sky["glow"])

    def _draw_scenery(self) -> str:
        references, rng = self._terrain.get("scenery", ()), self._rng
        # An area has fixtures of its own, and repeated features would make all areas look alike.
        features = [] if self._setting.fixtures else self._terrain.get("features", [])
        features = [name for name in features if name not in self._setting.foreground_keys]
        unique = rng.sample(features, len(features))
        markup = ""
        for x, scale in SCENERY_POSITIONS:
            choices = [unique.pop()] if unique and 0.5 < scale < 1 else references
            if not choices:
                continue
            y = self._horizon_y - 16 + 26 * scale
            sprite = get_sprite(rng.choice(choices))
            item = sprite.render(x + rng.randint(-26, 26), y, scale * self._camera.zoom**0.7)
            haze = max(0.62 - 0.45 * scale, 0.08)
            markup += tint_markup(self.apply_light(item), self._get_haze_color(), haze)
        return paint_shapes(markup, SCENERY_LINE_STRENGTH)

    def _draw_path(self) -> str:
        """Draw a path that narrows toward the horizon, which ties the cast to the distance."""
        if not (color := self._terrain.get("path")):
            return ""
        x, y, rng = self._camera.x, self._horizon_y + 3, self._rng
        end_x, bend_x = rng.randint(400, 560), x + rng.randint(260, 400)
        middle_y = (y + HEIGHT) / 2
        outline = (
            f"M{x - 330:.0f} {HEIGHT}"
            f"C{x - 160:.0f} {middle_y - 14} {bend_x - 40:.0f} {middle_y - 8} {end_x} {y}h16"
            f"C{bend_x + 130:.0f} {middle_y} {x + 250:.0f} {middle_y + 10} {x + 190:.0f} {HEIGHT}Z"
        )
        return f'<path d="{outline}" fill="{color}" opacity="0.75"/>'

    def _draw_details(self) -> str:
        y_range = (self._horizon_y + 12, HEIGHT)
        return self._scatter_sprites(self._terrain.get("details", ()), DETAIL_COUNT, y_range)

    def _scatter_sprites(
        self, references: Sequence[str], count: int, y_range: tuple[float, float]
    ) -> str:
        """Sprites are larger toward the end of `y_range`, which is nearer."""
        markup, rng = "", self._rng
        for index in range(count if references else 0):
            depth = rng.random()
            x, y = (
                (index + rng.random()) * WIDTH / count,
                y_range[0] * (1 - depth) + y_range[1] * depth,
            )
            markup += get_sprite(rng.choice(references)).render(x, y, 0.4 + 0.7 * depth)
        return markup

    def _draw_landmarks(self) -> str:
        markup, y = "", self._horizon_y + 14
        references = self._setting.list_structures() or self._terrain.get("fixtures", ())
        for reference, x in zip(references, LANDMARK_POSITIONS, strict=False):
            key = reference.partition(":")[0]
            is_unlit = self._setting.sky == "dark" and f"unlit-{key}" in load_art()
            sprite = get_sprite(f"unlit-{key}" if is_unlit else reference)
            scale = max(1.1, MIN_LANDMARK_SIZE / max(sprite.width, sprite.height))
            scale *= INDOOR_SCALE if self._setting.surface == "floor" else 1
            scale = min(scale * self._camera.zoom**0.5, (y - 12) / sprite.height)
            if has_trait(key, "flat"):
                markup += sprite.render(x - 50 * (x > WIDTH / 2), y + 36, 1.3)
            elif has_trait(key, "overhead"):
                markup += sprite.render(x, 130 if sprite.height > 40 else 40, scale)
            else:
                markup += draw_glow(x - 10, y, (sprite.width * scale * 0.7, 9), INK_COLOR, 0.22)
                markup += sprite.render(x, y, scale)
        if self._setting.surface != "floor":
            markup += self._draw_goods(LANDMARK_POSITIONS[0] - 12, y - 40, 2)
        return markup

    def _draw_extras(self) -> str:
        """Draw small background creatures, at the positions that the cast leaves uncovered."""
        left, right = self._camera.cast_range
        positions = [x for x in EXTRA_POSITIONS if not left - 14 < x < right + 14]
        scale = self._camera.scale * (0.56 if self._setting.surface == "floor" else 0.4)
        markup = ""
        extras = () if self._setting.is_night else self._setting.extras
        for key, x in zip(extras, positions, strict=False):
            sprite = draw_mention(Mention(key), self._rng.choice(EXTRA_POSES))
            y = self._horizon_y + self._rng.uniform(22, 34)
            if has_trait(key, "airborne") or has_trait(key, "swimmer"):
                y = self._rng.uniform(60, 130)
            else:
                markup += draw_glow(x, y, (sprite.width * scale * 0.6, 5), INK_COLOR, 0.22)
            markup += sprite.render(x, y, scale, x > right)
        return markup

    def _draw_wall(self) -> str:
        """Draw a window with a view of the hero's world, and shelves."""
        markup = ""
        has_space = len(self._setting.list_structures()) <= WINDOW_STRUCTURE_LIMIT
        if has_space and self._terrain.get("has_window", True):
            view = self._sky["color"] if self._setting.is_night else self._setting.view_color
            view = view or self._sky["color"]
            x, y = self._rng.randint(290, 380), self._horizon_y - 74
            markup += f'<rect x="{x - 42}" y="{y - 92}" width="84" height="92" fill="{view}"/>'
            markup += get_sprite("night-view").render(x, y) * self._setting.is_night
            markup += self.apply_light(get_sprite("window-frame").render(x, y))
            beam = f"M{x - 42} {self._horizon_y + 8}h84L{x - 30} {HEIGHT}H{x - 230}Z"
            color = mix_colors(self._sky["light"], "#ffffff", 0.3)
            markup += f'<path d="{beam}" fill="{color}" opacity="0.18"/>'
        for x, height in ((130, 160), (130, 104)) if self._setting.goods else ():
            y = self._horizon_y - height
            markup += get_sprite("shelf").render(x, y) + self._draw_goods(x, y - 2, 3)
        return paint_shapes(markup, SCENERY_LINE_STRENGTH)

    def _draw_goods(self, center_x: float, y: float, count: int) -> str:
        goods = self._setting.goods
        return "".join(
            fit_sprite(get_sprite(goods[index % len(goods)]), 34).render(
                center_x + (index - (count - 1) / 2) * 44, y
            )
            for index in range(count if goods else 0)
        )
