"""A reviewer's own way to the team's screens. The agent's input never comes through here."""

import asyncio
from collections.abc import Callable

from handrail.domain.errors import HandrailError, NotAllowed
from handrail.domain.ports import Computer
from handrail.domain.screen import Frame
from handrail.domain.session import Session

_RECORDED = "This is the last screen that its worker recorded."


def last_frame(session: Session) -> Frame | None:
    after = session.doubt.after if session.doubt else None
    return after or session.observed or (session.proposal.frame if session.proposal else None)


class Screens:
    def __init__(self, sign_in: Callable[[str], Computer]) -> None:
        """`sign_in` gives a client for a pool, or raises if this machine has no sign-in of its own."""
        self._sign_in = sign_in
        self._attached: dict[str, asyncio.Task[Computer]] = {}

    async def computer(self, session: Session) -> Computer:
        """Raises `NotAllowed` if only recorded frames can be shown."""
        if session.spec.computer == "local":
            raise NotAllowed(f"The local computer is on a worker. {_RECORDED}")
        if session.id not in self._attached:
            self._attached[session.id] = asyncio.create_task(self._attach(session))
        try:
            return await asyncio.shield(self._attached[session.id])
        except HandrailError:
            self._attached.pop(session.id, None)
            raise

    async def _attach(self, session: Session) -> Computer:
        if not (session.lease and session.holds_computer):
            raise NotAllowed("The computer is not connected.")
        try:
            computer = await asyncio.to_thread(self._sign_in, session.spec.pool)
        except HandrailError as error:
            raise NotAllowed(f"{error} {_RECORDED}") from None
        try:
            await computer.attach(session.lease)
        except BaseException:
            await computer.close()
            raise
        return computer

    async def forget(self, session: str) -> None:
        if task := self._attached.pop(session, None):
            task.cancel()
            await asyncio.wait([task])
            if not (task.cancelled() or task.exception()):
                await task.result().close()

    async def close(self) -> None:
        for session in list(self._attached):
            await self.forget(session)
