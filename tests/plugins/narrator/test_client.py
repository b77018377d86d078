import sys

import pytest
import storyforge_narrator
from storyforge_narrator.client import SynthesisClient

ECHO_WORKER = """
import pickle, sys, time
while (text := pickle.load(sys.stdin.buffer)) != "crash":
    time.sleep(60 * (text == "hang"))
    sys.stdout.buffer.write(pickle.dumps(f"cannot say {text}"))
    sys.stdout.flush()
sys.exit(3)
"""
COMMAND = (sys.executable, "-S", "-c", ECHO_WORKER)


def test_synthesize_speech_restarts_worker_after_crash():
    with SynthesisClient(COMMAND) as client:
        with pytest.raises(RuntimeError, match="exited"):
            client.synthesize_speech("crash")
        with pytest.raises(RuntimeError, match="cannot say hello"):
            client.synthesize_speech("hello")


def test_synthesize_speech_kills_worker_on_timeout():
    with SynthesisClient(COMMAND, 0.05) as client, pytest.raises(RuntimeError, match="exited"):
        client.synthesize_speech("hang")


@pytest.mark.parametrize(("text", "language"), [("Olá!", "pt_BR"), ("✨ … ✨", "en")])
def test_speak_declines_other_language_and_wordless_text(text, language):
    assert storyforge_narrator.speak(text, language) is None
