import io

import pytest

from storyforge.cli import screen
from storyforge.config import read_settings
from storyforge.errors import LimitError
from tests.safety.fake_classifier import FakeClassifier


@pytest.fixture
def classifier(monkeypatch):
    classifier = FakeClassifier(["red ball"])
    monkeypatch.setattr(screen, "load_safety_classifier", lambda *_: classifier)
    return classifier


@pytest.fixture
def screen_text(catalog, classifier, monkeypatch, capsys):
    def run_screen(stream, *, typed=False):
        monkeypatch.setattr("sys.stdin", stream)
        screen.run_screen(catalog, read_settings(), typed=typed)
        return [line.split("\t") for line in capsys.readouterr().out.splitlines()]

    return run_screen


@pytest.mark.parametrize("typed", [False, True])
def test_run_screen_prints_verdict_for_every_line(screen_text, classifier, typed):
    text = "\ufeffPip ate a bun.\r\n\r\nPip was terrified.\r\n" + "la " * 9000 + "\nA red ball"

    rows = screen_text(io.StringIO(text), typed=typed)

    assert [row[0] for row in rows] == ["pass", "pass", "block", "block", "block"]
    assert rows[3][2] == f"too-long: {screen.MAX_LINE_LENGTH}"
    assert rows[4] == ["block", "A red ball", "classifier: 1.00"]
    assert classifier.is_closed


def test_run_screen_stops_reading_at_read_limit(screen_text, capsys):
    stream = io.StringIO("a" * 3 * screen.MAX_READ_LENGTH)

    with pytest.raises(LimitError) as error:
        screen_text(stream)

    assert error.value.details == {"most": screen.MAX_LINE_LENGTH}
    assert stream.tell() == screen.MAX_READ_LENGTH + 1
    assert capsys.readouterr().out.startswith("block\t")
