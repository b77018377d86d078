"""Selects the language and finds its locale directory."""

import locale
from contextlib import suppress
from functools import cache
from pathlib import Path

from babel import Locale, UnknownLocaleError

from storyforge.config import expand_path, get_environment_variable
from storyforge.errors import LocaleError, StoryForgeError
from storyforge.i18n.catalog import Catalog
from storyforge.i18n.check import check_locale
from storyforge.i18n.finding import Severity, get_excluded_files
from storyforge.i18n.messages import ENGLISH_DIRECTORY
from storyforge.paths import LOCALES_DIRECTORY


def list_locale_roots() -> list[Path]:
    """Return the directories that contain locales, the user's own first."""
    if user_root := get_environment_variable("STORYFORGE_LOCALES"):
        return [expand_path(user_root).absolute(), LOCALES_DIRECTORY]
    return [LOCALES_DIRECTORY]


def list_locale_directories() -> dict[str, Path]:
    """Return the directories by standard code, so that `pt-BR` is found as `pt_BR`."""
    directories = {}
    for root in reversed(list_locale_roots()):
        # Babel reads the suffix of `pt_BR.old` as a charset. The last path wins, so it sorts first.
        for path in sorted(root.glob("*/messages.po"), key=lambda p: (not p.parent.suffix, p)):
            with suppress(LocaleError):  # not a locale, such as "pt_BR backup"
                directories[normalize_language_code(path.parent.name)] = path.parent
    return directories


def normalize_language_code(code: str) -> str:
    try:
        return str(Locale.parse(code.replace("-", "_")))
    except UnknownLocaleError as error:
        raise LocaleError("language-unsupported", code=code) from error
    except ValueError as error:
        raise LocaleError("language-code", code=code) from error


def find_locale_directory(code: str) -> Path:
    """pt_BR is served by its own directory, or else by pt."""
    directories, standard_code = list_locale_directories(), normalize_language_code(code)
    for candidate in (standard_code, standard_code.partition("_")[0]):
        if candidate in directories:
            return directories[candidate]
    raise LocaleError("language-unknown", code=code, codes=", ".join(directories))


def list_complete_locales() -> dict[str, Catalog]:
    """Return English and each locale that has every required part, by language code."""
    catalogs = map(_load_if_complete, list_locale_directories().values())
    return {catalog.language: catalog for catalog in catalogs if catalog}


@cache
def _load_if_complete(directory: Path) -> Catalog | None:
    return Catalog(directory) if _is_complete(directory) else None


def _is_complete(directory: Path) -> bool:
    return directory == ENGLISH_DIRECTORY or not any(f.is_required for f in check_locale(directory))


def load_system_catalog() -> Catalog:
    """Load the system's language if its locale is complete, or else English."""
    try:
        # Unlike getlocale(), this gives a standard code on Windows too.
        system_code, _ = locale.getdefaultlocale(("LC_ALL", "LC_MESSAGES", "LANG"))
        directory = find_locale_directory(system_code or ENGLISH_DIRECTORY.name)
    except StoryForgeError, ValueError:
        return Catalog()
    return Catalog(directory) if _is_complete(directory) else Catalog()


def load_catalog(code: str | None, *, for_stories: bool = True) -> Catalog:
    """Load `code`, or the system's language for None. `for_stories` excludes unfinished files."""
    if code is None:
        return load_system_catalog()
    directory = find_locale_directory(code)
    catalog = Catalog(directory)
    if directory == ENGLISH_DIRECTORY or not for_stories:
        return catalog
    findings = check_locale(directory)
    for finding in findings:
        if finding.severity == Severity.BLOCKING:
            raise LocaleError("language-unfinished", code=code, why=finding.format_message(catalog))
    return Catalog(directory, get_excluded_files(findings))
