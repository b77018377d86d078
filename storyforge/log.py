"""The developer log. It never contains a name or story text."""

import logging
import traceback

logger = logging.getLogger("storyforge")


def log_failure(operation: str, error: BaseException) -> None:
    """Log the type and traceback of `error`, but not its message, which may quote a story."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s: %s\n%s", operation, type(error).__name__, frames.rstrip())
