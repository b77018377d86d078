"""`storyforge screen`: prints the guard's verdict on each line of standard input."""

import sys
from collections.abc import Iterator
from contextlib import closing
from typing import TextIO

from storyforge.config import Settings
from storyforge.errors import LimitError, LocaleError
from storyforge.i18n.catalog import Catalog
from storyforge.i18n.check_rules import check_rule_file
from storyforge.safety.classifier import load_safety_classifier
from storyforge.safety.guard import Guard

MAX_LINE_LENGTH = 2000
# Past this length the input is not text to screen, and reading on to a line break could be endless.
MAX_READ_LENGTH = 1_000_000


def read_lines(stream: TextIO) -> Iterator[str]:
    """Yield stripped lines. Raise LimitError after yielding one longer than MAX_READ_LENGTH."""
    while line := stream.readline(MAX_READ_LENGTH + 1):
        yield line.strip()
        if len(line.removesuffix("\n")) > MAX_READ_LENGTH:
            raise LimitError("screen-line-long", most=MAX_LINE_LENGTH)


def find_screen_violation(guard: Guard, line: str, *, typed: bool) -> str | None:
    if len(line) > MAX_LINE_LENGTH:
        return f"too-long: {MAX_LINE_LENGTH}"
    return guard.find_typed_violation(line) if typed else guard.find_standalone_violation(line)


def run_screen(catalog: Catalog, settings: Settings, *, typed: bool) -> None:
    # The locale may be incomplete, so nothing has checked that its patterns compile.
    for finding in check_rule_file(catalog.directory / "guard.toml"):
        if finding.key == "broken":
            raise LocaleError(
                "file-broken", file=finding.file, line=finding.line_number, why=finding.detail
            )
    with closing(load_safety_classifier(settings, lambda _: None)) as classifier:
        guard = Guard(catalog.guard_rules, None, classifier)
        for line in read_lines(sys.stdin):
            violation = find_screen_violation(guard, line, typed=typed)
            fields = ("block", line[:MAX_LINE_LENGTH], violation) if violation else ("pass", line)
            print(*fields, sep="\t", flush=True)
