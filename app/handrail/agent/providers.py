"""A connection to OpenAI, Azure OpenAI or Foundry that neither retries nor follows redirects."""

import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai
import truststore
from agent_framework.openai import OpenAIChatClient
from azure.core.credentials_async import AsyncTokenCredential

from handrail.agent.calls import KeepsInvalidCalls
from handrail.domain.errors import HandrailError
from handrail.domain.screen import Size
from handrail.domain.urls import require_secure
from handrail.proxies import UNUSABLE_PROXY, proxy_for
from handrail.settings.model import OPENAI_ENDPOINT, Profile

REPLY_BYTES = 16 * 2**20
_TIMEOUT = httpx2.Timeout(300, connect=15)  # a model may think for minutes between two events


@dataclass(frozen=True)
class Provider:
    client: Any  # the framework's chat clients share no type that has all they are used for
    computer_tool: Callable[[Size], object]
    credential: AsyncTokenCredential | None

    @property
    def sdk(self) -> openai.AsyncOpenAI:
        sdk: openai.AsyncOpenAI = self.client.client
        return sdk

    async def close(self) -> None:
        await self.sdk.close()
        if self.credential:
            await self.credential.close()


class _Client(KeepsInvalidCalls, OpenAIChatClient):
    pass


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > REPLY_BYTES:
                raise HandrailError(f"The model's reply is larger than {REPLY_BYTES // 2**20} MB.")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _bound(response: httpx2.Response) -> None:
    response.stream = _Bounded(response.stream)


@cache
def _trust() -> ssl.SSLContext:
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _sdk_options(endpoint: str, headers: Mapping[str, str]) -> dict[str, Any]:
    try:
        http = httpx2.AsyncClient(
            verify=_trust(),
            proxy=proxy_for(urlsplit(endpoint).hostname or ""),
            trust_env=False,
            event_hooks={"response": [_bound]},
        )
    except (ValueError, ImportError, httpx2.InvalidURL):
        raise HandrailError(UNUSABLE_PROXY) from None
    # Uncompressed, so that the limit on a reply's size holds.
    plain = {"Accept-Encoding": "identity", **headers}
    return {"http_client": http, "max_retries": 0, "timeout": _TIMEOUT, "default_headers": plain}


def _tokens(credential: AsyncTokenCredential) -> Callable[[], Awaitable[str]]:
    from azure.identity.aio import get_bearer_token_provider

    return get_bearer_token_provider(credential, "https://cognitiveservices.azure.com/.default")


def connect(
    profile: Profile, key: str, sign_in: Callable[[], AsyncTokenCredential] | None, headers: Mapping[str, str]
) -> Provider:
    if not profile.model.strip():
        raise HandrailError("The agent profile names no model.")
    if not (key.isascii() and key.isprintable()):
        raise HandrailError("The API key holds characters that no key has. Paste it again in the settings.")
    if profile.provider != "openai" and not profile.endpoint:
        raise HandrailError("The agent profile needs the address of its Azure resource or Foundry project.")
    endpoint = require_secure(profile.endpoint or OPENAI_ENDPOINT, "The model's endpoint").rstrip("/")
    credential = None
    if profile.provider == "openai":
        if not key:
            raise HandrailError("There is no OpenAI API key. Add one in the settings, or set OPENAI_API_KEY.")
        sdk = openai.AsyncOpenAI(api_key=key, base_url=endpoint, **_sdk_options(endpoint, headers))
    elif profile.provider == "azure":
        credential = sign_in() if sign_in and not key else None
        if not key and not credential:
            raise HandrailError("Azure OpenAI needs an API key or a Microsoft Entra sign-in.")
        sdk = openai.AsyncAzureOpenAI(
            base_url=endpoint.removesuffix("/v1").removesuffix("/openai") + "/openai/v1",
            api_version="preview",
            api_key=key or None,
            azure_ad_token_provider=_tokens(credential) if credential else None,
            **_sdk_options(endpoint, headers),
        )
    else:
        from handrail.agent import foundry

        if sign_in is None:
            raise HandrailError("Foundry needs a Microsoft Entra sign-in; it takes no API key.")
        credential = sign_in()
        client = foundry.client(profile.model, endpoint, credential, _sdk_options(endpoint, headers))
        preview = profile.provider == "foundry-preview"
        return Provider(client, foundry.preview_tool if preview else foundry.computer_tool, credential)
    return Provider(_Client(model=profile.model, async_client=sdk), _computer_tool, credential)


def _computer_tool(screen: Size) -> object:
    return OpenAIChatClient.get_computer_tool()
