"""The rows of a task list take turns."""

from handrail.domain import commands, events
from handrail.domain.rows import Row, TaskList
from tests.servers.responses import SCREENSHOT, computer


async def start_rows(reviewer, count, **how):
    task_list = TaskList("list-1", "invoices.csv", **how)
    rows = [Row(task_list, line, f"key-{line}", (("Amount", f"${line}"),)) for line in range(count)]
    return [await reviewer.start(f"Pay invoice {row.line}", row=row) for row in rows]


async def finish(reviewer, session):
    await reviewer.needs(session)
    await reviewer.desk.send(commands.Finish(session, succeeded=True))
    await reviewer.until(session, lambda state: state.closed)


async def test_only_so_many_rows_run_at_once(reviewer, model, cloud):
    first, second, third = await start_rows(reviewer, 3, at_once=2)
    await reviewer.needs(first)
    await reviewer.needs(second)
    assert (reviewer.state(third).status, len(cloud.held)) == ("queued", 2)
    await finish(reviewer, second)
    await reviewer.needs(third)
    assert (len(cloud.checkouts), len(cloud.held)) == (3, 2)
    assert model.requests[-1].messages[0].splitlines()[::3] == ["Pay invoice 2", "Amount: $2"]


async def test_rows_can_follow_one_another_on_one_computer(reviewer, model, cloud):
    for session in await start_rows(reviewer, 3, share_computer=True):
        await finish(reviewer, session)
    assert len(cloud.checkouts) == len(cloud.checkins) == 1
    assert [request.fresh for request in model.requests] == [True] * 3


async def test_a_stopped_row_hands_nothing_on(reviewer, cloud):
    first, second = await start_rows(reviewer, 2, share_computer=True)
    await reviewer.needs(first)
    await reviewer.desk.send(commands.Stop(first))
    await finish(reviewer, second)
    assert len(cloud.checkins) == 2


async def test_a_grant_to_look_covers_the_list_until_it_is_revoked(reviewer, model):
    model.script = lambda request: computer(SCREENSHOT) if request.fresh else "Done."
    first, second, third = await start_rows(reviewer, 3)
    await reviewer.approve(first, grant="looking")
    await finish(reviewer, first)
    state = await reviewer.needs(second)
    (decided,) = await reviewer.events(second, events.Decided)
    assert state.need == "answer" and "in this task list" in decided.by.name
    await reviewer.desk.send(commands.RevokeGrant(second, state.grants[0].id))
    await finish(reviewer, second)
    assert (await reviewer.needs(third)).need == "proposal"
