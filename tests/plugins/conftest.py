import pytest

from storyforge.events import ChangeNotifier
from storyforge.plugins import registry
from storyforge.plugins.runner import PluginRunner
from tests.plugins.support import create_story


@pytest.fixture
def story():
    return create_story()


@pytest.fixture
def runner(catalog, saves):
    with PluginRunner(ChangeNotifier(), catalog, saves) as runner:
        yield runner


@pytest.fixture
def entry_points(monkeypatch):
    """The installed plug-ins: a list that starts empty, whatever the environment has."""
    installed = []
    monkeypatch.setattr(registry, "list_entry_points", installed.copy)
    return installed
