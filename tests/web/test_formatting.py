from datetime import date, datetime

import pytest

from storyforge.web.formatting import format_relative_date


@pytest.mark.parametrize(
    ("day", "expected"),
    [
        (20, "today"),
        (19, "yesterday"),
        (17, "3 days ago"),
        (6, "2 weeks ago"),
        (21, "May 21, 2030"),
    ],
)
def test_format_relative_date_uses_words_for_recent_days(catalog, day, expected):
    timestamp = datetime(2030, 5, day, 23).astimezone()
    assert format_relative_date(catalog, timestamp, date(2030, 5, 20)) == expected
