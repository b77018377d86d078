"""What a story remembers of its choices: the entities they introduced, and the ending they earn."""

from collections import Counter

from storyforge.story.state import Entity, Story

# The choice at the hardest moment counts this many times, so turning back one page can matter.
FINAL_CHOICE_WEIGHT = 2


def list_introduced_entities(story: Story, path: str) -> list[Entity]:
    """Return the entities of the choices on `path`: creatures first, each kind oldest first."""
    entities = [fact.entity for fact in story.get_facts(path) if fact.entity]
    return sorted(entities, key=lambda entity: entity.category != "creature")


def select_ending(story: Story, path: str) -> str:
    """Return the key in `plan.endings` of the approach taken most, or "" if there is none."""
    approaches = [fact.approach for fact in story.get_facts(path)]
    approaches += approaches[-1:] * (FINAL_CHOICE_WEIGHT - 1)
    # Reversed, so that the later approach wins a tie.
    counts = Counter(a for a in reversed(approaches) if a in story.plan.endings)
    return max(counts, key=counts.__getitem__, default=next(iter(story.plan.endings), ""))
