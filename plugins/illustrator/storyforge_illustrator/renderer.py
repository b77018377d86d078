"""Paints a Scene from back to front: backdrop, cast, foreground, paper."""

from collections.abc import Sequence
from random import Random

from storyforge_illustrator.backdrop import Backdrop
from storyforge_illustrator.paint import (
    HEIGHT,
    INK_COLOR,
    LINE_WIDTH,
    WATERLINE_CLIP,
    WIDTH,
    define_glows,
    define_shading,
    draw_glow,
    draw_paper,
    paint_shapes,
)
from storyforge_illustrator.resources import has_trait
from storyforge_illustrator.scene import Scene
from storyforge_illustrator.sprites import SVG_NAMESPACE, get_sprite, wrap_group
from storyforge_illustrator.staging import Camera, Figure, arrange_figures, choose_camera

CREDIT = (
    "Includes Twemoji (github.com/jdecked/twemoji), © Twitter, Inc. and other contributors, "
    "recolored, under CC BY 4.0 (creativecommons.org/licenses/by/4.0)."
)
CAST_LINE_STRENGTH = 0.5
CAST_LIGHT_STRENGTH = 0.3


def render_scene(scene: Scene, rng: Random) -> str:
    figures = arrange_figures(scene)
    camera = choose_camera(scene, figures, rng)
    backdrop = Backdrop(scene.setting, camera, rng)
    mentions = (scene.hero, *scene.subjects, *filter(None, [scene.thought]))
    keys = (key for mention in mentions for key in mention.list_keys())
    markup = backdrop.draw_background(any(has_trait(key, "moon") for key in keys))
    if scene.is_celebration:
        markup += get_sprite("confetti").render(WIDTH / 2, 140)
    markup += _draw_cast(figures, camera, backdrop) + backdrop.draw_foreground()
    return (
        f'<svg xmlns="{SVG_NAMESPACE}" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" '
        f'height="{HEIGHT}" stroke-linecap="round" stroke-linejoin="round" '
        f'stroke-width="{LINE_WIDTH}"><metadata>{CREDIT}</metadata>'
        f"<defs>{WATERLINE_CLIP}{define_shading(markup)}{define_glows(markup)}</defs>"
        f"{markup}{draw_paper(rng)}</svg>"
    )


def _draw_cast(figures: Sequence[Figure], camera: Camera, backdrop: Backdrop) -> str:
    markup = ""
    for figure in figures:
        body = figure.sprite.render(figure.x, figure.y, 1, figure.is_mirrored)
        body = paint_shapes(backdrop.apply_light(body, CAST_LIGHT_STRENGTH), CAST_LINE_STRENGTH)
        if figure.is_grounded and figure.has_shadow and backdrop.has_ground:
            cover = backdrop.draw_ground_cover(figure.left, figure.right, figure.y)
            body = _draw_shadow(figure) + body + cover
        markup += body
        if figure.is_asleep:
            snore = get_sprite("snore:#6f93c0")
            markup += snore.render(figure.right, figure.top + 26, 0.7)
    transform = f"translate({camera.x:.1f} {camera.ground_y:.1f}) scale({camera.scale:.3f})"
    return wrap_group(markup, transform)


def _draw_shadow(figure: Figure) -> str:
    """Draw a long soft shadow away from the light, and a dark one at the point of contact."""
    width = figure.sprite.width
    cast_shadow = draw_glow(figure.x - width * 0.25, figure.y, (width * 0.85, 11), INK_COLOR, 0.2)
    return cast_shadow + draw_glow(figure.x, figure.y - 1, (width * 0.48, 6), INK_COLOR, 0.36)
