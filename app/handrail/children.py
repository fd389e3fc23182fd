"""How Handrail starts its own child processes, from source or frozen."""

import sys
from typing import Literal

CHILD_FLAG = "--child"


def child_command(name: Literal["local", "viewer"]) -> list[str]:
    program = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "handrail"]
    return [*program, CHILD_FLAG, name]
