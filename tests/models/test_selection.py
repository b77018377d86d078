import pytest

from storyforge.config import read_settings
from storyforge.errors import StoryForgeError
from storyforge.models.registry import GIBIBYTE, MODEL_REGISTRY, HubFile
from storyforge.models.selection import select_model, select_preferred_model
from tests.models.fake_hub import CONTENT, set_total_memory, store_model


@pytest.mark.parametrize(
    ("gibibytes", "stored_names", "expected_name", "expected_preferred_name"),
    [
        (8, [], "smollm3", "smollm3"),
        (5.6, [], "smollm3", "smollm3"),  # what a nominal 6 GB machine reports
        (5, [], "smollm2", "smollm2"),
        (8, ["smollm2"], "smollm2", "smollm3"),
        (8, ["smollm2", "smollm3"], "smollm3", "smollm3"),
        (4, ["smollm2", "smollm3"], "smollm2", "smollm2"),
    ],
)
def test_select_model_default_depends_on_memory_and_store(
    hub,
    small_registry,
    monkeypatch,
    gibibytes,
    stored_names,
    expected_name,
    expected_preferred_name,
):
    set_total_memory(monkeypatch, gibibytes * GIBIBYTE)
    for name in stored_names:
        store_model(hub, MODEL_REGISTRY[name])

    assert select_model(read_settings()) == MODEL_REGISTRY[expected_name]
    assert select_preferred_model(read_settings()) == MODEL_REGISTRY[expected_preferred_name]


def test_select_model_skips_corrupt_model_when_another_is_stored(hub, small_registry):
    store_model(hub, MODEL_REGISTRY["smollm3"], CONTENT[:100])
    store_model(hub, MODEL_REGISTRY["smollm2"])

    assert select_model(read_settings()) == MODEL_REGISTRY["smollm2"]


def test_select_model_obeys_name_despite_memory_and_store(hub, monkeypatch):
    set_total_memory(monkeypatch, 4 * GIBIBYTE)
    store_model(hub, MODEL_REGISTRY["smollm2"])

    assert select_model(read_settings("SmolLM3")) == MODEL_REGISTRY["smollm3"]


def test_select_model_resolves_repository_to_pinned_or_custom_source(monkeypatch):
    expected = MODEL_REGISTRY["qwen3-4b"]
    monkeypatch.setenv("MODEL_REPO", expected.gguf.repo)
    assert select_model(read_settings()) == expected

    monkeypatch.setenv("MODEL_FILE", "other.gguf")
    assert select_model(read_settings()).gguf == HubFile(expected.gguf.repo, "other.gguf")


def test_select_model_returns_local_gguf_path(tmp_path, monkeypatch):
    (path := tmp_path / "local.gguf").write_bytes(CONTENT)
    monkeypatch.setenv("MODEL_FILE", str(path))

    assert select_model(read_settings()) == path


@pytest.mark.parametrize(
    ("variable", "value", "expected_key"),
    [
        ("STORYFORGE_MODEL", "unknown", "model-unknown"),
        ("MODEL_REPO", "test/model", "model-file-needed"),
        ("MODEL_FILE", "absent.gguf", "model-missing"),
        ("MODEL_FILE", "~no-such-user/absent.gguf", "model-missing"),
        ("MODEL_FILE", __file__, "model-not-gguf"),
    ],
)
def test_select_model_rejects_invalid_setting(monkeypatch, variable, value, expected_key):
    monkeypatch.setenv(variable, value)

    with pytest.raises(StoryForgeError, match=expected_key):
        select_model(read_settings())
