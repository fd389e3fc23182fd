"""What the reviewer, the computer and the agent's function each saw, in one order and outside the journal."""

import json
import os
from pathlib import Path

VARIABLE = "RECOVERY_LEDGER"


def note(kind, **fields):
    """One appending write, so that a line is whole and outlives its process."""
    with Path(os.environ[VARIABLE]).open("ab", buffering=0) as file:
        file.write(json.dumps({"kind": kind} | fields).encode() + b"\n")


def entries(*kinds):
    lines = map(json.loads, Path(os.environ[VARIABLE]).read_bytes().splitlines())
    return [entry for entry in lines if not kinds or entry["kind"] in kinds]


def label(values):
    """What tells one input from every other, whether given as an action, a tool's call or a function's."""
    if "arguments" in values:
        return label(json.loads(values["arguments"]))
    return (
        f"click {values['x']},{values['y']}" if "x" in values else values.get("text") or values.get("command")
    )


def file_receipt(text: str):
    """The agent's own function."""
    note("landed", input=text, function=True)
    return "Filed."
