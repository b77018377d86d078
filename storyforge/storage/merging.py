"""Merges two versions of one story."""

from dataclasses import replace

from storyforge.story.state import Page, Story


def merge_stories(base: Story, latest: Story) -> Story | None:
    """Return `latest` with the pages of `base` added, or None if they conflict at some path."""
    pages = {page.path: page for page in base.pages}
    for page in latest.pages:
        merged_page = _merge_pages(pages.get(page.path, page), page)
        if merged_page is None:
            return None
        pages[page.path] = merged_page
    return replace(
        latest,
        pages=tuple(pages.values()),
        finished_at=latest.finished_at or base.finished_at,
        revision=max(base.revision, latest.revision),
    )


def _merge_pages(first: Page, second: Page) -> Page | None:
    """Choices are only ever appended, so a page whose choices extend the other's supersedes it."""
    if first is second:
        return first
    shorter, longer = sorted((first, second), key=lambda page: len(page.choices))
    truncated = replace(longer, choices=longer.choices[: len(shorter.choices)])
    return longer if truncated == shorter else None
