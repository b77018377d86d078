import threading

import pytest

from storyforge.config import read_settings
from storyforge.models import upgrade as upgrade_module
from storyforge.models.registry import GIBIBYTE, MODEL_REGISTRY
from storyforge.models.selection import select_model
from storyforge.models.store import get_model_state
from storyforge.models.upgrade import ModelUpgrade
from tests.models.fake_hub import CONTENT, set_total_memory, store_model


@pytest.fixture(autouse=True)
def smollm2_path(hub, small_registry):
    return store_model(hub, MODEL_REGISTRY["smollm2"])


def join_download_threads():
    for thread in threading.enumerate():
        if thread.name == "model-upgrade":
            thread.join(30)


def test_model_upgrade_installs_preferred_model_after_retry(hub, smollm2_path):
    hub.queued_statuses["HEAD"].append(403)
    states = []
    with ModelUpgrade(read_settings(), lambda: states.append(upgrade.is_complete)) as upgrade:
        assert (upgrade.is_offered, upgrade.download_bytes) == (True, len(CONTENT))
        assert hub.requests == []
        upgrade.start()
        join_download_threads()
        assert (upgrade.error.key, upgrade.is_offered) == ("hub-denied", True)

        upgrade.start()
        upgrade.start()
        join_download_threads()

    assert (upgrade.error, upgrade.is_offered, states[-1], hub.offsets) == (None, False, True, [0])
    assert select_model(read_settings()) == MODEL_REGISTRY["smollm3"]
    assert smollm2_path.exists()


def test_model_upgrade_close_cancels_download(hub, monkeypatch):
    monkeypatch.setattr(upgrade_module, "CLOSE_TIMEOUT_SECONDS", 0)
    release = threading.Event()
    hub.before_response = release.wait
    with ModelUpgrade(read_settings()) as upgrade:
        upgrade.start()
    release.set()
    join_download_threads()

    assert (upgrade.is_running, upgrade.error) == (False, None)
    assert get_model_state(MODEL_REGISTRY["smollm3"], hub.models_directory) == "missing"


@pytest.mark.parametrize("variable", ["STORYFORGE_MODEL", "SPACE_ID"])
def test_model_upgrade_is_not_offered_for_explicit_model_or_space(monkeypatch, variable):
    monkeypatch.setenv(variable, "smollm2")

    assert not ModelUpgrade(read_settings()).is_offered


def test_model_upgrade_is_not_offered_with_low_memory(monkeypatch):
    set_total_memory(monkeypatch, 4 * GIBIBYTE)

    assert not ModelUpgrade(read_settings()).is_offered
