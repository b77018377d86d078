"""The debounce, the keyboard and the focus order."""

import pytest
from playwright.sync_api import expect

from tests.fake_model import FakeModel, play_to_path
from tests.web.browser.actions import skip_debounce, start_story, wait_for_page

pytestmark = pytest.mark.browser


def pause_clock(page):
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
    skip_debounce(page)


def get_center(page, selector):
    box = page.locator(selector).first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("device", ["mouse", "keyboard"])
def test_second_input_within_debounce_turns_no_page(service, serve, visit, device):
    page = visit(serve(service))
    start_story(page)
    pause_clock(page)

    def choose_third():
        if device == "mouse":
            page.mouse.click(*get_center(page, ".choice >> nth=2"))
        else:
            page.keyboard.press("3")

    path = ""
    for delays_ms in ([0], [440], [700], [990], [300] * 10):
        choose_third()
        path += "2"
        wait_for_page(page, len(path) + 1)  # the clock is paused, so no timer delays the text
        for delay_ms in delays_ms:
            page.clock.run_for(delay_ms)
            expect(page.locator(".choice").nth(2)).to_be_disabled()
            choose_third()
        page.clock.run_for(1000)
        expect(page.locator(".choice").nth(2)).to_be_enabled()
        assert page.get_attribute(".story", "data-path") == path


def test_late_choices_stay_disabled_for_half_a_second(make_service, serve, visit):
    model = FakeModel()
    page = visit(serve(make_service(model, prefetch=False)))
    start_story(page)
    pause_clock(page)
    model.is_running.clear()
    page.keyboard.press("1")
    page.wait_for_selector(".writing")
    page.clock.run_for(5000)
    model.is_running.set()
    wait_for_page(page, 2)
    page.clock.run_for(490)
    expect(page.locator(".choice").first).to_be_disabled()
    expect(page.locator(".choice").first).to_have_css("opacity", "0.65")
    page.clock.run_for(60)
    expect(page.locator(".choice").first).to_be_enabled()


def test_double_tap_on_remove_removes_one_story(service, serve, visit):
    for _ in range(3):
        play_to_path(service, "")
    page = visit(serve(service))
    page.locator(".remove").first.scroll_into_view_if_needed()
    pause_clock(page)
    for _ in range(2):
        page.mouse.click(*get_center(page, ".remove"))
        expect(page.locator(".saved")).to_have_count(2)
        page.clock.run_for(600)
    expect(page.locator(".remove").first).to_be_enabled()
    assert len(service.repository.list_trash()) == 1


def test_first_tab_focuses_first_choice_and_azerty_digits_choose(service, serve, visit):
    page = visit(serve(service))
    start_story(page)
    page.keyboard.press("Tab")
    expect(page.locator(".choice").first).to_be_focused()
    pause_clock(page)
    page.keyboard.press("Enter")
    wait_for_page(page, 2)
    page.keyboard.press("Tab")
    expect(page.locator(".choice").first).to_be_focused()
    skip_debounce(page)
    page.dispatch_event("body", "keydown", {"code": "Digit2", "key": "é"})
    expect(page.locator(".story")).to_have_attribute("data-path", "01")
