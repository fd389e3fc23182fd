"""Riding out passing faults, and noting unforeseen ones."""

import logging
import traceback

from handrail.domain.errors import PoolFull, Unavailable
from handrail.engine.parts import Timing


def log_unexpected(error: Exception) -> None:
    """The stack only: an unforeseen error's own words could quote typed text."""
    stack = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("Unexpected %s\n%s", type(error).__name__, stack)


class Outage:
    """The tries that a session has spent on the fault in its way."""

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self._tries = 0

    def over(self) -> None:
        self._tries = 0

    def wait_for(self, error: Unavailable) -> float | None:
        """Seconds until the next try, or None when it is time to ask a person."""
        timing = self._timing
        waits = (timing.pool_poll,) * timing.pool_tries if isinstance(error, PoolFull) else timing.retries
        self._tries += 1
        if self._tries > len(waits) or (error.retry_after or 0) > timing.longest_retry:
            self.over()
            return None
        return max(waits[self._tries - 1], error.retry_after or 0)
