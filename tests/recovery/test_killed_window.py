import asyncio
import subprocess
import sys
import time
from contextlib import closing, contextmanager

from handrail.domain import events as e
from handrail.journal.journal import Journal
from tests.recovery.audit import breaches
from tests.recovery.faults import Run
from tests.recovery.world import World


@contextmanager
def killed_afterwards(*arguments):
    with subprocess.Popen([sys.executable, "-m", "handrail", *arguments]) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, condition):
    deadline = time.monotonic() + 80
    while not condition():
        assert process.poll() is None, "Handrail stopped by itself."
        assert time.monotonic() < deadline
        time.sleep(0.05)


def recorded(journal, kind):
    records = (record for summary in journal.summaries() for record in journal.records(summary.id))
    return [record.event for record in records if isinstance(record.event, kind)]


def test_the_command_takes_a_killed_session_up_again_by_itself(tmp_path):
    with World(tmp_path) as world, closing(Journal(world.home)) as journal:
        with killed_afterwards("run", "Pay the invoice", "--computer", "w365") as process:
            wait_for(process, lambda: recorded(journal, e.Proposed))
        with killed_afterwards() as process:
            wait_for(
                process, lambda: recorded(journal, e.Recovered) and world.cloud.requests["initialize"] > 1
            )
        assert (len(recorded(journal, e.Proposed)), world.model.attempts, len(world.cloud.held)) == (1, 1, 1)
        world.wrap_up()
        asyncio.run(Run(world).play())
        assert breaches(world) == {}
