"""Fine-tunes the guard's classifier, and rewrites storyforge/safety/weights.json.

It needs PyTorch. Afterwards, `python -m training.validate_guard` prints the validation error rates.
"""

import argparse
import time
from pathlib import Path

import torch

from storyforge.config import read_settings
from storyforge.safety.classifier import ensure_safety_encoder
from storyforge.safety.weights import WEIGHTS_PATH, load_weights, save_weights
from training.corpus import build_training_set, read_validation_examples
from training.network import AdaptedEncoder, export_weights
from training.trainer import EncodedExamples, Trainer


def train_guard(minute_count: float, output_path: Path, *, resumes: bool) -> None:
    deadline = time.monotonic() + 60 * minute_count
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # denormal gradients slow the matrix products severalfold
    encoder = AdaptedEncoder(ensure_safety_encoder(read_settings(), lambda _: None))
    initial_weights = load_weights() if resumes else None
    if initial_weights:
        encoder.load_adapter(initial_weights.adapter)
    examples = build_training_set()
    print(f"Training on {len(examples)} lines", flush=True)
    validation = EncodedExamples(encoder, read_validation_examples())
    trainer = Trainer(encoder, EncodedExamples(encoder, examples))
    if initial_weights:
        trainer.head.load_head(initial_weights.head)
    for epoch, step_count in enumerate(trainer.run_epochs(deadline), start=1):
        if not step_count:
            continue
        save_weights(export_weights(encoder, trainer.head), output_path)
        loss, error_rate = trainer.evaluate_examples(validation)
        print(f"{epoch=} {step_count=} validation: {loss=:.3f} {error_rate=:.1%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=27, help="the wall-clock time budget")
    parser.add_argument("--output", type=Path, default=WEIGHTS_PATH, help="saved after each epoch")
    parser.add_argument("--resume", action="store_true", help="start from the shipped weights")
    arguments = parser.parse_args()
    train_guard(arguments.minutes, arguments.output, resumes=arguments.resume)
