"""The command line, as a separate process."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import closing

import pytest

from handrail.journal.journal import Journal
from tests.servers.responses import ResponsesServer, click, computer
from tests.servers.w365 import W365Server
from tests.support.record import Script
from tests.support.rig import environment

HANDRAIL = [sys.executable, "-m", "handrail"]


def handrail(*arguments):
    return subprocess.run([*HANDRAIL, *arguments], capture_output=True, text=True, timeout=120)


def sessions_once(condition):
    deadline = time.monotonic() + 90
    while not condition(found := json.loads(handrail("sessions", "--json").stdout)):
        assert time.monotonic() < deadline, found
    return found


def test_a_second_run_hands_over_and_a_signal_gives_every_computer_back(monkeypatch):
    with ResponsesServer(lambda request: computer(click(1, 1))) as model, W365Server() as cloud:
        for name, value in environment(model, cloud).items():
            monkeypatch.setenv(name, value)
        with subprocess.Popen([*HANDRAIL, "run", "First\x1b[2J"]) as first:
            try:
                sessions_once(len)
                second = handrail("run", "Second", "--url", "contoso.example")
                assert second.returncode == 0 and "in the open window" in second.stdout
                refused = handrail("run", "Third", "--agent", "nobody")
                assert refused.returncode == 1 and "no agent “nobody”" in refused.stderr
                sessions_once(lambda found: [row["status"] for row in found] == ["waiting"] * 2)
            finally:
                first.terminate()
        assert first.returncode == 0
        assert len(cloud.checkouts) == 2 and not cloud.held
        assert cloud.inputs == [("browser_navigate", {"url": "https://contoso.example"})]

    listed = sessions_once(len)
    assert [(row["task"], row["status"]) for row in listed] == [
        ("First\x1b[2J", "stopped"),
        ("Second", "stopped"),
    ]
    assert "First⟨U+001B⟩[2J" in handrail("sessions").stdout
    assert handrail("verify").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", " "], "Say what the agent should do"),
        (["run", "Task", "--url", "file:///etc/passwd"], "The start URL must be"),
        (["run", "Task"], "OPENAI_API_KEY"),
        (["practice", "nothing"], "Choose from: update-address"),
    ],
)
def test_bad_input_is_named_and_starts_nothing(arguments, cause):
    result = handrail(*arguments)
    assert result.returncode == 1
    assert cause in result.stderr and "Traceback" not in result.stderr
    assert handrail("sessions", "--json").stdout.strip() == "[]"


def test_help_loads_nothing_heavy():
    environ = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    loaded = subprocess.run(
        [*HANDRAIL, "--help"], capture_output=True, text=True, env=environ, check=True
    ).stderr
    assert "typer" in loaded
    assert [
        name for name in ("PySide6", "sqlalchemy", "httpx", "numpy", "openai", "pydantic") if name in loaded
    ] == []


def test_listing_sessions_loads_no_heavy_library(home):
    with closing(Journal(home)) as journal:
        Script(journal, "Pay invoice 42").end()
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *HANDRAIL[1:], "sessions"], capture_output=True
    )
    assert b"Pay invoice 42" in done.stdout
    assert not re.search(rb"\| +(sqlalchemy|numpy|PySide6|httpx)\b", done.stderr)


def test_garbage_is_collected_again_once_the_program_has_started():
    code = """
import gc, time
from handrail import interpreter
interpreter.tune()
while not gc.isenabled():
    time.sleep(0.05)
print(gc.get_threshold() == usual)
"""
    done = subprocess.run(
        [sys.executable, "-c", f"import gc; usual = gc.get_threshold(){code}"],
        capture_output=True,
        timeout=60,
    )
    assert done.stdout.strip() == b"True"
