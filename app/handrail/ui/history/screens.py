"""A scene's screens: the one that was shown, with the dialog's marks, and the one after."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QButtonGroup, QWidget

from handrail.domain.actions import points
from handrail.domain.desk import Desk
from handrail.domain.replay import Replay, Scene
from handrail.domain.screen import Frame, Point
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.marks import mark_of
from handrail.ui.approval.row_pane import AttachmentPane
from handrail.ui.approval.screen_view import ScreenView
from handrail.ui.history.pictures import Pictures
from handrail.ui.text_box import OneLine
from handrail.ui.widgets import button, column, row, shortcut

_VIEWS = {
    "Shown": "As shown",
    "After": "After",
    "Both": "Side by side",
    "Earlier": "As first approved",
    "Attachment": "With the attachment",
}
_SHOWN, _AFTER, _BOTH, _EARLIER, _ATTACHMENT = range(len(_VIEWS))
_Ghost = tuple[Point, Point]  # where an action was proposed, and where it went


def frames_of(scene: Scene) -> list[Frame]:
    change = scene.proposal.change if scene.proposal else None
    return [frame for frame in (scene.frame, scene.after, change.before if change else None) if frame]


class _Screen(ScreenView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.ghosts: Sequence[_Ghost] = ()

    def paint_over(self, painter: QPainter) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for ghost in self.ghosts:
            line = QLineF(*map(self._spot, ghost))
            for pen in (QPen(QColor("white"), 4), QPen(QColor("black"), 1.5, Qt.PenStyle.DashLine)):
                painter.setPen(pen)
                painter.drawEllipse(line.p1(), 9, 9)
                painter.drawLine(line)
        super().paint_over(painter)


def _ghosts(draft: Draft) -> list[_Ghost]:
    return [
        (proposed, went)
        for index, (first, last) in enumerate(zip(draft.proposal.actions, draft.actions, strict=True))
        for proposed, went in zip(points(first), points(last), strict=True)
        if proposed != went or index in draft.dropped
    ]


class Screens(QWidget):
    def __init__(self, desk: Desk, pictures: Pictures) -> None:
        super().__init__()
        self._pictures = pictures
        self._scene: Scene | None = None
        self._replay: Replay | None = None
        self._attachment, self._enlarged = AttachmentPane(desk), False
        self._attachment.enlarge_toggled.connect(self._toggle_enlarged)
        shortcut(self._attachment, "Ctrl+I", self._toggle_enlarged)
        self._shown, self._after = _Screen("shownScreen"), _Screen("afterScreen")
        self._after.setAccessibleName("The screen afterwards")
        self._views = QButtonGroup(self)
        for number, (name, title) in enumerate(_VIEWS.items()):
            tab = button(title, kind="tab", name=f"view{name}")
            tab.setCheckable(True)
            tab.setChecked(number == _SHOWN)
            self._views.addButton(tab, number)
        self._views.idClicked.connect(self._refresh)
        self._hint = OneLine(tone="muted", name="screenHint")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        tabs = row(*self._views.buttons(), spacing=2)
        tabs.addWidget(self._hint, 1)
        layout = column(tabs, spacing=6)
        views = row()
        for view in (self._shown, self._after, self._attachment):
            views.addWidget(view, 1)
        layout.addLayout(views, 1)
        self.setLayout(layout)
        pictures.arrived.connect(self._arrived)

    def show_scene(self, found: Replay, scene: Scene, draft: Draft | None) -> None:
        self._replay, self._scene = found, scene
        change = scene.proposal.change if scene.proposal else None
        marks = [mark_of(draft, index) for index in draft.running] if draft else []
        self._shown.ghosts = _ghosts(draft) if draft else ()
        self._shown.set_marks(marks, change.boxes if change else ())
        for view in (self._shown, self._after):
            view.set_region(None)
        self._views.button(_SHOWN).setText(_VIEWS["Shown"] if draft else "Latest screen")
        self._views.button(_EARLIER).setVisible(bool(change))
        its = found.session.spec.row
        self._views.button(_ATTACHMENT).setVisible(bool(its and its.attachments and not found.erased))
        if self._views.button(self._views.checkedId()).isHidden():
            self._views.button(_SHOWN).setChecked(True)
        hints = ["Dotted: what changed"] if change else []
        hints += ["Dashed ring: as proposed"] if self._shown.ghosts else []
        self._hint.show_text(" · ".join(hints) or "Z zooms · A flips to the screen after and back")
        self._refresh()

    def let_go(self) -> None:
        self._replay = self._scene = None
        self._shown.clear()
        self._after.clear()

    def flip(self) -> None:
        self._views.button(_SHOWN if self._views.checkedId() == _AFTER else _AFTER).click()

    def in_front(self) -> ScreenView:
        return self._after if self._shown.isHidden() else self._shown

    def _toggle_enlarged(self) -> None:
        self._enlarged = not self._enlarged
        self._attachment.set_enlarged(self._enlarged)
        self._refresh()

    def _arrived(self, frame_hash: str) -> None:
        if self._scene and any(frame.hash == frame_hash for frame in frames_of(self._scene)):
            self._refresh()

    def _refresh(self) -> None:
        if not (scene := self._scene):
            return
        view = self._views.checkedId()
        if view == _ATTACHMENT and self._replay:
            self._attachment.show_session(self._replay.session)
        self._attachment.setVisible(view == _ATTACHMENT)
        self._shown.setHidden(view == _AFTER or (view == _ATTACHMENT and self._enlarged))
        self._after.setVisible(view in (_AFTER, _BOTH))
        shown = frames_of(scene)[-1] if view == _EARLIER else scene.frame
        self._fill(self._shown, shown, "No screenshot had been taken yet.")
        self._fill(self._after, scene.after, "No screenshot was recorded after this.")

    def _fill(self, view: ScreenView, frame: Frame | None, otherwise: str) -> None:
        """A picture never stays under another scene's marks, not even while the next one loads."""
        picture = self._pictures.get(frame) if frame else otherwise
        if frame and self._replay and self._replay.erased:
            picture = "This screenshot was erased."
        if isinstance(picture, QImage):
            view.set_image(picture)
            view.setAccessibleDescription(view.hint)
        else:
            view.clear(picture or "Loading the screen…")
            view.setAccessibleDescription(picture or "")
