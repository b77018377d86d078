"""Checks a locale's story content. A file with a finding is excluded from stories."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from storyforge.i18n.catalog import Catalog
from storyforge.i18n.check_kit import ContentChecker, Defect
from storyforge.i18n.files import find_line_number, read_toml
from storyforge.i18n.finding import Finding, Severity, collect_findings, get_excluded_files
from storyforge.i18n.messages import ENGLISH_DIRECTORY, PLACEHOLDER
from storyforge.i18n.starter import (
    Document,
    iter_strings,
    load_english_document,
    load_starter_document,
)
from storyforge.safety.rules import RuleGuard
from storyforge.story.ideas import IdeaCards
from storyforge.story.kit import GENERAL_WISH, Kit, Patterns, Scene
from storyforge.story.language import WORD
from storyforge.story.lexicon import EntityLists
from storyforge.story.state import MOMENT_RANGE

REQUIRED_WISHES = (GENERAL_WISH, "worry")
# The longest story has a page for each of these, two scenes, the hardest scene and the ending.
MIN_PROBLEM_COUNT = MOMENT_RANGE[-1] - 4
# A name or a sound of up to this many words may stay as it is in English. The starter files have
# only one-word names and no sounds.
MAX_UNTRANSLATED_WORD_COUNT, MAX_UNTRANSLATED_STARTER_WORD_COUNT = 3, 1


def check_content(directory: Path, *, is_format_1: bool) -> list[Finding]:
    """Each stage sees only the files that the stages before it found usable."""
    findings = collect_findings(_check_entities(directory / "entities.toml"), Severity.REQUIRED)
    catalog = Catalog(directory, get_excluded_files(findings))
    findings += _check_spare_ideas(catalog)
    pattern_findings = _check_content_files(catalog, catalog.list_content_files("patterns"))
    findings += pattern_findings
    catalog = Catalog(directory, get_excluded_files(findings))
    if not pattern_findings:  # whatever the patterns lack may be in an excluded file
        findings += _check_pattern_coverage(catalog, is_format_1=is_format_1)
    kit_paths = catalog.list_content_files("kits")
    findings += _check_content_files(catalog, kit_paths)
    if (path := directory / "ideas.toml").exists():
        findings += _check_content_files(catalog, [path])
    else:
        findings.append(_report_absent_file(path, is_optional=is_format_1))
    if get_excluded_files(findings).issuperset(kit_paths):
        findings.append(Finding(directory / "kits", 1, "no-kit", severity=Severity.BLOCKING))
    return findings


def _create_checker(catalog: Catalog) -> ContentChecker:
    return ContentChecker(catalog, RuleGuard(catalog.guard_rules))


def _check_content_files(catalog: Catalog, paths: Iterable[Path]) -> list[Finding]:
    checker = _create_checker(catalog)
    checks = (_check_content_file(path, catalog.directory, checker) for path in paths)
    return [finding for check in checks for finding in collect_findings(check, Severity.REQUIRED)]


def _report_absent_file(path: Path, *, is_optional: bool) -> Finding:
    if is_optional:
        return Finding(path, 1, "absent", path.name, Severity.OPTIONAL)
    return Finding(path, 1, "missing")


def _check_entities(path: Path) -> Iterator[Finding]:
    if not path.exists():
        yield _report_absent_file(path, is_optional=True)
        return
    read_toml(path, EntityLists)
    if _is_english_copy(path, path.name, read_toml(path, dict[str, Any])):
        yield Finding(path, 1, "untranslated", path.name)


def _check_content_file(path: Path, directory: Path, checker: ContentChecker) -> Iterator[Finding]:
    name = path.relative_to(directory).as_posix()
    document = read_toml(path, dict[str, Any])
    if _is_english_copy(path, name, document):
        yield Finding(path, 1, "untranslated", name)
        return
    if name.startswith("kits/"):
        defects = checker.check_kit(read_toml(path, Kit))
    elif name.startswith("patterns/"):
        defects = checker.check_patterns(read_toml(path, Patterns))
    else:
        defects = checker.check_cards(read_toml(path, IdeaCards))
    for defect in (*defects, *_find_english_lines(path, name, document)):
        yield Finding(path, find_line_number(path, defect.line), defect.key, defect.detail)


def _is_english_copy(path: Path, name: str, document: Document) -> bool:
    sources = (load(name) for load in (load_starter_document, load_english_document))
    return path != ENGLISH_DIRECTORY / name and bool(document) and document in sources


def _find_english_lines(path: Path, name: str, document: Document) -> Iterator[Defect]:
    if path != ENGLISH_DIRECTORY / name:
        for line in dict.fromkeys(iter_strings(document)):
            if line in _load_english_lines(name):
                yield Defect("untranslated", line, line)


@cache
def _load_english_lines(name: str) -> frozenset[str]:
    """Return the lines of the English files called `name` that no translation may keep."""
    sources = (
        (load_starter_document(name), MAX_UNTRANSLATED_STARTER_WORD_COUNT),
        (load_english_document(name), MAX_UNTRANSLATED_WORD_COUNT),
    )
    return frozenset(
        line
        for document, max_word_count in sources
        for line in iter_strings(document)
        if len(WORD.findall(PLACEHOLDER.sub("", line))) > max_word_count
    )


def _check_spare_ideas(catalog: Catalog) -> Iterator[Finding]:
    """Check them as the ideas of a problem that has no slots."""
    path, ideas = catalog.directory / "language.toml", catalog.grammar.spare_ideas
    problem = Scene(text=("",), question="spare_ideas", ideas=ideas, result="spare_ideas")
    defects = (
        *_create_checker(catalog).check_patterns(Patterns(problems=(problem,))),
        *_find_english_lines(path, path.name, {"spare_ideas": list(ideas)}),
    )
    for defect in defects:
        line_number = find_line_number(path, defect.line)
        yield Finding(path, line_number, defect.key, defect.detail, Severity.BLOCKING)


def _check_pattern_coverage(catalog: Catalog, *, is_format_1: bool) -> Iterator[Finding]:
    """Report what own stories and companions need from the merged pattern files."""
    patterns = catalog.patterns
    requirements = {
        **{f"[wishes.{key}]": key in patterns.wishes for key in REQUIRED_WISHES},
        "[companions]": bool(patterns.companions.arrival),
        f"[[problems]] ≥ {MIN_PROBLEM_COUNT}": len(patterns.problems) >= MIN_PROBLEM_COUNT,
    }
    key, severity = ("absent", Severity.OPTIONAL) if is_format_1 else ("few", Severity.REQUIRED)
    for description, is_met in requirements.items():
        if not is_met:
            yield Finding(catalog.directory / "patterns", 1, key, description, severity)
