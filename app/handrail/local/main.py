"""The child process. It reads its token from stdin, prints its port, and ends when stdin closes."""

import asyncio
import faulthandler
import importlib
import json
import os
import socket
import sys
import threading

from handrail.resources import RESOURCES


def main() -> None:
    faulthandler.enable()
    settings = json.loads(sys.stdin.readline())
    # On Windows a waiting read of stdin itself would hang any library that looks at it while loading.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()
    relay = socket.create_server(("127.0.0.1", 0))
    _configure_qt(relay.getsockname()[1])

    _import_aiohttp()
    import qasync
    from PySide6.QtGui import QFont, QGuiApplication
    from PySide6.QtWebEngineQuick import QtWebEngineQuick

    from handrail.local.server import serve

    QtWebEngineQuick.initialize()
    application = QGuiApplication(["handrail-local"])
    application.setQuitOnLastWindowClosed(False)
    if sys.platform == "win32":
        # The offscreen platform would take whichever font comes first in the alphabet.
        application.setFont(QFont("Segoe UI"))
    loop = qasync.QEventLoop(application)
    asyncio.set_event_loop(loop)
    loop.run_until_complete(
        serve(settings["token"], frozenset(settings["allowed_ports"]), settings["proxies"], relay)
    )


def _import_aiohttp() -> None:
    """It would spend a tenth of the start on reading certificates, for a client that is not used here."""
    os.environ["SSL_CERT_FILE"] = os.devnull
    importlib.import_module("aiohttp")
    del os.environ["SSL_CERT_FILE"]


def _exit_with_parent(lifeline: int) -> None:
    # Nothing is on disk, so there is nothing to tidy, and this works even if the main thread is stuck.
    # Chromium's processes end when their pipes to this one close.
    while os.read(lifeline, 1024):
        pass
    os._exit(0)


def _configure_qt(relay_port: int) -> None:
    # Qt splits the platform's options at colons, so the path to the screen's description must be relative.
    os.chdir(RESOURCES / "local")
    flags = (
        "--disable-gpu",
        "--disable-smooth-scrolling",
        "--mute-audio",
        f"--proxy-server=socks5://127.0.0.1:{relay_port}",
        "--proxy-bypass-list=<-loopback>",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    )
    os.environ.update(
        QT_QPA_PLATFORM="offscreen:configfile=screen.json",
        QT_QUICK_BACKEND="software",
        QT_QUICK_CONTROLS_STYLE="Basic",  # the one that the installers hold
        QML_DISABLE_DISK_CACHE="1",
        QTWEBENGINE_CHROMIUM_FLAGS=" ".join(flags),
    )
    if sys.platform == "win32":
        # The offscreen platform does not ask Windows for its fonts.
        os.environ["QT_QPA_FONTDIR"] = os.path.expandvars(r"%SystemRoot%\Fonts")
    elif os.geteuid() == 0:
        # Chromium will not start its sandbox as root.
        os.environ["QTWEBENGINE_DISABLE_SANDBOX"] = "1"
