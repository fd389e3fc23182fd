"""The embedded webview. Importing this loads QtWebEngine, so it is imported only to show one."""

import json
from collections.abc import Sequence

from PySide6.QtCore import QFile, QObject, Qt, QUrl, Signal, Slot
from PySide6.QtWebChannel import QWebChannel
from PySide6.QtWebEngineCore import QWebEnginePage, QWebEngineScript, QWebEngineSettings
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QWidget

from handrail.ui.viewer.chromium import prepare_webengine
from handrail.ui.viewer.page import Report

SECURE_ORIGIN = "http://localhost/"  # a secure context, with no server behind it


class _Bridge(QObject):
    ordered = Signal(str)

    def __init__(self, parent: QObject, report: Report) -> None:
        super().__init__(parent)
        self._report = report

    @Slot(str, str)
    def report(self, kind: str, value: str) -> None:
        self._report(kind, value)


class _LockedPage(QWebEnginePage):
    """Stays where it is put, and opens no dialog. Its profile, Qt's default, stores nothing."""

    expects_load = False

    def acceptNavigationRequest(
        self, url: QUrl | str, kind: QWebEnginePage.NavigationType, main_frame: bool
    ) -> bool:
        if not main_frame:
            return True  # the page's policy says which frames may load
        ours = self.expects_load and kind == QWebEnginePage.NavigationType.NavigationTypeTyped
        self.expects_load &= not ours
        return ours

    def javaScriptConsoleMessage(self, *_: object) -> None:
        """Not logged: a viewer may print its token."""

    def javaScriptAlert(self, *_: object) -> None:
        pass

    def javaScriptConfirm(self, *_: object) -> bool:
        return False

    def javaScriptPrompt(self, *_: object) -> tuple[bool, str]:
        return False, ""

    def chooseFiles(self, mode: object, old: Sequence[str], accepted: Sequence[str]) -> list[str]:
        return []


def _channel_script() -> QWebEngineScript:
    source = QFile(":/qtwebchannel/qwebchannel.js")
    source.open(QFile.OpenModeFlag.ReadOnly)
    script = QWebEngineScript()
    script.setSourceCode(source.readAll().toStdString())
    script.setWorldId(QWebEngineScript.ScriptWorldId.MainWorld)
    script.setInjectionPoint(QWebEngineScript.InjectionPoint.DocumentCreation)
    return script


class EmbeddedViewer(QWebEngineView):
    """Disabled, and so deaf to mouse and keys, until its owner enables it."""

    served = False

    def __init__(self, parent: QWidget, report: Report) -> None:
        prepare_webengine()
        super().__init__(parent)
        self.setEnabled(False)
        self.setAcceptDrops(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._page = _LockedPage(self)
        self._page.setBackgroundColor(Qt.GlobalColor.black)
        self._page.scripts().insert(_channel_script())
        self._page.renderProcessTerminated.connect(lambda *_: report("error", "CRASHED"))
        settings, attribute = self._page.settings(), QWebEngineSettings.WebAttribute
        for off in (
            attribute.PlaybackRequiresUserGesture,
            attribute.JavascriptCanOpenWindows,
            attribute.NavigateOnDropEnabled,
            attribute.ErrorPageEnabled,
        ):
            settings.setAttribute(off, False)
        settings.setUnknownUrlSchemePolicy(
            QWebEngineSettings.UnknownUrlSchemePolicy.DisallowUnknownUrlSchemes
        )
        self._bridge = _Bridge(self, report)
        channel = QWebChannel(self._page)
        channel.registerObject("bridge", self._bridge)
        self._page.setWebChannel(channel)
        self.setPage(self._page)

    def show_page(self, html: str) -> None:
        self._page.expects_load = True
        self._page.setHtml(html, QUrl(SECURE_ORIGIN))

    def order(self, do: str, **details: object) -> None:
        self._bridge.ordered.emit(json.dumps({"do": do, **details}))
