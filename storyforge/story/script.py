"""Plans a page: which authored lines it has, with their slots filled.

A page is an outcome, which belongs to one choice, and a situation, which siblings mostly share.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from storyforge.story.companions import plan_companion_actions
from storyforge.story.kit import Idea, Patterns, parse_idea
from storyforge.story.lexicon import Lexicon
from storyforge.story.limits import MAX_CHOICE_WORD_COUNT
from storyforge.story.lines import Cast, count_words
from storyforge.story.memory import list_introduced_entities, select_ending
from storyforge.story.state import Choice, Entity, Fact, Story, create_rng

RESULT_KEY = "result"


@dataclass(frozen=True, slots=True)
class ExtraLine:
    """A line beside the outcome and the scene."""

    text: str
    follows_scene: bool = False
    is_required: bool = False  # otherwise it is included only within MAX_PAGE_WORD_COUNT
    # It opens with a pronoun, so the outcome before it must end on the character meant.
    needs_antecedent: bool = False


@dataclass(frozen=True, slots=True)
class Situation:
    text: tuple[str, ...]  # the scene, or the ending
    extra_lines: tuple[ExtraLine, ...] = ()  # most important first
    reprise: str = ""  # brings back an entity; the outcome leaves room for it
    question: str = ""
    ideas: tuple[Idea, ...] = ()
    result: str = ""
    options: tuple[Choice, ...] = ()
    ending: str = ""


@dataclass(frozen=True, slots=True)
class Problem:
    """A scene that a choice has to solve, as the model is shown it."""

    text: tuple[str, ...]
    question: str
    result: str


def get_cast(story: Story, path: str, scene_entities: Mapping[str, Entity]) -> Cast:
    return Cast(
        story.hero, {**story.entities, **scene_entities, **story.get_selected_options(path)}
    )


def plan_problem(story: Story, path: str, scene_entities: Mapping[str, Entity]) -> Problem:
    cast, scene = _get_complete_cast(story, path, scene_entities), story.get_planned_scene(path)
    text = tuple(map(cast.render_line, scene.text))
    return Problem(text, cast.render_line(scene.question), cast.fill_slots(scene.result))


def plan_authored_outcome(story: Story, path: str) -> tuple[str, ...]:
    """Return the opening, or the lines of the option that leads to `path`. A deed has none."""
    lines = story.plan.opening
    if path:
        option = story.plan.steps[len(path) - 1].find_option(story.get_choices_taken(path)[-1])
        lines = option.outcome if option else ()
    return tuple(map(get_cast(story, path, {}).render_line, lines))


def find_authored_idea(story: Story, path: str, patterns: Patterns, lexicon: Lexicon) -> Idea:
    """Return the idea that leads to `path`. It has no consequence unless the author gave one."""
    label, parent = story.get_choices_taken(path)[-1].label, story.page(path[:-1])
    ideas = plan_situation(story, parent.path, patterns, lexicon, parent.entities).ideas
    return next((idea for idea in ideas if idea.label == label), Idea(label))


def plan_link(story: Story, path: str, patterns: Patterns) -> str:
    """Index one shuffled order by page, so that a line repeats as late as possible."""
    links = create_rng(story, "links").sample(patterns.links, len(patterns.links)) or [""]
    return Cast(story.hero, {}).render_line(links[len(path) % len(links)])


def plan_situation(
    story: Story,
    path: str,
    patterns: Patterns,
    lexicon: Lexicon,
    scene_entities: Mapping[str, Entity],
) -> Situation:
    if story.is_final_path(path):
        situation = _plan_ending(story, path, patterns, lexicon)
    else:
        situation = _plan_scene(story, path, scene_entities)
        if story.plan.steps[len(path)].kind == "hardest":
            situation = _add_helpers(story, path, patterns, situation)
    return _add_companions(story, path, patterns, situation)


def _get_complete_cast(story: Story, path: str, scene_entities: Mapping[str, Entity]) -> Cast:
    """Return a cast with every role, for lines that cannot be skipped."""
    members = get_cast(story, path, scene_entities).members
    return Cast(story.hero, story.get_default_options()).add_members(members)


def _plan_scene(story: Story, path: str, scene_entities: Mapping[str, Entity]) -> Situation:
    cast, step = get_cast(story, path, scene_entities), story.plan.steps[len(path)]
    problem = plan_problem(story, path, scene_entities)
    return Situation(
        problem.text,
        (*_plan_aftermath(story, path), *_plan_refrain(story, path)),
        question=problem.question,
        ideas=_plan_ideas(story, path, scene_entities),
        result=problem.result,
        options=tuple(
            Choice(cast.render_line(option.label), option.emoji, Fact(step.kind, option.name))
            for option in step.options
            if step.kind in ("thing", "friend", "place")
        ),
    )


def _plan_ending(story: Story, path: str, patterns: Patterns, lexicon: Lexicon) -> Situation:
    cast, rng = _get_complete_cast(story, path, {}), create_rng(story, "ending", path)
    ending = select_ending(story, path)
    options = list(story.get_selected_options(path).values())
    recalls = [option.recall for option in rng.sample(options, min(len(options), 1))]
    deeds = [fact.text for fact in story.get_facts(path[:-1]) if fact.kind == "deed"]
    # Each entity with its lines. The first entity came back at the hardest moment already.
    returning = [
        (entity, reprise.ending)
        for entity in list_introduced_entities(story, path[:-1])[1:]
        if (reprise := patterns.reprises.get(entity.category))
    ]
    memorable = [(e, patterns.recalls) for e in map(lexicon.find_memorable_entity, deeds) if e]
    reprises = (
        cast.add_members({"entity": entity}).render_line(rng.choice(lines))
        for entity, lines in (*returning, *reversed(memorable))
        if lines
    )
    return Situation(
        tuple(map(cast.render_line, story.plan.endings.get(ending, story.plan.ending))),
        (
            *(ExtraLine(cast.render_line(recall), follows_scene=True) for recall in recalls),
            *_plan_refrain(story, path),
        ),
        next(reprises, ""),
        ending=ending,
    )


def _add_helpers(story: Story, path: str, patterns: Patterns, situation: Situation) -> Situation:
    """At the hardest moment, bring back the friend or thing, and an entity of an earlier choice."""
    cast, rng = get_cast(story, path, {}), create_rng(story, "reprise")
    options = story.get_selected_options(path)
    if option := options.get("friend") or options.get("thing"):
        cheer = ExtraLine(cast.render_line(option.cheer), follows_scene=True)
        situation = replace(situation, extra_lines=(cheer, *situation.extra_lines))
    # The last choice is excluded, so that siblings share the situation.
    for entity in list_introduced_entities(story, path[:-1])[:1]:
        if lines := patterns.reprises.get(entity.category):
            cast = cast.add_members({"entity": entity})
            # The model seldom finds a use for an entity that came from another problem.
            situation = _prepend_idea(situation, cast, rng.choice(lines.ideas), is_scripted=True)
            return replace(situation, reprise=cast.render_line(rng.choice(lines.hardest)))
    return situation


def _add_companions(story: Story, path: str, patterns: Patterns, situation: Situation) -> Situation:
    lines = []
    for action in plan_companion_actions(story, len(path), patterns.companions):
        text = action.cast.render_line(action.line)
        lines.append(ExtraLine(text, action.follows_scene, is_required=True))
        if action.idea:
            situation = _prepend_idea(situation, action.cast, action.idea)
    return replace(situation, extra_lines=(*situation.extra_lines, *lines))


def _prepend_idea(
    situation: Situation, cast: Cast, entry: str, *, is_scripted: bool = False
) -> Situation:
    """`entry` suits any scene, so its consequence ends on the scene's `{result}`."""
    result = Entity("thing", {"name": situation.result})
    idea = render_idea(cast.add_members({RESULT_KEY: result}), entry)
    if count_words(idea.label) > MAX_CHOICE_WORD_COUNT:
        return situation
    idea = replace(idea, is_scripted=is_scripted and bool(idea.consequence))
    return replace(situation, ideas=(idea, *situation.ideas))


def _plan_aftermath(story: Story, path: str) -> list[ExtraLine]:
    """Pick one `after` line of the scene that the last choice solved."""
    if not path:
        return []
    cast = get_cast(story, path[:-1], story.page(path[:-1]).entities)
    lines = list(filter(cast.can_fill, story.get_planned_scene(path[:-1]).after))
    selected_lines = create_rng(story, "after", len(path)).sample(lines, min(len(lines), 1))
    return [ExtraLine(cast.render_line(line)) for line in selected_lines]


def _plan_refrain(story: Story, path: str) -> list[ExtraLine]:
    step_count = len(story.plan.steps)
    if len(path) not in (0, step_count // 2, step_count):
        return []
    refrain = get_cast(story, path, {}).render_line(story.plan.refrain)
    return [ExtraLine(refrain, follows_scene=len(path) == step_count)]


def _plan_ideas(story: Story, path: str, scene_entities: Mapping[str, Entity]) -> tuple[Idea, ...]:
    # A friend who has just joined gets no idea yet, so that siblings share the situation.
    is_hardest = story.plan.steps[len(path)].kind == "hardest"
    cast = get_cast(story, path if is_hardest else path[:-1], scene_entities)
    entries = list(filter(cast.can_fill, story.get_planned_scene(path).ideas))
    create_rng(story, "ideas", path[:-1]).shuffle(entries)
    # Ideas that use an option which the child chose come first.
    entries.sort(key=get_cast(story, "", scene_entities).can_fill)
    return tuple(render_idea(cast, entry) for entry in entries)


def render_idea(cast: Cast, entry: str) -> Idea:
    idea = parse_idea(entry)
    return Idea(cast.render_line(idea.label), cast.render_line(idea.consequence), idea.emoji)
