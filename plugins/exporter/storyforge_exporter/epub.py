"""Writes a reflowable EPUB 3, with a media overlay for each narrated page."""

import io
import uuid
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from storyforge.hooks import Book, File
from storyforge_exporter.content import (
    IMAGE_MEDIA_TYPES,
    TEMPLATE_DIRECTORY,
    add_image,
    get_closing_line,
    list_credits,
)
from storyforge_exporter.overlays import AUDIO_MEDIA_TYPES, Fragment, split_page

MEDIA_TYPES = IMAGE_MEDIA_TYPES | AUDIO_MEDIA_TYPES


@dataclass(frozen=True, slots=True)
class Chapter:
    name: str
    label: str
    picture: str | None
    sentences: list[list[Fragment]]
    choice_lines: list[list[Fragment]]  # empty, or the question and the choice taken

    @property
    def spoken_fragments(self) -> list[Fragment]:
        return [part for line in self.sentences + self.choice_lines for part in line if part.id]

    @property
    def duration_milliseconds(self) -> int:
        return sum(
            part.end_milliseconds - part.start_milliseconds for part in self.spoken_fragments
        )


def write_epub(book: Book, report_progress: Callable[[float], None]) -> File:
    files: dict[str, bytes] = {}
    cover = add_image(files, "cover", book.cover)
    chapters = [_create_chapter(files, book, index) for index in range(len(book.pages))]
    report_progress(0.5)
    templates = _create_environment(book)

    def render(template_name: str, **values: object) -> bytes:
        template = templates.get_template(template_name)
        return template.render(cover=cover, chapters=chapters, **values).encode()

    files["package.opf"] = render(
        "package.opf",
        identifier=uuid.uuid5(uuid.NAMESPACE_OID, f"{book.story.id}/{book.story.at}").urn,
        modified=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        media_types={name: MEDIA_TYPES[PurePosixPath(name).suffix] for name in files},
    )
    for name in ("book.css", "cover.xhtml", "navigation.xhtml"):
        files[name] = render(name)
    if book.dedication:
        files["dedication.xhtml"] = render("dedication.xhtml")
    for chapter in chapters:
        files[f"{chapter.name}.xhtml"] = render("page.xhtml", chapter=chapter)
        if chapter.spoken_fragments:
            files[f"{chapter.name}.smil"] = render("overlay.smil", chapter=chapter)
    return File(f"{book.title}.epub", _create_archive(files, render("container.xml")))


def _create_chapter(files: dict[str, bytes], book: Book, index: int) -> Chapter:
    page, number = book.pages[index], index + 1
    lines, sentence_count = split_page(files, page), len(page.page.sentences)
    return Chapter(
        name=f"page-{number}",
        label=book.get_text("story.progress", moment=number, moments=book.story.setup.moments),
        picture=add_image(files, f"picture-{number}", page.picture),
        sentences=lines[:sentence_count],
        choice_lines=lines[sentence_count:],
    )


def _create_environment(book: Book) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        book=book,
        language=book.story.language.replace("_", "-"),
        closing_line=get_closing_line(book),
        credits=list_credits(book),
    )
    return templates


def _create_archive(files: dict[str, bytes], container: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        # The format requires this entry to be first and uncompressed.
        archive.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        archive.writestr("META-INF/container.xml", container)
        for name, data in files.items():
            archive.writestr(f"book/{name}", data)
    return buffer.getvalue()
