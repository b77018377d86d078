import pytest
from storyforge_illustrator.characters import POSES
from storyforge_illustrator.cues import load_cues
from storyforge_illustrator.mentions import is_drawable
from storyforge_illustrator.resources import (
    is_character,
    is_creature,
    load_table,
    normalize_emoji,
    resolve_key,
)
from storyforge_illustrator.sprites import get_sprite, load_art

from storyforge.i18n.catalog import Catalog

THEMES = load_table("backdrops")["themes"]
AREAS = load_table("areas")


def test_data_files_name_only_drawable_keys():
    subjects = load_table("subjects")
    traits = [keys for trait, keys in subjects["traits"].items() if trait != "abstract"]
    traits += [*subjects["motifs"].values(), *subjects["seat_heights"], *subjects["clearances"]]
    keys = {*load_cues("en").nouns.values(), *subjects["aliases"], *" ".join(traits).split()}

    assert [key for key in keys if not is_drawable(key)] == []


def test_characters_have_heads():
    prefixes = [entry.get("parts", key) for key, entry in load_table("characters").items()]

    assert [prefix for prefix in prefixes if f"{prefix}-head" not in load_art()] == []


def test_cues_name_only_existing_terrains_rooms_and_parts():
    cues, backdrops = load_cues("en"), load_table("backdrops")
    part_prefixes = {part_id.rpartition("-")[0] for part_id in load_art()}

    assert cues.terrains.keys() <= backdrops["terrains"].keys()
    assert (cues.rooms | cues.opening_rooms).keys() == AREAS["rooms"].keys()
    assert cues.interiors.keys() == AREAS["interiors"].keys()
    assert cues.motifs.keys() <= load_table("subjects")["motifs"].keys() <= load_art().keys()
    assert (cues.poses | cues.efforts).keys() <= POSES.keys()
    assert set(cues.costumes.values()) <= part_prefixes
    assert all(map(is_drawable, filter(None, cues.compounds.values())))


def test_terrains_name_only_existing_sprites():
    references = [
        reference
        for terrain in load_table("backdrops")["terrains"].values()
        for name in ("scenery", "features", "fixtures", "details", "frame", "canopy")
        for reference in terrain.get(name, ())
    ]

    assert all(get_sprite(reference).markup for reference in references)


def test_areas_name_only_existing_sprites_terrains_and_cues():
    rooms = AREAS["rooms"].values()
    areas = [area for areas in AREAS["terrains"].values() for area in areas]
    areas += [
        area for room in rooms for area in (*room["areas"], *room.get("named_areas", {}).values())
    ]
    areas += [*rooms, *AREAS["interiors"].values()]
    terrains = {*load_table("backdrops")["terrains"], "home"}

    for area in areas:
        assert all(get_sprite(reference).height for reference in area.get("fixtures", ()))
        assert all(map(is_drawable, area.get("extras", []) + area.get("residents", [])))
        assert area.get("terrain", "home") in terrains
    assert {name for room in rooms for name in room.get("named_areas", {})} == {
        *load_cues("en").areas,
        "final",
    }


def test_cue_moods_have_faces():
    part_ids = {f"{part}-{mood}" for part in ("eyes", "mouth") for mood in load_cues("en").moods}

    assert part_ids <= load_art().keys()


@pytest.mark.parametrize("theme", sorted(THEMES.keys() - {"default"}))
def test_backdrops_cover_kit_places_and_options(theme):
    kit, places = Catalog().get_kit(theme), THEMES[theme]["places"]

    assert is_character(THEMES[theme]["hero"])
    assert {normalize_emoji(place.emoji) for place in kit.places} <= places.keys()
    assert all(is_creature(resolve_key(friend.emoji)) for friend in kit.friends)
    assert all(is_drawable(resolve_key(thing.emoji)) for thing in kit.things)
    for place in places.values():
        assert all(get_sprite(key).height for key in place["landmarks"] + place.get("goods", []))


def test_load_cues_falls_back_from_locale_to_language():
    assert load_cues("en_GB") == load_cues("en") != load_cues("../en")
