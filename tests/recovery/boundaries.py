"""The boundaries of a step: just before and after each thing that is written, sent or run."""

import inspect
from contextlib import ExitStack, contextmanager
from unittest import mock

from handrail.agent.operator import Operator
from handrail.journal.agent_store import JournalAgentStore
from handrail.journal.frames import Frames
from handrail.journal.journal import Journal
from handrail.review import settling
from handrail.w365.computer import _CloudPc

_WRAPPED = {
    Journal: ["append"],
    Frames: ["put"],
    JournalAgentStore: ["save_checkpoint"],
    Operator: ["respond", "call"],
    _CloudPc: ["check_out", "perform", "check_in"],
}


def _wrap(real, reached):
    def name(values):
        return type(values[-1].event).__name__ if real.__name__ == "append" else real.__name__

    def plain(*values):
        reached(f"before {name(values)}")
        result = real(*values)
        reached(f"after {name(values)}")
        return result

    async def awaited(*values):
        reached(f"before {name(values)}")
        result = await real(*values)
        reached(f"after {name(values)}")
        return result

    return awaited if inspect.iscoroutinefunction(real) else plain


@contextmanager
def at_boundaries(reached):
    """Call `reached` with each one's name. The test screen reacts at once, so settling is cut short too."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.multiple(settling, REACTION_SECONDS=0, QUIET_SECONDS=0))
        for owner, names in _WRAPPED.items():
            for name in names:
                stack.enter_context(mock.patch.object(owner, name, _wrap(getattr(owner, name), reached)))
        yield
