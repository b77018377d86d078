"""Builds the narration of a screen: the clips that the browser plays, in reading order."""

from collections.abc import Iterable

from storyforge.i18n.catalog import Catalog
from storyforge.plugins.media import Media
from storyforge.plugins.runner import PluginRunner
from storyforge.story.state import Page, Story
from storyforge.web.formatting import get_media_url
from storyforge.web.messages import ClipKind, Narration, NarrationClip

type Label = tuple[ClipKind, int, str]


def request_page_narration(
    plugins: PluginRunner, story: Story, page: Page, *, autoplay: bool
) -> Narration:
    """Queue speech for the page's sentences, its question and the choices that it offers."""
    clips = (
        _build_clip(segment.kind, segment.index, segment.text, segment.media)
        for segment in plugins.request_narration(story, page)
    )
    choice_indexes = [index for index, _ in page.list_offered_choices()]
    return Narration(tuple(clips), autoplay, key=str(choice_indexes))


def request_home_narration(
    plugins: PluginRunner, catalog: Catalog, *, has_continue: bool
) -> Narration:
    """Queue speech for Continue, the themes' heading and each card."""
    titles = [kit.title for kit in catalog.kits.values()]
    if catalog.ideas:
        titles.append(catalog.get_text("own.title"))
    labels = _list_card_labels(catalog.get_text("setup.themes"), titles)
    if has_continue:
        labels.insert(0, ("continue", 0, catalog.get_text("setup.continue")))
    return _request_labels(plugins, catalog, labels, key=catalog.language)


def request_picture_narration(
    plugins: PluginRunner, catalog: Catalog, step_name: str, picture_labels: Iterable[str]
) -> Narration:
    """Queue speech for the question and the pictures of one step of an own story."""
    labels = _list_card_labels(catalog.get_text(f"own.{step_name}"), picture_labels)
    return _request_labels(plugins, catalog, labels, key=step_name)


def _list_card_labels(heading: str, titles: Iterable[str]) -> list[Label]:
    return [("heading", 0, heading), *(("card", *item) for item in enumerate(titles))]


def _request_labels(
    plugins: PluginRunner, catalog: Catalog, labels: list[Label], key: str
) -> Narration:
    results = plugins.request_speech([text for _, _, text in labels], catalog.language)
    clips = (
        _build_clip(*label, media)
        for label, media in zip(labels, results, strict=True)
        if media.path or media.is_pending
    )
    return Narration(tuple(clips), autoplay=True, key=key)


def _build_clip(kind: ClipKind, index: int, text: str, media: Media) -> NarrationClip:
    url = get_media_url(media.id) if media.path else None
    return NarrationClip(kind, index, text, url, media.words)
