import subprocess
import sys

import psutil
import pytest

from handrail.cli.wiring import local_process
from handrail.cli.wiring.local_process import LocalProcess
from handrail.domain.errors import HandrailError
from handrail.domain.practice import PracticeReport
from tests.local.driver import Computer, eventually

PARENT = """
import asyncio, sys
from handrail.cli.wiring.local_process import LocalProcess
from tests.local.driver import Computer
process = LocalProcess()
Computer(asyncio.run(process.address()))
print(flush=True)
sys.stdin.read()
"""


def descendants():
    return set(psutil.Process().children(recursive=True))


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_the_child_starts_on_demand_holds_no_secrets_and_comes_back(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    process, before = LocalProcess(), set(psutil.Process().children())
    assert not process.running
    address = await process.address()
    try:
        (child,) = set(psutil.Process().children()) - before
        shown = str([child.cmdline(), child.environ(), address])
        assert "sk-private" not in shown and address.token not in shown
        assert await process.address() == address

        child.kill()
        eventually(lambda: not process.running)
        revived = await process.address()
        assert revived.token == address.token
        computer = Computer(revived)
        with pytest.raises(HandrailError, match="no practice result"):
            await process.report(computer.id)
        computer.open("http://billing.contoso.example/")
        computer.check_in()
        assert await process.report(computer.id) == PracticeReport(False, "INV-2042 is unpaid.")
    finally:
        await process.close()
    assert not process.running and set(psutil.Process().children()) <= before


def test_nothing_outlives_a_killed_app(pytestconfig):
    command = [sys.executable, "-c", PARENT]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath
    ) as app:
        app.stdout.readline()
        family = psutil.Process(app.pid).children(recursive=True)
        app.kill()
    assert len(family) > 1
    eventually(lambda: all(map(gone, family)))


@pytest.mark.parametrize(
    ("command", "cause"),
    [([sys.executable, "-c", "import libnss3"], "No module named 'libnss3'"), (["no-such-program"], "")],
)
async def test_a_child_that_cannot_start_gives_the_cause(monkeypatch, command, cause):
    monkeypatch.setattr(local_process, "child_command", lambda _: command)
    with pytest.raises(HandrailError, match=f"could not start: .*{cause}"):
        await LocalProcess().address()


def test_a_crashed_page_harms_only_its_session(check_out):
    bystander, before = check_out(), descendants()
    victim = check_out()
    for process in descendants() - before:
        process.kill()
    victim.find("This page crashed. Reload it to go on.")
    bystander.find("Practice sites", "Text")
    victim.press("f5")
    victim.find("Practice sites", "Text")


def test_checkin_ends_the_sessions_processes(check_out):
    check_out()
    before = descendants()
    computer = check_out()
    started = descendants() - before
    computer.check_in()
    assert started
    eventually(lambda: all(map(gone, started)))
