import errno
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import gguf
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyforge.errors import ModelError
from storyforge.models.layout import get_model_path, get_partial_directory
from storyforge.models.registry import HubFile, ModelSource
from storyforge.models.store import ensure_model, ensure_models, find_model, get_model_state
from tests.conftest import ROOT
from tests.models.fake_hub import CONTENT, GGUF_SOURCE, WEIGHTS_SOURCE, store_model

UNPINNED_SOURCE = ModelSource(HubFile("test/model", "model.gguf"))
CONVERTIBLE_SOURCE = replace(WEIGHTS_SOURCE, gguf=GGUF_SOURCE.gguf)
ALTERED_CONTENT = CONTENT[:-1] + b"!"
NINETY_PERCENT = len(CONTENT) * 9 // 10


def install_model(hub, source=GGUF_SOURCE):
    return ensure_model(source, hub.models_directory, lambda _: None)


def count_stored_bytes(hub):
    return sum(path.stat().st_size for path in hub.models_directory.rglob("*") if path.is_file())


def write_partial_file(hub, content):
    directory = get_partial_directory(get_model_path(GGUF_SOURCE, hub.models_directory))
    directory.mkdir(parents=True)
    (directory / "download.gguf").write_bytes(content)


@pytest.fixture
def gguf_content(tmp_path):
    writer = gguf.GGUFWriter(tmp_path / "small.gguf", "llama")
    writer.add_tensor("weight", np.ones((8, 32), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return (tmp_path / "small.gguf").read_bytes()


@pytest.mark.parametrize("source", [GGUF_SOURCE, UNPINNED_SOURCE], ids=["pinned", "unpinned"])
def test_ensure_model_makes_no_request_once_stored_even_if_touched(hub, source):
    path = install_model(hub, source)
    hub.requests.clear()

    install_model(hub, source)
    os.utime(path, (1, 1))

    assert (install_model(hub, source).read_bytes(), hub.requests) == (CONTENT, [])


@pytest.mark.parametrize("source", [GGUF_SOURCE, UNPINNED_SOURCE], ids=["pinned", "unpinned"])
@pytest.mark.parametrize("content", [CONTENT[:1000], ALTERED_CONTENT], ids=["truncated", "altered"])
def test_ensure_model_redownloads_on_checksum_mismatch(hub, source, content):
    path = install_model(hub, source)
    path.write_bytes(content)
    os.utime(path, (1, 1))

    assert install_model(hub, source).read_bytes() == CONTENT


@pytest.mark.parametrize("marker", [None, b"", b"\xff garbage"])
def test_ensure_model_verifies_published_file_offline_without_marker(hub, marker):
    path = store_model(hub, GGUF_SOURCE)
    if marker is not None:
        path.with_suffix(".gguf.checked").write_bytes(marker)

    assert (install_model(hub), hub.requests) == (path, [])


@pytest.mark.parametrize("source", [CONVERTIBLE_SOURCE, WEIGHTS_SOURCE, UNPINNED_SOURCE])
def test_ensure_model_accepts_complete_unhashed_gguf_without_marker(hub, gguf_content, source):
    path = store_model(hub, source, gguf_content)

    assert (install_model(hub, source), hub.requests) == (path, [])


@pytest.mark.parametrize("length", [0, 3, 30, 100, -1])
def test_find_model_rejects_truncated_gguf_without_marker(hub, gguf_content, length):
    store_model(hub, WEIGHTS_SOURCE, gguf_content[:length])

    assert find_model(WEIGHTS_SOURCE, hub.models_directory) is None


def test_find_model_requires_pinned_hash_at_published_size(hub, gguf_content):
    source = replace(WEIGHTS_SOURCE, gguf=replace(GGUF_SOURCE.gguf, size=len(gguf_content)))
    store_model(hub, source, gguf_content)

    assert find_model(source, hub.models_directory) is None


def test_ensure_model_keeps_existing_file_when_download_fails(hub):
    path = store_model(hub, GGUF_SOURCE, ALTERED_CONTENT)
    hub.stop_listening()

    with pytest.raises(ModelError, match="no-network"):
        install_model(hub)

    assert path.read_bytes() == ALTERED_CONTENT


@pytest.mark.parametrize("source", [GGUF_SOURCE, UNPINNED_SOURCE], ids=["pinned", "unpinned"])
@pytest.mark.parametrize("content", [ALTERED_CONTENT, CONTENT * 2], ids=["altered", "oversized"])
def test_ensure_model_discards_download_corrupted_in_transit(hub, source, content):
    hub.content = content

    with pytest.raises(ModelError, match="download-broken"):
        install_model(hub, source)

    assert count_stored_bytes(hub) == 0


def test_ensure_model_resumes_after_any_sequence_of_disconnects(hub):
    @settings(max_examples=8)
    @given(st.lists(st.integers(1, len(CONTENT) // 7), min_size=1, max_size=6))
    def assert_resumes(byte_limits):
        shutil.rmtree(hub.models_directory, ignore_errors=True)
        hub.offsets.clear()
        hub.queued_byte_limits.extend(byte_limits)

        assert install_model(hub).read_bytes() == CONTENT
        assert hub.offsets == [0, *np.cumsum(byte_limits)]

    assert_resumes()


def test_ensure_model_resumes_in_next_call_after_retries_run_out(hub):
    hub.queued_byte_limits.extend([NINETY_PERCENT, 0, 0])
    with pytest.raises(ModelError, match="download-broken"):
        install_model(hub)
    assert get_model_state(GGUF_SOURCE, hub.models_directory) == "partial"
    hub.offsets.clear()
    reports = []

    path = ensure_model(GGUF_SOURCE, hub.models_directory, reports.append)

    assert (path.read_bytes(), hub.offsets) == (CONTENT, [NINETY_PERCENT])
    assert reports[0].done == NINETY_PERCENT


def test_ensure_model_resumes_after_process_is_killed(hub):
    script = """
import sys
from pathlib import Path
from storyforge.models import progress, registry, store

def pause_after_first_bytes(report):
    if report.done:
        print(flush=True)
        sys.stdin.read()

progress.REPORT_INTERVAL_SECONDS = 0
source = registry.ModelSource(registry.HubFile("test/model", "model.gguf"))
store.ensure_model(source, Path(sys.argv[1]), pause_after_first_bytes)
"""
    hub.queued_byte_limits.append(NINETY_PERCENT)
    environment = os.environ | {"HF_ENDPOINT": hub.url, "no_proxy": "*", "HF_HUB_OFFLINE": "0"}
    command = [sys.executable, "-c", script, hub.models_directory]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, env=environment, **pipes) as process:
        assert process.stdout.readline()
        process.kill()
    assert not get_model_path(UNPINNED_SOURCE, hub.models_directory).exists()
    kept_bytes = count_stored_bytes(hub)

    assert install_model(hub, UNPINNED_SOURCE).read_bytes() == CONTENT
    assert hub.offsets == [0, kept_bytes]
    assert kept_bytes > 0
    assert len(CONTENT) <= count_stored_bytes(hub) < len(CONTENT) + 1000


@pytest.mark.parametrize(
    ("partial_content", "expected_offsets"),
    [(b"corrupt", [7, 0]), (CONTENT + b"!", [0]), (CONTENT, [])],
    ids=["corrupt", "oversized", "complete"],
)
def test_ensure_model_verifies_partial_file_of_earlier_run(hub, partial_content, expected_offsets):
    write_partial_file(hub, partial_content)

    assert (install_model(hub).read_bytes(), hub.offsets) == (CONTENT, expected_offsets)


def test_ensure_models_reports_one_rising_total_when_server_ignores_ranges(hub):
    hub.supports_ranges = False
    hub.queued_byte_limits.append(NINETY_PERCENT)
    reports = []

    ensure_models([GGUF_SOURCE, WEIGHTS_SOURCE], hub.models_directory, reports.append)

    byte_counts = [report.done for report in reports]
    assert byte_counts == sorted(byte_counts)
    assert {report.total for report in reports} == {byte_counts[-1]} == {3 * len(CONTENT)}
    assert reports[-1].stage == "building"
    assert find_model(GGUF_SOURCE, hub.models_directory).read_bytes() == CONTENT


def test_ensure_model_uses_plain_http_when_hub_offers_xet(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_XET", False)
    hub.denied_suffixes = ("/xet",)

    assert install_model(hub).read_bytes() == CONTENT
    assert all("/resolve/" in path for _, path in hub.requests)


def test_ensure_model_converts_weights_when_gguf_is_denied(hub):
    hub.denied_suffixes = (".gguf",)

    assert install_model(hub, CONVERTIBLE_SOURCE).read_bytes() == CONTENT * 2
    assert count_stored_bytes(hub) < 2 * len(CONTENT) + 1000


def test_ensure_model_does_not_download_weights_when_hub_is_down(hub):
    hub.queued_statuses["HEAD"].extend([503] * 3)

    with pytest.raises(ModelError, match="hub-unavailable"):
        install_model(hub, CONVERTIBLE_SOURCE)


def test_ensure_models_with_download_only_leaves_conversion_to_next_call(hub):
    ensure_models([WEIGHTS_SOURCE], hub.models_directory, lambda _: None, download_only=True)
    assert get_model_state(WEIGHTS_SOURCE, hub.models_directory) == "partial"
    hub.offsets.clear()

    assert (install_model(hub, WEIGHTS_SOURCE).read_bytes(), hub.offsets) == (CONTENT * 2, [])


def test_ensure_model_reports_disk_short_before_any_transfer(hub, tmp_path):
    hub.declared_size = shutil.disk_usage(tmp_path).free * 2

    with pytest.raises(ModelError, match="disk-short"):
        install_model(hub)

    assert hub.offsets == []


@pytest.mark.parametrize(
    ("failure", "expected_key"),
    [
        (OSError(errno.ENOSPC, "full"), "disk-short"),
        (PermissionError(), "model-folder"),
        (ImportError(), "engine-missing"),
    ],
)
def test_ensure_model_keeps_weights_when_conversion_fails(hub, failure, expected_key):
    def raise_failure(*_):
        raise failure

    with pytest.raises(ModelError, match=expected_key):
        install_model(hub, replace(WEIGHTS_SOURCE, convert=raise_failure))

    assert count_stored_bytes(hub) == 2 * len(CONTENT)


def test_ensure_model_reports_full_disk_when_conversion_error_has_no_errno(hub, monkeypatch):
    def fill_disk(*_):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        raise OSError("4096 requested and 0 written")

    with pytest.raises(ModelError, match="disk-short"):
        install_model(hub, replace(WEIGHTS_SOURCE, convert=fill_disk))


def test_ensure_model_downloads_once_for_concurrent_callers(hub):
    barrier = threading.Barrier(2)

    def install_after_barrier(_):
        barrier.wait()
        return install_model(hub).read_bytes()

    with ThreadPoolExecutor() as executor:
        assert list(executor.map(install_after_barrier, range(2))) == [CONTENT] * 2
    assert hub.offsets == [0]
