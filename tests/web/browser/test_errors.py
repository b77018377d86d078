"""Errors show their cause, can be retried, and disappear when they are over."""

import os
import threading

import pytest
from playwright.sync_api import expect

from storyforge.errors import ModelError
from storyforge.generation.task import Task
from storyforge.models.progress import Progress
from tests.fake_model import create_bundle, play_to_path
from tests.web.browser.actions import click, go_home, start_story, take_choices, wait_for_page

pytestmark = pytest.mark.browser


def test_model_error_leaves_saves_readable_and_retry_takes_choice(
    service, make_service, serve, visit
):
    saved, is_online, is_done = play_to_path(service, "0"), threading.Event(), threading.Event()

    def load_model(report_progress):
        if not is_online.is_set():
            raise ModelError("no-network")
        report_progress(Progress("fetching", 500_000_000, 1_100_000_000))
        is_done.wait(60)
        return create_bundle()

    page = visit(serve(make_service(load=load_model)))
    expect(page.locator(".status-panel")).to_contain_text("Connect to the internet once")
    click(page, "#continue")
    expect(page.locator("#page-text")).to_have_text(saved.page.text)
    click(page, ".choice >> nth=1")
    expect(page.locator(".status-panel img")).to_be_visible()
    is_online.set()
    click(page, "button >> text=Try again")
    expect(page.locator(".story")).to_have_attribute("data-path", "01")
    go_home(page)
    expect(page.locator(".status-panel")).to_contain_text("0.5 of 1.1 GB")
    is_done.set()
    expect(page.locator(".status")).to_contain_text("needs no internet")
    click(page, "#continue")
    wait_for_page(page, 3)


def test_generation_error_shows_cause_and_retry_keeps_theme_and_choice(
    make_service, serve, visit, monkeypatch
):
    page = visit(serve(make_service(prefetch=False)))
    for selector, page_number in ((".theme-card[data-theme=sea]", 1), (".choice >> nth=2", 2)):
        with monkeypatch.context() as patch:
            patch.setattr(Task, "advance", lambda *_: 1 / 0)
            if page_number == 1:
                page.fill("#moments", "5")  # invalidates the prefetched first pages
            click(page, selector)
            expect(page.locator(".error-screen")).to_contain_text("ZeroDivisionError")
            expect(page.locator(".error-screen")).to_contain_text("restart StoryForge")
        click(page, "button >> text=Try again")
        wait_for_page(page, page_number)
    expect(page.locator(".story[data-theme=sea]")).to_have_attribute("data-path", "2")


def test_save_notice_shows_once_and_clears_when_disk_recovers(service, serve, visit, monkeypatch):
    page = visit(serve(service))
    notice = page.locator("#save-notice")
    start_story(page)
    for is_dismissed in (False, True):
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", lambda _: os.close(-1))
            take_choices(page, 0)
            expect(notice).to_contain_text("cannot be saved")
            if is_dismissed:
                notice.get_by_role("button").click()
            take_choices(page, 0)
            expect(notice.locator(".notice")).to_have_count(0 if is_dismissed else 1)
        service.repository.flush()
        service.scheduler.notifier.notify()
        expect(notice.locator(".notice")).to_have_count(0)


def test_connection_notice_clears_on_reconnect(service, serve, visit):
    page = visit(serve(service))
    start_story(page)
    page.context.set_offline(True)
    click(page, ".choice")
    expect(page.locator("#connection-notice")).to_be_visible()
    page.context.set_offline(False)
    page.clock.run_for(2000)
    expect(page.locator("#connection-notice")).to_be_hidden()
    take_choices(page, 0)
