"""Values are read on several threads at once."""

import ast
import subprocess
import sys
from pathlib import Path

import handrail

RACE = """
import sys, threading
from handrail.domain import events as e
from handrail.journal import chain

stored, found = chain.link("session", e.Record(1, 0.0, e.Opened()), ""), []
sys.setswitchinterval(1e-5)
threads = [threading.Thread(target=lambda: found.append(chain.unlink(*stored))) for _ in range(4)]
[each.start() for each in threads], [each.join() for each in threads]
print(len(found))
"""


def test_threads_may_read_their_first_record_together():
    for _ in range(5):
        assert subprocess.check_output([sys.executable, "-c", RACE]).strip() == b"4"


def kinds_given_to_msgspec(path):
    for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(call, ast.Call) and (name := ast.unparse(call.func)).startswith("msgspec."):
            named = [each.value for each in call.keywords if each.arg == "type"]
            placed = {"convert": call.args[1:2], "Decoder": call.args[:1]}.get(name.rpartition(".")[2], [])
            yield from map(ast.unparse, named + placed)


def test_every_type_is_prepared_before_it_is_read():
    package = Path(handrail.__file__).parent
    # The local computer reads on one thread only.
    paths = {*package.rglob("*.py")} - {*package.glob("local/**/*.py"), package / "domain" / "value.py"}
    kinds = [(path.name, kind) for path in paths for kind in kinds_given_to_msgspec(path)]
    assert kinds and not [each for each in kinds if not each[1].startswith("prepared(")]
