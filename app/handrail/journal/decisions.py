"""Decisions as rows, for a spreadsheet or a SIEM."""

import csv
import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from handrail.domain import actions as a
from handrail.domain import events as e
from handrail.domain.archive import Progress
from handrail.domain.assessment import Assessment
from handrail.domain.errors import HandrailError
from handrail.domain.proposal import Approval, Denial
from handrail.domain.session import Session
from handrail.domain.value import Value
from handrail.domain.wording import sentence, visible
from handrail.journal import index
from handrail.journal.journal import Journal, read_records
from handrail.journal.output import draft_of, iso

SUFFIXES = (".csv", ".jsonl")


class DecisionRow(Value, frozen=True):
    time: str
    session: str
    task: str
    step: int
    event: int
    decision: str
    decided_by: str
    decider_kind: str
    reason: str
    risk: str
    proposed: list[str]
    approved: list[str]
    warnings: list[str]
    safety_checks: list[str]
    checks_acknowledged: int
    site: str
    app: str
    shown_ms: int
    waited_ms: int
    frame: str
    practice: bool


def in_full(action: a.Action, found: Assessment, *, moved: bool = False) -> str:
    """The action's sentence, followed by whatever of it the sentence leaves out."""
    said = sentence(action, None if moved else found.target, secret=found.secret)
    if isinstance(action, a.CallFunction):
        return said if found.secret else f"{said} with {visible(action.arguments)}"
    if isinstance(action, a.Type) and not found.secret and visible(action.text).replace("\n", "") not in said:
        return f"{said}. In full: {visible(action.text)}"
    return said


def as_approved(approval: Approval, session: Session) -> list[str]:
    """One line for each action that the approval covers."""
    assert session.proposal
    return [
        "Dropped" if action is None else in_full(action, found, moved=a.points(action) != a.points(proposed))
        for action, proposed, found in zip(
            approval.actions, session.proposal.actions, session.proposal.assessments, strict=False
        )
    ]


def rows_of(session: str, records: Iterable[e.Record]) -> Iterator[DecisionRow]:
    for state, record in index.states(session, records):
        event, proposal = index.as_decided(state, record.event), state.proposal
        if not (event and proposal):
            continue
        decision, risks = event.decision, {found.risk for found in proposal.assessments}
        yield DecisionRow(
            time=iso(record.at),
            session=session,
            task=state.spec.task,
            step=proposal.step,
            event=record.seq,
            decision="endorsed" if isinstance(record.event, e.Endorsed) else index.verdict(event),
            decided_by=event.by.name,
            decider_kind=event.by.kind,
            reason=decision.reason if isinstance(decision, Denial) else "",
            risk="high" if "high" in risks else "low" if "low" in risks else "safe",
            proposed=list(map(in_full, proposal.actions, proposal.assessments)),
            approved=as_approved(decision, state) if isinstance(decision, Approval) else [],
            warnings=[reason for found in proposal.assessments for reason in found.reasons],
            safety_checks=[check.message or check.code or check.id for check in proposal.checks],
            checks_acknowledged=len(decision.checks) if isinstance(decision, Approval) else 0,
            site=proposal.place.site,
            app=proposal.place.app,
            shown_ms=event.shown_ms,
            waited_ms=max(round((record.at - state.proposed_at) * 1000), 0),
            frame=proposal.frame.hash,
            practice=bool(state.spec.practice),
        )


def spreadsheet_cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, list):
        value = "\n".join(value)
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "\ufffd")
    first = unicodedata.normalize("NFKC", text[:1])
    return (
        f"'{text}" if first and (first[0] in "=+-@" or first.isspace() or not first.isprintable()) else text
    )


def write_csv(rows: Iterable[DecisionRow], path: Path) -> int:
    return write_table(DecisionRow.__struct_fields__, map(msgspec.structs.astuple, rows), path)


def write_table(headings: Iterable[str], rows: Iterable[Iterable[object]], path: Path) -> int:
    count = 0
    # Excel reads the file as UTF-8 only if it begins with a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(map(spreadsheet_cell, headings))
        for row in rows:
            table.writerow(map(spreadsheet_cell, row))
            count += 1
    return count


def _write_lines(rows: Iterable[DecisionRow], path: Path) -> int:
    count = 0
    with path.open("w", encoding="ascii", newline="\n") as file:
        for row in rows:
            file.write(json.dumps(msgspec.structs.asdict(row)) + "\n")
            count += 1
    return count


def export_decisions(journal: Journal, sessions: Sequence[str], path: Path, progress: Progress) -> int:
    if path.suffix.lower() not in SUFFIXES:
        raise HandrailError("Give the file of decisions a name that ends in .csv or .jsonl.")

    def rows() -> Iterator[DecisionRow]:
        for done, session in enumerate(sessions):
            progress(done, len(sessions))
            with journal.database.reading() as connection:
                yield from rows_of(session, read_records(connection, session))
        progress(len(sessions), len(sessions))

    with draft_of(path, journal.home) as draft:
        return (write_csv if path.suffix.lower() == ".csv" else _write_lines)(rows(), draft)
