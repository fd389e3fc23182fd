"""What a session is not being asked about, and the way to be asked again."""

import time

from PySide6.QtWidgets import QWidget

from handrail.domain.assessment import Grant
from handrail.domain.commands import RevokeGrant
from handrail.domain.desk import Desk
from handrail.domain.session import Session
from handrail.domain.wording import grant_name, scope_name
from handrail.ui.status import clock_time
from handrail.ui.widgets import Label, button, column, frame, row, set_tooltip, spawn

_DAY = 24 * 3600


class Grants(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setObjectName("grants")
        self._desk = desk
        self._rows: dict[tuple[str, str], QWidget] = {}
        self._layout = column(spacing=4)
        self.setLayout(self._layout)

    def show_session(self, session: Session) -> None:
        live = {(session.id, grant.id): grant for grant in session.grants if grant.expires_at > time.time()}
        for key in self._rows.keys() - live.keys():
            gone = self._rows.pop(key)
            gone.hide()
            gone.deleteLater()
        for key, grant in live.items():
            if key not in self._rows:
                self._rows[key] = self._row(session.id, grant)
                self._layout.addWidget(self._rows[key])
        self.setVisible(bool(live))

    def _row(self, session: str, grant: Grant) -> QWidget:
        scope = scope_name(grant.scope, grant.place)
        until = f", until {clock_time(grant.expires_at)}" if grant.expires_at < time.time() + _DAY else ""
        text = Label(f"Not asking about {scope}{until}", wrap=True)
        set_tooltip(text, grant_name(grant))
        revoke = button(
            "Revoke", lambda: spawn(self._desk.send(RevokeGrant(session, grant.id))), name="revoke"
        )
        revoke.setAccessibleName(f"Revoke the grant for {scope}")
        layout = row(margin=8)
        layout.addWidget(text, 1)
        layout.addWidget(revoke)
        card = frame("card")
        card.setLayout(layout)
        return card
