import sys

import pytest

from storyforge.config import read_settings
from storyforge.errors import ModelError
from storyforge.inference.loader import ensure_language_model, load_language_model, require_memory
from storyforge.models.registry import GIBIBYTE, MODEL_REGISTRY
from storyforge.models.store import find_model
from tests.models.fake_hub import (
    CONTENT,
    WEIGHTS_SOURCE,
    hub,
    set_total_memory,
    small_registry,
    store_model,
)

__all__ = ["hub", "small_registry"]
pytestmark = pytest.mark.usefixtures("small_registry")


def test_ensure_language_model_downloads_encoder_under_same_total(hub):
    reports = []

    path = ensure_language_model(read_settings(), reports.append)

    assert path == find_model(MODEL_REGISTRY["smollm3"], hub.models_directory)
    assert find_model(WEIGHTS_SOURCE, hub.models_directory)
    assert {report.total for report in reports} == {3 * len(CONTENT)}


def test_ensure_language_model_uses_stored_smollm2_without_request(hub):
    expected = store_model(hub, MODEL_REGISTRY["smollm2"])

    assert (ensure_language_model(read_settings(), print), hub.requests) == (expected, [])


@pytest.mark.parametrize("is_stored", [True, False])
def test_load_language_model_reports_memory_short_before_any_request(hub, monkeypatch, is_stored):
    set_total_memory(monkeypatch, 100)
    if is_stored:
        store_model(hub, MODEL_REGISTRY["smollm2"])

    with pytest.raises(ModelError, match="memory-short"):
        load_language_model(read_settings(), lambda _: None)

    assert hub.requests == []


def test_require_memory_uses_kv_size_of_each_model(monkeypatch):
    set_total_memory(monkeypatch, 8 * GIBIBYTE)

    require_memory(MODEL_REGISTRY["smollm3"], GIBIBYTE, 32768)
    with pytest.raises(ModelError, match="memory-short"):
        require_memory(MODEL_REGISTRY["smollm2"], GIBIBYTE, 32768)


def test_load_language_model_reports_engine_that_fails_to_import(monkeypatch):
    monkeypatch.setitem(sys.modules, "storyforge.inference.llama_backend", None)

    with pytest.raises(ModelError, match="engine-missing"):
        load_language_model(read_settings(), lambda _: None)
