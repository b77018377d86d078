"""Plug-in media in the request handler's responses."""

from dataclasses import replace

from storyforge.storage.profiles import Profile
from tests.fake_model import play_to_path
from tests.plugins.support import wait_until
from tests.web.client import SETTINGS, create_sender, poll_until_idle
from tests.web.fake_voice import FakeVoice


def test_take_choice_returns_prefetched_first_clip(service, make_handler):
    profile = service.repository.profiles.create_profile(
        Profile(name="Ana", choices=2, read_aloud=True)
    )
    story_id = play_to_path(service, "", setup=profile.to_setup()).story.id
    voice = FakeVoice()
    handler = make_handler(service, plugins=[voice])

    def send(action):
        return handler.handle_message({"action": action, "story_id": story_id})

    wait_until(lambda: send("show_story")["poll"] is None)
    next_story = next(s for s in service.list_prefetched_stories(story_id) if s.at == "0")
    expected = next_story.page("0").sentences[0]
    # Speech is synthesised one text at a time, so the clip is stored once a later text has started.
    wait_until(lambda: expected in voice.texts)
    wait_until(lambda: handler.plugins.request_speech(["Later."])[0].path)
    narration = send("take_choice")["narration"]

    assert narration["autoplay"]
    assert narration["clips"][0]["text"] == expected
    assert narration["clips"][0]["url"]


def test_start_story_returns_prefetched_first_clip(service, make_handler):
    voice = FakeVoice()
    handler = make_handler(service, plugins=[voice])
    send, settings = create_sender(handler), SETTINGS | {"read_aloud": True}
    poll_until_idle(send, send("save_settings", settings=settings))
    setup = service.repository.profiles.get_active_profile().to_setup()
    [story] = [s for s in service.list_prefetched_first_pages(setup) if s.theme == "fox"]
    expected = story.page("").sentences[0]
    wait_until(lambda: expected in voice.texts)
    handler.plugins.close()  # so that only what was prefetched can be ready

    response = send("start_story", theme="fox", settings=settings)

    clip = response["narration"]["clips"][0]
    assert clip["text"] == expected
    assert clip["url"]
    assert clip["words"]


def test_show_home_polls_until_first_pages_match_profile(service, make_handler):
    send = create_sender(make_handler(service, plugins=[FakeVoice()]))
    poll_until_idle(send, send("save_settings", settings=SETTINGS | {"read_aloud": True}))
    profiles = service.repository.profiles
    profiles.update_profile(replace(profiles.get_active_profile(), moments=5))

    assert send("show_home")["poll"]
    send("prefetch_first_pages")
    wait_until(lambda: send("show_home")["poll"] is None)


def test_show_story_opens_after_profile_removal(service, make_handler):
    profiles = service.repository.profiles
    profile = profiles.create_profile(Profile(name="Ana", read_aloud=True))
    story_id = play_to_path(service, "", setup=profile.to_setup()).story.id
    profiles.remove_profile(profile.id)
    handler = make_handler(service, plugins=[FakeVoice()])

    response = handler.handle_message({"action": "show_story", "story_id": story_id})

    assert 'id="listen"' in response["html"]
    assert response["narration"] is None


def test_space_has_no_add_button_and_refuses_install(service, make_handler):
    handler = make_handler(service, is_public=True)

    assert "install_plugin" not in handler.handle_message({"action": "show_home"})["html"]
    response = handler.handle_message({"action": "install_plugin", "name": "narrator"})
    assert "did not understand" in response["notice"]
