"""`Story.order`: a hybrid logical clock, in microseconds since 1970.

It follows the wall clock, so values from different computers are comparable, but it never
decreases within a saves directory, so a clock that is set back does not reorder stories.
"""

from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def compute_order(played: datetime, previous_order: int = 0) -> int:
    return max((played - EPOCH) // timedelta(microseconds=1), previous_order + 1)
