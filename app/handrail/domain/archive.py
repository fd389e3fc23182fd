"""The record of past work, as History, Oversight and the storage controls use it."""

from collections.abc import Callable, Collection, Sequence
from datetime import date
from pathlib import Path
from typing import Protocol

from handrail.domain.assessment import Risk
from handrail.domain.rows import Entry, PastRun
from handrail.domain.spec import ComputerKind
from handrail.domain.value import Value

ERASED = "[erased]"  # what every text of an erased session reads as
PAGE = 200
QUICK_MS = 1_000  # an approval shown for less than this can hardly have been read
QUICK_RUN = 5  # this many of those in a row, by one reviewer, make a run

Progress = Callable[[int, int], None]  # done, total


class Query(Value, frozen=True):
    """Empty fields do not filter."""

    text: str = ""  # each word must be in the session's id, task, messages, actions, sites or reasons
    since: float | None = None  # started at or after, in seconds since the epoch
    until: float | None = None  # started before
    reviewer: str = ""  # started it, decided in it or acted in it
    outcome: str = ""  # one of `Filters.outcomes`
    risk: Risk | None = None  # the session's highest
    site: str = ""


class Found(Value, frozen=True):
    id: str
    task: str
    computer: ComputerKind
    status: str  # the outcome, once there is one
    steps: int
    started_at: float
    closed_at: float | None
    risk: Risk = "safe"  # the highest proposed
    reviewers: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    erased: bool = False  # its texts read as `ERASED`, and its frames are gone
    line: int | None = None  # in its task list


class Page(Value, frozen=True):
    sessions: tuple[Found, ...]  # newest first
    total: int  # on all pages


class Filters(Value, frozen=True):
    reviewers: tuple[str, ...]
    outcomes: tuple[str, ...]
    sites: tuple[str, ...]


class Day(Value, frozen=True):
    """One local day. Times are None on a day when no person decided."""

    day: date
    approved: int = 0  # by a person, unchanged
    edited: int = 0
    denied: int = 0
    automatic: int = 0  # decided by a grant or a rule
    decide_seconds: float | None = None  # the median time that the dialog showed a proposal
    wait_seconds: float | None = None  # the median time from a proposal to a person's decision
    waited_hours: float = 0  # those waits added up
    cloud_pc_hours: float = 0


class QuickRun(Value, frozen=True):
    reviewer: str
    began_at: float
    ended_at: float
    approvals: int
    high_risk: int  # how many of them
    session: str  # where it began
    step: int


class Oversight(Value, frozen=True):
    days: tuple[Day, ...]  # every day of the range, in order
    decide_seconds: float | None  # medians of the whole range
    wait_seconds: float | None
    denial_rate: float | None  # 0 to 1, of people's decisions
    edit_rate: float | None
    quick_runs: tuple[QuickRun, ...]  # the longest first, at most `PAGE`


class Storage(Value, frozen=True):
    used_bytes: int
    free_bytes: int | None  # None where the record is on a server
    days_left: float | None  # at the last week's rate; None if that is unknown or retention keeps up
    retention_days: int  # 0: nothing is deleted
    full: bool  # new sessions are being refused


class Verdict(Value, frozen=True):
    intact: bool
    text: str  # sentences: what was checked and who signed it, or the first thing wrong


class Archive(Protocol):
    """Await these on the window's loop, where `progress` is called too. They raise `HandrailError`.

    Cancelling the awaiting task stops the work. A cancelled or failed export leaves no file.
    A session's records and frames come from the `Desk`.
    """

    async def search(self, query: Query, offset: int = 0) -> Page:
        """At most `PAGE` sessions."""

    async def filters(self) -> Filters: ...

    async def oversight(
        self, first: date, last: date, reviewer: str = "", *, practice: bool = False
    ) -> Oversight:
        """Both days are included. `practice` counts practice sessions too."""

    async def export_bundle(self, session: str, path: Path, progress: Progress) -> None: ...

    async def export_decisions(self, sessions: str | Query, path: Path, progress: Progress) -> int:
        """Of one session, or of all that match, as .csv or .jsonl by the name. Returns how many."""

    async def position(self) -> int:
        """It grows whenever a session starts or closes, so it orders them whatever anyone's clock says."""

    async def past_runs(self, entries: Collection[Entry]) -> list[PastRun]:
        """The sessions of these rows, oldest first."""

    async def export_results(self, rows: Sequence[Entry] | str, path: Path) -> int:
        """Of these rows, or of those started under this task list id, as .csv. Returns how many."""

    async def verify(self, bundle: Path | None, progress: Progress) -> Verdict:
        """With no bundle, the whole journal."""

    async def erase(self, session: str) -> None:
        """Remove a closed session's frames and text for good, in the current reviewer's name."""

    async def storage(self) -> Storage: ...

    async def public_key(self) -> str:
        """What an auditor gives to `handrail verify --key`."""
