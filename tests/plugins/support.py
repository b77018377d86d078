"""A small fixed story, and helpers that register and await plug-ins."""

import time
from types import SimpleNamespace

from storyforge.hooks import File, Speech, WordTiming, hookimpl
from storyforge.story.kit import Option, Scene
from storyforge.story.state import (
    Choice,
    Companion,
    Entity,
    Fact,
    Hero,
    Page,
    Plan,
    Setup,
    Step,
    Story,
)

WAIT_TIMEOUT_SECONDS = 20
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"><path d="M0 0h2v1z"/></svg>'


def create_story(name="Robin", language="en"):
    """Return a finished story of four pages: a friend, a place, a deed and the ending."""
    scene = Scene(("A scene.",), "What now?")
    friend = Option("🐐", "Nibs the goat", {"name": "Nibs"}, (), "", gender="she")
    nobody = Option("🙂", "Nobody", {"name": "nobody"}, (), "")
    place = Option("🍎", "To the orchard", {"name": "the orchard"}, (), "", scenes=(scene,))
    cow = Entity("creature", {"name": "the kind cow"})
    steps = (Step("friend", scene, (friend, nobody)), Step("place", scene, (place,)), Step("local"))
    pages = (
        Page(
            "",
            (f"Once there was a little fox called {name}.", "She had a dog."),
            ("Two ducks swam by.",),
            "Who will come?",
            (
                Choice("Nibs the goat", "🐐", Fact("friend", "Nibs")),
                Choice("Nobody", "🙂", Fact("friend", "nobody")),
            ),
        ),
        Page(
            "0",
            ("Hello!", "Nibs the goat came along."),
            ("The path forked.",),
            "Where to?",
            (Choice("To the orchard", "🍎", Fact("place", "the orchard")),),
        ),
        Page(
            "00",
            (f"{name} ran to the orchard.",),
            ("There was a puddle.",),
            f"How can {name} cross?",
            (Choice("Ride a kind cow", "🐮", Fact("deed", "rode", entity=cow)),),
        ),
        Page("000", (f"{name} rode on a cow's back.",), ("Everyone cheered.",), "", ()),
    )
    return Story(
        id="0123456789abcdef",
        language=language,
        theme="fox",
        seed=1,
        setup=Setup(moments=4, companions=(Companion("Bunny", "dog", "he"),)),
        hero=Hero(name, "a little fox", "she"),
        world="a farm",
        plan=Plan("{hero}", "to cross", "Hop!", ("Once.",), steps, ("The", "end.")),
        pages=pages,
        at="000",
        finished_at="000",
    )


def register_hooks(runner, name="test", **functions):
    hooks = {hook_name: hookimpl(function) for hook_name, function in functions.items()}
    runner.registry.manager.register(type("Plugin", (), hooks), name)


def create_speech(text):
    return Speech(File("speech.mp3", text.encode()), 1.5, (WordTiming(0, len(text), 0.1, 1.2),))


def wait_until(predicate):
    deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
    while not predicate():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.002)


def wait_for_result(request):
    wait_until(lambda: not request().is_pending)
    return request()


def wait_for_narration(runner, story, page):
    def request_segments():
        return runner.request_narration(story, page)

    wait_until(lambda: not any(segment.media.is_pending for segment in request_segments()))
    return request_segments()


def export_story(runner, story, format_name, dedication=""):
    export_id = runner.start_export(story, format_name, dedication)
    return wait_for_result(lambda: runner.get_export_status(export_id))


def create_entry_point(name, load):
    return SimpleNamespace(name=name, load=load, dist=SimpleNamespace(version="1.0"))
