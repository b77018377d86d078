"""A language for each child."""

import pytest
from markupsafe import escape

from storyforge.config import read_settings
from storyforge.hooks import hookimpl
from storyforge.storage.profiles import Profile
from storyforge.web import server
from tests.web.client import SETTINGS, create_sender, get_story_id, poll_until_idle
from tests.web.fake_voice import FakeVoice

PORTUGUESE_SETTINGS = SETTINGS | {"language": "pt_BR"}
ENGLISH_SETTINGS = SETTINGS | {"name": "Bo", "language": "en"}


@pytest.fixture
def send(service, make_handler, catalog, portuguese_catalog):
    return create_sender(make_handler(service, catalogs=[catalog, portuguese_catalog]))


def get_language(response):
    return response["frame"]["language"]


def test_list_selectable_catalogs_is_empty_with_one_locale_or_english_only_model(
    catalog, portuguese_catalog, monkeypatch
):
    complete = {"en": catalog}
    monkeypatch.setattr(server, "list_complete_locales", lambda: complete)
    assert server.list_selectable_catalogs(portuguese_catalog, read_settings("smollm3")) == {}
    complete["pt_BR"] = portuguese_catalog
    assert server.list_selectable_catalogs(catalog, read_settings("smollm3")) == complete
    assert server.list_selectable_catalogs(catalog, read_settings("smollm2")) == {}


def test_show_home_has_language_field_only_with_several_catalogs(service, send, make_handler):
    assert "Português (Brasil)" in send("show_home")["html"]
    assert "<select" not in create_sender(make_handler(service))("show_home")["html"]


def test_home_follows_language_of_active_profile(service, send, portuguese_catalog):
    response = send("save_settings", settings=PORTUGUESE_SETTINGS)
    assert escape(portuguese_catalog.get_text("setup.themes")) in response["html"]
    assert get_language(response) == get_language(send("show_story", story_id="f" * 8)) == "pt-BR"

    ana = service.repository.profiles.get_active_profile()
    assert get_language(send("remove_profile", profile_id=ana.id)) == "en"


def test_story_keeps_its_language_when_another_profile_is_selected(service, send, model):
    model.is_running.clear()
    story_id = get_story_id(send("start_story", theme="fox", settings=PORTUGUESE_SETTINGS))
    assert get_language(send("save_settings", settings=ENGLISH_SETTINGS)) == "en"
    response = send("show_story", story_id=story_id)
    assert get_language(response) == "pt-BR"
    model.is_running.set()
    poll_until_idle(send, response)

    response = poll_until_idle(send, send("take_choice", story_id=story_id))

    story = service.repository.load_story(story_id)
    assert (story.language, story.at, get_language(response)) == ("pt_BR", "0", "pt-BR")


def test_saved_story_resumes_in_its_language_after_restart(
    send, make_service, make_handler, catalog, portuguese_catalog
):
    response = send("start_story", theme="fox", settings=PORTUGUESE_SETTINGS)
    story_id = get_story_id(poll_until_idle(send, response))
    send("save_settings", settings=ENGLISH_SETTINGS)
    handler = make_handler(make_service(), catalogs=[catalog, portuguese_catalog])

    assert get_language(create_sender(handler)("resume_story", story_id=story_id)) == "pt-BR"


def test_save_settings_stores_language_only_when_changed(service, send):
    stored_languages = []
    for language in ("en", "pt_BR", "", "xx", "en"):
        send("save_settings", settings=SETTINGS | {"language": language})
        stored_languages.append(service.repository.profiles.get_active_profile().language)
    assert stored_languages == ["", "pt_BR", "pt_BR", "pt_BR", "en"]


def test_profile_with_uninstalled_language_uses_default_and_keeps_it(service, send):
    service.repository.profiles.create_profile(Profile(name="Ana", language="de"))
    assert get_language(send("save_settings", settings=SETTINGS | {"language": "en"})) == "en"
    assert service.repository.profiles.get_active_profile().language == "de"


def test_home_is_spoken_in_language_of_active_profile(
    service, make_handler, catalog, portuguese_catalog
):
    languages = set()

    class Voice(FakeVoice):
        @hookimpl
        def speak(self, text, language):
            languages.add(language)
            return super().speak(text)

    handler = make_handler(service, plugins=[Voice()], catalogs=[catalog, portuguese_catalog])
    send = create_sender(handler)
    settings = PORTUGUESE_SETTINGS | {"read_aloud": True}

    poll_until_idle(send, send("save_settings", settings=settings))

    assert languages == {"pt_BR"}
