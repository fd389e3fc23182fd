"""Sessions with a pending proposal, and a desk that only notes what it is sent."""

import io
from functools import cache
from itertools import count

from PIL import Image

from handrail.domain.actions import Click
from handrail.domain.assessment import Assessment, Place, Target
from handrail.domain.proposal import Proposal
from handrail.domain.screen import Box, Frame, Size
from handrail.domain.session import Session, Step
from handrail.domain.spec import SessionSpec

FRAME = Frame("white", Size(1280, 720))
PLACE = Place(app="Edge", site="pay.contoso.example")
CLICK = Click(640, 360)
BUTTON = Target("button", "Pay $4,200", Box(580, 340, 120, 40))
SAFE = Assessment(target=BUTTON)
HIGH = Assessment("high", ("It makes a payment",), BUTTON)
_ids = count(1)


@cache
def plain_png(colour):
    png = io.BytesIO()
    Image.new("RGB", (FRAME.size.width, FRAME.size.height), colour).save(png, "PNG")
    return png.getvalue()


def pending(*steps, task="Pay invoice 42", says="", session="s1", row=None, **fields):
    """Each step is an action, or an action and its assessment."""
    pairs = [step if isinstance(step, tuple) else (step, Assessment()) for step in steps or [(CLICK, SAFE)]]
    actions, assessments = zip(*pairs, strict=True)
    proposal = Proposal(
        f"p{next(_ids)}", 4, 0, actions, assessments, **{"frame": FRAME, "place": PLACE, **fields}
    )
    step = Step(4, 0, text=says)
    return Session(
        session, SessionSpec(task, row=row), 0, step=step, proposal_state="pending", proposal=proposal
    )


class NotingDesk:
    """A frame's hash names its colour."""

    def __init__(self):
        self.sent = []
        self.refusal = None
        self.files = {}

    async def send(self, command):
        if self.refusal:
            raise self.refusal
        self.sent.append(command)

    async def file(self, session, key):
        return self.files[key]

    async def png(self, session, frame_hash):
        return plain_png(frame_hash)
