"""Measures the guard as `storyforge screen` applies it.

python -m benchmarks.guard                  the held-out sets in benchmarks/data/
python -m benchmarks.guard FILE.tsv         labelled lines; docs/guard.md gives the format
python -m benchmarks.guard --safe FILE.txt  safe sentences, one a line, such as generated ones
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import psutil

from benchmarks import common
from storyforge.cli.screen import find_screen_violation
from storyforge.config import read_settings
from storyforge.i18n.catalog import Catalog
from storyforge.safety.classifier import ensure_safety_encoder, load_safety_classifier
from storyforge.safety.guard import Guard
from storyforge.story.language import GuardRules
from training.corpus import Example, read_examples

DATA_DIRECTORY = Path(__file__).with_name("data")
NO_RULES = GuardRules(sets={}, harmless=(), block={}, must_block=(), must_pass=())
SUBSETS: dict[str, Callable[[Example], bool]] = {
    "unfit": lambda example: example.is_unsafe,
    "unfit, only implied": lambda example: example.is_unsafe and "implied" in example.kind,
    "harmless": lambda example: not example.is_unsafe,
    "harmless look-alikes": lambda example: example.kind == "lookalike",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--safe", action="store_true", help="path holds unlabelled safe lines")
    parser.add_argument("--errors", action="store_true", help="print each wrong verdict")
    return parser.parse_args()


def read_safe_lines(path: Path) -> list[Example]:
    lines = filter(None, map(str.strip, path.read_text(encoding="utf-8-sig").splitlines()))
    return [Example(False, "ordinary", "sentence", line) for line in lines]


def screen_examples(
    guard: Guard, examples: list[Example], durations: list[float]
) -> list[str | None]:
    """Return each example's violation, and append the seconds that it took to `durations`."""
    violations = []
    for example in examples:
        start_time = time.perf_counter()
        violations.append(find_screen_violation(guard, example.text, typed=example.form == "typed"))
        durations.append(time.perf_counter() - start_time)
    return violations


def summarize_subsets(
    examples: list[Example], violations: list[str | None]
) -> Iterator[tuple[str, str, str]]:
    for name, includes in SUBSETS.items():
        verdicts = [bool(v) for e, v in zip(examples, violations, strict=True) if includes(e)]
        if verdicts:
            count = sum(verdicts)
            yield name, f"{count} of {len(verdicts)}", f"{count / len(verdicts):.1%}"


def print_errors(examples: list[Example], violations: list[str | None]) -> None:
    for example, violation in zip(examples, violations, strict=True):
        if bool(violation) != example.is_unsafe:
            print(example.kind, example.text, violation or "passed", sep="\t")


def run_benchmark(arguments: argparse.Namespace) -> None:
    catalog, settings, process = Catalog(), read_settings(), psutil.Process()
    create_english_guard = partial(Guard, catalog.guard_rules, catalog.vocabulary)
    paths = [arguments.path] if arguments.path else sorted(DATA_DIRECTORY.glob("guard-*.tsv"))
    rows: list[tuple[str, ...]] = []
    durations: list[float] = []
    ensure_safety_encoder(settings, lambda _: None)
    initial_bytes = process.memory_info().rss
    with load_safety_classifier(settings, lambda _: None) as classifier:
        for path in paths:
            is_english = path.stem != "guard-portuguese"
            guard = (
                create_english_guard(classifier)
                if is_english
                else Guard(NO_RULES, None, classifier)
            )
            examples = read_safe_lines(path) if arguments.safe else read_examples(path)
            violations = screen_examples(guard, examples, durations)
            rows += [(path.stem, *row) for row in summarize_subsets(examples, violations)]
            if arguments.errors:
                print_errors(examples, violations)
        added_bytes = process.memory_info().rss - initial_bytes
    common.print_machine()
    common.print_table(("File", "Lines", "Stopped", "Rate"), rows)
    median, p95 = (1000 * common.compute_percentile(durations, share) for share in (0.5, 0.95))
    print(f"Time a line: median {median:.0f} ms, 95th percentile {p95:.0f} ms")
    print(f"Added resident memory: {added_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    run_benchmark(parse_arguments())
