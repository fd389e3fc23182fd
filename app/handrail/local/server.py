"""Puts the child's three listeners together: the API, the practice sites and the browser's relay."""

import asyncio
import json
import socket

from aiohttp import web

from handrail.local.access import Access
from handrail.local.api import SessionApi
from handrail.local.network import Network
from handrail.local.practice.responses import ResponsesApi
from handrail.local.practice.web import HOSTS, PracticeSites
from handrail.local.screenshare import ScreenShare
from handrail.local.sessions import Sessions

_MAX_REQUEST_BYTES = 32 * 1024 * 1024


async def serve(
    token: str, allowed_ports: frozenset[int], proxies: dict[str, str], relay: socket.socket
) -> None:
    api_socket, sites_socket = (socket.create_server(("127.0.0.1", 0)) for _ in range(2))
    port = api_socket.getsockname()[1]
    network = Network(allowed_ports, dict.fromkeys(HOSTS, sites_socket.getsockname()[1]), proxies)
    access, sessions = Access(token, port), Sessions(network)
    sites = PracticeSites(sessions)

    api = web.Application(middlewares=[access.guard], client_max_size=_MAX_REQUEST_BYTES)
    api.add_routes(SessionApi(sessions).routes())
    api.add_routes(ScreenShare(sessions, access).routes())
    api.add_routes(ResponsesApi(sessions, sites).routes())
    for application, listener in ((api, api_socket), (sites.application(), sites_socket)):
        runner = web.AppRunner(application, access_log=None)
        await runner.setup()
        await web.SockSite(runner, listener).start()
    async with await asyncio.start_server(network.relay, sock=relay) as relay_server:
        print(json.dumps({"port": port}), flush=True)
        await relay_server.serve_forever()
