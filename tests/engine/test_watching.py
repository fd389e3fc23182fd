"""Screenshots for a person who is watching."""

from handrail.domain import commands
from tests.servers.responses import click, computer
from tests.servers.w365 import plain_png


async def test_a_watcher_shares_the_agents_look_but_a_person_in_control_never_does(
    reviewer, model, cloud, monkeypatch
):
    monkeypatch.setattr("handrail.engine.eyes._FRESH_SECONDS", 600)
    monkeypatch.setattr("handrail.engine.eyes.MOTION_SAMPLES", 0)
    model.script = [computer(click(1, 1))]
    session = await reviewer.start()
    await reviewer.proposal(session)
    shown, cloud.screen = cloud.screen, plain_png(colour="navy")
    assert await reviewer.desk.live_png(session) == shown
    await reviewer.desk.send(commands.TakeControl(session))
    assert await reviewer.desk.live_png(session) == cloud.screen


async def test_a_watcher_sees_the_screen_change_while_a_proposal_waits(reviewer, model, cloud, monkeypatch):
    monkeypatch.setattr("handrail.engine.eyes._FRESH_SECONDS", 0)
    monkeypatch.setattr("handrail.engine.eyes.MOTION_SAMPLES", 0)
    model.script = [computer(click(1, 1))]
    session = await reviewer.start()
    await reviewer.proposal(session)
    cloud.screen = plain_png(colour="navy")
    assert await reviewer.desk.live_png(session) == cloud.screen
