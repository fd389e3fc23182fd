"""What the engine is given to work with."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from handrail.domain.events import PracticeScored
from handrail.domain.ports import Agent, AgentStore, Computer
from handrail.domain.session import Session
from handrail.domain.spec import Budget, SessionSpec
from handrail.review.rules import Rules


class Parts(Protocol):
    def prepare(self, spec: SessionSpec) -> tuple[SessionSpec, Budget]:
        """The spec with its defaults filled in. Raises if such a session could not run."""

    async def computer(self, session: Session) -> Computer: ...

    async def agent(self, session: Session, store: AgentStore) -> Agent: ...

    def require_alive(self, session: Session) -> None:
        """Raise `ComputerGone` if that is certain without asking the computer."""

    async def score(self, session: Session) -> PracticeScored | None: ...

    def reviewer(self) -> str: ...

    def rules(self) -> Rules | None:
        """None while the rules file is broken."""

    def give_back_seconds(self) -> float: ...


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    clock: Callable[[], float] = time.time
    # Counted in tries rather than by the clock, so that a laptop's sleep does not use them up.
    retries: tuple[float, ...] = (0.5, 1, 2, 4, 8, 15, 15, 15, 15, 15)
    longest_retry: float = 120
    pool_poll: float = 15
    pool_tries: int = 240
    heartbeat: float = 30
    warning: float = 600  # before an unattended computer is given back
    function: float = 600  # a function's longest run
    stop_grace: float = 5  # for input in flight when a session is stopped
    quit: float = 45
    tree: float = 0.45
    settle_poll: float = 0.02
    motion_poll: float = 0.25
