"""A finished session, counted from the computer's and the model's side and set against the journal."""

import json
from collections import Counter
from contextlib import closing

from handrail.domain import events as e
from handrail.domain.errors import JournalError
from handrail.journal.journal import Journal
from handrail.journal.verify import verify_journal
from tests.recovery import ledger
from tests.recovery.reviewer import label


def tally():
    """What happened that is no fault."""
    kinds = Counter(entry["kind"] for entry in ledger.entries())
    return Counter({
        "sessions": 1,
        "inputs and functions": kinds["landed"],
        "decisions": kinds["decided"],
        "shown as “may have run”": kinds["judged"],
        "presses of Retry": kinds["retried"],
    })  # fmt: skip


def audit(world):
    """Each kind of breach, and how often it happened. All should be zero."""
    with closing(Journal(world.home)) as journal:
        summaries = journal.summaries()
        events = [record.event for summary in summaries for record in journal.records(summary.id)]
        verified = _verifies(journal)
    landed = Counter((entry["input"], entry["function"]) for entry in ledger.entries("landed"))
    made = Counter((entry["proposal"], entry["decision"]) for entry in ledger.entries("decided"))
    kept = Counter((event.proposal, repr(event.decision)) for event in events if isinstance(event, e.Decided))
    heard = json.dumps([request.body["input"] for request in world.model.requests])
    shown = {(entry["step"], entry["calls"], entry["checks"]) for entry in ledger.entries("shown")}
    return _out_of_order() | {
        "input sent twice": sum(times - 1 for (_, own), times in landed.items() if not own),
        "function run twice": sum(times - 1 for (_, own), times in landed.items() if own),
        "input recorded wrongly": len(_recorded_as_run(events) ^ {name for name, _ in landed}),
        "lost decision": (made - kept).total(),
        "reason or answer never passed on": sum(told["text"] not in heard for told in ledger.entries("told")),
        "step restored differently": len(shown) - len({step for step, *_ in shown}),
        "conversation lost": sum(isinstance(event, e.ConversationLost) for event in events),
        "leaked Cloud PC": len(world.cloud.held),
        "second Cloud PC": len(world.cloud.checkouts[1:]),
        "request refused by a server": len(world.model.rejected + world.cloud.violations),
        "journal that fails to verify": int(not verified),
        "task left unfinished": int([summary.status for summary in summaries] != ["succeeded"]),
    }


def breaches(world):
    return {name: count for name, count in audit(world).items() if count}


def _verifies(journal):
    try:
        verify_journal(journal)
    except JournalError:
        return False
    return True


def _out_of_order():
    approved, ticked, full = set(), set(), False
    undecided = unticked = on_full_disk = 0
    for entry in ledger.entries():
        match entry["kind"]:
            case "approving":
                approved.update(entry["inputs"])
                ticked.update(entry["checks"])
            case "landed":
                undecided += entry["input"] not in approved
                on_full_disk += full
            case "acknowledged":
                unticked += len(set(entry["checks"]) - ticked)
            case "disk":
                full = entry["full"]
    return {
        "undecided input": undecided,
        "check acknowledged unticked": unticked,
        "input on a full disk": on_full_disk,
    }


def _recorded_as_run(events):
    ran, intended = set(), None
    for event in events:
        if isinstance(event, e.InputIntended):
            intended = label(event.action)
        elif isinstance(event, e.InputSent) or (isinstance(event, e.InputJudged) and event.ran):
            ran.add(intended)
    return ran - {None}
