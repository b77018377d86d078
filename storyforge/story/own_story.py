"""Creates the stories that start from no theme card: a child's own story, and a sequel."""

from collections.abc import Mapping
from dataclasses import replace

from storyforge.story.ideas import OWN_THEME, Premise
from storyforge.story.kit import Gender, Kit, Patterns
from storyforge.story.language import split_words
from storyforge.story.lexicon import Lexicon
from storyforge.story.lines import Cast
from storyforge.story.plan import Recency, create_story
from storyforge.story.state import Companion, Entity, Story, ThemeCard

# Friends from earlier stories that a sequel keeps, beside the profile's companions.
MAX_RETURNING_FRIEND_COUNT = 2
# The keys in `Story.entities` that describe the hero, and so carry over to a sequel.
HERO_ENTITY_KEYS = ("role", "world")


def apply_premise(
    story: Story,
    premise: Premise,
    names: Mapping[Gender, tuple[str, ...]],
    patterns: Patterns,
    lexicon: Lexicon,
    recency: Recency,
) -> Story:
    """Return `story` with the hero, world and plan of `premise`."""
    setup, kind, gender = story.setup, premise.kind, premise.gender
    companions = [c for c in setup.companions if c.name != premise.name]
    for namesake in set(setup.companions).difference(companions):  # a companion is the hero
        kind, gender = namesake.kind, namesake.gender
    mentioned_words = split_words(" ".join((kind, premise.topic, *(c.kind for c in companions))))
    if premise.sidekick and split_words(premise.sidekick)[-1] not in mentioned_words:
        name = lexicon.create_entity("creature", premise.sidekick).name
        companions.append(Companion(name, "", lexicon.guess_gender(premise.sidekick)))
    setup = replace(setup, companions=tuple(companions))
    emoji = premise.emoji or lexicon.create_entity("creature", kind).emoji
    card = ThemeCard(story.theme_card.title, emoji or story.theme_card.emoji)
    kit = Kit(0, card.emoji, card.title, kind, premise.world, dict(names))
    hero_setup = replace(setup, name=premise.name or setup.name, gender=gender)
    planned = create_story(
        story.id,
        story.language,
        OWN_THEME,
        kit,
        patterns,
        hero_setup,
        story.seed,
        recency,
        premise.quest,
    )
    fill_slots = Cast(planned.hero, {}).fill_slots
    entities = {
        "role": lexicon.create_entity("creature", fill_slots("{kind}")),
        "world": Entity("thing", {"name": lexicon.convert_articles(fill_slots(premise.world))}),
        "topic": create_topic(lexicon, fill_slots(premise.topic)),
    }
    return replace(planned, setup=setup, entities=entities, idea=story.idea)


def create_topic(lexicon: Lexicon, phrase: str) -> Entity:
    """A topic keeps its own article, as in "make a giant pizza". Its form `the` is definite."""
    topic = lexicon.create_entity("thing", lexicon.undo_contraction(phrase))
    return replace(topic, forms=topic.forms | {"name": topic.forms["a"], "the": topic.name})


def create_sequel(
    story_id: str,
    parent: Story,
    kit: Kit | None,
    patterns: Patterns,
    seed: int,
    recency: Recency,
    recall: str,
) -> Story:
    """Return a new quest for the hero of `parent`. `recall` is a line about `{memory}`."""
    hero, card = parent.hero, parent.theme_card
    kit = kit or Kit(
        0, card.emoji, card.title, hero.kind, parent.world, {hero.gender: (hero.name,)}
    )
    family = [companion for companion in parent.setup.companions if companion.kind]
    friends = [companion for companion in parent.setup.companions if not companion.kind]
    if friend := parent.get_selected_options(parent.finished_at or parent.at).get("friend"):
        friends.append(Companion(friend.name, "", friend.gender or "he"))
    setup = replace(parent.setup, companions=(*family, *friends[-MAX_RETURNING_FRIEND_COUNT:]))
    story = create_story(
        story_id,
        parent.language,
        parent.theme,
        kit,
        patterns,
        replace(setup, name=hero.name, gender=hero.gender),
        seed,
        {**recency, parent.plan.title: max(recency.values(), default=0) + 1},
    )
    wish = Cast(hero, parent.entities).fill_slots(parent.plan.wish)
    entities = {key: parent.entities[key] for key in HERO_ENTITY_KEYS if key in parent.entities}
    return replace(
        story,
        setup=setup,
        hero=hero,
        plan=replace(story.plan, opening=(recall, *story.plan.opening)),
        entities=entities | {"memory": Entity("thing", {"name": wish})},
        parent_id=parent.id,
    )
