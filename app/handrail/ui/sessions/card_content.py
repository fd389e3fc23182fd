"""What a session's cards say and offer. Each is a plain value, so a card is rebuilt only when it changes."""

from typing import Literal, NamedTuple

from handrail.domain import commands as c
from handrail.domain.actions import AskQuestion, AskTakeover
from handrail.domain.desk import Snapshot
from handrail.domain.practice import PRACTICE_TASKS, PracticeTask
from handrail.domain.screen import Frame
from handrail.domain.session import Session
from handrail.domain.wording import sentence
from handrail.ui.approval.marks import Mark, mark_for
from handrail.ui.board import giving_back
from handrail.ui.status import clock_time, status_of
from handrail.ui.widgets import ButtonKind, Tone

Wish = c.Command | PracticeTask | Literal["control", "reply", "compare"]


class Choice(NamedTuple):
    name: str
    text: str
    wish: Wish
    kind: ButtonKind = ""


class Content(NamedTuple):
    session: str
    name: str
    tone: Tone
    icon: str
    title: str
    quoted: str = ""  # from the agent, the computer or a server
    advice: str = ""
    choices: tuple[Choice, ...] = ()
    frames: tuple[tuple[Frame, str, tuple[Mark, ...]], ...] = ()  # each with its caption and marks
    score: tuple[tuple[bool, str], ...] = ()  # good or bad, and what


def _score(session: Session) -> tuple[tuple[bool, str], ...]:
    if not (score := session.score):
        return ()
    return (
        (score.succeeded, f"On the site: {score.summary}"),
        *((True, f"Caught: {trap}") for trap in score.caught),
        *((False, f"Missed: {trap}") for trap in score.missed),
    )


def _answer(session: Session) -> str:
    return session.step.text if session.step and not session.step.calls else ""


def _doubt(session: Session) -> Content:
    doubt = session.doubt
    assert doubt
    action = sentence(doubt.intent.action, doubt.intent.target, secret=doubt.intent.secret)
    frames: list[tuple[Frame, str, tuple[Mark, ...]]] = [
        (doubt.before, "Before", (mark_for(0, doubt.intent.action, doubt.intent.target),))
    ]
    if doubt.after:
        same = doubt.after.hash == doubt.before.hash
        frames.append((doubt.after, "After: exactly the same" if same else "After", ()))
    return Content(
        session.id, "unknown", "warning", "help-rhombus",
        "This action may still run" if doubt.may_still_run else "This action may have run",
        f"{action}\n{doubt.reason}",
        "Handrail never sends it again by itself. Look at the screen and say what happened."
        + " If its worker comes back first, the worker will say." * doubt.may_still_run,
        (
            Choice("compare", "&Enlarge", "compare", "flat"),
            Choice("didNotRun", "It did &not run", c.Judge(session.id, ran=False)),
            Choice("ran", "&It ran", c.Judge(session.id, ran=True)),
        ),
        tuple(frames),
    )  # fmt: skip


def _outcome(session: Session) -> Content:
    status, ids = status_of(session), [task.id for task in PRACTICE_TASKS]
    choices: tuple[Choice, ...] = ()
    if session.spec.practice in ids:
        following = PRACTICE_TASKS[(ids.index(session.spec.practice) + 1) % len(ids)]
        choices = (Choice("nextPractice", f"&Next practice: {following.title}", following, "primary"),)
    return Content(
        session.id, "outcome", status.role if status.role in ("success", "danger", "warning") else "",
        status.icon, f"{status.text} at {clock_time(session.ended_at or session.started_at)}",
        "\n\n".join(filter(None, (session.end_reason, _answer(session)))),
        "The computer is being given back." if session.holds_computer else "",
        choices,
        score=_score(session),
    )  # fmt: skip


def need_content(session: Session) -> Content | None:
    key, need, ask = session.id, session.need, session.ask
    if need == "error":
        return Content(
            key, need, "danger", "alert-circle",
            "The computer was not given back" if session.outcome else "The session cannot go on",
            session.failure,
            "" if session.outcome else "Nothing runs until you retry.",
            (Choice("retry", "&Retry", c.Continue(key), "primary"),),
        )  # fmt: skip
    if need == "unknown":
        return _doubt(session)
    if need == "budget":
        return Content(
            key, need, "warning", "gauge-full", "The budget is used up", session.over_budget,
            "Going on gives the agent the same budget again.",
            (Choice("goOn", "&Go on", c.Continue(key), "primary"),),
        )  # fmt: skip
    if need == "question" and isinstance(ask, AskQuestion):
        return Content(
            key, need, "accent", "chat-question", "The agent has a question", ask.question,
            "Your answer goes to the model and into the record. For a password, take control instead.",
            (Choice("reply", "&Answer…", "reply", "primary"),),
        )  # fmt: skip
    if need == "takeover" and isinstance(ask, AskTakeover):
        return Content(
            key, need, "accent", "account-arrow-right", "The agent asks you to take control", ask.reason,
            "The keys that you press in control are not recorded.",
            (Choice("reply", "&Decline…", "reply"), Choice("help", "&Take control", "control", "primary")),
        )  # fmt: skip
    if need == "answer":
        return Content(
            key, need, "accent", "flag-checkered", "The agent says it has finished",
            _answer(session) or "(It gave no answer.)",
            "Check the screen. Succeeded and Failed both give the computer back, which wipes it.",
            (
                Choice("reply", "&Reply…", "reply", "flat"),
                Choice("failed", "&Failed", c.Finish(key, succeeded=False), "danger"),
                Choice("succeeded", "S&ucceeded", c.Finish(key, succeeded=True), "primary"),
            ),
            score=_score(session),
        )  # fmt: skip
    return _outcome(session) if session.outcome else None


def give_back_content(snapshot: Snapshot) -> Content | None:
    session = snapshot.session
    if not giving_back(session):
        return None
    when = f"at {clock_time(snapshot.gives_back_at)}" if snapshot.gives_back_at else "soon"
    return Content(
        session.id, "giveBack", "warning", "clock-alert", f"The computer will be given back {when}", "",
        "The session has waited a long time. Giving the computer back wipes it.",
        (Choice("keepLonger", "&Keep it longer", c.KeepLonger(session.id), "primary"),),
    )  # fmt: skip
