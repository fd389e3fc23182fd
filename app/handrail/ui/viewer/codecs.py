"""Which video codecs the embedded webview can play. Windows 365 is likely to need H264."""

import asyncio
import json
import os
import subprocess

from handrail.children import child_command
from handrail.domain.errors import HandrailError

_SECONDS = 60
_ASK = """RTCRtpReceiver.getCapabilities("video").codecs.map(codec => codec.mimeType.split("/")[1]).join()"""
_NOT_CODECS = {"", "rtx", "red", "ulpfec", "flexfec-03"}  # resending and error correction
_FAILED = "The embedded webview could not start, so the live screen will show screenshots."


def codecs_offscreen() -> list[str]:
    """For a process of its own."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtWebEngineCore import QWebEnginePage
    from PySide6.QtWidgets import QApplication

    app, found = QApplication(["handrail"]), set[str]()

    def answer(names: str) -> None:
        found.update(names.split(","))
        app.quit()

    page = QWebEnginePage(app)
    page.loadFinished.connect(lambda: page.runJavaScript(_ASK, 0, answer))
    page.setHtml("<title>Codecs</title>", "http://localhost/")
    app.exec()
    return sorted(found - _NOT_CODECS)


def probe_codecs() -> list[str]:
    """Such as ["AV1", "VP8", "VP9"]. A child process is asked, since a broken webview can end its host."""
    try:
        child = subprocess.run(
            child_command("viewer"),
            input=b'{"do": "codecs"}\n',
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
        _, names = json.loads(child.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        raise HandrailError(_FAILED) from None
    return list(names)


async def video_codecs() -> list[str]:
    """The same from the window, which is spared the webview's memory."""
    return await asyncio.to_thread(probe_codecs)
