"""Measures the word error rate and the highlight error of benchmarks/narration.py's output.

    python benchmarks/transcription.py DIRECTORY [--model WHISPER_MODEL] [--highlights]

It imports nothing of StoryForge, and needs: torch transformers jiwer soundfile soxr.
Whisper transcribes whole sentences, packed into its 30 s window. `--highlights` also compares
word timings with a wav2vec2 forced alignment, since Whisper's own timestamps are too coarse.
Transcripts are stored in DIRECTORY, so an interrupted run resumes.
"""

import argparse
import json
import re
from collections import Counter
from itertools import batched
from pathlib import Path
from typing import Any

import jiwer  # type: ignore[import-not-found]
import numpy as np
import soundfile
import soxr  # type: ignore[import-not-found]
import torch
import transformers

DEFAULT_WHISPER_MODEL = "openai/whisper-small"
ALIGNMENT_MODEL = "facebook/wav2vec2-base-960h"
SAMPLE_RATE = 16_000
WINDOW_SECONDS = 29.5
BATCH_SIZE = 16  # decoding is bound by memory traffic, and a batch reads the weights once
LISTED_ERROR_COUNT = 30
FRAME_SECONDS = 0.02
ALIGNED_PAGE_STRIDE = 5
MAX_HIGHLIGHT_ERROR_SECONDS = 0.2
# A capitalised word that opens no sentence or quotation.
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")

type Clip = dict[str, Any]  # as benchmarks/narration.py writes it


def load_clips(paths: list[Path]) -> list[Clip]:
    return [
        clip | {"audio": path.with_name(clip["audio"])}
        for path in paths
        for clip in json.loads(path.read_text())["clips"]
    ]


def load_audio(path: Path) -> Any:
    samples, sample_rate = soundfile.read(path, dtype="float32")
    return soxr.resample(samples, sample_rate, SAMPLE_RATE)


def pack_windows(clips: list[Clip]) -> list[list[Clip]]:
    windows: list[list[Clip]] = [[]]
    for clip in clips:
        if sum(other["duration_seconds"] for other in (*windows[-1], clip)) > WINDOW_SECONDS:
            windows.append([])
        windows[-1].append(clip)
    return windows


def transcribe_windows(windows: list[list[Clip]], processor: Any, model_name: str) -> list[str]:
    path = windows[0][0]["audio"].with_name(f"{Path(model_name).name}.json")
    transcripts: list[str] = json.loads(path.read_text()) if path.exists() else []
    model = transformers.AutoModelForSpeechSeq2Seq.from_pretrained(model_name)
    for batch in batched(windows[len(transcripts) :], BATCH_SIZE, strict=False):
        audio = [np.concatenate([load_audio(clip["audio"]) for clip in clips]) for clips in batch]
        inputs = processor(audio, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        with torch.inference_mode():
            tokens = model.generate(**inputs, language="en", num_beams=1, use_cache=True)
        transcripts += processor.batch_decode(tokens, skip_special_tokens=True)
        path.write_text(json.dumps(transcripts))
    return transcripts


def print_errors_without_names(result: Any, names: set[str]) -> None:
    """A name that is substituted or deleted is left out. Every insertion still counts."""
    error_count = result.insertions
    for words, chunks in zip(result.references, result.alignments, strict=True):
        for chunk in chunks:
            if chunk.type != "equal":
                chunk_words = words[chunk.ref_start_idx : chunk.ref_end_idx]
                error_count += sum(word not in names for word in chunk_words)
    word_count = sum(word not in names for words in result.references for word in words)
    print(f"Without names: {error_count / word_count:.1%} of {word_count} words")


def print_common_errors(result: Any) -> None:
    errors = Counter(
        f"{' '.join(expected[chunk.ref_start_idx : chunk.ref_end_idx])}"
        f" -> {' '.join(actual[chunk.hyp_start_idx : chunk.hyp_end_idx])}"
        for expected, actual, chunks in zip(
            result.references, result.hypotheses, result.alignments, strict=True
        )
        for chunk in chunks
        if chunk.type != "equal"
    )
    print(
        "; ".join(f"{error} ({count})" for error, count in errors.most_common(LISTED_ERROR_COUNT))
    )


def measure_word_errors(paths: list[Path], model_name: str) -> None:
    processor = transformers.AutoProcessor.from_pretrained(model_name)
    normalize = processor.tokenizer.normalize
    windows = pack_windows(load_clips(paths))
    texts = [" ".join(clip["text"] for clip in clips) for clips in windows]
    transcripts = transcribe_windows(windows, processor, model_name)
    result = jiwer.process_words(list(map(normalize, texts)), list(map(normalize, transcripts)))
    word_count = sum(map(len, result.references))
    print(f"Word error rate: {result.wer:.2%} of {word_count} words on {len(paths)} pages")
    print_errors_without_names(result, set(map(normalize, NAME.findall(" ".join(texts)))))
    print_common_errors(result)


def align_tokens(log_probabilities: Any, tokens: list[int], blank: int) -> Any:
    """Return the frame at which each token starts on the most probable CTC path."""
    states = np.full(2 * len(tokens) + 1, blank)
    states[1::2] = tokens
    skip_penalty = np.where((states != blank) & (states != np.roll(states, 2)), 0, -np.inf)
    scores = np.full(len(states), -np.inf)
    scores[0] = 0
    steps = []
    for frame in log_probabilities:
        padded = np.concatenate([[-np.inf, -np.inf], scores])
        candidates = np.stack([scores, padded[1:-1], padded[:-2] + skip_penalty])
        steps.append(candidates.argmax(0))
        scores = candidates.max(0) + frame[states]
    state = len(states) - 2 + int(scores[-2:].argmax())
    first_frames = np.zeros(len(states), int)
    for frame_index in reversed(range(len(steps))):
        first_frames[state] = frame_index
        state -= steps[frame_index][state]
    return first_frames[1::2]


def measure_highlight_errors(paths: list[Path]) -> None:
    processor = transformers.AutoProcessor.from_pretrained(ALIGNMENT_MODEL)
    model = transformers.AutoModelForCTC.from_pretrained(ALIGNMENT_MODEL)
    vocabulary = processor.tokenizer.get_vocab()
    errors = []
    for clip in load_clips(paths):
        audio = load_audio(clip["audio"])
        inputs = processor(audio=audio, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        with torch.inference_mode():
            log_probabilities = model(**inputs).logits[0].log_softmax(-1).numpy()
        words = [re.sub("[^A-Z]", "", word.upper()) + "|" for word, _ in clip["words"]]
        tokens = [vocabulary[character] for character in "".join(words)]
        frames = align_tokens(log_probabilities, tokens, model.config.pad_token_id)
        offsets = np.cumsum([0, *map(len, words[:-1])])
        highlight_times = [start_seconds for _, start_seconds in clip["words"]]
        errors += list(np.abs(frames[offsets] * FRAME_SECONDS - highlight_times))
    share = np.mean(np.array(errors) <= MAX_HIGHLIGHT_ERROR_SECONDS)
    median, high, worst = np.percentile(errors, [50, 95, 100]) * 1000
    print(f"Highlights within 200 ms: {share:.1%} of {len(errors)} words on {len(paths)} pages")
    print(f"Highlight error: median {median:.0f} ms, p95 {high:.0f} ms, maximum {worst:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--model", default=DEFAULT_WHISPER_MODEL)
    parser.add_argument("--highlights", action="store_true")
    arguments = parser.parse_args()
    page_paths = sorted(arguments.directory.glob("page-*.json"))
    measure_word_errors(page_paths, arguments.model)
    if arguments.highlights:
        measure_highlight_errors(page_paths[::ALIGNED_PAGE_STRIDE])


if __name__ == "__main__":
    main()
