"""One session's state, which moves only by journalling an event."""

import contextlib
from collections.abc import Callable, Iterator

from handrail.domain import events as e
from handrail.domain.decisions import require_fit
from handrail.domain.errors import JournalError
from handrail.domain.fold import apply, fold
from handrail.domain.session import Session
from handrail.engine.secrets import Secrets
from handrail.journal.erasure import scrub
from handrail.journal.journal import Journal


class Recorder:
    def __init__(
        self,
        journal: Journal,
        session: str,
        records: list[e.Record],
        clock: Callable[[], float],
        *,
        shared: bool = False,
    ) -> None:
        self.shared = shared  # a team's journal: another worker may take the session over
        self.unrecorded: list[e.Record] = []  # what the journal did not take
        self.intent_seq = 0  # of the last intent that was journalled here
        self.journal = journal
        self.clock = clock
        self.session: Session = fold(session, records)
        self.secrets = Secrets()
        self.fault = ""  # why the journal cannot be written; nothing runs while it is set
        self.held = False  # the app is quitting, and the session is kept for its next start
        self.on_change: Callable[[], None] = lambda: None
        # An approval counts only if it was given in this run and nothing has interrupted it since.
        self._approval_stale = self.session.proposal_state != "pending"
        for record in records:
            self.secrets.learn(record.event)
        self._step_began = next((r.seq for r in reversed(records) if isinstance(r.event, e.Replied)), 0)

    @property
    def may_act(self) -> bool:
        return self.session.may_act and not self.fault and not self.held

    @property
    def approval_holds(self) -> bool:
        return self.session.proposal_state == "decided" and self.may_act and not self._approval_stale

    @property
    def dropped(self) -> bool:
        """A worker that cannot write may have lost the session, so it leaves the computer alone."""
        return self.shared and bool(self.fault or self.held)

    def require_mine(self) -> None:
        """Before changing the computer in a way that no intent precedes."""
        if self.shared and self.journal.records(self.session.id, after=self.session.seq):
            raise JournalError("Another worker has taken this session over.")

    def drop(self) -> None:
        self.held = True
        self.on_change()

    def record(self, event: e.Event) -> None:
        """It never yields to the event loop, so a check and the event that rests on it cannot be split."""
        if isinstance(event, e.Decided):
            require_fit(self.session, event)
        record = e.Record(self.session.seq + 1, self.clock(), event)
        moved = apply(self.session, record)
        try:
            self.journal.append(moved, record)
        except JournalError as error:
            if self.shared:
                self.unrecorded.append(record)
            self.halt(error)
            raise
        self.session = moved
        self.secrets.learn(event)
        if isinstance(event, e.Replied):
            self._step_began = record.seq
        elif isinstance(event, e.InputIntended):
            self.intent_seq = record.seq
        if moved.proposal_state == "pending":
            self._approval_stale = False
        elif not self.may_act:
            self._approval_stale = True
        self.on_change()

    def note_recovery(self) -> None:
        if (session := self.session).control in ("fencing", "person"):
            self.record(e.ControlLost(round(session.idle_since - session.control_since)))
        self.record(e.Recovered())

    def halt(self, error: JournalError) -> None:
        self.fault = f"{error} Nothing runs until it can be. Free some disk space, then retry."
        self._approval_stale = self.session.proposal_state != "pending"
        self.on_change()

    def erase_secrets(self) -> None:
        """Mask the secrets of finished steps on disk. The current step's are needed to restore it."""
        before = self.session.seq + 1 if self.session.outcome else self._step_began
        if self.secrets.on_disk:
            record = self.journal.redact(self.session, self.clock(), before, self.secrets.mask)
            self.session = apply(self.session, record)
            self.secrets.on_disk = False
            with contextlib.suppress(JournalError):  # upkeep does it later
                scrub(self.journal)
            if not self.session.outcome:
                for later in self.journal.records(self.session.id, after=before - 1):
                    self.secrets.learn(later.event)

    def history(self) -> Iterator[e.Record]:
        """A generator, so that the journal is read only if the caller needs it."""
        yield from self.journal.records(self.session.id)
