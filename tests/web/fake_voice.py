"""A `speak` plug-in that returns silence, with evenly spaced word timings."""

import io
import re
import threading

import numpy as np
import soundfile

from storyforge.hooks import File, Speech, WordTiming, hookimpl

SAMPLE_RATE = 16_000
WAIT_TIMEOUT_SECONDS = 60


class FakeVoice:
    """Calls after the first `free_call_count` block until `is_released` is set."""

    def __init__(self, word_seconds=0.05, free_call_count=None):
        self.texts = []
        self.is_released = threading.Event()
        self._word_seconds, self._free_call_count = word_seconds, free_call_count

    @hookimpl
    def speak(self, text):
        if len(self.texts) == self._free_call_count:
            self.is_released.wait(WAIT_TIMEOUT_SECONDS)
        self.texts.append(text)
        words = tuple(
            WordTiming(*match.span(), index * self._word_seconds, (index + 1) * self._word_seconds)
            for index, match in enumerate(re.finditer(r"\S+", text))
        )
        buffer = io.BytesIO()
        samples = np.zeros(int(words[-1].end_seconds * SAMPLE_RATE))
        soundfile.write(buffer, samples, SAMPLE_RATE, format="MP3")  # EPUB allows no WAV
        return Speech(File("speech.mp3", buffer.getvalue()), words[-1].end_seconds, words)
