from dataclasses import replace
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st
from storyforge_illustrator.paint import HEIGHT, WIDTH
from storyforge_illustrator.scene import build_scene
from storyforge_illustrator.staging import arrange_figures, choose_camera

from storyforge.hooks import Subject
from tests.plugins.illustrator.support import make_arguments

NOUNS = ["a giant", "nine piglets", "a whale", "a kite", "a puddle", "an ant", "a sofa", "a cake"]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    nouns=st.lists(st.sampled_from(NOUNS), max_size=4),
    companion_count=st.integers(0, 4),
    page_number=st.integers(1, 12),
)
def test_choose_camera_keeps_every_figure_in_frame(nouns, companion_count, page_number):
    cast = (Subject("companion", "Pip", "", "dog"),) * companion_count
    scene = build_scene(**make_arguments(f"There was {' and '.join(nouns)}.", cast=cast))
    scene = replace(scene, page_number=page_number)
    figures = arrange_figures(scene)

    camera = choose_camera(scene, figures, Random(0))

    for figure in figures:
        assert camera.x + figure.left * camera.scale >= 0
        assert camera.x + figure.right * camera.scale <= WIDTH
        assert camera.ground_y + figure.top * camera.scale >= 0
        assert (
            not figure.is_grounded or camera.ground_y + figure.y * camera.scale > camera.horizon_y
        )


def test_choose_camera_changes_shot_between_consecutive_pages():
    scene = build_scene(**make_arguments("A cow came."))
    figures = arrange_figures(scene)

    scenes = [replace(scene, page_number=number) for number in range(1, 5)]
    cameras = [choose_camera(scene, figures, Random(0)) for scene in scenes]

    assert len({camera.horizon_y for camera in cameras}) == len(cameras)


def test_arrange_figures_turns_focus_toward_hero():
    figures = arrange_figures(build_scene(**make_arguments("A cow came.")))

    hero, cow = sorted(figures, key=lambda figure: figure.x)

    assert (hero.is_mirrored, cow.is_mirrored) == (False, True)


def test_arrange_figures_puts_pulled_object_in_contact_with_hero():
    scene = build_scene(**make_arguments("There stood a trunk.", "It was too heavy."))

    hero, trunk = sorted(arrange_figures(scene), key=lambda figure: figure.x)

    assert trunk.left < hero.right


def test_choose_camera_keeps_short_figure_above_bottom_edge():
    scene = build_scene(**make_arguments("A snail came."))

    for page_scene in (replace(scene, page_number=number) for number in range(1, 31)):
        figures = arrange_figures(page_scene)
        camera = choose_camera(page_scene, figures, Random(0))

        assert camera.ground_y + figures[-1].y * camera.scale < HEIGHT
