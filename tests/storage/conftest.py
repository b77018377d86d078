import errno
import os
from contextlib import contextmanager

import pytest

from storyforge.storage.repository import StoryRepository


@pytest.fixture
def directory(tmp_path):
    return tmp_path / "Histórias da Zoë"


@pytest.fixture
def repository(directory):
    with StoryRepository(directory) as repository:
        yield repository


@pytest.fixture(autouse=True)
def skip_fsync(monkeypatch):
    """Nothing here survives a power failure, and fsync dominates the run time."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def fail_writes(monkeypatch):
    """Return a context in which a write fails after its bytes have reached the temporary file."""

    @contextmanager
    def patch_fsync(code=errno.ENOSPC):
        def raise_error(descriptor):
            raise OSError(code, os.strerror(code))

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", raise_error)
            yield

    return patch_fsync
