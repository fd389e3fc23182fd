"""Tests an installed Handrail from outside: `python packaging/smoke.py [--sandbox] -- COMMAND...`.

COMMAND starts the program, and may begin with a wrapper such as `xvfb-run` or `wine`.
"""

import argparse
import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from project import VERSION

_SECONDS = 600
_CHILD_SECONDS = 120


class Failure(Exception):
    pass


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


class Handrail:
    def __init__(self, command: list[str], home: Path) -> None:
        self._command = command
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("HANDRAIL", "OPENAI", "AZURE"))}
        self._environment = inherited | {"HANDRAIL_HOME": str(home)}

    def run(self, *arguments: str, status: int = 0, given: str = "") -> str:
        """What it printed: the errors, if it is expected to fail."""
        done = subprocess.run(
            [*self._command, *arguments],
            env=self._environment,
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
        require(done.returncode == status, f"Exit {done.returncode}.\n{done.stdout}{done.stderr[-4000:]}")
        return done.stderr if status else done.stdout

    @contextmanager
    def child(self, name: str, order: object) -> Iterator[str]:
        """Gives a child process its first order, and yields its answer. It must end when its input does."""
        with subprocess.Popen(
            [*self._command, "--child", name],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as child:
            assert child.stdin and child.stdout
            output, answers = child.stdout, queue.Queue[str]()
            threading.Thread(target=lambda: answers.put(output.readline()), daemon=True).start()
            try:
                print(json.dumps(order), file=child.stdin, flush=True)
                yield answers.get(timeout=_CHILD_SECONDS)
                child.stdin.close()
                child.wait(_CHILD_SECONDS)
            finally:
                child.kill()


def version(handrail: Handrail) -> str:
    printed = handrail.run("--version").strip()
    require(printed == f"Handrail {VERSION}", printed)
    return printed


def empty_home(handrail: Handrail) -> str:
    require(json.loads(handrail.run("sessions", "--json")) == [], "A new home holds sessions.")
    return handrail.run("verify")


def practice(handrail: Handrail) -> str:
    printed = handrail.run("self-test", "update-address")
    for fact in ("48 Harbour Road", "Thursday", "Windows", "macOS", "SecretService", "Foundry", "PostgreSQL"):
        require(fact in printed, f"Nothing of “{fact}” in:\n{printed}")
    return printed


def approved_mistake(handrail: Handrail) -> str:
    """The agent overpays unless it is stopped, which shows that the verdict comes from the site."""
    printed = handrail.run("self-test", "pay-invoice", status=1)
    require("The site was left wrong" in printed and "12,400" in printed, printed)
    return printed[printed.index("The site was left wrong") :].splitlines()[0]


def embedded_webview(handrail: Handrail) -> str:
    printed = handrail.run("--child", "viewer", given='{"do": "codecs"}\n')
    require("VP8" in printed, printed)
    return printed


def own_window(handrail: Handrail) -> str:
    with handrail.child("viewer", {"do": "open", "title": "Smoke test"}) as answer:
        require("opened" in answer, f"pywebview answered {answer!r}.")
    return "pywebview loaded its page."


def sandbox(handrail: Handrail) -> str:
    """Linux only. A renderer must be an ordinary user's, in a user namespace, under a seccomp filter."""
    ours = Path("/proc/self/ns/user").readlink()
    with handrail.child("viewer", {"do": "open", "title": "Smoke test"}):
        renderers = list(filter(_is_renderer, _descendants(os.getpid())))
        require(renderers, "No renderer is running.")
        for renderer in renderers:
            status = (renderer / "status").read_text()
            require("Uid:\t0\t" not in status, "A renderer runs as root.")
            require("Seccomp:\t2" in status, "A renderer has no seccomp filter.")
            require((renderer / "ns/user").readlink() != ours, "A renderer has no namespace of its own.")
    return "Chromium's renderers are confined."


def _descendants(pid: int) -> Iterator[Path]:
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # it has ended meanwhile
            if f"PPid:\t{pid}\n" in status.read_text():
                yield status.parent
                yield from _descendants(int(status.parent.name))


def _is_renderer(process: Path) -> bool:
    """A sandboxed one keeps the command line of the process that forked it, so its threads tell."""
    with suppress(OSError):
        return any(thread.read_text() == "Compositor\n" for thread in process.glob("task/*/comm"))
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sandbox", action="store_true", help="also require Chromium's Linux sandbox")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    checks: list[Callable[[Handrail], str]] = [
        *(version, empty_home, practice, approved_mistake, embedded_webview, own_window),
        *([sandbox] if options.sandbox else []),
    ]
    # The program makes the folder, since it may run as another user.
    home = Path(tempfile.gettempdir(), f"handrail-smoke-{uuid.uuid4()}")
    handrail, failed = Handrail(options.command, home), 0
    for check in checks:
        started = time.monotonic()
        try:
            verdict, detail = "ok", check(handrail)
        except (Failure, OSError, ValueError, queue.Empty, subprocess.TimeoutExpired) as error:
            verdict, detail, failed = "FAILED", str(error) or "No answer.", failed + 1
        print(f"{verdict} {check.__name__.replace('_', ' ')} ({time.monotonic() - started:.0f} s)")
        print(*(f"    {line}" for line in detail.strip().splitlines()), sep="\n", flush=True)
    shutil.rmtree(home, ignore_errors=True)
    print(f"smoke: {len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
