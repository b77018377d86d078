"""Playing, resuming and navigating a story."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from storyforge.story.plan import get_title
from tests.fake_model import FakeModel, play_to_path
from tests.web.browser.actions import (
    click,
    go_home,
    play_to_end,
    read_page,
    skip_debounce,
    start_story,
    take_choices,
    wait_for_page,
)

pytestmark = pytest.mark.browser


def test_story_plays_from_theme_card_to_print_view(service, serve, visit):
    page = visit(serve(service))
    expect(page.locator(".theme-card")).to_have_count(6)
    expect(page.locator("#continue")).to_have_count(0)
    assert page.get_by_label("How many moments?").input_value() == "10"
    assert page.get_by_label("How many choices?").input_value() == "5"
    start_story(page, "dragon", moments=4, choices=3)
    expect(page.locator(".choice:enabled")).to_have_count(3)
    first_text, first_label = page.inner_text("#page-text"), page.inner_text(".choice .label")
    expect(page.locator("#live-region")).to_contain_text(first_text)
    play_to_end(page)
    assert page.inner_text("#progress") == "Moment 4 of 4"
    assert page.inner_text(".the-end") == "✨ The End ✨"
    expect(page.locator("#picture, #listen, [data-action=export_story]")).to_have_count(0)

    click(page, "text=Read the whole story")
    expect(page.locator("article section")).to_have_count(4)
    page.emulate_media(media="print")
    expect(page.locator("article")).to_contain_text(first_text)
    expect(page.locator(".chosen").first).to_contain_text(first_label)
    expect(page.locator("nav")).to_be_hidden()
    page.emulate_media(media="screen")
    go_home(page)
    expect(page.locator(".saved")).to_have_count(1)
    assert (page.input_value("#moments"), page.locator("#continue").count()) == ("4", 0)


def test_reload_and_continue_show_same_page(service, serve, visit):
    page = visit(serve(service))
    start_story(page)
    take_choices(page, 1, 2, 0)
    expected = read_page(page)
    page.reload()
    wait_for_page(page, 4)
    assert read_page(page) == expected
    go_home(page)
    [summary] = service.repository.list_summaries()
    expect(page.locator("#continue")).to_contain_text(summary.place[1:])
    click(page, "#continue")
    expect(page.locator("#recap")).to_contain_text("set out to")
    assert read_page(page) == expected


def test_generation_disables_buttons_and_survives_closed_tab(make_service, serve, visit):
    model = FakeModel()
    url = serve(make_service(model, prefetch=False))
    page = visit(url)
    start_story(page)
    model.is_running.clear()
    click(page, ".choice")
    expect(page.locator(".writing")).to_have_text("✍️ writing your story…")
    expect(page.locator("#screen button:enabled")).to_have_count(0)
    expect(page.locator(".home")).to_have_css("opacity", "0.45")
    page.close()
    page = visit(url)
    click(page, "#continue")
    model.is_running.set()
    wait_for_page(page, 2)


def test_turn_back_keeps_each_branch(service, serve, visit):
    page = visit(serve(service), has_touch=True)
    start_story(page)
    take_choices(page, 0)
    first_branch = read_page(page)
    for index in (1, 0):
        skip_debounce(page)
        page.tap(".back")
        wait_for_page(page, 1)
        take_choices(page, index)
        assert (read_page(page) == first_branch) == (index == 0)


def test_stale_tab_catches_up_with_notice(service, serve, visit):
    stale_tab = visit(serve(service))
    start_story(stale_tab)
    current_tab = visit(stale_tab.url)
    take_choices(current_tab, 0, 0)
    click(stale_tab, ".choice >> nth=3")
    wait_for_page(stale_tab, 3)
    assert read_page(stale_tab) == read_page(current_tab)
    expect(stale_tab.locator("#request-notice")).to_contain_text("another tab")
    take_choices(stale_tab, 0)
    expect(stale_tab.locator("#request-notice")).to_be_empty()


def test_browser_back_and_forward_switch_screens_and_titles(service, serve, visit):
    title = get_title(play_to_path(service, "").story)
    page = visit(serve(service))
    click(page, "#continue")
    wait_for_page(page, 1)
    take_choices(page, 0)
    expect(page).to_have_title(f"{title} · StoryForge")
    page.go_back()
    expect(page.locator("#continue")).to_be_visible()
    expect(page).to_have_title("StoryForge")
    page.go_forward()
    wait_for_page(page, 2)


def test_markup_is_rejected_as_name_and_escaped_from_save(service, serve, visit):
    markup = "<b>Zoë</b> {hero} ${1+1} a\\u b {{1+1}}"
    story = play_to_path(service, "").story
    pages = (replace(story.page(""), outcome=(markup,)),)
    service.repository.save_story(
        replace(story, id="f" * 8, hero=replace(story.hero, name=markup), pages=pages)
    )
    page = visit(serve(service))
    page.fill("#hero-name", "<b>Zoë</b>")
    click(page, ".theme-card")
    expect(page.locator("#name-error")).to_contain_text("letters")
    expect(page.locator("#hero-name")).to_be_focused()
    expect(page.locator("#continue")).to_contain_text(markup)
    click(page, "#continue")
    expect(page.locator("#page-text")).to_contain_text(markup)
