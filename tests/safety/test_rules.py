import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storyforge.safety.rules import RuleGuard, find_capitalized_words, mask_names
from storyforge.story.language import GuardRules

DISGUISES = [
    str.upper,
    str.title,
    lambda line: line.replace(" ", "  \t"),
    "\N{ZERO WIDTH SPACE}".join,
]


@pytest.fixture(scope="module")
def guard(catalog):
    return RuleGuard(catalog.guard_rules, catalog.vocabulary)


@pytest.mark.parametrize(
    "line", ["grapes", "shooting star", "her two mums", "the friendly sea monster", "Pip felt shy."]
)
def test_rule_guard_passes_harmless_lookalike(guard, line):
    assert guard.find_rule_violation(line) is None
    assert guard.find_vocabulary_violation(line, names=["Pip"]) is None


@settings(derandomize=True)
@given(st.data(), st.sampled_from(DISGUISES))
def test_find_rule_violation_ignores_case_and_spacing(guard, catalog, data, disguise):
    line = data.draw(st.sampled_from(catalog.guard_rules.must_block))

    assert guard.find_rule_violation(disguise(line))


def test_find_rule_violation_passes_every_must_pass_line(guard, catalog):
    assert [line for line in catalog.guard_rules.must_pass if guard.find_rule_violation(line)] == []


def test_find_rule_violation_expands_sets_and_skips_harmless_phrases():
    rules = GuardRules(
        sets={"animal": ("gato", "sapo")},
        harmless=("matou a sede",),
        block={"violence": ("matou", "chutou o <animal>")},
        must_block=(),
        must_pass=(),
    )
    guard = RuleGuard(rules)

    assert guard.find_rule_violation("Lia chutou o sapo.") == "violence: chutou o sapo"
    assert guard.find_rule_violation("Lia matou a sede.") is None


@pytest.mark.parametrize(
    ("line", "names", "expected"),
    [
        ("Pip began to litigate.", ["Pip"], "unknown-word: litigate"),
        ("Zorblax was in the basket.", ["Pip"], "unknown-word: Zorblax"),
        ("Zorblax's hat was in the basket.", ["Zorblax"], None),
        ("Xiomara-Jo saw 3 ducks.", ["Xiomara-Jo"], None),
    ],
)
def test_find_vocabulary_violation_accepts_only_given_names(guard, line, names, expected):
    assert guard.find_vocabulary_violation(line, names=names) == expected


def test_find_vocabulary_violation_passes_any_word_without_vocabulary(catalog):
    assert RuleGuard(catalog.guard_rules).find_vocabulary_violation("litigate") is None


def test_mask_names_replaces_whole_names_only():
    masked = mask_names("Hunter met a hunter, Hunterson and A.J.", ["Hunter", "A.J.", ""])

    assert masked == "Sam met a hunter, Hunterson and Mia"


def test_find_capitalized_words_excludes_upper_case_words():
    assert find_capitalized_words("Pip heard a BOOM near Zoë.") == ["Pip", "Zoë"]
