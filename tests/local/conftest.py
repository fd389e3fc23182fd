import asyncio

import pytest

from handrail.cli.wiring.local_process import LocalProcess
from tests.local.driver import Computer
from tests.local.pages import PageServer


@pytest.fixture(scope="session")
def allowed_site():
    with PageServer() as server:
        yield server


@pytest.fixture(scope="session")
def address(allowed_site, tmp_path_factory):
    log = tmp_path_factory.mktemp("local") / "child.log"
    process = LocalProcess(allowed_ports=(allowed_site.server_port,), log=log)
    yield asyncio.run(process.address())
    asyncio.run(process.close())
    faults = ("Traceback", "Fatal Python error", ".qml:", "never retrieved")
    assert not any(fault in log.read_text() for fault in faults), log.read_text()


@pytest.fixture
def check_out(address):
    computers = []

    def check_out(**options):
        computers.append(Computer(address, **options))
        return computers[-1]

    yield check_out
    for computer in computers:
        computer.check_in()
        computer.http.close()


@pytest.fixture
def computer(check_out):
    return check_out()


@pytest.fixture
def site():
    with PageServer() as server:
        yield server


@pytest.fixture
def show(computer, site):
    """Opens some HTML on the computer."""

    def show(html):
        computer.open(site.add(html))
        return computer

    return show
