import shutil
import unicodedata

import pytest

from storyforge.errors import LocaleError
from storyforge.i18n.discovery import list_complete_locales, load_catalog
from storyforge.i18n.scaffold import create_locale
from storyforge.i18n.starter import load_starter_files
from storyforge.story.state import Setup
from tests.fake_model import FakeModel, play_to_end
from tests.i18n.conftest import delete_entries, replace_first_match


def test_load_catalog_uses_system_language_only_if_complete(portuguese, monkeypatch):
    monkeypatch.setenv("LC_ALL", "pt_BR.UTF-8")
    assert load_catalog(None).language == "pt_BR"

    replace_first_match(portuguese / "messages.po", r'msgid "Turn back"\nmsgstr "(.*?)"', "")

    assert load_catalog(None).language == "en"
    requested = load_catalog("pt_BR")
    assert requested.get_text("story.back") == "Turn back"
    assert requested.get_text("story.start-over") != "Start over"


def test_format_1_locale_is_system_language_and_tells_story(
    format_1_portuguese, monkeypatch, make_service
):
    monkeypatch.setenv("LC_ALL", "pt_BR.UTF-8")
    catalog = load_catalog(None)

    story = play_to_end(make_service(catalog=catalog), setup=Setup(name="Inês", gender="she"))

    assert (catalog.directory, catalog.ideas) == (format_1_portuguese, None)
    assert "Ela gostava muito de pão quente com mel." in story.page("").sentences
    assert story.page(story.at).sentences[0].startswith("A Inês ")


def test_list_complete_locales_omits_incomplete_locale(portuguese):
    create_locale("de")
    assert list(list_complete_locales()) == ["en", "pt_BR"]


@pytest.mark.parametrize("file", ["guard.toml", "patterns/starter.toml"])
def test_load_catalog_refuses_locale_without_guard_or_quest(portuguese, file):
    (portuguese / file).unlink()
    with pytest.raises(LocaleError, match="language-unfinished"):
        load_catalog("pt_BR")


def test_load_catalog_refuses_locale_without_kit(format_1_portuguese):
    (format_1_portuguese / "kits" / "fox.toml").unlink()
    with pytest.raises(LocaleError, match="language-unfinished"):
        load_catalog("pt_BR")


def test_load_catalog_excludes_untranslated_kit(portuguese):
    (portuguese / "kits" / "moon.toml").write_text(load_starter_files()["kits/moon.toml"], "utf-8")
    assert list(load_catalog("pt_BR").kits) == ["fox", "sea", "forest", "balloon", "dragon"]


def test_locale_without_outcome_prompts_tells_authored_story(format_1_portuguese, make_service):
    delete_entries(format_1_portuguese, r"(prompt\.(outcome|slot)|telling\.choice)")
    model = FakeModel()

    story = play_to_end(
        make_service(model, catalog=load_catalog("pt_BR")), setup=Setup(name="Inês", gender="she")
    )

    assert story.is_final_path(story.at)
    assert model.requests == []


def test_load_catalog_finds_hyphenated_directory_and_composes_accents(portuguese):
    expected_kits = load_catalog("pt_BR").kits
    directory = portuguese.rename(portuguese.with_name("pt-BR"))
    for path in directory.rglob("*.*"):
        path.write_text(unicodedata.normalize("NFD", path.read_text("utf-8")), "utf-8")

    catalog = load_catalog("pt_BR")

    assert (catalog.language, catalog.kits) == ("pt_BR", expected_kits)


def test_load_catalog_prefers_locale_to_its_backup(portuguese):
    shutil.copytree(portuguese, portuguese.with_suffix(".old"))
    assert load_catalog("pt_BR", for_stories=False).directory == portuguese
