"""One process owns a home folder. Others hand their tasks to it over loopback."""

import asyncio
import contextlib
import hmac
import secrets
import socket
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import filelock
import msgspec

from handrail.domain.errors import HandrailError
from handrail.domain.spec import SessionSpec
from handrail.domain.value import Value
from handrail.lists.orders import Order

_ADDRESS_FILE = "instance.json"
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


class Instance:
    def __init__(self, home: Path) -> None:
        self._address_file = home / _ADDRESS_FILE
        self._lock = filelock.FileLock(home / "instance.lock", mode=0o600)

    def own_or_hand_over(self, work: Work) -> str | None:
        """None if this process now owns the folder. Otherwise the id of any session started."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._own():
            # The owner may still be starting, or already quitting.
            with contextlib.suppress(FileNotFoundError, ConnectionRefusedError, msgspec.DecodeError):
                return _ask(msgspec.json.decode(self._address_file.read_bytes(), type=_Address), work)
            if time.monotonic() > deadline:
                raise HandrailError("Another Handrail is using this home folder, and it does not answer.")
            time.sleep(0.1)
        return None

    def _own(self) -> bool:
        try:
            self._address_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
            self._address_file.unlink(missing_ok=True)
        except filelock.Timeout:
            return False
        except OSError as error:
            folder = self._address_file.parent
            raise HandrailError(f"The home folder {folder} cannot be used: {error.strerror}.") from None
        return True

    async def serve(self, start: Callable[[Work], Awaitable[str]]) -> asyncio.Server:
        secret = secrets.token_urlsafe(32)

        async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            with contextlib.closing(writer), contextlib.suppress(ValueError, OSError):
                request = msgspec.json.decode(await asyncio.wait_for(reader.readline(), 10), type=_Request)
                if hmac.compare_digest(request.secret.encode(), secret.encode()):
                    try:
                        reply = _Answer(await start(request.order or request.spec))
                    except HandrailError as error:
                        reply = _Answer(error=str(error))
                    writer.write(msgspec.json.encode(reply) + b"\n")
                    await writer.drain()

        server = await asyncio.start_server(answer, "127.0.0.1", 0, limit=_LONGEST_REQUEST)
        self._address_file.touch(mode=0o600)
        self._address_file.write_bytes(
            msgspec.json.encode(_Address(server.sockets[0].getsockname()[1], secret))
        )
        return server

    def release(self) -> None:
        self._address_file.unlink(missing_ok=True)
        self._lock.release()


def _ask(address: _Address, work: Work) -> str:
    request = (
        _Request(address.secret, order=work) if isinstance(work, Order) else _Request(address.secret, work)
    )
    with socket.create_connection(("127.0.0.1", address.port), _PATIENCE_SECONDS) as connection:
        try:
            connection.sendall(msgspec.json.encode(request) + b"\n")
            answer = msgspec.json.decode(connection.makefile("rb").readline(), type=_Answer)
        except (OSError, ValueError):
            # Asking again could start the task twice.
            raise HandrailError(
                "The open Handrail window did not confirm the task. Look there first."
            ) from None
    if answer.error:
        raise HandrailError(answer.error)
    return answer.session
