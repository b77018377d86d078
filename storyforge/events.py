"""Change notification between threads."""

import threading


class ChangeNotifier:
    """A version counter that threads can block on."""

    def __init__(self) -> None:
        self.version = 0
        self._condition = threading.Condition()

    def notify(self) -> None:
        with self._condition:
            self.version += 1
            self._condition.notify_all()

    def wait(self, known_version: int, timeout: float) -> None:
        """Block until `version` differs from `known_version`, or for `timeout` seconds.

        Read `version` before reading the observed state, so that no change is missed.
        """
        with self._condition:
            self._condition.wait_for(lambda: self.version != known_version, timeout)
