"""Downloads the models for a command line. start.py runs this while llama.cpp compiles."""

import logging
import sys
from collections.abc import Sequence

from storyforge.cli.arguments import build_parser, parse_language
from storyforge.cli.download import create_progress_printer
from storyforge.config import read_settings
from storyforge.errors import ModelError, StoryForgeError
from storyforge.i18n.discovery import load_catalog
from storyforge.log import log_failure
from storyforge.models.selection import list_required_sources, select_model
from storyforge.models.store import ensure_models

# None is the default command, which serves the book.
COMMANDS_WITH_MODELS = frozenset({None, "download", "tell"})


def prefetch_models(argv: Sequence[str]) -> None:
    catalog = load_catalog(parse_language(argv))
    arguments = build_parser(catalog).parse_args(argv)
    if arguments.command not in COMMANDS_WITH_MODELS:
        return
    settings = read_settings(getattr(arguments, "model", None), locale_model=catalog.grammar.model)
    try:
        ensure_models(
            list_required_sources(select_model(settings)),
            settings.models_directory,
            create_progress_printer(catalog),
            download_only=True,
        )
    except ModelError as error:  # the parent can free disk space while the build continues
        print(*catalog.describe_error(error), file=sys.stderr)


def main(argv: Sequence[str]) -> None:
    """Log to standard output, which start.py redirects to a file."""
    logging.basicConfig(stream=sys.stdout)
    try:
        prefetch_models(argv)
    except StoryForgeError, KeyboardInterrupt:
        pass  # the command itself reports invalid arguments once set-up is complete
    except Exception as error:  # the command repeats the download
        log_failure("prefetching models", error)


if __name__ == "__main__":
    main(sys.argv[1:])
