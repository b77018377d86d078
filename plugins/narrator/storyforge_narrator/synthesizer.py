"""Synthesises one sentence as MP3, with word timings from the model's own phoneme durations."""

import io
from itertools import pairwise
from pathlib import Path

import numpy as np
import sherpa_onnx
import soundfile
from numpy.typing import NDArray

from storyforge.hooks import File, Speech, WordTiming
from storyforge_narrator import voice
from storyforge_narrator.alignment import align_words, find_word_spans
from storyforge_narrator.pronunciation import Phonemizer
from storyforge_narrator.spelling import normalize_text

SPEED = 0.78  # about 145 words a minute, for young listeners
# Below the voice's defaults of 0.667 and 0.333. With SPEED, chosen by transcribing trials.
NOISE_SCALE = 0.3
DURATION_NOISE_SCALE = 0.1
TRAILING_SILENCE_SECONDS = 0.25
SENTENCE_TERMINATORS = ".!?"


class Synthesizer:
    def __init__(self, directory: Path) -> None:
        self._phonemizer = Phonemizer()
        tokens_path = directory / voice.TOKENS_FILE_NAME
        self._tokens = {line[0] for line in tokens_path.read_text(encoding="utf-8").splitlines()}
        vits = sherpa_onnx.OfflineTtsVitsModelConfig(
            model=str(directory / voice.MODEL_FILE_NAME),
            tokens=str(tokens_path),
            noise_scale=NOISE_SCALE,
            noise_scale_w=DURATION_NOISE_SCALE,
        )
        model = sherpa_onnx.OfflineTtsModelConfig(vits=vits, num_threads=1)
        self._model = sherpa_onnx.OfflineTts(sherpa_onnx.OfflineTtsConfig(model=model))

    def synthesize_speech(self, text: str) -> Speech:
        sentence = normalize_text(text)
        # Without a terminator the voice cuts a label's last word short.
        terminator = "" if sentence.endswith(tuple(SENTENCE_TERMINATORS)) else "."
        phonemes = self._phonemize(sentence + terminator)
        samples, boundaries = self._generate_samples(phonemes)
        spans = find_word_spans(text)
        word_phonemes = [self._phonemize(normalize_text(text[start:end])) for start, end in spans]
        times = [float(boundaries[index]) for index in align_words(word_phonemes, phonemes)]
        words = tuple(
            WordTiming(*span, round(start, 3), round(end, 3))
            for span, (start, end) in zip(spans, pairwise(times), strict=True)
        )
        sample_rate = self._model.sample_rate
        samples = np.pad(samples, (0, int(TRAILING_SILENCE_SECONDS * sample_rate)))
        buffer = io.BytesIO()
        soundfile.write(
            buffer,
            samples,
            sample_rate,
            format="MP3",
            bitrate_mode="CONSTANT",  # so that a reading system can seek to a word
            compression_level=0.6,
        )
        return Speech(File("speech.mp3", buffer.getvalue()), len(samples) / sample_rate, words)

    def _phonemize(self, text: str) -> str:
        phonemes = self._phonemizer.phonemize_text(text)
        return "".join(phoneme for phoneme in phonemes if phoneme in self._tokens)

    def _generate_samples(self, phonemes: str) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
        """Return the samples, and the time at which each phoneme starts and the last one ends."""
        config = sherpa_onnx.GenerationConfig()
        config.phoneme_codepoints = [[ord(phoneme) for phoneme in phonemes]]
        config.speed = SPEED
        config.silence_scale = 1.0  # any other value shortens pauses, which shifts the timings
        output = np.asarray(self._model.generate(phonemes, config).samples, dtype=np.float32)
        is_frame_count = output >= voice.FRAME_COUNT_OFFSET
        token_ends = np.cumsum(output[is_frame_count] - voice.FRAME_COUNT_OFFSET, dtype=np.float64)
        # The tokens end with each phoneme and its padding, then the end marker.
        boundary_frames = token_ends[-2 * len(phonemes) - 2 :: 2]
        seconds_per_frame = voice.SAMPLES_PER_FRAME / self._model.sample_rate
        return output[~is_frame_count], boundary_frames * seconds_per_frame
