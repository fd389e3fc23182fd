import pytest

from handrail.domain import commands
from handrail.domain.spec import SessionSpec
from handrail.journal.rows import past_runs
from handrail.lists.orders import Order, Past
from handrail.lists.reading import read_list
from tests.servers.responses import ResponsesServer
from tests.servers.w365 import W365Server
from tests.support.lists import saved
from tests.support.rig import rig


@pytest.mark.parametrize(
    "annotated",
    [
        "note,task,invoice\ndone,Pay,1\nlater,Pay,2\n",
        "task,invoice,status,by,on\nPay,1,done,accounts,Monday\nPay,2,,,\n",
    ],
)
async def test_a_finished_row_with_notes_added_is_asked_about(home, monkeypatch, tmp_path, annotated):
    order = Order(read_list(saved(tmp_path, "task,invoice\nPay,1\nPay,2\n")), SessionSpec("", "w365"))
    with ResponsesServer() as model, W365Server() as cloud:
        async with rig(home, monkeypatch, model, cloud) as reviewer:
            session = await reviewer.desk.start(order.spec(order.sheet.entries[0], order.task_list()))
            await reviewer.needs(session)
            await reviewer.desk.send(commands.Finish(session, succeeded=True))
            await reviewer.until(session, lambda state: state.closed)
            entries = read_list(saved(tmp_path, annotated)).entries
            past = Past(past_runs(reviewer.engine.journal, entries))
    assert [past.standing(entry) for entry in entries] == ["sent input", "untouched"]
