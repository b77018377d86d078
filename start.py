"""Sets up .venv if necessary and runs StoryForge. `start.py test [--fast]` runs the checks.

This file uses only the standard library and Python 3.8's syntax, so that an old interpreter can
print which version is required.
"""

from __future__ import annotations

import ast
import contextlib
import hashlib
import importlib.util
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts" if os.name == "nt" else "bin") / "python")
LOG_PATH = VENV / "setup.log"
DOWNLOAD_LOG_PATH = VENV / "download.log"
# Lists the bundled plug-ins to reinstall, so that an interrupted set-up does not lose them.
PENDING_PLUGINS_PATH = VENV / "pending-plugins"
PIP_INSTALL = (PYTHON, "-m", "pip", "install", "--disable-pip-version-check")

MIN_PYTHON_VERSION = (3, 14)
# For .venv and the build. The downloader checks the space for models before it starts.
MIN_DISK_BYTES = 2_000_000_000
# A nominal 3 GB, less what firmware and the kernel reserve.
MIN_MEMORY_BYTES = 2_700_000_000
PROGRESS_INTERVAL_SECONDS = 10
LOG_TAIL_LINE_COUNT = 10
EXIT_INTERRUPTED = 130

ENGINE_PACKAGE = "llama-cpp-python"
# requirements.txt names a prebuilt wheel for these.
WHEEL_PLATFORMS = (("win32", "AMD64"), ("darwin", "arm64"))
# Omits the vision code, which shortens the build, and the AMX kernels, which crash under GCC.
CMAKE_ARGS = "-DLLAVA_BUILD=OFF -DCMAKE_C_FLAGS=-U__AMX_INT8__ -DCMAKE_CXX_FLAGS=-U__AMX_INT8__"

# The scripts in .venv hold absolute paths, so they would fail in a checkout that has moved.
STATIC_CHECKS = (
    ("-m", "ruff", "check", "."),
    ("-m", "ruff", "format", "--check", "."),
    ("-m", "mypy"),
    ("-c", "from importlinter.cli import lint_imports_command; lint_imports_command()"),
)
FAST_TEST_SELECTION = ("-m", "not real_model and not browser")
APT_PACKAGES_BY_PROGRAM = {
    "chromium": ("chromium", "fonts-noto-color-emoji"),
    "epubcheck": ("epubcheck",),
    "firefox-esr": ("firefox-esr",),
    "pdftotext": ("poppler-utils",),
}


def get_text(key: str, **details: object) -> str:
    catalog = (ROOT / "locales" / "en" / "messages.po").read_text(encoding="utf-8-sig")
    [quoted] = re.findall(f'msgctxt "start.{key}"\nmsgid (.*?)msgstr', catalog, re.DOTALL)
    return str(ast.literal_eval(f"({quoted})")).format(**details)


def print_status(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def find_installed(pattern: str) -> list[Path]:
    """Return the entries of .venv's site-packages that match the glob `pattern`."""
    directory = "Lib/site-packages" if os.name == "nt" else "lib/python*/site-packages"
    return sorted(VENV.glob(f"{directory}/{pattern}"))


def is_venv_usable() -> bool:
    """Return False if .venv is missing, broken, or was created by an older Python."""
    configuration_path = VENV / "pyvenv.cfg"
    if not (configuration_path.is_file() and shutil.which(PYTHON) and find_installed("pip")):
        return False
    configuration = configuration_path.read_text(encoding="utf-8", errors="replace")
    version = re.search(r"^version\w* = (\d+)\.(\d+)", configuration, re.MULTILINE)
    return version is not None and (int(version[1]), int(version[2])) >= sys.version_info[:2]


def list_plugin_manifests() -> list[Path]:
    return sorted(ROOT.glob("plugins/*/pyproject.toml"))


def get_marker_path(name: str) -> Path:
    """Return the file that marks `name` as installed for the present dependency lists."""
    manifests = [ROOT / "requirements.txt", ROOT / "pyproject.toml", *list_plugin_manifests()]
    fingerprint = hashlib.sha256(b"".join(path.read_bytes() for path in manifests))
    return VENV / f"{name}-{fingerprint.hexdigest()[:12]}"


def write_marker(name: str) -> None:
    """Delete older markers, which would skip set-up after a return to their dependency lists."""
    for path in VENV.glob(f"{name}-*"):
        path.unlink()
    get_marker_path(name).touch()


def update_editable_path() -> None:
    """Point the editable install at ROOT, which needs no network after the checkout has moved."""
    for path in find_installed("*_storyforge.pth"):
        if path.read_bytes().strip() != os.fsencode(ROOT):
            path.write_bytes(os.fsencode(ROOT))


def get_total_memory() -> int | None:
    """Return None on Windows, where the model loader's check is the only one."""
    if sys.platform == "win32":
        return None
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def is_compiler_missing() -> bool:
    # On Windows, CMake finds a compiler that is not on PATH.
    if os.name == "nt" or (sys.platform, platform.machine()) in WHEEL_PLATFORMS:
        return False
    # macOS has a `c++` stub even without the compiler, so the program must be run.
    command = [*shlex.split(os.environ.get("CXX") or "c++"), "--version"]
    try:
        return subprocess.run(command, capture_output=True).returncode != 0
    except OSError:
        return True


def find_missing_prerequisites() -> list[str]:
    """Return a message for each thing that a new installation lacks."""
    messages = []
    if shutil.disk_usage(ROOT).free < MIN_DISK_BYTES:
        messages.append(get_text("disk", gigabytes=MIN_DISK_BYTES // 10**9, path=ROOT))
    total_memory = get_total_memory()
    if total_memory is not None and total_memory < MIN_MEMORY_BYTES:
        messages.append(get_text("memory", gigabytes=round(total_memory / 2**30, 1)))
    if is_compiler_missing():
        messages.append(get_text("compiler"))
    if importlib.util.find_spec("ensurepip") is None:
        messages.append(get_text("venv"))
    return messages


def parse_build_percent(output: str) -> int | None:
    """Return the last progress in `output`, from Ninja's `[12/340]` or Make's `[ 4%]`."""
    matches = re.findall(r"^\s*\[ *(\d+)(?:/([1-9]\d*)|%)\]", output, re.MULTILINE)
    if not matches:
        return None
    completed, total = matches[-1]
    return 100 * int(completed) // int(total or 100)


def run_logged(*command: str) -> None:
    """Run `command` with its output in LOG_PATH, and print the elapsed time and any percentage."""
    start_time = time.monotonic()
    with LOG_PATH.open("wb") as log:
        process = subprocess.Popen(command, cwd=ROOT, stdout=log, stderr=subprocess.STDOUT)
    while process.poll() is None:
        try:
            process.wait(PROGRESS_INTERVAL_SECONDS)
        except subprocess.TimeoutExpired:
            minutes, seconds = divmod(round(time.monotonic() - start_time), 60)
            percent = parse_build_percent(read_log())
            print_status(f"  {minutes}:{seconds:02}" + (f"  {percent}%" if percent else ""))
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, read_log())


def read_log() -> str:
    return LOG_PATH.read_text(encoding="utf-8", errors="replace")


@contextlib.contextmanager
def prefetch_models(arguments: list[str] | None) -> Iterator[None]:
    """Download the models that `arguments` need during the body. StoryForge resumes the rest."""
    if arguments is None:
        yield
        return
    # The working directory is unchanged, because MODEL_FILE may be a relative path.
    command = [PYTHON, "-P", "-m", "storyforge.cli.prefetch", *arguments]
    environment = dict(os.environ, PYTHONPATH=str(ROOT))
    with DOWNLOAD_LOG_PATH.open("wb") as log:
        process = subprocess.Popen(command, env=environment, stdout=log)
    with process:
        try:
            yield
        finally:
            process.terminate()


def list_plugins_to_restore() -> list[str]:
    pending = PENDING_PLUGINS_PATH.read_text().split() if PENDING_PLUGINS_PATH.exists() else []
    names = (manifest.parent.name for manifest in list_plugin_manifests())
    return [name for name in names if name in pending or find_installed(f"storyforge_{name}-*")]


def restore_plugins(names: list[str]) -> None:
    for name in names:
        try:
            run_logged(*PIP_INSTALL, str(ROOT / "plugins" / name))
        except subprocess.CalledProcessError:  # the book works without it
            print_status(get_text("plugin", name=name))
    PENDING_PLUGINS_PATH.unlink()


def read_requirements() -> tuple[list[str], list[str]]:
    """Return the lines of requirements.txt: those of other libraries, and those of the engine."""
    lines = map(str.strip, (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines())
    requirements = [line for line in lines if line and not line.startswith("#")]
    engine = [line for line in requirements if line.startswith(ENGINE_PACKAGE)]
    return [line for line in requirements if line not in engine], engine


def create_venv() -> None:
    subprocess.run([sys.executable, "-m", "venv", "--clear", str(VENV)], check=True)


def install_project(prefetch_arguments: list[str] | None) -> None:
    if not (is_venv_usable() and find_installed("llama_cpp")):
        missing_prerequisites = find_missing_prerequisites()
        if missing_prerequisites:
            sys.exit("\n".join(missing_prerequisites))
    print_status(get_text("installing"))
    plugin_names = list_plugins_to_restore()
    libraries, engine = read_requirements()
    os.environ.setdefault("CMAKE_ARGS", CMAKE_ARGS)

    print_status(get_text("step", number=1, count=3, label=get_text("libraries")))
    if not is_venv_usable():
        create_venv()
    PENDING_PLUGINS_PATH.write_text("\n".join(plugin_names))
    run_logged(*PIP_INSTALL, *libraries)
    with prefetch_models(prefetch_arguments):
        print_status(get_text("step", number=2, count=3, label=get_text("engine")))
        run_logged(*PIP_INSTALL, "--verbose", *engine)
        print_status(get_text("step", number=3, count=3, label=get_text("project")))
        run_logged(*PIP_INSTALL, "--editable", str(ROOT))
        restore_plugins(plugin_names)


def ensure_project(prefetch_arguments: list[str] | None) -> None:
    """Install once for each version of the dependency lists, so that later runs are offline."""
    if not (get_marker_path("project").exists() and is_venv_usable()):
        install_project(prefetch_arguments)
        write_marker("project")
    update_editable_path()


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib  # not in Python 3.8

    return tomllib.loads(path.read_text(encoding="utf-8"))


def ensure_test_libraries() -> None:
    """Install the test tools, and the dependencies of plug-ins, which tests import from source."""
    if get_marker_path("test-libraries").exists():
        return
    requirements = read_toml(ROOT / "pyproject.toml")["dependency-groups"]["test"]
    for manifest in list_plugin_manifests():
        requirements += read_toml(manifest)["project"].get("dependencies", [])
    run_logged(*PIP_INSTALL, *requirements)
    write_marker("test-libraries")


def ensure_test_programs() -> None:
    missing_programs = [name for name in APT_PACKAGES_BY_PROGRAM if not shutil.which(name)]
    if missing_programs and shutil.which("apt-get") and os.geteuid() == 0:
        run_logged("apt-get", "update")
        for name in missing_programs:
            # Ubuntu has no package for either browser.
            with contextlib.suppress(subprocess.CalledProcessError):
                run_logged("apt-get", "install", "-y", *APT_PACKAGES_BY_PROGRAM[name])
    if not shutil.which("chromium"):
        run_logged(PYTHON, "-m", "playwright", "install", "chromium")


def run_tests(arguments: list[str]) -> int:
    """Run each check until one fails. `arguments` other than `--fast` go to pytest."""
    is_fast = "--fast" in arguments
    ensure_project(None if is_fast else ["download"])
    ensure_test_libraries()
    if not is_fast:
        ensure_test_programs()
    pytest_arguments = [argument for argument in arguments if argument != "--fast"]
    selection = FAST_TEST_SELECTION if is_fast else ()
    for check in (*STATIC_CHECKS, ("-m", "pytest", *selection, *pytest_arguments)):
        exit_status = subprocess.call([PYTHON, *check], cwd=ROOT)
        if exit_status:
            return exit_status
    return 0


def run_storyforge(arguments: list[str]) -> int:
    ensure_project(arguments)
    command = [PYTHON, str(ROOT / "app.py"), *arguments]
    if os.name != "nt":  # on Windows, execv would return the console to the parent process
        os.execv(PYTHON, command)
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    if sys.version_info < MIN_PYTHON_VERSION:
        sys.exit(get_text("python"))
    try:
        return run_tests(arguments[1:]) if arguments[:1] == ["test"] else run_storyforge(arguments)
    except (subprocess.CalledProcessError, OSError) as error:
        output = getattr(error, "output", None) or str(error)
        print_status("\n".join(output.splitlines()[-LOG_TAIL_LINE_COUNT:]))
        sys.exit(get_text("failed", path=LOG_PATH))
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
