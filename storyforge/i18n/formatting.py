"""Locale-aware formatting that the web page and the terminal share."""

import math

from babel.numbers import format_decimal

from storyforge.i18n.catalog import Catalog
from storyforge.models.progress import Progress


def format_gigabytes(catalog: Catalog, byte_count: int) -> str:
    return format_decimal(byte_count / 1e9, "0.0", locale=catalog.locale)


def describe_progress(catalog: Catalog, progress: Progress) -> str:
    done, total = (format_gigabytes(catalog, count) for count in (progress.done, progress.total))
    description = catalog.get_text(f"status.{progress.stage}", done=done, total=total)
    if not progress.remaining_seconds:
        return description
    minute_count = math.ceil(progress.remaining_seconds / 60)
    return f"{description} {catalog.get_text('status.remaining', minutes=minute_count)}"
