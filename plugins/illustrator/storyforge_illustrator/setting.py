"""Chooses a page's terrain, landmarks and sky."""

from dataclasses import dataclass
from typing import Any

from storyforge.hooks import Page, PageContents
from storyforge_illustrator.cues import Cues, find_cue, has_match, mask_absent
from storyforge_illustrator.mentions import is_drawable
from storyforge_illustrator.resources import load_table, normalize_emoji, resolve_key

OWN_THEME = "own"
HOME_TERRAIN = "home"  # in an area of a room: outdoors, in the hero's world
JOURNEY_START_PAGE = 4


@dataclass(frozen=True, slots=True)
class Setting:
    """`terrain` and `sky` are keys of data/backdrops.toml; the other fields hold sprites."""

    terrain: str
    sky: str
    landmarks: tuple[str, ...] = ()
    goods: tuple[str, ...] = ()
    vehicle: str = ""  # carries the hero between places
    residents: tuple[str, ...] = ()  # subjects that are there whether or not a page names them
    view_color: str = ""  # seen through a room's window, in place of the sky
    hero_support: str = ""
    fixtures: tuple[str, ...] = ()  # the scenery or furniture of an area, which no text names
    extras: tuple[str, ...] = ()  # creatures in the background
    far_color: str = ""  # overrides the color of the terrain's hills or wall
    near_color: str = ""  # overrides the color of the terrain's ground or floor
    foreground_keys: frozenset[str] = frozenset()  # subjects, which the scenery must not repeat

    @property
    def is_night(self) -> bool:
        return self.sky in ("night", "dark")

    def list_structures(self) -> tuple[str, ...]:
        return self.landmarks + self.fixtures

    @property
    def surface(self) -> str:
        return str(load_table("backdrops")["terrains"][self.terrain]["surface"])


def get_theme(theme: str) -> dict[str, Any]:
    themes: dict[str, dict[str, Any]] = load_table("backdrops")["themes"]
    return themes.get(theme, themes["default"])


def choose_setting(
    page: Page, world: str, theme_key: str, contents: PageContents, cues: Cues
) -> Setting:
    theme = get_theme(theme_key)
    room = _find_room(theme_key, contents, cues)
    place = room or _find_place(page, theme, contents)
    terrain = place.get("terrain") or _choose_terrain(page, world, theme, cues, bool(place))
    if theme_key == OWN_THEME and has_match(cues.travel_wish, contents.wish):
        terrain = _choose_journey_terrain(page, world, terrain, contents, cues)
    elif theme_key == OWN_THEME and has_match(cues.outing_wish, contents.wish):
        terrain = find_cue(cues.terrains, contents.wish) or terrain
    if room:
        place = room | _choose_room_area(page, room, contents, cues)
    elif not place:
        place = _choose_terrain_area(page, terrain, theme_key, contents)
    if not room and Setting(place.get("terrain", terrain), "").surface == "land":
        interior = find_cue(cues.interiors, " ".join(page.scene))
        place = load_table("areas")["interiors"].get(interior, place)
    terrain = place.get("terrain", terrain)
    if terrain == HOME_TERRAIN:
        terrain = _choose_terrain(page, world, theme, cues, True)
        home = load_table("areas")["terrains"].get(terrain, [{}])[0]
        place = {"fixtures": home.get("fixtures", ())} | place
    terrains = load_table("backdrops")["terrains"]
    sky = place.get("sky") or terrains[terrain].get("sky")
    is_alone = has_match(cues.solitude, " ".join(page.scene))
    return Setting(
        terrain,
        sky or _choose_sky(page, theme, contents, cues),
        landmarks=tuple(place.get("landmarks", ())),
        goods=tuple(place.get("goods", ())),
        vehicle="" if place else theme.get("vehicle", ""),
        residents=tuple(place.get("residents", ())),
        view_color=terrains.get(find_cue(cues.terrains, world), {}).get("view_color", ""),
        hero_support=place.get("hero_support", ""),
        fixtures=tuple(place.get("fixtures", ())),
        extras=() if is_alone else tuple(place.get("extras", ())),
        far_color=place.get("far_color", ""),
        near_color=place.get("near_color", ""),
    )


def _choose_sky(page: Page, theme: dict[str, Any], contents: PageContents, cues: Cues) -> str:
    if theme["skies"] == ["night"]:
        return "night"
    literal_text = " ".join(mask_absent(cues, line) for line in page.sentences)
    page_count = max(contents.page_count, page.number)
    return (
        find_cue(cues.skies, literal_text)
        or find_cue(cues.lasting_skies, contents.opening)
        or find_cue(cues.weather, " ".join(page.scene))
        or str(theme["skies"][len(page.path) * len(theme["skies"]) // page_count])
    )


def _choose_area(page: Page, areas: list[dict[str, Any]]) -> dict[str, Any]:
    return areas[len(page.path) % len(areas)]


def _choose_terrain_area(
    page: Page, terrain: str, theme_key: str, contents: PageContents
) -> dict[str, Any]:
    if "vehicle" in get_theme(theme_key):  # the hero is in transit between places
        return {}
    areas: list[dict[str, Any]] = load_table("areas")["terrains"].get(terrain, [{}])
    # A kit's text describes its own terrain, so only an own story may leave it.
    areas = [area for area in areas if theme_key == OWN_THEME or "terrain" not in area]
    is_home = contents.is_final or not page.path
    return areas[0] if is_home else _choose_area(page, areas[1:] or areas)


def _choose_room_area(
    page: Page, room: dict[str, Any], contents: PageContents, cues: Cues
) -> dict[str, Any]:
    """Return the area that the page's situation names, or else the next one in rotation."""
    named_areas: dict[str, dict[str, Any]] = room.get("named_areas", {})
    patterns = {name: pattern for name, pattern in cues.areas.items() if name in named_areas}
    name = "final" if contents.is_final else find_cue(patterns, " ".join(page.scene))
    return named_areas.get(name) or _choose_area(page, room["areas"])


def _choose_journey_terrain(
    page: Page, world: str, home_terrain: str, contents: PageContents, cues: Cues
) -> str:
    """Leave `home_terrain` from JOURNEY_START_PAGE, except on a page that names `world`."""
    if contents.is_final:
        return find_cue(cues.terrains, contents.wish) or home_terrain
    is_home_named = any(noun in " ".join(page.scene) for noun in world.split()[-1:])
    has_roads = Setting(home_terrain, "").surface in ("land", "floor")
    if page.number < JOURNEY_START_PAGE or is_home_named or not has_roads:
        return home_terrain
    route: list[str] = [key for key in load_table("areas")["route"] if key != home_terrain]
    return route[(page.number - JOURNEY_START_PAGE) % len(route)]


def _find_room(theme_key: str, contents: PageContents, cues: Cues) -> dict[str, Any]:
    """Return the place where the whole of an own story happens, if it has one."""
    if theme_key != OWN_THEME:
        return {}
    key = find_cue(cues.rooms, contents.wish) or find_cue(cues.opening_rooms, contents.opening)
    return dict(load_table("areas")["rooms"].get(key, {}))


def _find_place(page: Page, theme: dict[str, Any], contents: PageContents) -> dict[str, Any]:
    if not page.path:
        return dict(theme.get("home", {}))
    if not contents.place:
        return {}
    is_named = contents.place.name.casefold() in " ".join(page.scene).casefold()
    if not (contents.is_at_place or is_named):
        return {}
    emoji = normalize_emoji(contents.place.emoji)
    if emoji in theme.get("places", {}):
        return dict(theme["places"][emoji])
    key = resolve_key(emoji)
    return {"landmarks": [key]} if is_drawable(key) and key not in load_table("characters") else {}


def _choose_terrain(
    page: Page, world: str, theme: dict[str, Any], cues: Cues, is_at_place: bool
) -> str:
    terrain = str(theme["terrain"])
    if "hero" not in theme:
        terrain = find_cue(cues.terrains, world) or terrain
    if theme["terrain"] == "bay" and not is_at_place:
        # A sea story moves between the surface, the shore and the seabed.
        lines = page.scene if page.path else page.sentences
        named = find_cue(cues.terrains, " ".join(mask_absent(cues, s) for s in lines))
        return named if named in ("seabed", "beach") else terrain
    return terrain
