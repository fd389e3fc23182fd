"""What the Windows 365 client adds to a call: its processor time beside a bare httpx client's."""

import asyncio
import base64
import json
import random
import statistics
import time

import httpx

from handrail.domain.actions import Click
from tests.servers.w365 import W365Server, plain_png

ROUNDS = 40


async def milliseconds(call):
    """The median on this thread alone, which leaves out the server's."""
    times = []
    for _ in range(ROUNDS):
        start = time.thread_time()
        await call()
        times.append(time.thread_time() - start)
    return statistics.median(times) * 1000


def tree(nodes):
    leaf = {"role": "Button", "name": "Pay the invoice", "x": 10, "y": 20, "width": 80, "height": 24}
    return leaf | {"children": [leaf] * (nodes - 1)}


async def main():
    with W365Server() as server:
        computer = server.computer()
        session = (await computer.check_out("benchmark", lambda _: None)).session_id
        client = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {server.token}", "x-ms-computerId": f"pc-{session}"},
            trust_env=False,
        )

        async def bare(tool, **arguments):
            params = {"name": tool, "arguments": arguments}
            reply = await client.post(
                f"{server.url}/computers/pc-{session}/mcp?api-version=1.0",
                json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
            )
            return reply.json()["result"]["content"][0]

        async def bare_screenshot():
            return base64.b64decode((await bare("take_screenshot"))["data"])

        async def bare_tree():
            return json.loads((await bare("get_accessibility_tree"))["text"])

        async def row(name, ours, theirs):
            a, b = await milliseconds(ours), await milliseconds(theirs)
            print(f"{name:22}{a:10.2f}{b:10.2f}{a / b:8.2f}")

        print(f"{'call':22}{'ms':>10}{'bare ms':>10}{'ratio':>8}")
        await row("click", lambda: computer.perform(Click(1, 2)), lambda: bare("click", x=1, y=2))
        for megabytes in (0.1, 3, 20):
            server.screen = plain_png() + random.Random(0).randbytes(int(megabytes * 2**20))
            await row(f"screenshot, {megabytes} MB", computer.screenshot, bare_screenshot)
        for nodes in (100, 2000):
            server.tree = tree(nodes)
            await row(f"tree, {nodes} nodes", computer.tree, bare_tree)
        await client.aclose()
        await computer.close()


if __name__ == "__main__":
    asyncio.run(main())
