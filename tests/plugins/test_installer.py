import threading
from types import SimpleNamespace

import pytest

from storyforge.errors import InputError, PluginError
from storyforge.hooks import hookimpl
from storyforge.plugins.installer import PluginInstaller
from tests.plugins.support import create_entry_point, create_speech, wait_until


def create_installer(runner, install_plugin, is_space=False):
    packages = SimpleNamespace(install_plugin=install_plugin, close=lambda: None)
    return PluginInstaller(runner, is_space=is_space, packages=packages)


def test_start_install_reports_progress_then_activates_plugin(runner, entry_points):
    release, calls = threading.Event(), []
    plugin = type("Plugin", (), {"speak": hookimpl(create_speech)})

    def install_plugin(name, report_progress):
        calls.append(name)
        report_progress(0.5)
        release.wait(20)
        entry_points.append(create_entry_point(name, lambda: plugin))

    with create_installer(runner, install_plugin) as installer:
        installer.start_install("narrator")
        installer.start_install("narrator")
        wait_until(lambda: installer.list_plugins()[0].progress == 0.5)
        release.set()
        wait_until(lambda: installer.list_plugins()[0].progress is None)

        assert [status.is_installed for status in installer.list_plugins()] == [True, False, False]
    assert runner.has_hook("speak")
    assert calls == ["narrator"]


def test_start_install_keeps_error(runner, entry_points):
    error = PluginError("plugin-install", name="narrator", why="offline")

    def install_plugin(name, report_progress):
        raise error

    with create_installer(runner, install_plugin) as installer:
        installer.start_install("narrator")
        wait_until(lambda: installer.list_plugins()[0].progress is None)

        assert installer.list_plugins()[0].error is error


def test_start_install_is_refused_on_space(runner):
    with create_installer(runner, pytest.fail, is_space=True) as installer:
        assert installer.list_plugins() == []
        with pytest.raises(InputError):
            installer.start_install("narrator")
