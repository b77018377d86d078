"""Checks of plug-ins on the page, shared by the fake-model tests and the installed ones."""

import subprocess
import zipfile

from playwright.sync_api import expect

from tests.web.browser.actions import click, play_to_end, start_story

DEDICATION = "For Grandpa <3"
GET_SPOKEN_WORD = "() => [...(CSS.highlights.get('spoken') ?? [])].join('')"


def wait_for_picture(page):
    page.wait_for_function("document.querySelector('#picture')?.naturalWidth > 0")


def wait_for_audio(page):
    page.wait_for_function("document.querySelector('#narration').currentTime > 0")


def wait_for_spoken_word(page):
    return page.wait_for_function(GET_SPOKEN_WORD).json_value()


def assert_silent(page):
    assert page.evaluate("document.querySelector('#narration').paused")
    assert page.evaluate(GET_SPOKEN_WORD) == ""
    assert page.locator(".spoken").count() == 0


def download_export(page, format_name):
    with page.expect_download() as download:
        click(page, f"[data-action=export_story][data-parameters*='\"{format_name}\"']")
    expect(page.locator("#export-notice")).to_be_hidden()
    return download.value


def check_example_plugin(page):
    """Play a story from the home screen, with docs/plugin installed."""
    start_story(page, name="Zoë", moments=3, choices=2)
    first_text = page.inner_text("#page-text")
    wait_for_picture(page)
    headers = page.request.get(page.evaluate("picture.src")).headers
    assert "sandbox" in headers["content-security-policy"]
    page.click("#listen")
    wait_for_audio(page)
    play_to_end(page)
    download = download_export(page, "file")
    assert download.suggested_filename == "Zoë.txt"
    assert download.path().read_text("utf-8").startswith(first_text)


def check_bundled_plugins(page):
    """Play a story from the home screen, with a voice, the illustrator and the exporter."""
    page.check("[name=read_aloud]")
    page.wait_for_selector(".theme-card.spoken")
    start_story(page, name="Zoë", moments=3, choices=2)
    assert wait_for_spoken_word(page) in page.inner_text(".spread")
    wait_for_audio(page)
    wait_for_picture(page)
    page.click("#page-text")
    assert_silent(page)

    play_to_end(page)
    click(page, "[data-action=show_full_story]")
    expect(page.locator(".page-picture img")).to_have_count(3)
    page.fill("#dedication", DEDICATION)
    pdf_command = ["pdftotext", download_export(page, "pdf").path(), "-"]
    pdf_text = " ".join(subprocess.check_output(pdf_command, encoding="utf-8").split())
    assert [text for text in ("Zoë", DEDICATION, "CC BY 4.0") if text not in pdf_text] == []
    with zipfile.ZipFile(download_export(page, "epub").path()) as archive:
        assert {"book/picture-3.svg", "book/page-3.smil"} <= set(archive.namelist())
        assert b"CC BY 4.0" in archive.read("book/cover.xhtml")
