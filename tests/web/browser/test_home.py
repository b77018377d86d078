"""Profiles, the library and the trash."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from storyforge.storage.profiles import Profile
from storyforge.story.state import Setup
from tests.fake_model import play_to_end, play_to_path
from tests.web.browser.actions import click, go_home, start_story

pytestmark = pytest.mark.browser


def read_settings(page):
    return page.evaluate("[...new FormData(document.querySelector('#settings')).values()]")


def type_name(page, name):
    page.fill("#hero-name", name)
    page.press("#hero-name", "Enter")
    expect(page.locator(".profile[aria-pressed=true]")).to_have_text(name)


def save_copies(service, story, count):
    for index in range(count):
        plan = replace(story.plan, title=f"{story.hero.name} tale {index}")
        service.repository.save_story(replace(story, id=f"{story.id}{index:02x}", plan=plan))


def test_library_lists_unfinished_first_and_undo_restores(service, serve, visit):
    unfinished = play_to_path(service, "0").story
    save_copies(service, play_to_end(service, "moon", Setup(3, 2)), 12)
    page = visit(serve(service))
    expect(page.locator(".saved").first).to_contain_text("Moment 2 of 10 · today")
    click(page, "text=Show more stories")
    expect(page.locator(".saved")).to_have_count(14)
    click(page, ".remove")
    expect(page.locator("#continue")).to_have_count(0)
    click(page, "text=Undo")
    expect(page.locator("#continue")).to_contain_text(unfinished.hero.name)
    expect(page.locator(".saved")).to_have_count(14)
    click(page, ".saved >> nth=1")
    expect(page.locator("article .the-end")).to_be_visible()


def test_library_filters_by_profile_status_and_title(service, serve, visit):
    profiles = service.repository.profiles
    ana, bo = (profiles.create_profile(Profile("", n, "she", 3, 2)) for n in ("Ana", "Bo"))
    save_copies(service, play_to_end(service, "fox", ana.to_setup()), 19)
    save_copies(service, play_to_path(service, "", setup=ana.to_setup()).story, 4)
    save_copies(service, play_to_end(service, "sea", bo.to_setup()), 34)
    page = visit(serve(service))
    page.get_by_role("radio", name="Ana").check()
    expect(page.locator(".saved")).to_have_count(25)
    page.get_by_role("radio", name="Finished", exact=True).check()
    expect(page.locator(".saved")).to_have_count(20)
    page.get_by_role("searchbox").press_sequentially("TALE 17")
    expect(page.locator(".saved strong")).to_have_text(["Ana tale 17"])
    page.keyboard.type("x")
    expect(page.locator("#library-results")).to_have_text("No stories here.")


def test_trash_keeps_stories_until_emptied(service, serve, visit):
    save_copies(service, play_to_path(service, "").story, 21)
    for summary in service.repository.list_summaries():
        service.remove_story(summary.id)
    page = visit(serve(service))
    page.click("text=Trash (22)")
    click(page, "text=Restore >> nth=-1")
    expect(page.locator(".saved")).to_have_count(1)
    page.click("text=Empty the trash")
    assert len(service.repository.list_trash()) == 21
    click(page, "text=Delete for good")
    expect(page.locator("#trash")).to_have_count(0)
    expect(page.locator(".saved")).to_have_count(1)


def test_each_profile_keeps_its_settings_and_continue_button(service, serve, visit):
    ana = service.repository.profiles.create_profile(Profile("", "Ana", "she", 4, 2))
    service.repository.profiles.select_profile(ana.id)
    ana_view = play_to_path(service, "0", setup=ana.to_setup())
    page = visit(serve(service))
    expect(page.locator(".profile-continue")).to_have_count(0)
    page.check("[name=gender][value=he]")
    start_story(page, name=" joão ", moments=12)
    expect(page.locator("#page-text")).to_contain_text("João")
    go_home(page)
    assert read_settings(page) == ["João", "he", "12", "2"]
    expect(page.locator(".profile")).to_have_text(["Ana", "João"])
    page.click(".profile >> text=Ana")
    assert read_settings(page) == ["Ana", "she", "4", "2"]
    click(page, "text=Continue Ana’s story")
    expect(page.locator("#page-text")).to_have_text(ana_view.page.text)


def test_profiles_are_added_renamed_and_removed(service, serve, visit):
    page = visit(serve(service))
    type_name(page, "Ana")
    page.check("[name=gender][value=she]")
    page.fill("#moments", "4")
    type_name(page, "Bo")
    page.reload()
    expect(page.locator(".profile")).to_have_text(["Ana", "Bo"])
    assert read_settings(page) == ["Bo", "", "4", "5"]

    page.click("text=Rename or remove a child")
    page.get_by_label("Rename Bo").fill("Bob")
    page.keyboard.press("Enter")
    expect(page.locator("#hero-name")).to_have_value("Bob")
    click(page, "[aria-label='Remove “Bob”']")
    expect(page.locator(".profile")).to_have_text(["Ana"])
    assert read_settings(page) == ["Ana", "she", "4", "5"]
    page.get_by_role("button", name="Add a child").click()
    assert read_settings(page) == ["", "", "10", "5"]
