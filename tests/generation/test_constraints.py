import pytest

from storyforge.generation import constraints
from storyforge.generation.ngrams import collect_ngrams, count_words_outside_ngrams
from storyforge.inference.protocol import FORBIDDEN
from storyforge.story.language import Vocabulary

SENTENCE_END = constraints.SentenceEnd(".!")
KNOWN_WORDS = constraints.KnownWords(Vocabulary(["the", "cow", "waved"]), {"Pip"})


@pytest.mark.parametrize(
    ("constraint", "allowed_text", "forbidden_text"),
    [
        (constraints.SentenceShape("A-Za-z", ".!"), " It's red, too!", " It is <b>"),
        (constraints.SentenceShape("A-Za-z", ".!"), " One.", " One. Two"),
        (KNOWN_WORDS, " The cow wav", " The cow wav."),
        (KNOWN_WORDS, " Pip's cow", " The Cow"),
        (KNOWN_WORDS, " The Pi", " Arsenic"),
        (constraints.ForbiddenWords({"hot"}), " A photo", " A Hot"),
        (constraints.FirstWordNotIn({"she"}), " The cow, she", " She"),
        (constraints.CapitalizedOpening(), " The", " the"),
        (constraints.FirstWordIn({"built"}), " bui", " bui a"),
        (constraints.CompleteEnding(SENTENCE_END, {"the"}, 2), " Up it went.", " Up went the."),
        (constraints.CompleteEnding(SENTENCE_END, {"'s"}, 2), " A cow.", " A cow's."),
        (constraints.CompleteEnding(SENTENCE_END, (), 2), " Up", " Up."),
        (constraints.NoRepeatedWords({"and"}), " round and round", " a fishy meal was fishy"),
        (constraints.SingleWord("a-z"), "obbi.", "ob bi"),
        (constraints.OneOf({"a cow."}), " a c", " a d"),
    ],
)
def test_constraint_forbids_only_violating_text(constraint, allowed_text, forbidden_text):
    assert constraint.get_bias(allowed_text) > FORBIDDEN
    assert constraint.get_bias(forbidden_text) == FORBIDDEN


def test_length_pressure_favors_terminator_only_past_target():
    pressure = constraints.LengthPressure(SENTENCE_END, 2)
    assert pressure.get_bias(" One two.") == pressure.get_bias(" One two three") == 0
    assert pressure.get_bias(" One two three.") > 0


def test_count_words_outside_ngrams_excludes_copied_phrase():
    ngrams = collect_ngrams(["the", "puddle", "was", "far", "behind"])
    words = ["splash", "and", "the", "puddle", "was", "far", "away"]
    assert count_words_outside_ngrams(words, ngrams) == 3


@pytest.mark.parametrize(
    ("text", "expected_suffix"),
    [
        (" The giant tail", " came closer."),
        (" Splash, and the giant tail", " came closer."),
        (" Pip caught up to the giant tail", ""),
    ],
)
def test_complete_copy_appends_source_only_at_start_of_clause(text, expected_suffix):
    condition = constraints.SentenceEndOrCopy(SENTENCE_END, "The giant tail came closer.", {"and"})
    assert condition.complete_copy(text) == text + expected_suffix
