"""Narration, pictures, exports and the Add buttons, with the fake model and a fake voice."""

import shutil
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
import storyforge_exporter
import storyforge_illustrator
from playwright.sync_api import expect

from docs.plugin import toybox
from storyforge.errors import PluginError
from storyforge.hooks import Exporter, hookimpl
from storyforge.plugins import registry
from storyforge.story.state import Setup
from tests.fake_model import play_to_path
from tests.plugins.support import WAIT_TIMEOUT_SECONDS, create_entry_point
from tests.web.browser.actions import click, start_story, wait_for_page
from tests.web.browser.plugin_checks import (
    assert_silent,
    check_bundled_plugins,
    check_example_plugin,
    wait_for_spoken_word,
)
from tests.web.browser.test_layout import assert_accessible
from tests.web.fake_voice import FakeVoice

pytestmark = pytest.mark.browser

# Records the text of the highlighted button, or else the first highlighted word, of each clip.
RECORD_HIGHLIGHTS = """() => {
  window.highlights = [];
  narration.addEventListener("loadstart", () => highlights.push(
    document.querySelector(".spoken .label")?.textContent ??
      [...CSS.highlights.get("spoken")].join("")));
}"""


def test_example_plugin_shows_picture_plays_audio_and_exports(service, serve, visit):
    check_example_plugin(visit(serve(service, plugins=[toybox])))


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")
def test_bundled_plugins_narrate_illustrate_and_export(service, serve, visit):
    plugins = [FakeVoice(0.3), storyforge_illustrator, storyforge_exporter]
    check_bundled_plugins(visit(serve(service, plugins=plugins)))


def test_listen_starts_with_first_clip_and_reads_in_order(service, serve, visit):
    view = play_to_path(service, "", setup=Setup(3, 2))
    first_page = replace(view.page, outcome=("𠮷田 hopped.",), scene=("Then 🦊 slept.",))
    service.repository.save_story(replace(view.story, id="f" * 8, pages=(first_page,)))
    voice = FakeVoice(free_call_count=1)
    page = visit(serve(service, plugins=[voice]))
    click(page, "#continue")
    wait_for_page(page, 1)
    page.keyboard.press("Tab")
    expect(page.locator(".choice").first).to_be_focused()
    assert voice.texts == []

    page.evaluate(RECORD_HIGHLIGHTS)
    page.click("#listen")
    page.wait_for_function("highlights.length == 1")
    voice.is_released.set()
    expect(page.locator("#listen")).to_have_attribute("aria-pressed", "false")

    labels = [choice.label for choice in first_page.choices]
    assert page.evaluate("highlights") == ["𠮷田", "Then", first_page.question.split()[0], *labels]
    assert_silent(page)


def test_read_aloud_follows_profile_and_stops_on_tap(service, serve, visit):
    page = visit(serve(service, plugins=[FakeVoice(5)]), reduced_motion="reduce")
    page.fill("#hero-name", "Ana")
    page.check("[name=read_aloud]")
    wait_for_spoken_word(page)
    page.click("#add-profile")
    expect(page.locator("[name=read_aloud]")).not_to_be_checked()
    expect(page.locator("#listen")).to_have_count(0)
    page.click(".profile")
    wait_for_spoken_word(page)
    page.click("h1")
    assert_silent(page)
    page.hover(".theme-card >> nth=2")
    expect(page.locator(".theme-card").nth(2)).to_contain_class("spoken")
    assert_accessible(page)

    start_story(page)
    wait_for_spoken_word(page)
    assert_accessible(page)
    page.click("#listen")
    assert_silent(page)


def test_add_button_shows_error_then_progress_then_activates_plugin(
    service, serve, visit, monkeypatch
):
    entry_points, is_released = [], threading.Event()
    errors = [PluginError("plugin-install", name="narrator", why="offline")]
    monkeypatch.setattr(registry, "list_entry_points", entry_points.copy)

    def install_plugin(name, report_progress):
        if errors:
            raise errors.pop()
        report_progress(0.5)
        is_released.wait(WAIT_TIMEOUT_SECONDS)
        entry_points.append(create_entry_point(name, FakeVoice))

    packages = SimpleNamespace(install_plugin=install_plugin, close=is_released.set)
    page = visit(serve(service, packages=packages), reduced_motion="reduce")
    expect(page.locator("#read-aloud")).to_be_hidden()
    page.click("#plugins-toggle")
    expect(page.locator("#plugins button")).to_contain_text([" MB"] * 3)
    click(page, "#add-narrator")
    expect(page.locator("#plugin-errors")).to_contain_text("offline")
    click(page, "#add-narrator")
    expect(page.locator("#plugins progress")).to_have_attribute("value", "0.5")
    assert_accessible(page)
    is_released.set()
    expect(page.locator("#plugins li").first).to_contain_text("Added")
    expect(page.locator("#read-aloud")).to_be_visible()


def test_export_shows_progress_then_plugin_error(service, serve, visit):
    is_released = threading.Event()

    def write_book(book, report_progress):
        report_progress(0.5)
        is_released.wait(WAIT_TIMEOUT_SECONDS)
        raise ValueError(f"no font for {book.dedication}")

    class Plugin:
        @hookimpl
        def register_exporters(self):
            return [Exporter("test", "Test book", write_book)]

    story_id = play_to_path(service, "00", setup=Setup(3, 2)).story.id
    url = f"{serve(service, plugins=[Plugin()])}#story/{story_id}"
    page = visit(url, 390, 844, reduced_motion="reduce")
    page.fill("#dedication", "<b>Jo</b>")
    click(page, "text=Test book")
    page.wait_for_function("document.querySelector('#export-progress').value > 0.8")
    assert_accessible(page)
    is_released.set()
    expect(page.locator("#request-notice")).to_contain_text("no font for <b>Jo</b>")
    expect(page.locator("#export-notice")).to_be_hidden()
    expect(page.locator("#dedication")).to_have_value("<b>Jo</b>")
