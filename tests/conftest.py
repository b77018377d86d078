import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from storyforge.config import read_settings
from storyforge.generation.scheduler import Scheduler
from storyforge.i18n.catalog import Catalog
from storyforge.inference.loader import ensure_language_model
from storyforge.service import StoryService
from storyforge.storage.repository import StoryRepository
from tests.fake_model import create_bundle

ROOT = Path(__file__).parent.parent
FIXTURES = Path(__file__).parent / "fixtures"
SETTING_VARIABLES = (
    "MODEL_REPO",
    "MODEL_FILE",
    "N_CTX",
    "SPACE_ID",
    "STORYFORGE_MODEL",
    "STORYFORGE_LOCALES",
)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
for name in SETTING_VARIABLES:
    os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def saves(tmp_path, monkeypatch):
    """No test touches a family's stories."""
    directory = tmp_path / "Histórias da Zoë"
    monkeypatch.setenv("STORYFORGE_SAVES", str(directory))
    return directory


@pytest.fixture(scope="session")
def catalog():
    return Catalog()


@pytest.fixture
def make_service(catalog, saves):
    """Return a factory of services. `load` returns a ModelBundle, and replaces `model`."""
    with ExitStack() as resources:

        def create_service(model=None, *, directory=saves, catalog=catalog, load=None, **options):
            scheduler = resources.enter_context(Scheduler(load or (lambda _: create_bundle(model))))
            scheduler.start()
            repository = StoryRepository(directory)
            return resources.enter_context(StoryService(repository, catalog, scheduler, **options))

        yield create_service


@pytest.fixture
def service(make_service):
    return make_service()


def run_storyforge(*arguments, input=None, timeout=120, **variables):
    return subprocess.run(
        [sys.executable, "-m", "storyforge", *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        input=input,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )


@pytest.fixture(scope="session")
def real_model(catalog):
    """Download the default models as a parent would, and return the story model's path."""
    result = run_storyforge("download", timeout=3000)
    assert result.returncode == 0, result.stderr
    return ensure_language_model(read_settings(), lambda _: None)
