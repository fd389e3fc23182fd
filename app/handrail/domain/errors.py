"""Errors, grouped by how a caller responds. Each message is a sentence for the reviewer."""


class HandrailError(Exception):
    """It did not happen, and trying again unchanged will not help."""


class Unavailable(HandrailError):
    """It did not happen because of a passing fault; trying again later may work."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class PoolFull(Unavailable):
    """No computer is free yet."""


class OutcomeUnknown(HandrailError):
    """Input may have landed. Only a person can tell."""


class ComputerGone(HandrailError):
    """The computer was released or evicted, or it crashed."""


class CheckpointLost(HandrailError):
    """The agent's conversation cannot be continued, so it needs a fresh one."""


class InvalidAction(HandrailError):
    """The model asked for something that cannot run. It is told why."""


class NotAllowed(HandrailError):
    """A command does not fit the session's state."""


class JournalError(HandrailError):
    """The record cannot be read or written."""


class Unreachable(JournalError):
    """The team's database does not answer."""
