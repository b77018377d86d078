"""Renders the templates. Jinja escapes every value, so user and model text stays text."""

from datetime import date
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from storyforge.errors import ServerError
from storyforge.i18n.catalog import Catalog
from storyforge.i18n.formatting import describe_progress, format_gigabytes
from storyforge.plugins.book import MAX_DEDICATION_LENGTH
from storyforge.story.companions import MAX_COMPANION_COUNT
from storyforge.story.ideas import MAX_IDEA_LENGTH, MAX_TYPED_CHOICE_LENGTH, OWN_THEME
from storyforge.story.lines import capitalize_first
from storyforge.story.plan import get_title
from storyforge.story.state import CHOICE_RANGE, MOMENT_RANGE, extend_path
from storyforge.web import formatting
from storyforge.web.messages import LIBRARY_PAGE_SIZE, FrameText


class Renderer:
    def __init__(self, default_catalog: Catalog, *, is_public: bool = False) -> None:
        """`is_public` is true on a Space."""
        self.default_catalog, self.is_public = default_catalog, is_public
        # An imported macro sees only globals, so each catalog needs its own environment.
        self._get_environment = cache(partial(_create_environment, is_public=is_public))

    def render(self, template_name: str, catalog: Catalog, **values: object) -> str:
        return self._get_environment(catalog).get_template(f"{template_name}.html").render(values)

    def compile_templates(self, catalog: Catalog) -> None:
        """Compile every template now, so that no request pays for it."""
        environment = self._get_environment(catalog)
        for name in environment.list_templates():
            environment.get_template(name)


def build_frame_text(catalog: Catalog) -> FrameText:
    return FrameText(
        language=formatting.get_language_tag(catalog.language),
        direction=formatting.get_text_direction(catalog.language),
        title=catalog.get_text("app.title"),
        export_label=catalog.get_text("export.progress"),
        connection_error=catalog.describe_error(ServerError("book-closed")),
    )


def _create_environment(catalog: Catalog, *, is_public: bool) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        catalog=catalog,
        is_public=is_public,
        t=catalog.get_text,
        capitalize=capitalize_first,
        describe_progress=partial(describe_progress, catalog),
        get_media_url=formatting.get_media_url,
        extend_path=extend_path,
        format_date=lambda played: formatting.format_relative_date(catalog, played, date.today()),
        format_gigabytes=partial(format_gigabytes, catalog),
        format_language_name=formatting.format_language_name,
        format_wish=formatting.format_wish,
        get_art_url=formatting.get_art_url,
        get_language_tag=formatting.get_language_tag,
        get_text_direction=formatting.get_text_direction,
        get_title=get_title,
        CHOICE_RANGE=CHOICE_RANGE,
        LIBRARY_PAGE_SIZE=LIBRARY_PAGE_SIZE,
        MAX_COMPANION_COUNT=MAX_COMPANION_COUNT,
        MAX_DEDICATION_LENGTH=MAX_DEDICATION_LENGTH,
        MAX_IDEA_LENGTH=MAX_IDEA_LENGTH,
        MAX_TYPED_CHOICE_LENGTH=MAX_TYPED_CHOICE_LENGTH,
        MOMENT_RANGE=MOMENT_RANGE,
        OWN_THEME=OWN_THEME,
    )
    return environment
