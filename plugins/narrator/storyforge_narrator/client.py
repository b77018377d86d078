"""Owns the synthesis subprocess.

A process can take a lower priority on every system, holds no lock of the server's interpreter, and
cannot crash the book.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import Self

from storyforge.hooks import Speech

WORKER_COMMAND = (sys.executable, "-P", "-m", "storyforge_narrator.worker")
SYNTHESIS_TIMEOUT_SECONDS = 60.0


class SynthesisClient:
    def __init__(
        self,
        command: Sequence[str] = WORKER_COMMAND,
        timeout_seconds: float = SYNTHESIS_TIMEOUT_SECONDS,
    ) -> None:
        self._command = command
        self._timeout_seconds = timeout_seconds
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with contextlib.suppress(OSError), process:  # closes the pipes, and waits
                pass

    def synthesize_speech(self, text: str) -> Speech:
        """Start the subprocess on the first call, and again after a crash or a timeout."""
        with self._lock:
            process = self._process = self._process or self._start_process()
            assert process.stdin
            assert process.stdout
            watchdog = threading.Timer(self._timeout_seconds, process.kill)
            watchdog.daemon = True
            watchdog.start()
            try:
                pickle.dump(text, process.stdin)
                process.stdin.flush()
                result = pickle.load(process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
                self.close()
                raise RuntimeError(f"narrator exited with code {process.returncode}") from error
            finally:
                watchdog.cancel()
        if not isinstance(result, Speech):
            raise RuntimeError(result)
        return result

    def _start_process(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # the libraries' warnings quote the text
            # The subprocess must import the same packages, wherever this process found them.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
