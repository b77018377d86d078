import platform
import sys
from pathlib import Path

import pytest

from storyforge.cli import doctor
from storyforge.cli.download import run_download
from storyforge.config import read_settings
from storyforge.models.registry import MODEL_REGISTRY
from tests.models.fake_hub import (
    WEIGHTS_SOURCE,
    hub,
    set_total_memory,
    small_registry,
    store_model,
)

__all__ = ["hub", "small_registry"]


@pytest.fixture
def run_doctor(hub, small_registry, catalog, capsys, monkeypatch):
    """Return a function that gives the exit status and the report, with the models installed."""
    monkeypatch.setattr(doctor, "ENCODER_SOURCE", WEIGHTS_SOURCE)
    run_download(catalog, read_settings())
    hub.requests.clear()

    def capture_report():
        capsys.readouterr()
        return doctor.run_doctor(catalog, read_settings()), capsys.readouterr().out

    return capture_report


def test_run_doctor_reports_ready_without_request_or_write(run_doctor, hub, saves):
    exit_status, report = run_doctor()

    assert (exit_status, hub.requests, saves.exists()) == (0, [], False)
    for expected in (
        f"Python {platform.python_version()}",
        "llama-cpp-python 0.3",
        "of 8.0 GB",
        "smollm3      ready (in use)",
        "smollm2      not downloaded",
        "encoder      ready",
        "narrator",
        "needs no internet",
    ):
        assert expected in report


def test_run_doctor_hides_home_directory_name(run_doctor, saves, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: saves.parent)

    _, report = run_doctor()

    assert f"Saves: {Path('~', saves.name)}" in report
    assert str(saves.parent) not in report


@pytest.mark.parametrize("name", ["smollm3", "encoder"])
def test_run_doctor_fails_on_corrupt_model(run_doctor, hub, name):
    store_model(hub, MODEL_REGISTRY.get(name, WEIGHTS_SOURCE), b"GGUF")

    exit_status, report = run_doctor()

    assert exit_status == 1
    assert f"{name}      damaged" in report
    assert "storyforge download" in report


def test_run_doctor_lists_every_failed_check(run_doctor, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("STORYFORGE_SAVES", str(tmp_path / "file" / "saves"))
    monkeypatch.setenv("STORYFORGE_MODEL", "smollm3")
    monkeypatch.setitem(sys.modules, "llama_cpp", None)
    set_total_memory(monkeypatch, 100)

    exit_status, report = run_doctor()

    assert exit_status == 1
    for expected in ("engine could not start", "not enough free memory", "cannot be saved"):
        assert expected in report


def test_run_doctor_prints_whole_report_with_invalid_model_setting(run_doctor, monkeypatch):
    monkeypatch.setenv("MODEL_FILE", "absent.gguf")

    exit_status, report = run_doctor()

    assert (exit_status, report.count("no readable model file")) == (1, 1)
    assert "smollm3      ready\n" in report
