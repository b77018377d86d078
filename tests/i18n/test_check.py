import pytest

from storyforge.i18n.check import check_locale
from storyforge.i18n.finding import Severity
from storyforge.i18n.messages import ENGLISH_DIRECTORY
from tests.i18n.conftest import delete_entries, replace_first_match, select_required

PATTERNS = "patterns/starter.toml"


def assert_first_required_finding(directory, file, pattern, replacement, expected_key):
    line_number = replace_first_match(directory / file, pattern, replacement)

    finding = select_required(check_locale(directory))[0]

    assert (finding.file, finding.key) == (directory / file, expected_key)
    assert line_number - 3 <= finding.line_number <= line_number  # an entry is located by its msgid


def test_check_locale_finds_nothing_in_english():
    assert check_locale(ENGLISH_DIRECTORY) == []


def test_check_locale_finds_only_absent_optional_parts_in_minimal_locale(portuguese):
    findings = check_locale(portuguese)

    assert select_required(findings) == []
    assert {finding.key for finding in findings} == {"no-entry", "absent"}


def test_check_locale_requires_nothing_new_of_format_1_locale(format_1_portuguese):
    findings = check_locale(format_1_portuguese)

    assert select_required(findings) == []
    assert {("reworded", "help.seed"), ("no-entry", "own.title"), ("absent", "ideas.toml")} <= {
        (finding.key, finding.detail) for finding in findings
    }


@pytest.mark.parametrize("fixture_name", ["portuguese", "format_1_portuguese"])
def test_check_locale_requires_deleted_entry(request, fixture_name):
    directory = request.getfixturevalue(fixture_name)
    delete_entries(directory, "story.back")

    [finding] = select_required(check_locale(directory))

    assert (finding.key, finding.detail) == ("no-entry", "story.back")


@pytest.mark.parametrize(
    ("file", "pattern", "replacement", "expected_key"),
    [
        ("messages.po", r'"story.progress".*?msgstr ".*?(\{moments\})', "{total}", "placeholders"),
        ("messages.po", r'msgid "Turn back"\nmsgstr "(.*?)"', "Turn back", "untranslated"),
        ("messages.po", r'msgstr\[1\] "(.*?)"', "", "plurals"),
        (PATTERNS, r"opening = .*?(\{hero\})", "{heroi}", "slot"),
        (PATTERNS, r"medo (\{topic.de\})", "{topic.em}", "slot"),
        (PATTERNS, r"(Tocar um sino)", "Ring a bell", "untranslated"),
        (PATTERNS, r"(Tocar um sino)", "Tomar cerveja", "must-pass"),
        (PATTERNS, r"wish (=)", "==", "broken"),
        ("ideas.toml", r"(um polvo)", "an octopus", "untranslated"),
        ("ideas.toml", r"(um polvo)", "um {polvo}", "slot"),
        ("language.toml", r"(Bolar um plano)", "Make a plan", "untranslated"),
        ("language.toml", r'model = "(.*?)"', "gigante", "model"),
        ("guard.toml", r'must_block = \[\s*"(.*?)"', "Uma flor bonita", "must-block"),
        ("guard.toml", r"\[block\].*?= \[\s*['\"]()", "(", "broken"),
    ],
)
def test_check_locale_names_file_and_line(portuguese, file, pattern, replacement, expected_key):
    assert_first_required_finding(portuguese, file, pattern, replacement, expected_key)


@pytest.mark.parametrize(
    ("file", "pattern", "replacement", "expected_key"),
    [
        ("kits/fox.toml", r'ideas = \[\s*"(\w+)', "Zangar", "verb"),
        ("kits/fox.toml", r"opening = .*?(\{hero\})", "{heroi}", "slot"),
        ("guard.toml", r'must_pass = \[\s*"(.*?)"', "Uma flor xilofônica", "must-pass"),
    ],
)
def test_check_locale_applies_word_lists_and_checks_full_kit(
    format_1_portuguese, file, pattern, replacement, expected_key
):
    assert_first_required_finding(format_1_portuguese, file, pattern, replacement, expected_key)


def test_check_locale_requires_translation_of_fuzzy_entry(portuguese):
    replace_first_match(portuguese / "messages.po", r'()msgctxt "story.back"', "#, fuzzy\n")

    [finding] = select_required(check_locale(portuguese))

    assert (finding.key, finding.detail) == ("stale", "story.back")


def test_check_locale_requires_ideas_file(portuguese):
    (portuguese / "ideas.toml").unlink()

    [finding] = select_required(check_locale(portuguese))

    assert (finding.file.name, finding.key) == ("ideas.toml", "missing")


def test_check_locale_requires_enough_problems_for_longest_story(portuguese):
    text = (portuguese / PATTERNS).read_text("utf-8")
    (portuguese / PATTERNS).write_text(text.rpartition("[[problems]]")[0], "utf-8")

    [finding] = select_required(check_locale(portuguese))

    assert (finding.key, finding.detail) == ("few", "[[problems]] ≥ 11")


def test_check_locale_blocks_header_only_kits_without_quest_pattern(portuguese):
    (portuguese / PATTERNS).unlink()

    blocking_findings = [f for f in check_locale(portuguese) if f.severity == Severity.BLOCKING]

    assert [finding.key for finding in blocking_findings] == ["no-kit"]


def test_check_locale_reads_pattern_file_named_ideas(portuguese):
    (portuguese / PATTERNS).rename(portuguese / "patterns" / "ideas.toml")

    assert select_required(check_locale(portuguese)) == []


@pytest.mark.parametrize("charset", ["utf-8", "cp1252"])
def test_check_locale_blocks_idea_example_that_lacks_a_line(portuguese, charset):
    path = portuguese / "messages.po"
    pattern = r'prompt.idea.example-1.answer".*?msgstr.*?(\\n)'
    replace_first_match(path, pattern, " ")
    replace_first_match(path, r"charset=([\w-]+)", charset)
    path.write_bytes(path.read_text("utf-8").encode(charset, "replace"))

    [finding] = select_required(check_locale(portuguese))

    assert (finding.key, finding.severity) == ("few", Severity.BLOCKING)


def test_check_locale_requires_name_prompts_only_with_name_initials(portuguese):
    replace_first_match(portuguese / "language.toml", "()model =", 'name_initials = "BL"\n')

    findings = select_required(check_locale(portuguese))

    assert [finding.detail for finding in findings] == ["prompt.name.ask", "prompt.name.answer"]
