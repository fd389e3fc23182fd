"""The `Desk` of one reviewer in a team. It runs nothing: it reads the journal and submits orders."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import Callable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from handrail.domain import commands as c
from handrail.domain.actions import ComputerAction
from handrail.domain.desk import Snapshot
from handrail.domain.errors import HandrailError, JournalError, NotAllowed, Unavailable
from handrail.domain.ports import Computer, ViewerAccess
from handrail.domain.rows import RowTaken
from handrail.domain.screen import Frame
from handrail.domain.session import Session
from handrail.domain.spec import SessionSpec
from handrail.domain.team import Shift
from handrail.engine.reading import RecordReader
from handrail.team.journal import TeamJournal
from handrail.team.logins import reviewers
from handrail.team.mirror import Mirror
from handrail.team.notices import Notices, Pace
from handrail.team.orders import Orders, Start
from handrail.team.screens import Screens, last_frame

_HALTED = "Nothing runs until it is back, and then everything resumes."


class TeamDesk(RecordReader):
    """Make it, use it and shut it down on one event loop."""

    _journal: TeamJournal

    def __init__(self, journal: TeamJournal, sign_in: Callable[[str], Computer], pace: Pace) -> None:
        self._journal, self._pace = journal, pace
        self._mirror = Mirror(journal, pace)
        self._orders = Orders(journal.database)
        self._screens = Screens(sign_in)
        self._notices = Notices(journal.database, "desks", pace.tick)
        self._snapshots: dict[str, Snapshot] = {}
        self._frames: dict[str, Frame] = {}
        self._recorded = lru_cache(maxsize=16)(journal.frames.get)  # watching asks for them over and over
        self._listeners: list[Callable[[Snapshot], None]] = []
        self._followers: list[Callable[[Shift], None]] = []
        self._shift = Shift()
        self._claim = ""
        self._awaited: dict[str, asyncio.Future[str]] = {}
        self._submitting, self._relaying = asyncio.Lock(), asyncio.Lock()  # each keeps things in order
        self._following: asyncio.Task[None] | None = None
        self.me = journal.login
        self.may_decide = "reviewer" in journal.roles

    async def open(self) -> None:
        self._publish(await asyncio.to_thread(self._mirror.recently_closed))
        await self._look()
        self._notices.open()
        self._following = asyncio.create_task(self._follow())

    async def watch(self, listener: Callable[[Snapshot], None]) -> None:
        for snapshot in self._snapshots.values():
            listener(snapshot)
        self._listeners.append(listener)

    def follow_shift(self, listener: Callable[[Shift], None]) -> None:
        listener(self._shift)
        self._followers.append(listener)

    def claim(self, session: str) -> None:
        if session != self._claim:
            self._claim = session
            self._notices.wake()

    async def colleagues(self) -> list[str]:
        return [
            name for name in await asyncio.to_thread(reviewers, self._journal.database) if name != self.me
        ]

    async def start(self, spec: SessionSpec, files: Sequence[bytes] = ()) -> str:
        session = uuid.uuid4().hex[:12]
        await self._order(session, Start(spec.checked(), tuple(files)))
        return session

    async def send(self, command: c.Command) -> None:
        if isinstance(command, c.TakeControl) and self._session(command.session).spec.computer != "local":
            await self._screens.computer(self._session(command.session))  # or the agent is held for nothing
        await self._order(command.session, command)

    async def pause_all(self) -> None:
        sessions = (snapshot.session for snapshot in self._snapshots.values())
        await self._submit(*((each.id, c.Pause(each.id)) for each in sessions if not each.outcome))

    async def live_png(self, session: str) -> bytes:
        try:
            computer = await self._screens.computer(self._session(session))
        except NotAllowed:
            if session not in self._frames:
                raise NotAllowed("Its worker has recorded no screen yet.") from None
            return await asyncio.to_thread(self._recorded, session, self._frames[session].hash)
        return await computer.screenshot()

    async def relay(self, session: str, action: ComputerAction) -> None:
        async with self._relaying:
            computer = await self._screens.computer(self._session(session))
            if self._session(session).control != "person" or not self._mirror.seated:
                raise NotAllowed("Take control first.")
            await computer.relay(action)

    async def viewer_access(self, session: str) -> ViewerAccess:
        return await (await self._screens.computer(self._session(session))).viewer_access()

    async def shut_down(self, *, keep: bool) -> list[str]:
        """The sessions are the workers', so they go on either way."""
        following, self._following = self._following, None
        self._notices.close()
        if following:
            self._notices.wake()
            await asyncio.wait([following])  # a look in progress would take the seat again
            await self._screens.close()
            with contextlib.suppress(JournalError):
                await asyncio.to_thread(self._mirror.leave)
        return []

    def _session(self, session: str) -> Session:
        if session not in self._snapshots:
            raise NotAllowed("There is no such session.")
        return self._snapshots[session].session

    async def _submit(self, *orders: tuple[str, Start | c.Command]) -> list[str]:
        if not self.may_decide:
            raise NotAllowed(f"The login {self.me} may watch, but not start or decide anything.")
        async with self._submitting:
            try:
                return await asyncio.to_thread(self._orders.submit, *orders)
            except UnicodeError:
                raise NotAllowed("That holds characters that are not valid text.") from None

    async def _order(self, session: str, body: Start | c.Command) -> None:
        """Returns once a worker has journalled it and this desk shows the result."""
        (order,) = await self._submit((session, body))
        verdict = self._awaited[order] = asyncio.get_running_loop().create_future()
        self._notices.wake()
        try:
            while not (await asyncio.wait([verdict], timeout=self._pace.verdict))[0]:
                if isinstance(body, c.Pause | c.Stop | c.LoseControl | c.RevokeGrant):
                    raise Unavailable("No worker has answered yet. The first that does will carry this out.")
                with contextlib.suppress(JournalError):  # until the database is back, nobody can tell
                    if await asyncio.to_thread(self._orders.withdraw, order):
                        raise Unavailable("No worker answered, so nothing was done.")
        finally:
            del self._awaited[order]
        if refusal := verdict.result():
            raise (RowTaken if refusal == RowTaken.SENTENCE else NotAllowed)(refusal)

    async def _follow(self) -> None:
        while True:
            await self._notices.wait()
            if not self._following:
                return
            began = time.monotonic()
            try:
                await self._look()
            except HandrailError as error:
                self._tell(Shift(f"{error} {_HALTED}", self._shift.present))
                self._let_go()
            # So that a busy team's notices are taken in batches.
            await asyncio.sleep(min(2 * (time.monotonic() - began), self._pace.tick / 4))

    async def _look(self) -> None:
        awaited, claim = list(self._awaited), self._claim
        refusals, (snapshots, shift) = await asyncio.to_thread(
            lambda: (self._orders.refusals(awaited), self._mirror.look(claim))
        )
        self._publish(snapshots)
        self._tell(shift)
        for order, refusal in refusals.items():
            if (verdict := self._awaited.get(order)) and not verdict.done():
                verdict.set_result(refusal)
        for snapshot in snapshots:
            if snapshot.session.closed:
                await self._screens.forget(snapshot.session.id)

    def _let_go(self) -> None:
        """Out of touch, this window cannot know that it still has control, so it stops acting on it."""
        self._publish([
            replace(snapshot, session=replace(snapshot.session, control="paused"))
            for snapshot in self._snapshots.values()
            if snapshot.session.control in ("fencing", "person")
        ])  # fmt: skip

    def _publish(self, snapshots: list[Snapshot]) -> None:
        for snapshot in snapshots:
            session = snapshot.session
            if self._snapshots.get(session.id) != snapshot:
                self._snapshots[session.id] = snapshot
                if frame := last_frame(session):
                    self._frames[session.id] = frame
                for listener in self._listeners:
                    listener(snapshot)

    def _tell(self, shift: Shift) -> None:
        if shift != self._shift:
            self._shift = shift
            for follower in self._followers:
                follower(shift)
