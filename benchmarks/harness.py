"""Starts the server process and a browser, for benchmarks and tests."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Playwright

from benchmarks.common import ROOT

SERVER_COMMAND = (sys.executable, str(ROOT / "app.py"))


def find_unused_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def launch_browser(playwright: Playwright) -> Browser:
    """Launch the system's Chromium if it is installed, or else Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def run_server(
    command: Sequence[str | Path] = SERVER_COMMAND,
    port: int | None = None,
    cwd: Path | None = None,
    **environment: object,
) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Yield the process and its URL once it has printed a line. Kill it on exit."""
    port = port or find_unused_port()
    with subprocess.Popen(
        [*command, "--no-browser", "--port", str(port)],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            if not (process.stdout and process.stdout.readline()):
                raise RuntimeError(f"server on port {port} exited without output")
            yield process, f"http://127.0.0.1:{port}/"
        finally:
            process.kill()
