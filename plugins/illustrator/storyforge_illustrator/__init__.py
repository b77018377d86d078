"""A StoryForge plug-in that composes one SVG picture for each page."""

from random import Random

from storyforge.hooks import File, Hero, Page, PageContents, hookimpl
from storyforge_illustrator.cues import load_cues
from storyforge_illustrator.directions import load_directions
from storyforge_illustrator.renderer import render_scene
from storyforge_illustrator.resources import load_table
from storyforge_illustrator.scene import build_scene
from storyforge_illustrator.sprites import load_art

# Parsed while the plug-in loads, so that the first picture does not wait for them.
load_art()
load_cues("en")
load_directions("en")
for table_name in ("areas", "attributes", "backdrops", "characters", "subjects"):
    load_table(table_name)


@hookimpl
def illustrate(
    page: Page, hero: Hero, world: str, seed: int, theme: str, contents: PageContents
) -> File:
    scene = build_scene(page, hero, world, theme, contents)
    svg = render_scene(scene, Random(f"{seed}:{page.path}"))
    return File("picture.svg", svg.encode())
