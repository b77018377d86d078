"""The guard: decides whether generated or typed text is safe for a child of four."""

from collections.abc import Collection

from storyforge.safety.protocol import SafetyClassifier
from storyforge.safety.rules import RuleGuard, mask_names
from storyforge.story.language import GuardRules, Vocabulary

# `python -m training.validate_guard` prints the validation error rates at each threshold.
# This is the highest one that stops 98% of the unsafe story lines. A false positive only shows an
# authored line instead.
STORY_THRESHOLD = 0.2
# A pair or a restatement tests a line again, so an equal threshold would double false positives.
SECOND_TEST_THRESHOLD = 0.8
# An authored line is rarely unsafe and has only a generic fallback, so a false positive costs more.
AUTHORED_THRESHOLD = 0.95
# A false positive refuses a child's idea, and what the model makes of the idea is checked again.
TYPED_THRESHOLD = 0.5
# From this score on, typed text that has passed is worth a second verdict from the story model.
UNCERTAIN_THRESHOLD = 0.06


class Guard(RuleGuard):
    """Each `find_*` method returns the reason for blocking, or None. It does not own `classifier`.

    A reason may quote the text, so it must not be logged.
    """

    def __init__(
        self,
        rules: GuardRules,
        vocabulary: Vocabulary | None,
        classifier: SafetyClassifier,
    ) -> None:
        super().__init__(rules, vocabulary)
        self._classifier = classifier

    def find_violation(
        self,
        line: str,
        *,
        previous: str = "",
        names: Collection[str] = (),
        known_words: Collection[str] = (),
    ) -> str | None:
        """Check a generated `line`, alone and after `previous`. Only `names` count as names.

        `known_words` extend the vocabulary. The patterns and the classifier still read them.
        """
        return (
            self.find_rule_violation(line, names=names)
            or self.find_vocabulary_violation(line, names=names, known_words=known_words)
            or self._classify_text(mask_names(line, names), STORY_THRESHOLD)
            or self._classify_pair(previous, line, names)
        )

    def find_authored_violation(self, line: str, *, names: Collection[str] = ()) -> str | None:
        """Check a line of a kit, pattern or saved plan, which may use any word."""
        return self.find_rule_violation(line, names=names) or self._classify_text(
            mask_names(line, names), AUTHORED_THRESHOLD
        )

    def find_standalone_violation(self, line: str) -> str | None:
        """Check a story line whose cast is unknown, which may use any word."""
        return self.find_rule_violation(line) or self._classify_text(line, STORY_THRESHOLD)

    def find_typed_violation(self, text: str, *, names: Collection[str] = ()) -> str | None:
        """Check a typed idea or choice, which may use any word."""
        text = mask_names(text, names)
        return self.find_rule_violation(text) or self._classify_text(text, TYPED_THRESHOLD)

    def is_uncertain(self, text: str, *, names: Collection[str] = ()) -> bool:
        return self._classify_text(mask_names(text, names), UNCERTAIN_THRESHOLD) is not None

    def find_restatement_violation(self, text: str, *, names: Collection[str] = ()) -> str | None:
        """Check the model's rewording of typed text that has passed, as a second test of it."""
        text = mask_names(text, names)
        return self.find_rule_violation(text) or self._classify_text(text, SECOND_TEST_THRESHOLD)

    def _classify_pair(self, previous: str, line: str, names: Collection[str]) -> str | None:
        if not previous:
            return None
        return self._classify_text(mask_names(f"{previous} {line}", names), SECOND_TEST_THRESHOLD)

    def _classify_text(self, text: str, threshold: float) -> str | None:
        if not text.strip():
            return None
        (score,) = self._classifier.score_lines([text])
        # A NaN score fails the comparison, and so blocks.
        return None if score < threshold else f"classifier: {score:.2f}"
