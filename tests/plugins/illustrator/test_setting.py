from itertools import pairwise

import pytest
from storyforge_illustrator.scene import build_scene

from storyforge.i18n.catalog import Catalog
from tests.plugins.illustrator.support import make_arguments

SCHOOL_WISH = "to feel happy at school"


def make_setting(sentence="Hi.", **options):
    return build_scene(**make_arguments(sentence, theme="own", **options)).setting


def test_choose_setting_changes_area_on_each_page_of_each_world():
    for world in Catalog().ideas.where.values():
        settings = [make_setting(world=world, path="0" * index) for index in range(9)]

        assert all(first.fixtures != second.fixtures for first, second in pairwise(settings))


def test_choose_setting_advances_time_of_day():
    skies = [make_setting(path="0" * index).sky for index in range(0, 10, 2)]

    assert skies == ["dawn", "day", "afternoon", "golden", "sunset"]


@pytest.mark.parametrize(
    ("sentence", "expected"), [("All went misty.", "mist"), ("It was the darkest corner.", "gloom")]
)
def test_choose_setting_takes_weather_from_situation(sentence, expected):
    assert make_setting(sentence).sky == expected


@pytest.mark.parametrize(
    ("sentence", "expected"), [("Halfway there.", False), ("The only bus by the beach left.", True)]
)
def test_choose_setting_leaves_home_on_journey_unless_world_is_named(sentence, expected):
    setting = make_setting(sentence, world="by the beach", wish="to visit the moon")

    assert (setting.terrain == "beach") == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("At the school door, Robin waited.", ("jungle", "schoolhouse")),
        ("It was painting time.", ("tiled-room", "easel")),
    ],
)
def test_choose_setting_selects_named_area_of_room(sentence, expected):
    setting = make_setting(sentence, world="in the jungle", wish=SCHOOL_WISH)

    assert (setting.terrain, setting.fixtures[0]) == expected


@pytest.mark.parametrize(("sentence", "expected"), [("Hi.", True), ("Robin was alone.", False)])
def test_choose_setting_has_extras_unless_hero_is_alone(sentence, expected):
    assert bool(make_setting(sentence, wish=SCHOOL_WISH).extras) == expected


def test_choose_setting_starts_party_at_home_of_hero():
    setting = make_setting(world="in a castle", wish="to have a birthday party", path="")

    assert setting.fixtures[0] == "castle"


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("calm", "room"),
        ("camp", "woods"),
        ("cook", "tiled-room"),
        ("haircut", "tiled-room"),
        ("moving", "room"),
        ("newfood", "tiled-room"),
        ("potty", "bathroom"),
        ("shopping", "tiled-room"),
        ("sniffles", "bedroom"),
        ("snow", "snow"),
        ("swim", "pool"),
        ("tidy", "bedroom"),
        ("tooth", "room"),
    ],
)
def test_choose_setting_selects_room_of_wish_pattern(key, expected):
    quest = Catalog().patterns.wishes[key]

    setting = make_setting(
        world="in the jungle", wish=quest.wish, opening=" ".join(quest.opening), path=""
    )

    assert setting.terrain == expected


def test_choose_setting_takes_terrain_from_outing():
    assert make_setting(wish="to spend a day at the beach", path="").terrain == "beach"


def test_choose_setting_moves_indoors_if_situation_does():
    assert make_setting("Inside the henhouse, six chicks hopped.").surface == "floor"


def test_choose_setting_ignores_night_of_dream():
    assert make_setting("That night, Robin dreamed of a drum.").sky != "night"
