"""The main window's end of "Open in own window". Orders go down the child's stdin, status comes up."""

import json
from urllib.parse import urlsplit

from PySide6.QtCore import QObject, QProcess, Qt, QTimer, Signal

from handrail.children import child_command
from handrail.domain.desk import Desk
from handrail.domain.session import Session
from handrail.domain.urls import is_loopback
from handrail.domain.wording import excerpt
from handrail.ui.viewer.link import ViewerLink

_EXIT_MS = 3_000
_NO_H264 = (
    "This system's webview cannot play H.264, so the picture below may stay black. "
    "Handrail's main window shows screenshots and takes your mouse and keys."
)
NO_WEBVIEW = (
    "This system has no webview to open a window with. "
    "On Windows, install Microsoft Edge WebView2; on Linux, WebKitGTK."
)


class OwnWindow(QObject):
    ended = Signal(str, bool)  # why, unless the reviewer closed it; and whether it ever connected
    dropped = Signal()
    pause_all = Signal()
    control_toggled = Signal()
    served = True

    def __init__(self, desk: Desk, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._desk, self._session = desk, session.id
        self._link: ViewerLink | None = None
        self._in_control = self._connected = self._was_watched = self._closing = False
        self._process = QProcess(self)
        self._process.setStandardErrorFile(QProcess.nullDevice())  # a viewer may print its token
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._finished)
        self._process.errorOccurred.connect(self._not_started, Qt.ConnectionType.QueuedConnection)
        program, *arguments = child_command("viewer")
        self._process.start(program, arguments)
        self.order("open", title=f"Live screen · {excerpt(session.spec.title)}")

    def show_page(self, html: str) -> None:
        self.order("show_page", html=html)

    def order(self, do: str, **details: object) -> None:
        self._process.write(json.dumps({"do": do, **details}).encode() + b"\n")
        if do == "connect" and not is_loopback(urlsplit(str(details["script_url"])).hostname or ""):
            self.order("require_h264", text=_NO_H264)

    def set_in_control(self, on: bool) -> None:
        if on != self._in_control:
            self._in_control = on
            self._update()

    def close(self) -> None:
        self._closing = True
        if self._link:
            self._link.stop()
        self._process.closeWriteChannel()
        QTimer.singleShot(_EXIT_MS, self._process, self._process.kill)
        if self._process.state() == QProcess.ProcessState.NotRunning:
            self.deleteLater()

    def wait_until_closed(self) -> None:
        if not self._process.waitForFinished(_EXIT_MS):
            self._process.kill()
            self._process.waitForFinished(_EXIT_MS)

    def _read(self) -> None:
        while self._process.canReadLine() and not self._closing:
            try:
                kind, value = json.loads(self._process.readLine().toStdString())
            except (ValueError, TypeError):
                continue  # a webview's own chatter
            if kind == "opened":
                self._link = ViewerLink(self._desk, self._session, self, self._update)
                self._update()
            elif kind == "menu":
                (self.pause_all if value == "pause" else self.control_toggled).emit()
            elif self._link:
                self._link.report(kind, value)
                if kind == "ready":
                    self._update()

    def _update(self) -> None:
        link = self._link
        if link is None or self._closing:
            return
        if link.gave_up:
            self.ended.emit(link.problem, self._was_watched)
            return
        dropped, self._connected = self._connected and not link.connected, link.connected
        self._was_watched |= link.connected
        link.want_control(self._in_control)
        if not link.connected:
            words = link.problem or "Connecting…"
        elif self._in_control:
            words = "You have control. What you type is not recorded. Hand back from the Control menu."
        else:
            words = "Watching only. Take control from the Control menu."
        self.order("say", text=words)
        if dropped:
            self.dropped.emit()

    def _not_started(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart and not self._closing:
            self.ended.emit("The window could not be started.", False)

    def _finished(self, code: int, status: QProcess.ExitStatus) -> None:
        if self._closing:
            self.deleteLater()
        elif self._link is None:
            self.ended.emit(NO_WEBVIEW, False)
        else:
            clean = status == QProcess.ExitStatus.NormalExit and code == 0
            self.ended.emit(
                "" if clean else "The viewer's own window closed unexpectedly.", self._was_watched
            )
