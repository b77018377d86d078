"""The process entry point: standard streams, error reporting and the exit status."""

import contextlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from storyforge.cli.arguments import build_parser, parse_language
from storyforge.cli.commands import EXIT_FAILURE, run_command
from storyforge.cli.parser import translate_argparse
from storyforge.errors import StoryForgeError
from storyforge.i18n.discovery import load_catalog, load_system_catalog

EXIT_INTERRUPTED = 130
# A translator runs these commands on a locale that is still incomplete.
TRANSLATOR_COMMANDS = frozenset({"screen", "locale"})


def run_cli(argv: Sequence[str]) -> int:
    catalog = None
    try:
        language = parse_language(argv)
        catalog = load_catalog(language, for_stories=False)
        with translate_argparse(catalog):
            arguments = build_parser(catalog).parse_args(argv)
        if language is not None and arguments.command not in TRANSLATOR_COMMANDS:
            catalog = load_catalog(language)
        return run_command(catalog, arguments)
    except StoryForgeError as error:
        print(*(catalog or load_system_catalog()).describe_error(error), file=sys.stderr)
        return EXIT_FAILURE


def main() -> NoReturn:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows console may not encode emoji
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    try:
        status = run_cli(sys.argv[1:])
    except KeyboardInterrupt:
        status = EXIT_INTERRUPTED
    except BrokenPipeError:
        status = EXIT_FAILURE
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    # A model load or a plug-in's hook may still be in native code on a daemon thread, and
    # interpreter finalization would free its memory.
    os._exit(status)
