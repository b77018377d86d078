"""Parses and validates command-line arguments."""

import argparse
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from storyforge.autoplay import Picks
from storyforge.cli.locales import add_locale_arguments
from storyforge.cli.parser import ArgumentParser
from storyforge.config import parse_integer
from storyforge.errors import InputError
from storyforge.i18n.catalog import Catalog
from storyforge.story.companions import normalize_companions
from storyforge.story.ideas import MAX_IDEA_LENGTH, MAX_TYPED_CHOICE_LENGTH, normalize_typed_text
from storyforge.story.kit import GENDERS
from storyforge.story.names import normalize_name
from storyforge.story.state import CHOICE_RANGE, MOMENT_RANGE, Companion, Setup

PORT_RANGE = range(1, 65536)
SEED_RANGE = range(2**63)
STORY_COUNT_RANGE = range(1, 1001)
PACE_RANGE = range(30, 100_001)


@dataclass(frozen=True, slots=True)
class TellOptions:
    setup: Setup
    theme: str | None
    seeds: range
    picks: Picks
    words_per_minute: int | None
    as_json: bool
    idea: str | None
    typed_choices: dict[int, str]  # by page number


def parse_language(argv: Sequence[str]) -> str | None:
    """Return the value of `--lang`. The full parser needs that locale's catalog."""
    parser = ArgumentParser(add_help=False)
    parser.add_argument("--lang")
    try:
        language: str | None = parser.parse_known_args(argv)[0].lang
    except InputError:  # the full parser reports it, in the system's language
        return None
    return language


def build_parser(catalog: Catalog) -> ArgumentParser:
    def add_flag(parser: ArgumentParser, name: str, **options: Any) -> None:
        parser.add_argument(f"--{name}", help=catalog.get_text(f"help.{name}"), **options)

    def add_command(name: str) -> ArgumentParser:
        return commands.add_parser(name, help=catalog.get_text(f"help.{name}"), parents=[common])

    # Suppressed defaults allow these flags both before and after the command.
    common = ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    add_flag(common, "lang")
    add_flag(common, "model")
    description = catalog.get_text("help.storyforge")
    parser = ArgumentParser("storyforge", description=description, parents=[common])
    add_flag(parser, "port")
    add_flag(parser, "no-browser", action="store_true")
    commands = parser.add_subparsers(dest="command")

    add_command("download")

    tell = add_command("tell")
    subject = tell.add_mutually_exclusive_group()
    subject.add_argument("--theme", help=catalog.get_text("help.theme"))
    subject.add_argument("--idea", help=catalog.get_text("help.idea"), metavar="TEXT")
    add_flag(tell, "companion", action="append", default=[], metavar="NAME,KIND[,he|she]")
    add_flag(tell, "say", action="append", default=[], metavar="MOMENT=TEXT")
    for name in ("seed", "pace"):
        add_flag(tell, name)
    add_flag(tell, "moments", default=str(Setup().moments))
    add_flag(tell, "choices", default=str(Setup().choices))
    add_flag(tell, "pick", default="random")
    add_flag(tell, "stories", default="1")
    add_flag(tell, "name", default="")
    add_flag(tell, "gender", choices=GENDERS)
    add_flag(tell, "json", action="store_true")

    add_flag(add_command("screen"), "typed", action="store_true")
    add_command("doctor")

    plugins = add_command("plugins")
    plugins.add_argument("action", choices=("list", "install", "uninstall"))
    plugins.add_argument("name", nargs="?", metavar="NAME")

    export = add_command("export")
    export.add_argument("story_id", nargs="?", metavar="STORY_ID")
    export.add_argument("--format", metavar="pdf|epub")
    export.add_argument("--output", metavar="FILE")
    export.add_argument("--dedication", metavar="TEXT", default="")

    add_locale_arguments(add_command("locale"), catalog)
    return parser


def parse_optional_integer(name: str, text: str | None, allowed_range: range) -> int | None:
    return None if text is None else parse_integer(name, text, allowed_range)


def parse_tell_options(arguments: argparse.Namespace, catalog: Catalog) -> TellOptions:
    name = normalize_name(arguments.name)
    companions = [_parse_companion(text, catalog) for text in arguments.companion]
    setup = Setup(
        parse_integer("--moments", arguments.moments, MOMENT_RANGE),
        parse_integer("--choices", arguments.choices, CHOICE_RANGE),
        name,
        arguments.gender,
        normalize_companions(companions, name),
    )
    seed = parse_optional_integer("--seed", arguments.seed, SEED_RANGE)
    first_seed = secrets.randbits(32) if seed is None else seed
    story_count = parse_integer("--stories", arguments.stories, STORY_COUNT_RANGE)
    return TellOptions(
        setup=setup,
        theme=arguments.theme,
        seeds=range(first_seed, first_seed + story_count),
        picks=_parse_picks(arguments.pick, setup.choices),
        words_per_minute=parse_optional_integer("--pace", arguments.pace, PACE_RANGE),
        as_json=arguments.json,
        idea=None
        if arguments.idea is None
        else normalize_typed_text(arguments.idea, MAX_IDEA_LENGTH),
        typed_choices=dict(_parse_typed_choice(text, setup.moments) for text in arguments.say),
    )


def _parse_picks(text: str, choice_count: int) -> Picks:
    if text == "random":
        return "random"
    indexes = "0" if text == "first" else text
    try:
        return tuple(parse_integer("", index, range(choice_count)) for index in indexes.split(","))
    except InputError as error:
        raise InputError("bad-pick", value=text, most=choice_count - 1) from error


def _parse_companion(text: str, catalog: Catalog) -> Companion:
    name, _, kind = text.partition(",")
    rest, _, last_word = kind.rpartition(",")
    pronouns = {gender: gender for gender in GENDERS} | catalog.grammar.genders_by_subject
    if gender := pronouns.get(last_word.strip().lower()):
        return Companion(name, rest, gender)
    return Companion(name, kind, catalog.lexicon.guess_gender(kind.strip()))


def _parse_typed_choice(text: str, moment_count: int) -> tuple[int, str]:
    """The last page has no choices."""
    number, _, choice = text.partition("=")
    page_number = parse_integer("--say", number, range(1, moment_count))
    return page_number, normalize_typed_text(choice, MAX_TYPED_CHOICE_LENGTH)
