"""A scene in words."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from handrail.domain import actions as a
from handrail.domain.proposal import Approval, Denial
from handrail.domain.replay import Scene
from handrail.domain.timeline import Entry, Kind
from handrail.domain.wording import MASK, excerpt, place_name, sentence
from handrail.ui.approval.checks import meaning_of
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.marks import Mark, mark_of
from handrail.ui.approval.text import argument_lines, exact, mask, prose
from handrail.ui.history.parts import lasting
from handrail.ui.theme import Role
from handrail.ui.widgets import Tone

_AT_FIRST = 600  # characters of each text
_FATES: dict[str, tuple[str, Role]] = {
    "sending": ("Sent, with no result recorded", "warning"),
    "ran": ("✓ Ran", "success"),
    "failed": ("Failed", "danger"),
    "undelivered": ("Did not reach the computer", "warning"),
    "unknown": ("May have run", "warning"),
}
_SPEAKERS: dict[Kind, str] = {
    "agent": "The agent says",
    "reasoning": "The agent's reasoning",
    "message": "Message to the agent",
}
_RISKS = {"high": "⚠ High risk", "low": "Low risk", "safe": "Note"}


class Line(NamedTuple):
    text: str
    role: Role = "text"
    heading: bool = False  # any other line is set in under the last heading
    quoted: bool = False  # the words of an agent, a page or a person, which cannot pose as Handrail's
    mark: Mark | None = None


def draft_of(scene: Scene, secrets: frozenset[str]) -> Draft | None:
    """The dialog's draft as it stood at the decision."""
    if not scene.proposal:
        return None
    draft = Draft(scene.proposal, secrets)
    if scene.decided and isinstance(approval := scene.decided.decision, Approval):
        for index, action in enumerate(approval.actions):
            if action is None:
                draft.dropped.add(index)
            else:
                draft.edit(index, action)
    return draft


def verdict(scene: Scene) -> tuple[Tone, str, str]:
    """Who decided what, and how long it took."""
    if not (decided := scene.decided):
        why = "A person took control before anyone decided." if scene.taken_over else "None of it has run."
        return "warning", "Not decided", why
    denied, by = isinstance(decided.decision, Denial), decided.by
    verb = "Denied" if denied else "Edited and approved" if decided.edited else "Approved"
    tone: Tone = "danger" if denied else "accent" if decided.edited or by.kind != "person" else "success"
    if by.kind != "person":
        return tone, f"{verb} by a {by.kind}: {excerpt(by.name, 200)}", "No person saw this step."
    shown = f"On show for {lasting(decided.shown_ms / 1000)} · " if decided.shown_ms else ""
    took, who = f"{shown}The agent waited {lasting(scene.waited)}", excerpt(by.name, 200)
    if first := scene.endorsed:
        who += "" if denied else f" and {excerpt(first.by, 200)}"
        took += f"\n{excerpt(first.by, 200)} approved first"
        took += f", with it on show for {lasting(first.shown_ms / 1000)}" if first.shown_ms else ""
    return tone, f"{verb} by {who}", took


class Story:
    def __init__(self, scene: Scene, draft: Draft | None, secrets: frozenset[str], *, whole: bool) -> None:
        self._scene, self._secrets, self._whole = scene, secrets, whole
        self.cut = False  # some text is shown only in part
        self.lines = list(self._proposal(draft)) if draft else []
        for entry in (*scene.earlier, *scene.later):
            self.lines += self._entry(entry)

    def _quote(self, text: str, spell: Callable[[str], str] = prose) -> Iterator[Line]:
        text = mask(text, self._secrets)
        if len(text) > _AT_FIRST and not self._whole:
            self.cut = True
            text = f"{text[:_AT_FIRST]}… ({len(text):,} characters in all)"
        if shown := spell(text):
            yield Line(shown, quoted=True)

    def _said(self, text: str) -> str:
        return excerpt(mask(text, self._secrets), 1_000)

    def _proposal(self, draft: Draft) -> Iterator[Line]:
        proposal, decided = draft.proposal, self._scene.decided
        decision = decided.decision if decided else None
        if isinstance(decision, Denial) and decision.reason:
            yield Line("Why it was denied", "danger", heading=True)
            yield from self._quote(decision.reason)
        if proposal.why_again:
            yield Line("Asked again", "warning", heading=True)
            yield Line(self._said(proposal.why_again))
        for check in proposal.checks:
            yield Line(f"⚠ Safety check: {meaning_of(check)}", "warning", heading=True)
            yield from self._quote(check.message or "")
            ticked = isinstance(decision, Approval) and check.id in decision.checks
            yield Line("Acknowledged" if ticked else "Not acknowledged", "muted")
        for index in range(len(proposal.actions)):
            yield from self._action(draft, index)
        if proposal.typed:
            yield Line("Typed since the last high-risk step", heading=True)
        for value in proposal.typed:
            field = self._said(value.field) or "Unknown field"
            yield Line(field, "muted") if value.seen else Line(f"⚠ No person saw: {field}", "warning")
            yield from self._quote(value.text, exact)

    def _action(self, draft: Draft, index: int) -> Iterator[Line]:
        found, proposed = draft.proposal.assessments[index], draft.proposal.actions[index]
        action, hidden = draft.actions[index], draft.hidden(index)

        def masked(each: a.Action) -> a.Action:
            return a.Type(draft.masked(each.text)) if isinstance(each, a.Type) else each

        def in_full(each: a.Action) -> Iterator[Line]:
            if isinstance(each, a.CallFunction):
                yield from self._quote(MASK if hidden else argument_lines(each))
            elif isinstance(each, a.Type) and not hidden and exact(each.text[:99]) != excerpt(each.text):
                yield from self._quote(each.text, exact)

        said = sentence(masked(action), draft.target(index), secret=hidden)
        yield Line(self._said(said), heading=True, mark=mark_of(draft, index))
        yield from in_full(action)
        if draft.edited(index):
            was = sentence(masked(proposed), found.target, secret=hidden)
            yield Line(f"Edited. The agent proposed: {self._said(was)}", "accent")
            yield from in_full(proposed)
        if found.risk != "safe" or found.reasons:
            reasons = " ".join(self._said(each).rstrip(".") + "." for each in found.reasons)
            yield Line(
                f"{_RISKS[found.risk]}: {reasons}".rstrip(": "),
                "danger" if found.risk == "high" else "warning",
            )
        text, role = self._fate(draft, index)
        place = not isinstance(action, a.CallFunction) and place_name(draft.proposal.place)
        yield Line(f"{text} · {place}" if place else text, role)
        if fate := self._scene.fates.get(index):
            yield from self._quote(fate.detail)

    def _fate(self, draft: Draft, index: int) -> tuple[str, Role]:
        decision = self._scene.decided.decision if self._scene.decided else None
        if fate := self._scene.fates.get(index):
            return _FATES[fate.kind]
        if index in draft.dropped:
            return "Dropped by the reviewer", "accent"
        if isinstance(decision, Approval):
            later = index >= len(decision.actions)
            return ("Left for a later decision", "muted") if later else ("Approved, but not run", "warning")
        return "Not run", "muted"

    def _entry(self, entry: Entry) -> Iterator[Line]:
        clock = time.strftime("%H:%M:%S", time.localtime(entry.at))
        if speaker := _SPEAKERS.get(entry.kind):
            sender = entry.detail and f" · {self._said(entry.detail)}"
            yield Line(f"{clock}  {speaker}{sender}", "muted", heading=True)
            yield from self._quote(entry.text)
        else:
            role: Role = "warning" if entry.kind == "problem" else "muted" if entry.kind == "note" else "text"
            yield Line(f"{clock}  {self._said(entry.text)}", role, heading=True)
            yield from self._quote(entry.detail)
