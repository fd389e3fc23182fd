"""What the agent is told next, worked out from the session's state."""

from collections import deque
from collections.abc import Iterable, Iterator

from handrail.domain.actions import Type
from handrail.domain.events import Record
from handrail.domain.ports import CallResult, Turn
from handrail.domain.proposal import Call
from handrail.domain.session import Result, Session, Step
from handrail.domain.timeline import Timeline
from handrail.domain.wording import sentence

_RECAP_LINES = 200
_RECAP_LINE_CHARACTERS = 2_000
_WITHHELD = "The screenshot is blank because the reviewer has not let you see the screen."


def _by_call(step: Step) -> Iterator[tuple[Call, tuple[Result, ...]]]:
    start = 0
    for call in step.calls:
        yield call, step.results[start : start + len(call.actions)]
        start += len(call.actions)


def starts_afresh(session: Session) -> bool:
    """Answering a flagged call acknowledges its checks, so one that did not run is cancelled instead."""
    step = session.step
    if not step or not session.checkpoint:
        return True
    return any(
        step.cut_short
        or not any(result.ran for result in results)
        or any(check.id not in step.ticked for check in call.checks)
        for call, results in _by_call(step)
        if call.checks
    )


def needs_frame(session: Session) -> bool:
    """The first turn has none: the agent must ask to look."""
    step = session.step
    if starts_afresh(session) or not step:
        return session.steps > 0
    return any(not call.function for call in step.calls)


def _what_ran(step: Step) -> list[str]:
    if step.plan == step.actions and len({result.ran for result in step.results}) < 2:
        return []
    lines = []
    for number, (proposed, planned, result) in enumerate(
        zip(step.actions, step.plan, step.results, strict=True), 1
    ):
        if planned is None or not result.ran:
            lines.append(f"{number}. Did not run. {result.output}")
        elif planned == proposed:
            lines.append(f"{number}. Ran as you asked.")
        else:
            whole = isinstance(planned, Type) and not result.secret and f"Type “{planned.text}”"
            lines.append(
                f"{number}. The reviewer changed it to: {whole or sentence(planned, secret=result.secret)}"
            )
    return ["What became of your actions, in order:\n" + "\n".join(lines)]


def _recap(records: Iterable[Record]) -> list[str]:
    timeline, lines = Timeline(), deque[str](maxlen=_RECAP_LINES)
    for entry in (entry for record in records for entry in timeline.add(record)):
        if entry.kind in ("agent", "message", "denied", "action", "problem"):
            said = "You said: " if entry.kind == "agent" else ""
            detail = entry.detail and f" ({entry.detail})"
            lines.append(f"- Step {entry.step}: {said}{entry.text}{detail}"[:_RECAP_LINE_CHARACTERS])
    heading = "You have already begun this task. Do not repeat what is done. The latest events, oldest first:"
    return ["\n".join((heading, *lines))] if lines else []


def next_turn(session: Session, history: Iterable[Record], secrets: tuple[str, ...]) -> Turn:
    """`history` is read only if the conversation starts afresh."""
    step = session.step
    assert session.lease
    frame = session.observed if needs_frame(session) else None
    screen = frame.size if frame else session.lease.screen
    messages = [*session.notes, *(_what_ran(step) if step else ())]
    if frame and session.look_refused:
        messages.append(_WITHHELD)
    if starts_afresh(session) or not step:
        recap = _recap(history) if session.steps or session.tokens else ()
        attachments = session.spec.row.attachments if session.spec.row else ()
        return Turn(screen, "", (), (_task(session), *recap, *messages), frame, attachments, secrets)
    results = tuple(
        CallResult(call, call.checks, _output(results) if call.function else "")
        for call, results in _by_call(step)
    )
    return Turn(screen, session.checkpoint, results, tuple(messages), frame, secrets=secrets)


def _task(session: Session) -> str:
    details = session.spec.row.details if session.spec.row else ()
    lines = (f"{heading}: {value}" for heading, value in details)
    return (
        "\n".join((session.spec.task, "", "Its details, from the task list:", *lines))
        if details
        else session.spec.task
    )


def _output(results: tuple[Result, ...]) -> str:
    if results and results[0].ran:
        return results[0].output
    return f"No result. {results[0].output}" if results else "Not run."
