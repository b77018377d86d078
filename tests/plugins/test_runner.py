import threading
from dataclasses import replace

from storyforge.events import ChangeNotifier
from storyforge.hooks import File
from storyforge.plugins.media import FIRST_PAGE_OWNER, MAX_FILE_MEGABYTES, Media
from storyforge.plugins.runner import PluginRunner
from tests.plugins.support import (
    create_speech,
    register_hooks,
    wait_for_narration,
    wait_for_result,
    wait_until,
)


def wait_for_picture(runner, story, path=""):
    return wait_for_result(lambda: runner.request_picture(story, story.page(path)))


def test_request_picture_stores_result_once_under_story_directory(catalog, saves, story):
    calls = []

    def illustrate(page, hero):
        calls.append(hero)
        return File("../../x.png", b"picture")

    for _ in range(2):
        with PluginRunner(ChangeNotifier(), catalog, saves) as runner:
            register_hooks(runner, illustrate=illustrate)
            media = wait_for_picture(runner, story)

            assert media.path.parent.parent == saves / story.id
            assert runner.find_media_path(media.id).read_bytes() == b"picture"
            assert runner.request_narration(story, story.page("")) == []
    assert calls == [story.hero]


def test_request_picture_redraws_after_plugin_upgrade(runner, story):
    register_hooks(runner, illustrate=lambda theme, contents: File("a.svg", theme.encode()))
    first = wait_for_picture(runner, story)
    runner.registry.versions["test"] = "2.0"

    assert wait_for_picture(runner, story).id not in ("", first.id)


def test_request_picture_keeps_error_message_out_of_log(runner, catalog, story, caplog):
    def illustrate(hero):
        raise ValueError(hero.name)

    register_hooks(runner, illustrate=illustrate)
    media = wait_for_picture(runner, story)

    assert media.path is None
    assert runner.list_errors()[0].details == media.error.details
    assert story.hero.name in catalog.describe_error(media.error)[0]
    assert "illustrate hook: ValueError" in caplog.text
    assert story.hero.name not in caplog.text


def test_request_picture_stops_pending_after_timeout(catalog, saves, story, caplog):
    release = threading.Event()
    with PluginRunner(ChangeNotifier(), catalog, saves, timeout_seconds=0.02) as runner:
        register_hooks(runner, illustrate=lambda: release.wait() and None)
        media = wait_for_picture(runner, story)
    release.set()

    assert (media.path, media.error.key) == (None, "plugin-failed")
    assert "timed out" in caplog.text


def test_request_picture_refuses_oversized_file(runner, saves, story):
    register_hooks(runner, illustrate=lambda: File("a.png", bytes(MAX_FILE_MEGABYTES * 10**6 + 1)))

    assert wait_for_picture(runner, story).error.key == "plugin-file-large"
    assert not saves.exists()


def test_request_picture_queues_calls_past_concurrency_limit(runner, story):
    release = threading.Event()
    register_hooks(runner, illustrate=lambda: release.wait() and File("a.png", b""))
    stories = [replace(story, id=f"story{index}") for index in range(7)]

    assert all(runner.request_picture(each, each.page("")).is_pending for each in stories)
    release.set()
    assert all(wait_for_picture(runner, each).path for each in stories)


def test_request_picture_without_directory_calls_no_hook(catalog, story):
    with PluginRunner(ChangeNotifier(), catalog, None) as runner:
        register_hooks(runner, illustrate=lambda: File("a.png", b""))

        assert runner.request_picture(story, story.page("")) == Media()
        assert not runner.has_hook("illustrate")


def test_request_narration_returns_segments_in_reading_order(runner, story):
    register_hooks(runner, speak=create_speech)
    page = story.page("")

    segments = wait_for_narration(runner, story, page)

    assert [(segment.kind, segment.index, segment.text) for segment in segments] == [
        *(("sentence", *item) for item in enumerate(page.sentences)),
        ("question", 0, page.question),
        ("choice", 0, "Nibs the goat"),
        ("choice", 1, "Nobody"),
    ]
    for segment in segments:
        assert segment.media.path.read_text() == segment.text
        assert segment.media.words == create_speech(segment.text).words
        assert segment.media.duration_seconds == 1.5


def test_request_narration_falls_back_to_narrate_hook(runner, story):
    register_hooks(runner, speak=lambda: None, narrate=lambda page: File("a.wav", b"audio"))

    [segment] = wait_for_narration(runner, story, story.page(""))

    assert (segment.kind, segment.media.words) == ("page", ())
    assert segment.media.path.read_bytes() == b"audio"


def register_blocking_speak_hook(runner):
    release, spoken = threading.Event(), []

    def speak(text):
        release.wait()
        spoken.append(text)
        return create_speech(text)

    register_hooks(runner, speak=speak)
    return release, spoken


def test_request_narration_precedes_prefetch_and_cancels_previous_page(runner, story):
    release, spoken = register_blocking_speak_hook(runner)
    runner.request_narration(story, story.page(""))
    runner.request_speech(["A theme"])
    runner.request_narration(story, story.page("000"))
    release.set()
    wait_until(lambda: "A theme" in spoken)

    assert spoken == [story.page("").sentences[0], *story.page("000").sentences, "A theme"]


def test_prefetch_media_makes_picture_and_first_sentences_ready(runner, story):
    register_hooks(runner, speak=create_speech, illustrate=lambda: File("a.png", b""))
    runner.prefetch_media([replace(story, at="0")], include_speech=True)
    wait_until(lambda: runner.notifier.version == 3)
    runner.close()  # so that only what was prefetched can be ready

    assert runner.request_picture(story, story.page("0")).path
    segments = runner.request_narration(story, story.page("0"))
    assert [segment.text for segment in segments] == ["Hello!", "Nibs the goat came along."]


def test_prefetch_first_page_speech_retains_only_latest_stories(runner, saves, story):
    register_hooks(runner, speak=create_speech)
    runner.prefetch_first_page_speech([replace(story, at="")])
    wait_until(lambda: runner.notifier.version == 1)
    runner.prefetch_first_page_speech([replace(story, at="00")])
    wait_until(lambda: runner.notifier.version == 2)
    runner.prefetch_first_page_speech([])

    assert [path.read_text() for path in saves.rglob("*.mp3")] == [story.page("00").sentences[0]]
    assert [path.name for path in saves.iterdir()] == [FIRST_PAGE_OWNER]


def test_request_narration_reuses_running_first_page_call_and_cancels_others(runner, saves, story):
    release, spoken = register_blocking_speak_hook(runner)
    page = story.page("")
    runner.prefetch_first_page_speech([replace(story, at=""), replace(story, id="other", at="00")])
    runner.request_narration(story, page)
    release.set()
    segments = wait_for_narration(runner, story, page)
    runner.close()

    assert spoken == [segment.text for segment in segments]
    assert segments[0].media.path.parent.parent == saves / story.id


def test_request_speech_ignores_empty_and_overlong_text(runner):
    register_hooks(runner, speak=create_speech)

    assert runner.request_speech(["", "a" * 501]) == [Media(), Media()]


def test_cancel_stale_speech_drops_queued_segments(runner, story):
    release, spoken = threading.Event(), []
    register_hooks(runner, speak=lambda text: spoken.append(text) or (release.wait() and None))
    runner.request_narration(story, story.page(""))

    runner.cancel_stale_speech(story.id, "1")
    release.set()
    wait_for_result(lambda: runner.request_speech(["A theme"])[0])

    assert spoken == [story.page("").sentences[0], "A theme"]
