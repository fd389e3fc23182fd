"""The checks behind "Test connection" and `handrail doctor`. None of them checks out a Cloud PC."""

import asyncio
import importlib
import time
import uuid
from collections.abc import AsyncIterator, Awaitable
from urllib.parse import urlsplit

from handrail.cli.wiring.accounts import Accounts
from handrail.domain.errors import ComputerGone, HandrailError
from handrail.domain.pools import NoPoolAccess
from handrail.domain.wording import excerpt
from handrail.settings.model import Profile, Tenant
from handrail.settings.secrets import w365_token
from handrail.settings.store import with_endpoint
from handrail.ui.admin.protocol import Finding, Outcome
from handrail.w365.tokens import Audience, Tokens

Verdict = tuple[Outcome, str]


async def judged(link: str, check: Awaitable[Verdict]) -> Finding:
    try:
        return Finding(link, *await check)
    except HandrailError as error:
        return Finding(link, "failed", str(error))


async def model(
    accounts: Accounts, profile: Profile, tenant: Tenant, key: str | None = None, secret: str | None = None
) -> Verdict:
    profile = with_endpoint(profile)
    # The keyring and the framework's import are slow, and running sessions share this loop.
    access = await asyncio.to_thread(accounts.model_access, profile, tenant, key, secret)
    await asyncio.to_thread(importlib.import_module, "handrail.agent.probe")
    from handrail.agent.probe import probe

    await probe(profile, *access)
    return (
        "ok",
        f"{profile.model} answered at {urlsplit(profile.endpoint).netloc} and took the computer tool.",
    )


async def windows_365(
    accounts: Accounts, tenant: Tenant, secret: str | None = None
) -> AsyncIterator[Finding]:
    if not (tenant.is_set_up or tenant.can_sign_in):
        text = (
            "Not set up. To use Cloud PCs, enter the tenant id and the client id under Settings, Windows 365."
        )
        yield Finding("Windows 365", "skipped", text)
        return
    signed_in = await judged("Sign-in", _sign_in(accounts, tenant, secret))
    yield signed_in
    for link, check in (("Windows 365", _service), ("Pool", _pool)):
        if signed_in.outcome == "failed":
            yield Finding(link, "skipped", "Not checked until the sign-in works.")
        else:
            yield await judged(link, check(accounts, tenant, secret))
    if tenant.is_set_up:
        yield await judged("Viewer script", _viewer_script(tenant))


async def _tokens(accounts: Accounts, tenant: Tenant, secret: str | None) -> Tokens:
    return await asyncio.to_thread(accounts.session_tokens, tenant, secret)


async def _sign_in(accounts: Accounts, tenant: Tenant, secret: str | None) -> Verdict:
    tokens = await _tokens(accounts, tenant, secret)
    token = await tokens.get(Audience.GATEWAY if tenant.transport == "gateway" else Audience.SESSIONS)
    if w365_token():
        if token.expires_at and token.expires_at < time.time():
            return "failed", "The token in HANDRAIL_W365_TOKEN has expired. Set a new one."
        return "ok", "The ready token in HANDRAIL_W365_TOKEN is used in place of a sign-in."
    if tenant.agent_app_id or (tenant.transport, tenant.session_kind) == ("direct", "agentic"):
        await tokens.get(Audience.AGENT)
    claims = token.claims()
    who = f"Signed in as {claims.person or f'the app {claims.app or tenant.client_id}'}."
    as_person = (tenant.transport, tenant.session_kind) == ("direct", "human")
    if as_person and not (claims.person or tenant.user_object_id):
        return "warning", f"{who} Windows is to run as a person, so enter their object id in Settings."
    return "ok", who


async def _service(accounts: Accounts, tenant: Tenant, secret: str | None) -> Verdict:
    """Asks about a session that does not exist, which proves the address and the token at no cost."""
    from handrail.w365.direct import Direct
    from handrail.w365.gateway import Gateway
    from handrail.w365.link import Place

    if not tenant.is_set_up:
        return "skipped", "It has no address yet. On the Pools page, choose “Use for new sessions”."
    tokens, unused = await _tokens(accounts, tenant, secret), str(uuid.uuid4())
    link = (Gateway if tenant.transport == "gateway" else Direct)(tenant, tokens)
    try:
        if isinstance(link, Direct):
            await link.release(unused, unused)
            return "ok", "The address answers and did not refuse the token. No Cloud PC was taken."
        link.use(Place(unused, ""), proven=False)
        if not any(name.endswith("StartSession") for name in await link.tools()):
            return "failed", "That address offers no Cloud PCs. Check the gateway's address in Settings."
    except ComputerGone:
        pass
    finally:
        await link.close(leased=False)
    return "ok", "The gateway answers and accepts the sign-in. No Cloud PC was taken."


async def _pool(accounts: Accounts, tenant: Tenant, secret: str | None) -> Verdict:
    from handrail.w365.pools import GraphPools

    if tenant.transport == "gateway":
        return "skipped", "The gateway uses the pool that the agent user is assigned to."
    try:
        tokens = await asyncio.to_thread(accounts.graph_tokens, tenant, secret)
        async with GraphPools(tenant.graph_url, tokens) as graph:
            pools = await graph.pools()
    except HandrailError as error:
        outcome: Outcome = "skipped" if isinstance(error, NoPoolAccess) else "warning"
        return outcome, f"It could not be looked up, which sessions do not need. {error}"
    pool = next((pool for pool in pools if pool.id == tenant.pool), None)
    if pool is None:
        advice = "On the Pools page, create or pick one and choose “Use for new sessions”."
        if tenant.pool:
            return "failed", f"This tenant has no pool with the id {excerpt(tenant.pool)}. {advice}"
        return "warning", f"No pool is chosen. {advice}"
    found = f"“{excerpt(pool.plan.name)}”: {pool.usage}."
    if not pool.url:
        return "warning", f"{found} It is not active yet; a new pool takes 20 to 30 minutes."
    if pool.is_elsewhere(tenant.url):
        return "warning", f"{found} Its address is {pool.session_api}, which is not the one in Settings."
    if pool.free == 0:
        return "warning", f"{found} A new session will wait for a Cloud PC, unless the pool is scaled up."
    return "ok", found


async def _viewer_script(tenant: Tenant) -> Verdict:
    import httpx

    from handrail.w365.http import client
    from handrail.w365.viewer import sdk_urls

    _, script = sdk_urls(tenant)
    try:
        http = await asyncio.to_thread(client, urlsplit(script).hostname or "")
        async with http, http.stream("GET", script) as reply:
            is_page = "html" in reply.headers.get("content-type", "")
    except (httpx.HTTPError, httpx.InvalidURL):
        problem = "cannot be reached"
    else:
        if reply.is_success and not is_page:
            return "ok", f"It loads from {urlsplit(script).netloc}."
        problem = "is a web page, not a script" if reply.is_success else f"answers {reply.status_code}"
    return "warning", (
        f"{script} {problem}, so the live screen will show screenshots in place of video. "
        "Check the viewer script's address in Settings, and that the network allows it."
    )
