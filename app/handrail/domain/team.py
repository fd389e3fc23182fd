"""What a window needs, beyond the `Desk`, when other reviewers share its sessions."""

from collections.abc import Callable, Collection
from typing import Protocol

from msgspec.structs import replace

from handrail.domain.decisions import why_not_approver
from handrail.domain.session import Session
from handrail.domain.value import Value


class Shift(Value, frozen=True):
    problem: str = ""  # why nothing is running
    present: tuple[str, ...] = ()  # the other reviewers who have a window open


class Team(Protocol):
    """Called, and calls back, on the window's event loop."""

    @property
    def me(self) -> str:
        """The database login."""

    @property
    def may_decide(self) -> bool: ...

    def follow_shift(self, listener: Callable[[Shift], None]) -> None:
        """Report it now, and whenever it changes."""

    def claim(self, session: str) -> None:
        """Show the others which session's proposal this reviewer has open; none if empty."""

    async def colleagues(self) -> list[str]:
        """Everyone else who may decide."""


def seen_by(session: Session, me: str, claimant: str, present: Collection[str]) -> Session:
    """The session as one reviewer's window should show it. `claimant` is someone else, or empty."""
    if session.control in ("fencing", "person") and session.controller != me:
        return replace(session, control="colleague")
    handed_to = session.handed_over.to if session.handed_over else ""
    deciding = session.need == "proposal"
    if deciding and claimant:
        return replace(session, left_to_others=f"With {claimant}")
    if deciding and why_not_approver(session, me):
        return replace(session, left_to_others="Needs another approver")
    cannot = deciding and why_not_approver(session, handed_to)
    if session.need and handed_to != me and handed_to in present and not cannot:
        return replace(session, left_to_others=f"Handed to {handed_to}")
    return session
