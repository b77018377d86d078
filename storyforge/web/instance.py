"""Port selection, and the lock through which a second launch finds the running server."""

import contextlib
import hashlib
import os
import socket
import time
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from storyforge.errors import ServerError

LOCAL_HOST = "127.0.0.1"
DEFAULT_PORT_RANGE = range(7860, 7960)
STARTUP_TIMEOUT_SECONDS = 20
RETRY_INTERVAL_SECONDS = 0.1


def find_free_port(requested_port: int | None) -> int:
    for port in DEFAULT_PORT_RANGE if requested_port is None else (requested_port,):
        with socket.socket() as probe, contextlib.suppress(OSError):
            # Like the server, accept a port in TIME_WAIT. On Windows SO_REUSEADDR would also
            # accept a port that is in use.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
            probe.bind((LOCAL_HOST, port))
            return port
    raise ServerError("port-taken", port=requested_port or DEFAULT_PORT_RANGE[0])


class InstanceLock:
    """A file lock for each saves directory and language. Its holder publishes its port."""

    def __init__(self, saves_directory: Path, language: str) -> None:
        name = hashlib.sha256(os.fsencode(saves_directory / language)).hexdigest()[:16]
        self._port_path = user_cache_path("StoryForge", appauthor=False) / f"{name}.port"
        self._lock = FileLock(self._port_path.with_suffix(".lock"), timeout=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._lock.release()

    def acquire_or_get_port(self) -> int | None:
        """Return the port of the process that holds the lock, or acquire it and return None."""
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            try:
                self._port_path.parent.mkdir(parents=True, exist_ok=True)
                self._lock.acquire()
                self._port_path.unlink(missing_ok=True)
            except Timeout:
                with contextlib.suppress(OSError, ValueError):
                    return int(self._port_path.read_text())
                time.sleep(RETRY_INTERVAL_SECONDS)  # the holder is still starting
                continue
            except OSError:
                pass  # a read-only disk: the repository tolerates two processes
            break
        return None

    def publish_port(self, port: int) -> None:
        if self._lock.is_locked:
            with contextlib.suppress(OSError):
                self._port_path.write_text(str(port))
