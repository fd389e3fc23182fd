"""Sessions written straight into a journal, as the engine would write them.

script = Script(journal, "Pay invoice 42")
script.step(Click(5, 5), by="finance.lead", risk="high")
session = script.end()
"""

import io
import uuid

from PIL import Image, ImageDraw

from handrail.domain import events as e
from handrail.domain.actions import Click, Type
from handrail.domain.assessment import Assessment, Grant, Place, Target
from handrail.domain.fold import apply, fold
from handrail.domain.pixels import decode
from handrail.domain.proposal import Approval, Call, Decider, Denial, Proposal, SafetyCheck
from handrail.domain.rows import Attachment, Row, TaskList
from handrail.domain.screen import Box, Size
from handrail.domain.spec import Budget, Lease, SessionSpec

NOON = 1_780_315_200.0  # 2026-06-01 12:00 UTC
CLICK = Click(40, 30)


def screen(label, size=(160, 100)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((10, 10), str(label), fill="navy")
    png = io.BytesIO()
    image.save(png, "PNG")
    return decode(png.getvalue())


class Script:
    def __init__(self, journal, task="Pay the invoice", *, at=NOON, by="reviewer", screens=screen, **spec):
        self.journal, self.at, self.by, self.screens = journal, at, by, screens
        self.id = spec.pop("id", None) or uuid.uuid4().hex[:12]
        first = e.Record(1, at, e.Started(SessionSpec(task, **{"computer": "w365"} | spec), Budget(), by))
        self.state = fold(self.id, [first])
        journal.append(self.state, first)
        lease = Lease("lease", "https://computer.example/1", Size(160, 100))
        self.add(e.CheckoutBegun(str(uuid.uuid4())), e.CheckedOut(lease), e.Opened())

    def add(self, *events, after=0.0):
        self.at += after
        for event in events:
            record = e.Record(self.state.seq + 1, self.at, event)
            self.state = apply(self.state, record)
            self.journal.append(self.state, record)

    def propose(
        self,
        action=CLICK,
        *,
        says="",
        risk="safe",
        site="billing.example",
        target="Pay",
        check="",
        secret=False,
    ):
        picture = self.screens(self.state.steps)
        self.journal.frames.put(self.id, picture.frame.hash, picture.png)
        checks = (SafetyCheck("check", "malicious_instructions", check),) if check else ()
        call = Call("request", "call", (action,), checks)
        self.add(e.Observed(picture.frame), e.Replied("checkpoint", (call,), says, says, heard=9), after=1)
        reasons = (f"It presses {target}",) if risk != "safe" else ()
        found = Assessment(risk, reasons, Target("button", target, Box(20, 20, 50, 20)), secret)
        place = Place(target, target, site)
        proposal = Proposal(
            uuid.uuid4().hex, self.state.steps, 0, (action,), (found,), picture.frame, checks, place
        )
        self.add(e.Proposed(proposal))
        return proposal

    def step(self, action=CLICK, *, by=None, deny=None, edit=None, shown=3.0, waited=5.0, **how):
        """`by` is a person's name or a Decider; `deny` is a reason."""
        proposal = self.propose(action, **how)
        decider = by if isinstance(by, Decider) else Decider("person", by or self.by)
        approval = Approval((edit or action,), tuple(check.id for check in proposal.checks))
        decision = approval if deny is None else Denial(deny)
        self.add(e.Decided(proposal.id, decision, decider, round(shown * 1000), bool(edit)), after=waited)
        if deny is None:
            found = proposal.assessments[0]
            self.add(e.InputIntended(edit or action, found.target, found.secret), e.InputSent())
        return self

    def redact(self, secret):
        record = self.journal.redact(
            self.state, self.at, self.state.seq + 1, lambda text: text.replace(secret, "••••••••")
        )
        self.state = apply(self.state, record)

    def end(self, outcome="succeeded", reason="", after=1.0):
        self.add(e.Ended(outcome, self.by, reason), e.CheckedIn(), after=after)
        return self.id


def eventful(journal, text="Contoso", *, by="reviewer", screens=screen):
    """A closed session with `text` in every field that a model, a page or a person can fill."""
    session = uuid.uuid4().hex[:12]
    attachment = Attachment(
        text, "application/pdf", journal.frames.put_file(session, f"%PDF {text}".encode())
    )
    row = Row(TaskList("list", text), 2, "row", ((text, text),), (attachment,))
    script = Script(journal, text, id=session, by=by, screens=screens, url=text, profile=text, row=row)
    script.step(says=text, risk="high", site=text, target=text, check=text)
    script.step(Type(text), edit=Type(f"{text}!"))
    script.step(deny=text)
    script.add(e.GrantMade(Grant("grant", "safe", by, NOON + 600, Place(text, text, text))))
    script.step(by=Decider("grant", f"safe actions on {text}"), shown=0, waited=0)
    script.step(Type("hunter2-secret"), secret=True).redact("hunter2-secret")
    script.add(e.ControlRequested(by), e.ControlTaken(), e.ControlReturned(by, 4, text))
    script.add(e.MessageSent(text, by), e.Failed(text), e.Continued(by))
    return script.end(reason=text)
