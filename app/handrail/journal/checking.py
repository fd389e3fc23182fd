"""Checking one session's chain, wherever it is read from. No I/O."""

from collections.abc import Iterable, Iterator
from typing import Any

from handrail.domain import events as e
from handrail.domain.archive import ERASED
from handrail.domain.errors import JournalError
from handrail.domain.rows import Attachment
from handrail.journal import chain

_NAMES_MORE = (e.Observed, e.DoubtShown, e.Proposed, e.Started)  # frames or attachments


class Broken(JournalError):
    """The record is not as it was written."""


def frames_in(event: e.Event) -> list[str]:
    match event:
        case e.Observed(frame) | e.DoubtShown(frame):
            return [frame.hash]
        case e.Proposed(proposal):
            return [*([proposal.change.before.hash] if proposal.change else ()), proposal.frame.hash]
    return []


def attachments_in(event: e.Event) -> tuple[Attachment, ...]:
    return event.spec.row.attachments if isinstance(event, e.Started) and event.spec.row else ()


class Walk:
    """One pass along a chain that should be `length` long and end in `head`."""

    def __init__(self, session: str, length: int, head: str) -> None:
        self._session, self._length, self._head = session, length, head
        self.hash = ""  # of the record that was yielded last
        # What should be stored beside the chain, in order of first use. Nothing, if it was erased.
        self.frames: dict[str, None] = {}
        self.attachments: list[Attachment] = []
        self.erased = False
        self._altered: dict[str, tuple[int, str]] = {}
        self._first_missing = self._first_present = 0

    def broken(self, fault: str) -> Broken:
        return Broken(f"Session {self._session}: {fault}.")

    def records(self, entries: Iterable[tuple[str, str]]) -> Iterator[e.Record]:
        """From bodies and their texts. Trust none of them until the last has been yielded."""
        seq, redacted = 0, dict[str, str]()
        for seq, (body, texts) in enumerate(entries, 1):
            record = self._record(seq, body, texts)
            self.hash = chain.digest("event", body)
            if isinstance(event := record.event, _NAMES_MORE):
                self.frames |= dict.fromkeys(frames_in(event))
                self.attachments += attachments_in(event)
            elif isinstance(event, e.Redacted):
                redacted.update(event.hashes)
            elif isinstance(event, e.Erased):
                self.erased = True
            yield record
        if seq < self._length or not seq:
            raise self.broken(f"its last events were cut off, from event {seq + 1} on")
        if self.hash != self._head:
            raise self.broken(f"event {seq} was changed")
        if self.erased:
            self.frames, self.attachments = {}, []
            if self._first_present:
                raise self.broken(f"it was erased, yet event {self._first_present} has text")
        elif self._first_missing:
            raise self.broken(f"the text of event {self._first_missing} was removed")
        for name, (seq, found) in self._altered.items():
            if redacted.get(name) != found:
                raise self.broken(f"the text of event {seq} was changed")
        for name in redacted.keys() - self._altered.keys():
            if not self.erased:
                raise self.broken(f"the masked text {name[:12]} was put back")

    def _record(self, seq: int, body: str, stored: str) -> e.Record:
        try:
            texts = chain.read_texts(stored)
        except chain.UNREADABLE:
            raise self.broken(f"the text of event {seq} is damaged") from None
        named: set[str] = set()

        def text_of(name: str) -> str:
            named.add(name)
            return texts[name][1] if name in texts else ERASED

        try:
            fields = chain.parse(body, text_of)
            self._require_place(seq, fields)
            record = chain.record_of(fields)
        except chain.UNREADABLE:
            raise self.broken(f"event {seq} was changed, and cannot be read") from None
        if texts.keys() != named:
            if texts.keys() - named:
                raise self.broken(f"event {seq} was changed, or text was added to it")
            self._first_missing = self._first_missing or seq
        if texts:
            self._first_present = self._first_present or seq
        for name, (salt, text) in texts.items():
            if (found := chain.text_hash(salt, text)) != name:
                self._altered[name] = (seq, found)
        return record

    def _require_place(self, seq: int, fields: dict[str, Any]) -> None:
        if seq > self._length:
            raise self.broken(f"event {seq} was added")
        if fields["seq"] != seq:
            raise self.broken(f"event {seq} is missing or out of order")
        if (fields["v"], fields["session"]) != (chain.VERSION, self._session):
            raise self.broken(f"event {seq} was changed")
        if fields["prev"] != self.hash:
            raise self.broken(f"event {max(seq - 1, 1)} was changed, or the link to it was")
