"""Installed into a clean environment outside the checkout, with each plug-in."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.harness import run_server
from tests.conftest import ROOT
from tests.web.browser.plugin_checks import check_bundled_plugins, check_example_plugin

pytestmark = [pytest.mark.browser, pytest.mark.real_model, pytest.mark.usefixtures("real_model")]

# The voice has a low priority, and shares the CPU with the story model and the browser.
REAL_VOICE_TIMEOUT_MS = 180_000


@pytest.fixture(scope="module")
def bin_directory(tmp_path_factory):
    venv_directory = tmp_path_factory.mktemp("installed")
    subprocess.check_call([sys.executable, "-m", "build", "--outdir", venv_directory, ROOT])
    subprocess.check_call([sys.executable, "-m", "venv", venv_directory])
    subprocess.check_call(
        [venv_directory / "bin" / "pip", "install", "--quiet", *venv_directory.glob("*.whl")]
    )
    return venv_directory / "bin"


def can_tell_story(bin_directory):
    command = [bin_directory / "storyforge", "tell", "--moments", "3", "--choices", "2", "--json"]
    return len(json.loads(subprocess.check_output(command, cwd=bin_directory))["pages"]) == 3


@pytest.fixture
def example_plugin(bin_directory):
    subprocess.check_call([bin_directory / "pip", "install", "--quiet", ROOT / "docs" / "plugin"])
    yield
    subprocess.check_call([bin_directory / "pip", "uninstall", "--yes", "storyforge-toybox"])


@pytest.fixture
def bundled_plugins(bin_directory):
    command = [bin_directory / "storyforge", "plugins"]
    subprocess.check_call([*command, "install", "all"], cwd=bin_directory)
    yield
    subprocess.check_call([*command, "uninstall", "all"], cwd=bin_directory)


@pytest.mark.usefixtures("example_plugin")
def test_wheel_serves_styles_and_all_three_hooks(bin_directory, visit, saves):
    assert can_tell_story(bin_directory)
    with run_server([bin_directory / "storyforge"], cwd=bin_directory) as (_, url):
        page = visit(url)
        expect(page.locator(".theme-card").first).to_have_css("border-radius", "24px")
        check_example_plugin(page)
    assert {path.suffix for path in saves.glob("*/*/[!.]*")} == {".svg", ".wav", ".txt"}


@pytest.mark.usefixtures("bundled_plugins")
def test_bundled_plugins_work_with_real_model_and_voice(bin_directory, visit):
    with run_server([bin_directory / "storyforge"], cwd=bin_directory) as (_, url):
        page = visit(url)
        page.set_default_timeout(REAL_VOICE_TIMEOUT_MS)
        expect(page.locator("#plugins li strong")).to_have_text(["Added"] * 3)
        check_bundled_plugins(page)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_git_url_install_tells_story(bin_directory):
    arguments = ["install", "--quiet", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}"]
    subprocess.check_call([bin_directory / "pip", *arguments])
    assert can_tell_story(bin_directory)
