"""Handing a task to the window that is already open, over loopback."""

import asyncio
import contextlib
import hmac
import secrets
import socket
import time
from collections.abc import Awaitable, Callable

import msgspec

from handrail.cli.window.instance import Instance
from handrail.domain.errors import HandrailError
from handrail.domain.spec import SessionSpec
from handrail.domain.value import Value, prepared
from handrail.lists.orders import Order

_PATIENCE_SECONDS = 60
_LONGEST_REQUEST = 128 * 2**20  # a task list, with its headings repeated in each row


Work = SessionSpec | Order | None


class _Address(Value, frozen=True):
    port: int
    secret: str  # only the folder's owner can read it, so other users of the machine cannot start tasks


class _Request(Value, frozen=True):
    secret: str
    spec: SessionSpec | None = None
    order: Order | None = None


class _Answer(Value, frozen=True):
    session: str = ""
    error: str = ""


def hand_over(instance: Instance, work: Work) -> str:
    """Says what became of the work. Empty if the owner has quit, and this process now owns the folder."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not instance.own():
        # The owner may still be starting, or already quitting.
        with contextlib.suppress(FileNotFoundError, ConnectionRefusedError, msgspec.DecodeError):
            session = _ask(
                msgspec.json.decode(instance.address_file.read_bytes(), type=prepared(_Address)), work
            )
            if isinstance(work, Order):
                return "The open window has the list."
            return f"Started session {session} in the open window." if work else "Handrail is already open."
        if time.monotonic() > deadline:
            raise HandrailError("Another Handrail is using this home folder, and it does not answer.")
        time.sleep(0.1)
    return ""


async def serve(instance: Instance, start: Callable[[Work], Awaitable[str]]) -> asyncio.Server:
    secret = secrets.token_urlsafe(32)

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ValueError, OSError):
            request = msgspec.json.decode(
                await asyncio.wait_for(reader.readline(), 10), type=prepared(_Request)
            )
            if hmac.compare_digest(request.secret.encode(), secret.encode()):
                try:
                    reply = _Answer(await start(request.order or request.spec))
                except HandrailError as error:
                    reply = _Answer(error=str(error))
                writer.write(msgspec.json.encode(reply) + b"\n")
                await writer.drain()

    server = await asyncio.start_server(answer, "127.0.0.1", 0, limit=_LONGEST_REQUEST)
    instance.address_file.touch(mode=0o600)
    instance.address_file.write_bytes(
        msgspec.json.encode(_Address(server.sockets[0].getsockname()[1], secret))
    )
    return server


def _ask(address: _Address, work: Work) -> str:
    request = (
        _Request(address.secret, order=work) if isinstance(work, Order) else _Request(address.secret, work)
    )
    with socket.create_connection(("127.0.0.1", address.port), _PATIENCE_SECONDS) as connection:
        try:
            connection.sendall(msgspec.json.encode(request) + b"\n")
            answer = msgspec.json.decode(connection.makefile("rb").readline(), type=prepared(_Answer))
        except (OSError, ValueError):
            # Asking again could start the task twice.
            raise HandrailError(
                "The open Handrail window did not confirm the task. Look there first."
            ) from None
    if answer.error:
        raise HandrailError(answer.error)
    return answer.session
