import re
import shutil

import pytest

from storyforge.cli.main import run_cli
from storyforge.i18n.catalog import Catalog
from storyforge.i18n.check import check_locale
from storyforge.i18n.messages import read_messages
from storyforge.i18n.starter import count_source_words
from tests.conftest import FIXTURES
from tests.i18n.conftest import delete_entries, replace_first_match


@pytest.fixture
def locale_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("STORYFORGE_LOCALES", str(tmp_path))
    return tmp_path / "pt_BR"


def test_locale_new_creates_only_required_parts(locale_directory, capsys):
    assert run_cli(["locale", "new", "pt-br"]) == 0

    names = {path.name for path in locale_directory.iterdir()}
    keys = {message.context for message in read_messages(locale_directory / "messages.po")}
    assert names == {
        *("messages.po", "language.toml", "guard.toml", "entities.toml", "ideas.toml"),
        *("kits", "patterns"),
    }
    assert "story.back" in keys
    assert "#," not in (locale_directory / "messages.po").read_text("utf-8")
    assert keys.isdisjoint({"check.missing", "start.python"})
    assert run_cli(["tell", "--lang", "pt_BR"]) == 1
    assert "prompt.system" in capsys.readouterr().err
    assert run_cli(["locale", "new", "pt_BR"]) == 1
    assert "is there already" in capsys.readouterr().err


@pytest.mark.usefixtures("locale_directory")
def test_locale_check_summarizes_new_locale_and_lists_details_on_request(capsys):
    run_cli(["locale", "new", "pt_BR"])
    capsys.readouterr()

    assert run_cli(["locale", "check", "pt_BR"]) == 1
    summary = capsys.readouterr().out
    assert run_cli(["locale", "check", "pt_BR", "--details"]) == 1
    details = capsys.readouterr().out

    assert re.match(r"File +Required +Optional\n", summary)
    assert re.search(r"^kits/fox.toml +1 +0$", summary, re.MULTILINE)
    assert re.search(r"^words.toml +0 +1$", summary, re.MULTILINE)
    assert re.search(r"^Next: .*messages.po:\d+: .*prompt.system$", summary, re.MULTILINE)
    assert f"{count_source_words()} words" in summary
    assert len(summary.splitlines()) < 30
    required, _ = details.split("\nOptional\n")
    for name in ("messages.po", "guard.toml", "language.toml", "ideas.toml", "starter.toml"):
        assert re.search(rf"{name}:\d+: Missing, or still in English", required)


def test_locale_check_succeeds_with_only_optional_findings(locale_directory, capsys):
    shutil.copytree(FIXTURES / "locales" / "pt_BR", locale_directory)

    assert run_cli(["locale", "check", "pt_BR"]) == 0

    assert "storyforge --lang pt_BR tell" in capsys.readouterr().out


def test_locale_update_adds_absent_entries_and_keeps_translations(locale_directory):
    shutil.copytree(FIXTURES / "locales" / "pt_BR", locale_directory)
    delete_entries(locale_directory, "story.back")

    def list_absent_keys():
        return [f.detail for f in check_locale(locale_directory) if f.key == "no-entry"]

    assert run_cli(["locale", "update", "pt_BR"]) == 0
    assert "story.back" not in (absent_keys := list_absent_keys())
    assert "check.missing" in absent_keys
    assert run_cli(["locale", "update", "pt_BR", "--optional"]) == 0
    assert list_absent_keys() == []
    assert Catalog(locale_directory).get_text("story.start-over") == "Recomeçar"


def test_screen_names_line_of_invalid_guard_pattern(locale_directory, capsys):
    shutil.copytree(FIXTURES / "locales" / "pt_BR", locale_directory)
    pattern = r"\[block\].*?= \[\s*['\"]()"
    line_number = replace_first_match(locale_directory / "guard.toml", pattern, "(")

    assert run_cli(["screen", "--lang", "pt_BR"]) == 1

    assert f"guard.toml:{line_number} " in capsys.readouterr().err
