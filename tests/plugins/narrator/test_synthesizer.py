import io
import shutil

import numpy as np
import pytest
import storyforge_narrator
from storyforge_narrator.alignment import find_word_spans
from storyforge_narrator.voice import MODEL_FILE_NAME, get_voice_directory

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module", autouse=True)
def download_voice():
    storyforge_narrator.download_resources(lambda _: None)


@pytest.mark.parametrize(
    "text",
    [
        'Donkey cried, "My 21 turnips are in the cart!"',
        "マリー・アン met Gal·la, A.J. and ليلى.",
        "🦊 A brave little fox",
        "ー",
        "'Hop'... (hop) ; hop",
    ],
)
def test_speak_times_every_word_within_audio(text):
    import soundfile

    speech = storyforge_narrator.speak(text, "en")

    samples, sample_rate = soundfile.read(io.BytesIO(speech.file.data))
    times = [time for word in speech.words for time in (word.start_seconds, word.end_seconds)]
    assert [(word.start_index, word.end_index) for word in speech.words] == find_word_spans(text)
    assert len(samples) / sample_rate == pytest.approx(speech.duration_seconds, abs=0.06)
    assert times == sorted(times)
    assert times[-1] < speech.duration_seconds
    assert np.abs(samples).max() < 1.2  # a duration that leaked into the audio would be 2 or more


def test_ensure_voice_redownloads_truncated_model(tmp_path, monkeypatch):
    from storyforge_narrator.download import ensure_voice, is_voice_intact

    # The hub client copies from its cache if it can, and then reports no progress.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    directory = shutil.copytree(get_voice_directory(), tmp_path / "voice")
    ensure_voice(directory, pytest.fail)
    (directory / MODEL_FILE_NAME).write_bytes(b"truncated")
    byte_counts = []

    ensure_voice(directory, byte_counts.append)

    assert is_voice_intact(directory)
    assert max(byte_counts) == 63_531_379
