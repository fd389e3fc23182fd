"""The loop to beat: Agent Framework with no window and no record, waiting 500 ms after it acts."""

import asyncio
import os
import sys
import uuid
import warnings

from agent_framework import Agent, Content, Message
from agent_framework.openai import OpenAIChatClient

from handrail.domain.actions import parse_action
from handrail.settings.model import Tenant
from handrail.w365.computer import cloud_pc
from handrail.w365.tokens import FixedToken


async def loop(steps):
    tenant = Tenant(url=os.environ["HANDRAIL_W365_URL"], pool=os.environ["HANDRAIL_W365_POOL"])
    computer = cloud_pc(tenant, FixedToken(os.environ["HANDRAIL_W365_TOKEN"]))
    await computer.check_out(str(uuid.uuid4()), lambda _: None)
    client = OpenAIChatClient(model="instant")
    agent = Agent(client=client, tools=[client.get_computer_tool()])
    session, said = agent.create_session(), "Click on"
    for _ in range(steps + 1):
        (call,) = (await agent.run(said, session=session)).user_input_requests
        await computer.perform(parse_action(call.actions[0]))
        await asyncio.sleep(0.5)
        screenshot = Content.from_data(await computer.screenshot(), "image/png")
        said = Message(
            "tool", [Content.from_computer_tool_result(call_id=call.call_id, screenshot=screenshot)]
        )
    await client.close()
    await computer.close()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    asyncio.run(loop(int(sys.argv[1])))
