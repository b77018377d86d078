"""A story in Debian's Firefox ESR, over Marionette.

Playwright's `moz-firefox` channel needs a BiDi command that the ESR release lacks.
"""

import json
import shutil
import socket
import subprocess
import time

import pytest

from benchmarks.harness import find_unused_port
from tests.web.browser.actions import TIMEOUT_MS

FIREFOX_PATH = shutil.which("firefox-esr")
pytestmark = [pytest.mark.browser, pytest.mark.skipif(not FIREFOX_PATH, reason="needs firefox-esr")]


class MarionetteClient:
    """Each message is JSON, preceded by its length and a colon."""

    def __init__(self, stream):
        self._stream = stream
        self._read_message()  # the handshake
        self.send_command("NewSession")
        self.send_command("SetTimeouts", implicit=TIMEOUT_MS)

    def send_command(self, name, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{name}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read_message()
        assert error is None
        return result.get("value") if result else None

    def find_element(self, selector):
        element = self.send_command("FindElement", using="css selector", value=selector)
        return next(iter(element.values()))

    def click_when_enabled(self, selector):
        self.send_command("ElementClick", id=self.find_element(f"{selector}:not([aria-disabled])"))

    def get_text(self, selector):
        return self.send_command("GetElementText", id=self.find_element(selector))

    def _read_message(self):
        length = b""
        while (character := self._stream.read(1)).isdigit():
            length += character
        return json.loads(self._stream.read(int(length)))


def connect_when_listening(port):
    deadline = time.monotonic() + 60
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port), timeout=120)
        except ConnectionRefusedError:
            assert time.monotonic() < deadline, f"Firefox did not listen on port {port}"
            time.sleep(0.1)


@pytest.fixture
def firefox(tmp_path):
    port, profile_directory = find_unused_port(), tmp_path / "firefox-profile"
    profile_directory.mkdir()
    (profile_directory / "user.js").write_text(f'user_pref("marionette.port", {port});')
    command = [FIREFOX_PATH, "--headless", "--marionette", "--profile", profile_directory]
    with subprocess.Popen(command) as process:
        try:
            with connect_when_listening(port) as connection, connection.makefile("rwb") as stream:
                yield MarionetteClient(stream)
        finally:
            process.terminate()


def test_story_plays_to_end_in_firefox(service, serve, firefox):
    firefox.send_command("Navigate", url=serve(service))
    firefox.send_command("ElementSendKeys", id=firefox.find_element("#hero-name"), text="Zoë")
    home_key = "\ue011"  # moves a slider to its minimum
    firefox.send_command("ElementSendKeys", id=firefox.find_element("#moments"), text=home_key)
    firefox.click_when_enabled(".theme-card")
    for path in ("", "0"):
        firefox.click_when_enabled(f".story[data-path='{path}'] .choice")
    assert firefox.get_text(".the-end") == "✨ The End ✨"
    firefox.click_when_enabled("[data-action=show_full_story]")
    assert "Zoë" in firefox.get_text("article section")
    firefox.send_command("Back")
    assert firefox.get_text("#progress") == "Moment 3 of 3"
