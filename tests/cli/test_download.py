import subprocess
import sys

import pytest

from storyforge.cli.download import run_download
from storyforge.cli.prefetch import prefetch_models
from storyforge.config import read_settings
from storyforge.models.registry import MODEL_REGISTRY
from storyforge.models.store import find_model, get_model_state
from tests.conftest import ROOT
from tests.models.fake_hub import WEIGHTS_SOURCE, hub, small_registry, store_model

__all__ = ["hub", "small_registry"]
pytestmark = pytest.mark.usefixtures("small_registry")


def test_run_download_installs_preferred_model_and_encoder_once(hub, catalog, capsys):
    store_model(hub, MODEL_REGISTRY["smollm2"])

    run_download(catalog, read_settings())

    output = capsys.readouterr()
    assert "Fetching" in output.err
    assert "needs no internet" in output.out
    assert find_model(MODEL_REGISTRY["smollm3"], hub.models_directory)
    assert find_model(WEIGHTS_SOURCE, hub.models_directory)
    hub.requests.clear()
    run_download(catalog, read_settings())
    assert (hub.requests, capsys.readouterr().err) == ([], "")


def test_prefetch_models_downloads_named_model_without_converting(hub):
    prefetch_models(["tell", "--model", "qwen3-4b"])

    assert get_model_state(MODEL_REGISTRY["qwen3-4b"], hub.models_directory) == "ready"
    assert get_model_state(WEIGHTS_SOURCE, hub.models_directory) == "partial"


def test_prefetch_models_skips_command_without_model(hub):
    prefetch_models(["locale", "check", "en"])

    assert hub.requests == []


def test_prefetch_models_prints_download_error(hub, capsys):
    hub.stop_listening()

    prefetch_models([])

    assert "Connect to the internet once" in capsys.readouterr().err


def test_prefetch_needs_no_llama_cpp_and_logs_unexpected_error_to_standard_output():
    script = (
        "import sys; sys.modules['llama_cpp'] = None;"
        "import storyforge.cli.prefetch as prefetch, storyforge.models.installation;"
        "prefetch.prefetch_models = lambda argv: 1 / 0; prefetch.main([])"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True)

    assert (result.returncode, result.stderr) == (0, b"")
    assert b"prefetching models: ZeroDivisionError" in result.stdout
