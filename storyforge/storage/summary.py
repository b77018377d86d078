"""What the library lists of a story, and how that list is filtered."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from storyforge.storage.ordering import EPOCH
from storyforge.story.plan import get_content_keys, get_title
from storyforge.story.state import Setup, Story


@dataclass(frozen=True, slots=True)
class StorySummary:
    id: str
    theme: str
    title: str
    hero_name: str
    place: str
    setup: Setup
    profile_id: str
    page_number: int
    is_finished: bool
    order: int
    played: datetime
    quest_key: str
    endings: tuple[str, ...]
    content_keys: tuple[str, ...]


def derive_profile_id(name: str) -> str:
    """Return the id of the profile created as `name`, which is the same on every computer."""
    key = unicodedata.normalize("NFC", name.casefold()).encode(errors="backslashreplace")
    return hashlib.sha256(key).hexdigest()[:16] if name else ""


def summarize_story(story: Story) -> StorySummary:
    """Raises LookupError if a page refers to an option or scene that the plan lacks."""
    places = [fact.text for fact in story.get_facts(story.at) if fact.kind == "place"]
    return StorySummary(
        id=story.id,
        theme=story.theme,
        title=get_title(story),
        hero_name=story.hero.name,
        place=places[-1] if places else story.world,
        setup=story.setup,
        profile_id=story.setup.profile_id or derive_profile_id(story.setup.name),
        page_number=len(story.at) + 1,
        is_finished=story.finished_at is not None,
        order=story.order,
        played=story.played or EPOCH,
        quest_key=story.plan.title,
        endings=tuple(sorted({page.ending for page in story.pages if page.ending})),
        content_keys=tuple(sorted(get_content_keys(story))),
    )


def sort_by_last_played(summaries: Iterable[StorySummary]) -> list[StorySummary]:
    return sorted(summaries, key=lambda summary: (summary.order, summary.id), reverse=True)


def filter_summaries(
    summaries: Iterable[StorySummary],
    *,
    profile_id: str | None = None,
    is_finished: bool | None = None,
    query: str = "",
) -> list[StorySummary]:
    """Select summaries whose title contains every word of `query`. None matches any value."""
    terms = _normalize_search_text(query).split()
    return [
        summary
        for summary in summaries
        if profile_id in (None, summary.profile_id)
        and is_finished in (None, summary.is_finished)
        and (not terms or _contains_terms(summary.title, terms))
    ]


def _contains_terms(title: str, terms: Iterable[str]) -> bool:
    text = _normalize_search_text(title)
    return all(term in text for term in terms)


def _normalize_search_text(text: str) -> str:
    """Remove case, accents and the curly apostrophe that phone keyboards substitute."""
    decomposed = unicodedata.normalize("NFKD", text).casefold().replace("’", "'")
    return "".join(character for character in decomposed if not unicodedata.combining(character))
