"""Gives all art, drawn or borrowed, the same line, shading and paper.

It uses gradients and patterns only: a PDF would rasterize an SVG filter.
"""

import re
from functools import lru_cache
from random import Random

from storyforge_illustrator.colors import mix_colors

WIDTH = 640
HEIGHT = 320
LINE_WIDTH = 1.1
MIN_OUTLINED_STROKE_WIDTH = 4.5
INK_COLOR = "#3a2430"
HIGHLIGHT_COLOR = "#fff6d8"
SHADE_COLOR = "#6a3550"
PAPER_COLOR = "#fdf6e7"
GRAIN_TILE_SIZE = 131
WATERLINE_CLIP = '<clipPath id="waterline"><path d="M-999-999H999V0H-999Z"/></clipPath>'
SHAPE = re.compile(r"<(?:path|rect|circle|ellipse|g) [^>]*#[^>]*>")
ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
SHADING_REFERENCE = re.compile(r"url\(#shade-(\w+)\)")


def paint_shapes(markup: str, line_strength: float) -> str:
    """Shade each opaque shape, and outline it in its own color mixed with ink."""
    return SHAPE.sub(lambda match: _paint_shape(match[0], line_strength), markup)


def define_shading(markup: str) -> str:
    """Return the gradients that `markup` refers to. An id always names the same gradient."""
    return "".join(map(_define_shade, sorted(set(SHADING_REFERENCE.findall(markup)))))


def clip_at_waterline(markup: str) -> str:
    """Hide the part of `markup` that is below y = 0. The picture must define WATERLINE_CLIP."""
    return f'<g clip-path="url(#waterline)">{markup}</g>'


def draw_glow(x: float, y: float, radii: tuple[float, float], color: str, opacity: float) -> str:
    """Draw an ellipse that fades out toward its edge: a light, or a shadow."""
    gradient_id = f"glow-{color[1:]}"
    return (
        f'<ellipse cx="{x:.0f}" cy="{y:.0f}" rx="{radii[0]:.0f}" ry="{radii[1]:.0f}" '
        f'fill="url(#{gradient_id})" opacity="{opacity}"/>'
    )


def define_glows(markup: str) -> str:
    return "".join(
        f'<radialGradient id="glow-{digits}"><stop offset="0.3" stop-color="#{digits}"/>'
        f'<stop offset="1" stop-color="#{digits}" stop-opacity="0"/></radialGradient>'
        for digits in sorted(set(re.findall(r"url\(#glow-(\w+)\)", markup)))
    )


def draw_paper(rng: Random) -> str:
    """Draw the grain over the whole picture, and an uneven unpainted margin around it."""
    corners = [(28, 5), (WIDTH - 28, 5), (WIDTH - 11, 11), (WIDTH - 5, 28)]
    corners += [(WIDTH - 5, HEIGHT - 28), (WIDTH - 11, HEIGHT - 11)]
    points = []
    outline = [*corners, *((WIDTH - x, HEIGHT - y) for x, y in corners)]
    for (x, y), (next_x, next_y) in zip(outline, [*outline[1:], outline[0]], strict=True):
        count = max(2, int(abs(next_x - x) + abs(next_y - y)) // 14)
        points += [
            f"{x + (next_x - x) * index / count + rng.uniform(-1.3, 1.3):.1f} "
            f"{y + (next_y - y) * index / count + rng.uniform(-1.3, 1.3):.1f}"
            for index in range(count)
        ]
    return (
        f'{_draw_grain()}<path d="M-1-1H{WIDTH + 1}V{HEIGHT + 1}H-1ZM{" ".join(points)}Z" '
        f'fill="{PAPER_COLOR}" fill-rule="evenodd" stroke="{PAPER_COLOR}" stroke-width="3" '
        'stroke-opacity="0.4"/>'
    )


@lru_cache(maxsize=4096)
def _paint_shape(tag: str, line_strength: float) -> str:
    attributes = dict(ATTRIBUTE.findall(tag))
    fill, stroke = attributes.get("fill", ""), attributes.get("stroke", "")
    if "opacity" in attributes:
        return tag
    if stroke.startswith("#"):
        width = float(attributes.get("stroke-width", 0))
        if width < MIN_OUTLINED_STROKE_WIDTH or not line_strength or not tag.endswith("/>"):
            return tag
        # A thick stroke is a shape, such as a limb, so a wider copy under it is its outline.
        line_color = mix_colors(stroke, INK_COLOR, line_strength)
        outline = f'stroke="{line_color}" stroke-width="{width + 2 * LINE_WIDTH:.1f}"'
        return re.sub(r'stroke="#\w+" stroke-width="[^"]*"', outline, tag) + tag
    if not fill.startswith("#"):
        return tag
    line = f' stroke="{mix_colors(fill, INK_COLOR, line_strength)}"' if line_strength else ""
    return tag.replace(f'fill="{fill}"', f'fill="url(#shade-{fill[1:]})"{line}')


@lru_cache(maxsize=2048)
def _define_shade(digits: str) -> str:
    color = f"#{digits}"
    stops = (
        (0, mix_colors(color, HIGHLIGHT_COLOR, 0.2)),
        (0.45, color),
        (1, mix_colors(color, SHADE_COLOR, 0.2)),
    )
    markup = "".join(f'<stop offset="{offset}" stop-color="{stop}"/>' for offset, stop in stops)
    return f'<linearGradient id="shade-{digits}" x2="0" y2="1">{markup}</linearGradient>'


@lru_cache(maxsize=1)
def _draw_grain() -> str:
    rng, size = Random(0), GRAIN_TILE_SIZE
    layers = ((PAPER_COLOR, 0.2, 0.9, 520, 1), (INK_COLOR, 0.07, 0.9, 420, 1))
    markup = ""
    for color, opacity, width, count, length in (*layers, (PAPER_COLOR, 0.035, 4, 60, 5)):
        marks = "".join(
            f"M{rng.uniform(0, size - length):.1f} {rng.uniform(length / 2, size):.1f}"
            f"l{length * rng.uniform(0.2, 1):.1f} {-length / 2}"
            for _ in range(count)
        )
        markup += (
            f'<path d="{marks}" stroke="{color}" stroke-opacity="{opacity}" '
            f'stroke-width="{width}" fill="none"/>'
        )
    return (
        f'<defs><pattern id="grain" width="{size}" height="{size}" patternUnits="userSpaceOnUse">'
        f'{markup}</pattern></defs><rect width="{WIDTH}" height="{HEIGHT}" fill="url(#grain)"/>'
    )
