"""Applies the guard to a story's authored and generated text."""

from collections.abc import Collection
from functools import lru_cache

from storyforge.i18n.catalog import Catalog
from storyforge.safety.guard import Guard
from storyforge.safety.protocol import SafetyClassifier
from storyforge.safety.rules import RuleGuard


class Screener:
    """Without a `classifier`, no generated text is safe, and authored text passes by the rules."""

    def __init__(self, catalog: Catalog, classifier: SafetyClassifier | None) -> None:
        rules = catalog.guard_rules
        self._generated_guard = Guard(rules, catalog.vocabulary, classifier) if classifier else None
        self._find_authored_violation = (
            self._generated_guard.find_authored_violation
            if self._generated_guard
            else RuleGuard(rules).find_rule_violation
        )
        # Sibling pages screen the same authored lines.
        self.is_authored_safe = lru_cache(maxsize=1024)(self._is_authored_safe)

    @property
    def can_screen_generated(self) -> bool:
        return self._generated_guard is not None

    def is_generated_safe(
        self, line: str, previous: str, names: Collection[str], known_words: Collection[str]
    ) -> bool:
        guard = self._generated_guard
        return guard is not None and not guard.find_violation(
            line, previous=previous, names=names, known_words=known_words
        )

    def is_typed_safe(self, text: str, names: Collection[str] = ()) -> bool:
        guard = self._generated_guard
        return guard is not None and not guard.find_typed_violation(text, names=names)

    def is_typed_uncertain(self, text: str, names: Collection[str]) -> bool:
        guard = self._generated_guard
        return guard is None or guard.is_uncertain(text, names=names)

    def is_restatement_safe(self, text: str, names: Collection[str]) -> bool:
        guard = self._generated_guard
        return guard is not None and not guard.find_restatement_violation(text, names=names)

    def _is_authored_safe(self, line: str, names: tuple[str, ...]) -> bool:
        return not self._find_authored_violation(line, names=names)
