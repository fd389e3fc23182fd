"""A session's state in a few words, with an icon so that colour is never the only signal."""

import time
from typing import NamedTuple

from handrail.domain.session import Session
from handrail.domain.wording import visible
from handrail.ui.board import giving_back, waits
from handrail.ui.theme import Role
from handrail.ui.widgets import counted, minutes


class Status(NamedTuple):
    text: str
    icon: str
    role: Role


_NEEDS = {
    "proposal": Status("Waiting", "hand-back-right", "accent"),
    "unknown": Status("May have run", "help-rhombus", "warning"),
    "question": Status("Has a question", "chat-question", "accent"),
    "takeover": Status("Needs your help", "account-arrow-right", "accent"),
    "answer": Status("Done, to check", "flag-checkered", "accent"),
    "error": Status("Error", "alert-circle", "danger"),
    "budget": Status("Budget used", "gauge-full", "warning"),
}
_STATUSES = {
    "queued": Status("Queued", "tray-full", "muted"),
    "starting": Status("Starting", "timer-sand", "muted"),
    "thinking": Status("Thinking", "dots-horizontal-circle-outline", "muted"),
    "acting": Status("Acting", "cursor-default-click-outline", "muted"),
    "paused": Status("Paused", "pause-circle", "warning"),
    "in control": Status("You have control", "account", "warning"),
    "succeeded": Status("Succeeded", "check-circle-outline", "success"),
    "failed": Status("Failed", "close-circle-outline", "danger"),
    "stopped": Status("Stopped", "stop-circle-outline", "muted"),
    "timed out": Status("Timed out", "clock-alert-outline", "warning"),
    "computer lost": Status("Computer lost", "lan-disconnect", "danger"),
}


def status_named(name: str) -> Status:
    """For a session of which only `Session.status` is known."""
    need = {"waiting": "proposal", "done": "answer"}.get(name, name)
    return (
        _STATUSES.get(name) or _NEEDS.get(need) or Status(visible(name).capitalize(), "timer-sand", "muted")
    )


def status_of(session: Session) -> Status:
    need, proposal = session.need, session.proposal
    if giving_back(session):
        return Status("Closing soon", "clock-alert", "warning")
    if session.control == "colleague":
        return Status(f"{visible(session.controller)} has control", "account", "muted")
    if session.left_to_others:
        return Status(visible(session.left_to_others), "account-eye", "muted")
    if need is None or session.status == "paused":
        return _STATUSES[session.status]
    if need == "proposal" and proposal and proposal.checks:
        return Status("Safety check", "shield-alert", "warning")
    if need == "proposal" and proposal and proposal.high_risk:
        return Status("High risk", "alert", "warning")
    if need == "unknown" and session.doubt and session.doubt.may_still_run:
        return _NEEDS[need]._replace(text="May still run")
    return _NEEDS[need]


def status_line(session: Session) -> str:
    text = status_of(session).text
    if waits(session):
        return f"{text} · {minutes(time.time() - session.waiting_since)}"
    return f"{text} · {counted(session.steps, 'step')}" if session.steps else text


def clock_time(moment: float) -> str:
    """The time of day, with the date unless it is today."""
    then = time.localtime(moment)
    return time.strftime("%H:%M" if then[:3] == time.localtime()[:3] else "%d %b %H:%M", then)
