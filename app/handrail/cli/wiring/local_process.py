"""Starts and stops the local computer, which is a child process."""

import asyncio
import contextlib
import json
import os
import secrets
import subprocess
import tempfile
import urllib.request
from pathlib import Path
from typing import IO

import httpx
import msgspec

from handrail.children import child_command
from handrail.domain.errors import HandrailError
from handrail.domain.practice import PracticeReport
from handrail.domain.value import Value, prepared

_START_SECONDS = 60
# The child shows pages that nobody vouches for, so it gets only what it needs to run.
_KEPT_NAMES = {
    *("PATH", "HOME", "USER", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TEMP", "TMP", "LD_LIBRARY_PATH"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA"),
    *("QT_PLUGIN_PATH", "QML2_IMPORT_PATH", "QTWEBENGINE_DISABLE_SANDBOX"),
}
_KEPT_PREFIXES = ("LC_", "XDG_", "FONTCONFIG_", "DYLD_", "PYTHON", "_PYI_")


class LocalAddress(Value, frozen=True):
    base_url: str
    token: str

    def __repr__(self) -> str:
        return f"LocalAddress({self.base_url!r})"

    @property
    def sdk_url(self) -> str:
        """The folder that holds screenshare-embed.js."""
        return f"{self.base_url}/screenshare-sdk"

    @property
    def practice_api(self) -> str:
        """The practice agent's base URL, for a Responses client."""
        return f"{self.base_url}/practice/v1"


class LocalProcess:
    def __init__(self, allowed_ports: tuple[int, ...] = (), log: Path | None = None) -> None:
        self._allowed_ports = allowed_ports
        self._log = log
        self._token = secrets.token_urlsafe(32)
        self._lock = asyncio.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._address: LocalAddress | None = None

    @property
    def running(self) -> bool:
        return self._address is not None and self._child is not None and self._child.poll() is None

    async def address(self) -> LocalAddress:
        """Starts the child on first use, and again if it has died."""
        async with self._lock:
            if self._address is None or not self.running:
                await self._stop()
                self._address = LocalAddress(
                    base_url=f"http://127.0.0.1:{await self._start()}", token=self._token
                )
            return self._address

    async def report(self, session_key: str) -> PracticeReport:
        """How a practice task turned out. `session_key` is the id that the computer was checked out under."""
        if self._address is None or not self.running:
            raise HandrailError("The local computer has stopped, so the practice result is gone.")
        url = f"{self._address.base_url}/practice/report/{session_key}"
        try:
            async with httpx.AsyncClient(trust_env=False, timeout=15) as client:
                reply = await client.get(url, headers={"Authorization": f"Bearer {self._token}"})
        except httpx.HTTPError as error:
            raise HandrailError("The local computer did not answer with the practice result.") from error
        if not reply.is_success:
            raise HandrailError("The local computer has no practice result for that session.")
        return msgspec.json.decode(reply.content, type=prepared(PracticeReport))

    async def close(self) -> None:
        async with self._lock:
            await self._stop()

    async def _start(self) -> int:
        try:
            with self._open_log() as log:
                self._child = child = _spawn(log)
                # A proxy's address may hold a password, so it stays out of the browser's environment.
                settings = {
                    "token": self._token,
                    "allowed_ports": self._allowed_ports,
                    "proxies": urllib.request.getproxies_environment(),
                }
                try:
                    return await asyncio.wait_for(asyncio.to_thread(_greet, child, settings), _START_SECONDS)
                except TimeoutError:
                    cause = f"it did not answer in {_START_SECONDS} seconds"
                except (OSError, EOFError):
                    cause = ""
                await self._stop()
                log.seek(0)
                last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                cause = cause or last_words or f"it ended with code {child.returncode}"
        except OSError as error:
            cause = str(error)
        raise HandrailError(f"The local computer could not start: {cause}")

    def _open_log(self) -> IO[bytes]:
        if self._log is None:
            return tempfile.TemporaryFile()
        self._log.parent.mkdir(parents=True, exist_ok=True)
        return self._log.open("w+b")

    async def _stop(self) -> None:
        child, self._child, self._address = self._child, None, None
        if child:
            await asyncio.to_thread(_end, child)


def _spawn(log: IO[bytes]) -> subprocess.Popen[bytes]:
    # asyncio's own subprocesses need a particular event loop on Windows. Popen works under any.
    return subprocess.Popen(
        child_command("local"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env={k: v for k, v in os.environ.items() if k in _KEPT_NAMES or k.startswith(_KEPT_PREFIXES)},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        # Ctrl+C in a terminal is for the app, which still has computers to give back.
        start_new_session=True,
    )


def _greet(child: subprocess.Popen[bytes], settings: object) -> int:
    assert child.stdin and child.stdout
    child.stdin.write(json.dumps(settings).encode() + b"\n")
    child.stdin.flush()
    for line in child.stdout:
        if line.startswith(b'{"port"'):
            return int(json.loads(line)["port"])
    raise EOFError


def _end(child: subprocess.Popen[bytes]) -> None:
    assert child.stdin and child.stdout
    with contextlib.suppress(OSError):
        child.stdin.close()
    try:
        child.wait(5)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()
    child.stdout.close()
