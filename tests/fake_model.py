"""A LanguageModel that needs no weights, and helpers that play stories with it."""

import threading
from random import Random

from storyforge import autoplay
from storyforge.generation.constraints import SingleLine
from storyforge.generation.model_bundle import ModelBundle
from storyforge.inference.protocol import FORBIDDEN, BatchResult, Completion
from storyforge.story.language import split_words
from storyforge.story.state import Setup, decode_path
from tests.safety.fake_classifier import FakeClassifier

OBJECTS = [
    f"a {color} {noun}"
    for color in ("green", "yellow", "blue", "round", "spotted", "purple")
    for noun in ("whistle", "basket", "teapot", "kite", "blanket", "ribbon", "bucket")
]
FORM = ("a dinosaur", "-", "he", "a dog", "in a swamp", "to feel brave about baths")
FORM += ("The Big Splash",)


def is_allowed(request, text):
    return request.stop_condition.is_complete(text) and request.get_bias(text) > FORBIDDEN


def complete_typed_text(request, form=FORM):
    """Fill in the next line of an idea's form, or else restate a typed choice's last word."""
    if ":" in request.prefix:
        opening = request.prefix.rpartition(":")[2]
        return f" {form[request.prefix.count('\n')]}\n".removeprefix(opening)
    verb = "" if " " in request.prefix else " used"
    return f"{verb} a {split_words(request.messages[-1].content)[-1]}."


def complete_validly(
    request, objects=OBJECTS, sentence="Out came {object} for {deed} {goal}.", deed="carried"
):
    """Return text that the request's constraints allow, as a well-behaved model would."""
    rng = Random(request.seed)
    if isinstance(request.stop_condition, SingleLine):
        return complete_typed_text(request)
    goal_words = split_words(getattr(request.stop_condition, "source", ""))[:-3:-1] or [""]
    deed_word = max(split_words(request.prefix)[1:], key=len, default="")
    candidates = [
        *(
            " " + sentence.format(object=rng.choice(objects), deed=deed_word, goal=word)
            for word in (" ".join(reversed(goal_words)), *sorted(goal_words, key=len, reverse=True))
        ),
        f" {deed} {rng.choice(objects)}.",
        "obbi.",
        " she",
        *(f" a {noun}." for noun in rng.sample(["duck", "frog", "goat", "drum", "kite"], 5)),
    ]
    return next((text for text in candidates if is_allowed(request, text)), "")


class FakeModel:
    """Completes one request for each batch with `complete(request)`, while `is_running` is set."""

    def __init__(self, complete=complete_validly, tokens_per_batch=1):
        self.complete = complete
        self.tokens_per_batch = tokens_per_batch
        self.requests = []
        self.is_closed = False
        self.is_running = threading.Event()
        self.is_running.set()

    def run_batch(self, requests):
        if not self.is_running.is_set():
            self.is_running.wait(0.01)
            return BatchResult({}, 0)
        self.requests.append(requests[0])
        completion = Completion(self.complete(requests[0]))
        return BatchResult({requests[0]: completion}, self.tokens_per_batch)

    def close(self):
        self.is_closed = True


def create_bundle(model=None):
    return ModelBundle(model or FakeModel(), FakeClassifier())


def play_to_end(service, theme="fox", setup=None, seed=1, picks="random"):
    """Return the finished story."""
    return list(autoplay.play_story(service, theme, setup or Setup(), seed, picks))[-1].story


def wait_for_page(service, view):
    """Return the view once the page that `view` is waiting for is complete."""
    notifier = service.scheduler.notifier
    for _ in range(2000):
        version = notifier.version
        if (view := service.get_view(view.story.id)).page:
            return view
        notifier.wait(version, 0.01)
    raise AssertionError(f"page {view.path!r} was never generated")


def play_to_path(service, path, theme="fox", setup=None, seed=1):
    view = wait_for_page(service, service.start_story(theme, setup or Setup(), seed))
    for index in decode_path(path):
        view = wait_for_page(service, service.take_choice(view.story.id, view.path, index))
    return view
