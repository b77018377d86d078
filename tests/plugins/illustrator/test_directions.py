import re
import tomllib
from pathlib import Path

import pytest
from storyforge_illustrator import illustrate
from storyforge_illustrator.characters import POSES
from storyforge_illustrator.directions import load_directions, parse_direction
from storyforge_illustrator.figures import draw_mention
from storyforge_illustrator.mentions import Mention
from storyforge_illustrator.resources import load_table
from storyforge_illustrator.scene import build_scene
from storyforge_illustrator.sprites import get_sprite, load_art
from storyforge_illustrator.staging import arrange_figures

from storyforge.hooks import Page, Subject
from tests.plugins.illustrator.support import make_arguments

LOCALE_DIRECTORY = Path(__file__).parents[3] / "locales" / "en"
DIRECTIONS = load_directions("en")
DOG = Subject("companion", "Pip", "", "dog")


def list_quests_and_scenes():
    """Return every quest's table, and the lines of every scene that is outside a quest."""
    quests, scenes = [], []
    for directory in ("kits", "patterns"):
        for path in sorted((LOCALE_DIRECTORY / directory).glob("*.toml")):
            table = tomllib.loads(path.read_text("utf-8"))
            quests += [*table.get("quests", ()), *table.get("wishes", {}).values()]
            scenes += [*table.get("surprises", ()), *table.get("problems", ())]
            scenes += [scene for place in table.get("places", ()) for scene in place["scenes"]]
    return quests, [scene["text"] for scene in scenes]


def list_scene_texts():
    quests, scenes = list_quests_and_scenes()
    for quest in quests:
        steps = [*quest.get("forks", ()), *quest.get("scenes", ()), quest["hardest"]]
        scenes += [quest["opening"], *(step["text"] for step in steps)]
        endings = quest.get("endings", {})
        scenes += endings.values() if endings else [quest["ending"]]
    return [" ".join(lines) for lines in scenes]


def make_directed_scene(monkeypatch, source, **options):
    monkeypatch.setitem(DIRECTIONS, "A directed scene", source)
    return build_scene(**make_arguments("A directed scene.", **options))


def test_each_direction_key_matches_exactly_one_scene():
    texts = list_scene_texts()

    match_counts = {key: sum(key in text for text in texts) for key in DIRECTIONS}

    assert {key: count for key, count in match_counts.items() if count != 1} == {}
    assert [key for key in DIRECTIONS if re.search(r"[{}|]", key)] == []


def test_each_ending_has_direction():
    quests, _ = list_quests_and_scenes()
    endings = [" ".join(lines) for quest in quests for lines in quest.get("endings", {}).values()]

    assert [text for text in endings if not any(key in text for key in DIRECTIONS)] == []


def test_each_direction_produces_visible_figures():
    cast = (DOG, Subject("scene", "the goat"), Subject("scene", "the hen"))
    for key in DIRECTIONS:
        scene = build_scene(**make_arguments(key, theme="own", cast=cast, topic="a ball"))

        assert scene.is_directed, key
        assert all(figure.sprite.height > 0 for figure in arrange_figures(scene)), key


def test_attributes_have_art_and_distinct_names():
    attributes = load_table("attributes")
    part_prefixes = {part_id.rpartition("-")[0] for part_id in load_art()}
    words = [word for group in (*attributes.values(), POSES) for word in group]

    assert {f"state-{name}" for name in attributes["overlays"]} <= load_art().keys()
    assert {f"eyes-{mood}" for mood in attributes["moods"]} <= load_art().keys()
    assert set(attributes["costumes"]) <= part_prefixes
    assert len(words) == len(set(words))


def test_parse_direction_reads_figures_and_options():
    direction = parse_direction(
        "hero worried push with key, pig 2 muddy in tub on rock, imagined cake; beach night tent"
    )

    tub = Mention("tub", relation="on", support=Mention("rock"))
    assert direction.hero == Mention("hero", mood="worried", pose="push", held=Mention("key"))
    assert direction.subjects == (Mention("pig", 2, states=("muddy",), relation="in", support=tub),)
    assert direction.thought == Mention("cake")
    assert (direction.terrain, direction.sky, direction.landmarks) == ("beach", "night", ("tent",))


@pytest.mark.parametrize("source", ["hero, gazebo", "hero gazebo", "hero; gazebo"])
def test_parse_direction_rejects_unknown_word(source):
    with pytest.raises(ValueError, match="'gazebo'"):
        parse_direction(source)


def test_build_scene_directs_first_page_from_its_opening(monkeypatch):
    monkeypatch.setitem(DIRECTIONS, "An opening", "hero in open-rocket")
    arguments = make_arguments(theme="moon") | {
        "page": Page("", ("An opening.",), ("Hi.",), "", ())
    }

    scene = build_scene(**arguments)

    assert scene.hero.support.key == "open-rocket"
    assert "rocket" not in scene.setting.list_structures()


def test_build_scene_takes_state_of_goal_from_opening(monkeypatch):
    monkeypatch.setitem(DIRECTIONS, "The rooster ran off", "hero, imagined rooster asleep")

    scene = build_scene(**make_arguments("The rooster was lost.", opening="The rooster ran off."))

    assert (scene.thought.key, scene.thought.is_asleep) == ("rooster", True)


@pytest.mark.parametrize(
    ("name", "expected"), [("the goat", ["goat", "bed"]), ("the wombat", ["bed"])]
)
def test_build_scene_fills_slot_only_with_its_own_species(monkeypatch, name, expected):
    cast = (Subject("scene", name, "🐻"),)

    scene = make_directed_scene(monkeypatch, "hero, $1 in bed", cast=cast)

    assert scene.subjects[0].list_keys() == expected


@pytest.mark.parametrize(("topic", "expected"), [("a fire truck", "🚒"), ("a red bus", "bus")])
def test_build_scene_seats_hero_in_topic(monkeypatch, topic, expected):
    scene = make_directed_scene(monkeypatch, "hero in topic", theme="own", topic=topic)

    assert scene.hero.support.key == expected


def test_build_scene_removes_subject_from_backdrop(monkeypatch):
    scene = make_directed_scene(monkeypatch, "hero, haystack 2; haystack barn")

    assert scene.setting.list_structures() == ("barn",)


def test_build_scene_keeps_adult_at_bath(monkeypatch):
    wish = "to feel brave in the bath"

    scene = make_directed_scene(monkeypatch, "hero in tub", theme="own", wish=wish, hero_kind="boy")

    assert [subject.key for subject in scene.subjects] == ["woman"]


def test_arrange_figures_gives_mood_to_friend_and_subject(monkeypatch):
    scene = make_directed_scene(monkeypatch, "hero worried, goat", cast=(DOG,))

    figures = arrange_figures(scene)

    assert [get_sprite("eyes-worried").markup in f.sprite.markup for f in figures] == [True] * 3


def test_arrange_figures_joins_hands_on_both_sides(monkeypatch):
    scene = make_directed_scene(monkeypatch, "hero hold-hands, goat", cast=(DOG,))

    dog, hero, goat = sorted(arrange_figures(scene), key=lambda figure: figure.x)

    assert abs(hero.left - dog.right) < 8
    assert abs(goat.left - hero.right) < 8


@pytest.mark.parametrize(("sky", "is_lit"), [("night", True), ("dark", False)])
def test_illustrate_turns_lamp_off_in_dark(monkeypatch, sky, is_lit):
    monkeypatch.setitem(DIRECTIONS, "A directed scene", f"hero sleep; bedroom {sky} floor-lamp")

    picture = illustrate(seed=1, **make_arguments("A directed scene."))

    lamp_halo = b'cy="-128" r="56"'
    assert (lamp_halo in picture.data) == is_lit


@pytest.mark.parametrize("key", ["snail", "gull", "whale", "moon"])
def test_draw_mention_shows_mood_of_unposable_creature(key):
    assert draw_mention(Mention(key), mood="worried") != draw_mention(Mention(key))
