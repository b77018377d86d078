import pytest
from storyforge_illustrator.mentions import Mention
from storyforge_illustrator.resources import is_character
from storyforge_illustrator.scene import build_scene

from storyforge.hooks import Choice, Subject
from storyforge.i18n.catalog import Catalog
from storyforge.story.state import Fact
from tests.plugins.illustrator.support import make_arguments

REEF = Subject("option", "the coral reef", "🪸")
ORCHARD = Subject("option", "the orchard", "🍎")


def make_scene(*sentences, **options):
    return build_scene(**make_arguments(*sentences, **options))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The cow looked like a wet sock.", ["cow"]),
        ("The bun was as big as a cow.", ["bun"]),
        ("The dog had no sheep yet.", ["dog"]),
        ("It smelled of warm apple pie.", []),
        ("A gull feather fell.", []),
        ("A giant tail flipped up.", []),
        ("The giant waved.", ["giant"]),
        ("Robin waved.", []),
        ("A little fox waved.", []),
        ("Grandpa's pumpkin stopped.", ["pumpkin"]),
        ("The walrus dreamed of a boat.", ["walrus"]),
        ('"Where is my boot?" asked a pig.', ["pig"]),
        ('"I need a hat," said a pig.', ["pig"]),
        ("A pig tried a box as a hat.", ["pig", "box"]),
        ("Whiffle, waffle, whoosh!", []),
        ("The otter went to fish.", ["otter"]),
        ("Robin found the broom closet.", []),
        ("A sea lion waved.", ["seal"]),
        ("It was good for carrying doughnuts.", []),
        ("Six chicks woke their dad.", ["chick"]),
        ("The rocket rose.", []),
        ("Robin rose a tiny bit.", []),
        ("There lay a red rose.", ["🌹"]),
    ],
)
def test_build_scene_includes_only_literal_nouns(sentence, expected):
    scene = make_scene(sentence)

    assert [subject.key for subject in scene.subjects] == expected
    assert scene.thought is None


@pytest.mark.parametrize(
    ("sentence", "attribute", "expected"),
    [
        ("Two knights bowed.", "count", 2),
        ("Nine piglets hopped.", "count", 9),
        ("A heap of socks wobbled.", "is_heap", True),
        ("The geese honked.", "count", 3),
        ("There lay a green boot.", "color", "#5fa35c"),
        ("There lay a giant pumpkin.", "scale", 1.4),
        ("A cow was asleep.", "is_asleep", True),
        ("The cow woke from snoring.", "is_asleep", False),
        ("Up flew the map.", "is_airborne", True),
    ],
)
def test_build_scene_reads_modifiers(sentence, attribute, expected):
    assert getattr(make_scene(sentence).subjects[0], attribute) == expected


def test_build_scene_keeps_goal_in_thought_until_found():
    opening = "His pumpkin rolled away!"

    searching = make_scene("The pumpkin was far ahead.", opening=opening)
    found = make_scene("There was the pumpkin!", opening=opening, path="0" * 8)

    assert (searching.subjects, searching.thought.key) == ((), "pumpkin")
    assert (found.subjects[0].key, found.thought) == ("pumpkin", None)


@pytest.mark.parametrize(("is_final", "expected"), [(False, "thin-moon"), (True, "moon")])
def test_build_scene_applies_variant_until_ending(is_final, expected):
    opening = "The Moon looked as thin as a banana."

    scene = make_scene("Look!", "The Moon smiled.", opening=opening, is_final=is_final)

    assert [subject.key for subject in scene.subjects] == [expected]


def test_build_scene_puts_chosen_object_in_hand():
    choice = Choice("Ring a bell", "🔔", Fact("deed", ""))

    scene = make_scene("A cow came.", outcome=("Robin rang a bell.",), choice=choice)

    assert scene.hero.held.key == "bell"


def test_build_scene_draws_friend_by_emoji_not_by_name():
    friend = Subject("option", "Pumpkin", "🐶", "Pumpkin the sheepdog")

    scene = make_scene("Pumpkin barked.", cast=(friend,))

    assert (scene.friends, scene.subjects) == ((Mention("dog"),), ())


@pytest.mark.parametrize(
    ("options", "sentence", "expected"),
    [
        ({}, "That night, all was still.", "night"),
        ({"opening": "So morning could not start!"}, "A knight yawned.", "night"),
        ({"opening": "So morning could not start!"}, "Then morning began.", "sunset"),
        ({"theme": "moon"}, "The sun came up.", "night"),
        ({}, "It felt like bedtime.", "golden"),
    ],
)
def test_build_scene_chooses_sky_from_text(options, sentence, expected):
    assert make_scene(sentence, path="0", **options).setting.sky == expected


@pytest.mark.parametrize(
    ("sentence", "expected"), [("A crab.", "seabed"), ("A sheep.", "land"), ("A duck.", "water")]
)
def test_build_scene_keeps_land_animals_off_seabed(sentence, expected):
    scene = make_scene(sentence, theme="sea", place=REEF, is_at_place=True)

    assert scene.setting.surface == expected


@pytest.mark.parametrize(("sentence", "expected"), [("In the orchard.", True), ("Later.", False)])
def test_build_scene_shows_place_only_while_there(sentence, expected):
    assert ("apple-tree" in make_scene(sentence, place=ORCHARD).setting.landmarks) == expected


def test_build_scene_without_cues_uses_only_recorded_subjects():
    things = (Subject("scene", "a bota", "🥾"), Subject("text", "queijo", "🧀"))

    scene = make_scene("A bota cheirava como queijo.", language="xx", things=things)

    assert [subject.key for subject in scene.subjects] == ["boot"]


@pytest.mark.parametrize(
    ("kind", "emoji", "expected"),
    [("a lion", "🦁", "lion"), ("a walrus", "🦭", "walrus"), ("a zibble", "", "fuzzy")],
)
def test_build_scene_finds_hero_of_unknown_theme(kind, emoji, expected):
    scene = make_scene(
        "Hi.", theme="own", world="a jungle", path="", hero_kind=kind, hero_emoji=emoji
    )

    assert (scene.hero.key, scene.setting.terrain) == (expected, "jungle")


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["A sheep was asleep on the table."], ("sheep", "on", "table")),
        (["A cat hid in a box."], ("cat", "in", "box")),
        (["On a swing sat a mole."], ("mole", "on", "swing")),
        (["A hill of popcorn filled the way, with a pig on top."], ("pig", "on", "popcorn")),
        (["There was the pumpkin!", "It was stuck fast in the mud."], ("pumpkin", "in", "mud")),
        (["Under the table, a cat was asleep."], ("cat", "under", "table")),
        (["A pig stood under a tree."], ("pig", "under", "oak")),
        (["An owl sat in a tree."], ("owl", "in", "oak")),
        (["A lamb hid behind a curtain."], ("sheep", "behind", "curtain")),
        (["On the bakery shelf sat a bun."], ("bun", "on", "shelf-unit")),
        (["There was a sock, dangling from a kite."], ("sock", "from", "kite")),
        (["There stood a wheelbarrow full of socks."], ("sock", "in", "wheelbarrow")),
    ],
)
def test_build_scene_places_subject_on_its_support(sentences, expected):
    (subject,) = make_scene(*sentences).subjects

    assert (subject.key, subject.relation, subject.support.key) == expected


@pytest.mark.parametrize(
    "sentence",
    ["Robin turned on a lamp.", "Robin knocked on the table.", "Robin packed one in a box."],
)
def test_build_scene_gives_no_support_without_posture_verb(sentence):
    assert make_scene(sentence).hero.support is None


def test_build_scene_dresses_and_equips_creatures():
    giraffe, mouse = make_scene("A giraffe in a red hat met a mouse with a drum.").subjects

    assert [(item.key, item.color) for item in giraffe.worn] == [("hat", "#e0525b")]
    assert mouse.held.key == "drum"


def test_build_scene_resolves_sleeping_pronoun():
    assert make_scene("There lay a walrus.", "He was fast asleep.").subjects[0].is_asleep


@pytest.mark.parametrize(("sentence", "expected"), [("A cow came.", "cow"), ("What now?", "goat")])
def test_build_scene_shows_outcome_only_if_situation_has_no_subject(sentence, expected):
    scene = make_scene(sentence, outcome=("The goat hopped out.",))

    assert [subject.key for subject in scene.subjects] == [expected]


@pytest.mark.parametrize("gender", ["he", "she"])
def test_build_scene_draws_each_picture_hero_as_distinct_character(gender):
    kinds = Catalog().ideas.list_labels("who", gender).values()

    heroes = {make_scene("Hi.", theme="own", hero_kind=kind).hero for kind in kinds}

    assert len(heroes) == len(kinds)
    assert all(is_character(hero.key) and hero.key != "fuzzy" for hero in heroes)


def test_build_scene_gives_each_picture_world_its_own_terrain():
    worlds = Catalog().ideas.where.values()

    terrains = {
        make_scene("Hi.", theme="own", world=world, path="").setting.terrain for world in worlds
    }

    assert len(terrains - {"meadow"}) == len(worlds)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("a ninja unicorn", Mention("unicorn", accessories=("ninja",))),
        ("a purple dinosaur", Mention("dinosaur", color="#8a6bb0")),
        ("a prince", Mention("boy", accessories=("coronet",))),
        ("a fire truck", Mention("🚒")),
    ],
)
def test_build_scene_reads_costume_and_color_of_hero(kind, expected):
    assert make_scene("Hi.", theme="own", hero_kind=kind).hero == expected


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("bath", "tub"),
        ("dark", "bed"),
        ("sleep", "bed"),
        ("dentist", "dentist"),
        ("doctor", "doctor"),
        ("baby", "crib"),
        ("school", "chalkboard"),
        ("party", "presents"),
    ],
)
def test_build_scene_sets_everyday_wish_in_its_room(key, expected):
    wish = Catalog().patterns.wishes[key].wish

    scene = make_scene(
        "Hi.", theme="own", world="in the jungle", wish=wish, path="", is_final=key == "party"
    )

    assert scene.setting.surface == "floor"
    assert expected in (
        *scene.setting.fixtures,
        *(key for subject in scene.subjects for key in subject.list_keys()),
    )


def test_build_scene_shows_wished_object_only_on_final_page():
    options = {"theme": "own", "wish": "to make a giant pizza", "topic": "a giant pizza"}

    making = make_scene("Robin was making a giant pizza.", **options)
    made = make_scene("Hooray!", "It was done.", is_final=True, **options)

    assert (making.subjects, making.thought.key) == ((), "pizza")
    assert [subject.key for subject in made.subjects] == ["pizza"]


def test_build_scene_draws_every_companion_distinctly_on_every_page():
    kinds = ["dog", "puppy", "little sister", "blankie"]
    cast = tuple(Subject("companion", f"Pip{i}", "", kind, "she") for i, kind in enumerate(kinds))
    friend = Subject("option", "Rover", "🐶")

    alone, joined = (make_scene("Hi.", cast=c).friends for c in (cast, (friend, *cast)))

    assert [companion.key for companion in alone] == ["dog", "dog", "girl", "fuzzy"]
    assert joined[:4] == alone
    assert len(set(joined)) == 5


@pytest.mark.parametrize(("kind", "expected"), [("a tiger", "tiger"), ("a wizard", "woman")])
def test_build_scene_draws_parent_as_species_of_hero(kind, expected):
    assert make_scene("Mama smiled.", theme="own", hero_kind=kind).subjects[0].key == expected


def test_build_scene_keeps_wish_nouns_present_without_topic():
    scene = make_scene("A seal sighed.", theme="own", wish="to cheer up the seal")

    assert ([subject.key for subject in scene.subjects], scene.thought) == (["seal"], None)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("Robin slept at last.", "asleep"), ("Robin sang, and the duckling slept.", "joyful")],
)
def test_build_scene_puts_hero_to_sleep_only_if_hero_sleeps(sentence, expected):
    assert make_scene("Done.", sentence, is_final=True).mood == expected


def test_build_scene_adds_invited_creature_to_party():
    choice = Choice("Invite a turtle", "🐢", Fact("deed", ""))

    scene = make_scene("A cow came.", outcome=("Robin invited a turtle.",), choice=choice)

    assert [friend.key for friend in scene.friends] == ["turtle"]


def test_build_scene_never_leaves_hero_alone_at_bath():
    scene = make_scene("Hi.", theme="own", hero_kind="a wizard", wish="to feel brave in the bath")

    assert "woman" in [subject.key for subject in scene.subjects]


def test_build_scene_ends_bath_story_in_tub():
    options = {"theme": "own", "wish": "to feel brave in the bath", "is_final": True}

    scene = make_scene("Done.", "Robin was captain of the bath.", **options)

    assert (scene.hero.support.key, len(scene.subjects)) == ("tub", 1)


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["There stood a bunk bed."], []),
        (["A baby swan had the hiccups."], []),
        (["A baby star twinkled."], ["little-star"]),
        (["Now Crow was white."], []),
        (["Robin blew out the candle."], []),
        (["A fussy old crab came."], ["crab"]),
        (["The mailbag burst open."], []),
        (["There lay a drum.", "But it had come apart."], []),
        (["There was a cow.", "She was tangled."], []),
        (["There was a bed, on the ceiling."], []),
        (["A pig was wearing pajamas."], []),
        (["There was a sign on a gate."], ["gate-sign"]),
        (["On the seesaw, Elephant sat still."], ["elephant"]),
        (["Beyond it, a cow was mooing."], []),
        (["The goat needed a ladder."], ["goat"]),
        (["A chipmunk waved."], []),
        (["There lay a button and a key."], ["button"]),
        (["Miss Goose waved."], ["goose"]),
    ],
)
def test_build_scene_omits_subject_that_sprite_would_contradict(sentences, expected):
    assert [subject.key for subject in make_scene(*sentences).subjects] == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Her teddy was lost.", "teddy"),
        ("The bridge had gone home.", "bridge"),
        ("Robin began to miss Papa.", "fox"),
    ],
)
def test_build_scene_moves_absent_subject_to_thought(sentence, expected):
    scene = make_scene(sentence)

    assert (scene.subjects, scene.thought.key) == ((), expected)


@pytest.mark.parametrize(("name", "expected"), [("a wombat", []), ("an orangutan", ["🦧"])])
def test_build_scene_draws_entity_only_as_its_own_species(name, expected):
    cast = (Subject("scene", name, "🦧"),)

    assert [m.key for m in make_scene(f"There sat {name}.", cast=cast).subjects] == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("Robin was worn out.", "tired"), ("Robin felt shy.", "shy"), ("Robin was lost.", "worried")],
)
def test_build_scene_takes_mood_from_situation_before_outcome(sentence, expected):
    assert make_scene(sentence, outcome=("The goat laughed.",)).mood == expected


@pytest.mark.parametrize(("verb", "expected"), [("put on", True), ("packed", False)])
def test_build_scene_dresses_hero_only_if_text_does(verb, expected):
    choice = Choice("A sock", "🧦", Fact("deed", ""))

    hero = make_scene("A cow came.", outcome=(f"Robin {verb} a sock.",), choice=choice).hero

    assert (bool(hero.worn), bool(hero.held)) == (expected, not expected)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("The baby cried.", ["infant", "crib"]), ("Mama cuddled the baby.", ["woman", "infant"])],
)
def test_build_scene_puts_baby_in_crib_unless_held(sentence, expected):
    wish = Catalog().patterns.wishes["baby"].wish

    (subject,) = make_scene(sentence, theme="own", hero_kind="a wizard", wish=wish).subjects

    assert subject.list_keys() == expected


@pytest.mark.parametrize(
    "sentences",
    [
        ["A drum had fossilized."],
        ["The drum was torn."],
        ["Robin dismantled a drum."],
        ["A pig levitated."],
        ["A pig sat on a gazebo."],
        ["On a gazebo sat a pig."],
        ["A pig sat on the garden wall."],
        ["A mouse was asleep in a boot."],
        ["A goat stood on skates."],
        ["There was a drum.", "It lay under a gazebo."],
    ],
)
def test_build_scene_omits_unlisted_state_or_position_from_thought_too(sentences):
    scene = make_scene(*sentences)

    assert (scene.subjects, scene.thought) == ((), None)


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["A pig stood in the garden."], ["pig"]),
        (["On the library rug sat a pig."], ["pig"]),
        (["A note lay under a heap of socks."], ["sock"]),
        (["A present came along.", "It was a koala."], ["present"]),
        (["Some ants marched up with spoons."], ["ant"]),
        (["The Queen's bun lay nearby."], ["bun"]),
    ],
)
def test_build_scene_keeps_only_subject_whose_position_is_shown(sentences, expected):
    assert [subject.key for subject in make_scene(*sentences).subjects] == expected


def test_build_scene_replaces_resident_with_motif():
    options = {"theme": "own", "hero_kind": "a wizard", "wish": "to feel brave in the bath"}

    scene = make_scene("Water poured into the tub.", **options)

    assert [subject.key for subject in scene.subjects] == ["woman", "running-tub"]


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["There stood a trunk.", "It was too heavy."], "pull"),
        (["The hooks were too high."], "stretch"),
        (["It was so loud!"], "cover-ears"),
        (["Robin hugged the whale."], "hug"),
        (["Robin felt angry."], "stomp"),
    ],
)
def test_build_scene_takes_pose_from_situation(sentences, expected):
    assert make_scene(*sentences).pose == expected


def test_build_scene_does_not_pull_without_object():
    assert make_scene("The worry was too heavy.").pose != "pull"


def test_build_scene_counts_plural_without_suffix():
    assert make_scene("There stood a flock of sheep.").subjects[0].count > 1


@pytest.mark.parametrize(("is_final", "expected"), [(False, []), (True, ["pig"])])
def test_build_scene_omits_vanished_creature_until_ending(is_final, expected):
    scene = make_scene("Look!", "The pig waved.", opening="A pig vanished!", is_final=is_final)

    assert [subject.key for subject in scene.subjects] == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("There was a heap of popcorn, with a pig peeking around it.", [["popcorn"]]),
        ("Robin had to get the ball into the wagon.", []),
        ("Robin wore a teapot.", []),
    ],
)
def test_build_scene_draws_no_unasserted_relation(sentence, expected):
    assert [subject.list_keys() for subject in make_scene(sentence).subjects] == expected
