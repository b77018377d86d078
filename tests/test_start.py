"""start.py in a temporary checkout. pip and venv are replaced by fakes that record their calls."""

import ast
import contextlib
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions
from types import ModuleType, SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.conftest import ROOT
from tests.plugins.support import wait_until

COPIED_FILES = ("start.py", "requirements.txt", "pyproject.toml", "locales/en/messages.po")
SITE_PACKAGES = "lib/python3/site-packages"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fake .venv is POSIX's")


def write_venv(directory, version):
    shutil.rmtree(directory, ignore_errors=True)
    (directory / SITE_PACKAGES / "pip").mkdir(parents=True)
    (directory / "bin").mkdir()
    (directory / "bin" / "python").symlink_to(sys.executable)
    (directory / "pyvenv.cfg").write_text(f"version = {version[0]}.{version[1]}.0\n")


def import_start(checkout):
    """Return the checkout's start.py as a module, whose `calls` lists the set-up steps it ran."""
    start = ModuleType("start")
    start.__file__, start.calls = str(checkout / "start.py"), []
    exec((checkout / "start.py").read_text(encoding="utf-8"), vars(start))

    def create_venv():
        start.calls.append("create venv")
        write_venv(start.VENV, sys.version_info)

    @contextlib.contextmanager
    def prefetch_models(_):
        start.calls.append("start download")
        yield
        start.calls.append("stop download")

    start.prefetch_real_models = start.prefetch_models
    start.create_venv, start.prefetch_models = create_venv, prefetch_models
    start.run_real_command = start.run_logged
    start.run_logged = lambda *command: start.calls.append(command[len(start.PIP_INSTALL) :])
    return start


@pytest.fixture
def start(tmp_path, monkeypatch):
    checkout = tmp_path / "checkout"
    for name in ("locales/en", "plugins/narrator", "plugins/exporter"):
        (checkout / name).mkdir(parents=True)
    for name in COPIED_FILES:
        shutil.copy(ROOT / name, checkout / name)
    for directory in checkout.glob("plugins/*"):
        manifest = f'[project]\ndependencies = ["{directory.name}-dependency"]'
        (directory / "pyproject.toml").write_text(manifest)
    monkeypatch.setenv("CXX", "true")
    monkeypatch.setenv("CMAKE_ARGS", "")
    return import_start(checkout)


def test_start_parses_with_python_3_8_grammar():
    module = ast.parse((ROOT / "start.py").read_bytes(), feature_version=(3, 8))

    # Without this import, Python 3.8 fails on annotations such as `list[str]`.
    assert ast.unparse(module.body[1]) == "from __future__ import annotations"


def test_start_names_required_version_on_old_python(monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 8, 10))

    with pytest.raises(SystemExit, match=r"needs Python 3\.15"):
        runpy.run_path(str(ROOT / "start.py"), run_name="__main__")


def test_ensure_project_downloads_during_engine_build(start, capsys):
    start.ensure_project([])

    create_venv, libraries, start_download, engine, project, stop_download = start.calls
    assert create_venv == "create venv"
    assert (start_download, stop_download) == ("start download", "stop download")
    assert "gradio" in str(libraries)
    assert "llama" not in str(libraries)
    assert "llama-cpp-python" in engine[-1]
    assert project == ("--editable", str(start.ROOT))
    assert "Step 2 of 3" in capsys.readouterr().err


def test_ensure_project_rebuilds_venv_of_older_python_and_restores_plugins(start):
    write_venv(start.VENV, (3, 12))
    start.get_marker_path("project").touch()
    (start.VENV / SITE_PACKAGES / "storyforge_narrator-1.0.dist-info").mkdir()

    start.ensure_project([])

    assert start.calls[0] == "create venv"
    assert (str(start.ROOT / "plugins" / "narrator"),) in start.calls
    assert "exporter" not in str(start.calls)


def test_ensure_project_restores_plugins_after_interrupted_rebuild(start):
    def fail_command(*command):
        raise subprocess.CalledProcessError(1, command, "no route")

    write_venv(start.VENV, (3, 12))
    (start.VENV / SITE_PACKAGES / "storyforge_narrator-1.0.dist-info").mkdir()
    start.run_logged = fail_command
    with pytest.raises(SystemExit, match=r"did not finish.*setup\.log"):
        start.main([])

    start = import_start(start.ROOT)
    start.ensure_project([])

    assert (str(start.ROOT / "plugins" / "narrator"),) in start.calls


def test_ensure_project_installs_nothing_after_checkout_moves(start, tmp_path):
    start.ensure_project([])
    pth_name = f"{SITE_PACKAGES}/_editable_impl_storyforge.pth"
    (start.VENV / pth_name).write_text(str(start.ROOT))

    moved = import_start(start.ROOT.rename(tmp_path / "Histórias {novas}"))
    moved.ensure_project([])

    assert moved.calls == []
    assert (moved.VENV / pth_name).read_text(encoding="utf-8") == str(moved.ROOT)


@pytest.mark.parametrize("name", ["requirements.txt", "plugins/narrator/pyproject.toml"])
def test_ensure_project_reinstalls_into_same_venv_when_dependencies_change(start, name):
    start.ensure_project([])
    start.calls.clear()
    with (start.ROOT / name).open("a") as file:
        file.write("\n# changed\n")

    start.ensure_project([])

    assert ("--editable", str(start.ROOT)) in start.calls
    assert "create venv" not in start.calls


def test_ensure_project_reinstalls_when_dependencies_change_back(start):
    path = start.ROOT / "requirements.txt"
    original = path.read_bytes()
    for content in (original, original + b"six\n", original):
        path.write_bytes(content)
        start.ensure_project([])

    assert start.calls.count(("--editable", str(start.ROOT))) == 3


def test_prefetch_models_writes_standard_output_to_log(start, tmp_path, capfd):
    start.VENV.mkdir()
    start.PYTHON = tmp_path / "python"
    start.PYTHON.write_text('#!/bin/sh\necho "$@"\nexec sleep 60\n')
    start.PYTHON.chmod(0o700)

    with start.prefetch_real_models(["tell"]):
        wait_until(start.DOWNLOAD_LOG_PATH.read_text)

    assert start.DOWNLOAD_LOG_PATH.read_text() == "-P -m storyforge.cli.prefetch tell\n"
    assert capfd.readouterr().out == ""


def test_ensure_project_names_all_missing_prerequisites_before_any_step(start, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1))
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    start.get_total_memory, start.WHEEL_PLATFORMS = lambda: 2**31, ()

    with pytest.raises(SystemExit, match=r"(?s)Free up 2 GB.*has 2\.0 GB.*compiler.*python3-venv"):
        start.ensure_project([])

    assert start.calls == []


@pytest.mark.parametrize(
    ("output", "expected"),
    [("Collecting [1/2]", None), ("  [1/200] a\n  [50/200] b\n", 25), ("[  4%] Building", 4)],
)
def test_parse_build_percent_reads_ninja_and_make(start, output, expected):
    assert start.parse_build_percent(output) == expected


def test_run_logged_prints_progress_and_raises_with_output(start):
    # The child process exits only after start.py has printed its percentage.
    release_path = start.ROOT / "release"
    start.print_status = lambda text: text.endswith(" 50%") and release_path.touch()
    start.PROGRESS_INTERVAL_SECONDS = 0.01
    start.VENV.mkdir()
    script = "echo [1/2]; for i in $(seq 1000); do [ -e release ] || sleep 0.01; done; exit 3"

    with pytest.raises(subprocess.CalledProcessError) as caught:
        start.run_real_command("sh", "-c", script)

    assert (caught.value.output, release_path.exists()) == ("[1/2]\n", True)


def test_main_with_fast_runs_checks_and_deselects_slow_tests(start, monkeypatch):
    commands = []
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command[1:]) or 0)

    assert start.main(["test", "--fast"]) == 0

    assert ["-m", "mypy"] in commands
    assert commands[-1] == ["-m", "pytest", "-m", "not real_model and not browser"]
    assert {"pytest", "narrator-dependency"} <= set(start.calls[-1])


def test_main_returns_status_of_first_failed_check(start, monkeypatch):
    monkeypatch.setattr(subprocess, "call", lambda command, **_: 2 if "mypy" in command else 0)

    assert start.main(["test", "--fast"]) == 2


def test_requirements_list_every_directly_imported_library(start):
    imported = set()
    for path in ROOT.glob("storyforge/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    distributions = packages_distributions()
    expected = {
        canonicalize_name(distributions[module][0])
        for module in imported - sys.stdlib_module_names - {"storyforge"}
    }

    libraries, engine = start.read_requirements()

    assert expected <= {canonicalize_name(Requirement(line).name) for line in libraries + engine}
