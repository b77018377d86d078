import shutil
import subprocess
import unicodedata
from dataclasses import replace

import pytest
from storyforge_exporter.pdf import write_pdf

from storyforge.plugins.book import build_book
from tests.plugins.support import SVG, create_story

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")


def run_poppler(program, book, *arguments):
    data = write_pdf(book, lambda _: None).data
    process = subprocess.run([program, "-", *arguments], input=data, capture_output=True)
    return process.stdout.decode()


def extract_pages(book):
    pages = run_poppler("pdftotext", book, "-").split("\f")[:-1]
    return [" ".join(page.split()) for page in pages]


def test_write_pdf_has_cover_dedication_and_one_page_per_moment(catalog, story, tmp_path):
    dedication = '#panic("x") *For* <b> $1'
    (picture := tmp_path / "a.svg").write_bytes(SVG)
    book = build_book(story, catalog.get_text, dedication)
    first = replace(book.pages[0], picture=picture)
    overlong = replace(first, page=replace(first.page, scene=("A very long page.",) * 80))

    pages = extract_pages(replace(book, pages=(first, overlong, *book.pages[2:])))

    assert pages[:2] == ["Robin", dedication]
    assert pages[2] == f"{story.page('').text} Who will come? Nibs the goat 1"
    assert pages[3].count("long") == 80
    assert pages[5:] == [f"{story.page('000').text} The End 4"]


def test_write_pdf_spells_names_in_other_scripts(catalog):
    names = ["Gal·la", "マリー・アン", "Нюша", "민준", "سلمى", "मीना"]
    book = build_book(create_story(), catalog.get_text, "\n".join(names))

    dedication = unicodedata.normalize("NFKC", extract_pages(book)[1])

    assert [name for name in names if name not in dedication] == []


def test_write_pdf_raises_for_missing_glyph(catalog):
    with pytest.raises(Exception, match="could not be displayed"):
        write_pdf(build_book(create_story("\U0010fffd"), catalog.get_text), lambda _: None)


@pytest.mark.parametrize(("paper_size", "expected"), [("A4", "(A4)"), ("Letter", "(letter)")])
def test_write_pdf_uses_paper_size(catalog, story, paper_size, expected):
    book = replace(build_book(story, catalog.get_text), paper_size=paper_size)

    assert expected in run_poppler("pdfinfo", book)


def test_write_pdf_keeps_question_when_choice_is_only_emoji(catalog, story):
    book = build_book(story, catalog.get_text)
    first = replace(book.pages[0], choice=replace(book.pages[0].choice, label="🚀"))

    pages = extract_pages(replace(book, pages=(first, *book.pages[1:])))

    assert pages[1] == f"{story.page('').text} Who will come? 1"
