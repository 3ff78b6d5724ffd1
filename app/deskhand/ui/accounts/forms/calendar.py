"""The forms for a CalDAV account and for a subscription."""

from PySide6.QtWidgets import QLayout, QWidget

from deskhand.ui.accounts.forms.base import (
    NEEDS_OAUTH,
    OTHER,
    AccountForm,
    Connection,
    SignInForm,
    on_this_computer,
)
from deskhand.ui.accounts.issue import Cause, Issue, opening, quoted
from deskhand.ui.calendar.conflicts import ConflictDialog, EmptiedDialog
from deskhand.ui.kit.controls import LineEdit
from deskhand.ui.kit.dialogs import form
from deskhand.ui.kit.layout import column
from deskhand.ui.kit.panels import Banner
from deskhand_tools.accounts import presets
from deskhand_tools.calendar import CALDAV, SUBSCRIPTION
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.dav import collections, conflicts


class CalendarForm(SignInForm):
    kind, title, alternative = CALDAV, "Connect a calendar", SUBSCRIPTION
    purpose = "iCloud, Fastmail, Nextcloud or any CalDAV server"
    agreement = (
        "Its calendars are copied to this computer and kept up to date."
        " Nothing on the server is changed without your approval."
    )

    def __init__(self) -> None:
        known = {preset.key: preset.name for preset in presets.PRESETS if preset.caldav}
        others = {NEEDS_OAUTH: "Google or Outlook", OTHER: "Another CalDAV server"}
        super().__init__(known | others, presets.OAUTH_NOTICE)
        self._server = LineEdit("Server", placeholder="cloud.example.org")
        self._user = LineEdit("User name", placeholder="Often your email address")
        self._arrange(
            ("Server", self._server), ("User name", self._user), ("Password", self._secret)
        )

    @staticmethod
    def issues(ctx: Context) -> list[Issue]:
        found = []
        for one in conflicts.conflicts(ctx):
            text = f"{quoted(one.title)} differs here and on the server. Nothing was overwritten."
            compare = opening(ConflictDialog, conflicts.conflicts, one.id)
            found.append(Issue(Cause.CONFLICT, one.id, text, "Compare", compare))
        for stopped in collections.stopped(ctx):
            decide = opening(EmptiedDialog, collections.stopped, stopped.id)
            found.append(Issue(Cause.EMPTIED, stopped.id, stopped.text(), "Decide", decide))
        return found

    def is_complete(self) -> bool:
        server = self._hidden() or self._server.text().strip()
        return bool(server and self._user.text().strip() and self.password.text())

    def connection(self) -> Connection:
        server, key = self._server.text().strip(), self.provider.value()
        server = "" if self._hidden() else server
        user, password, plain = (
            self._user.text().strip(),
            self.password.text(),
            self._allows_plain(),
        )

        def connect(workspace: Workspace) -> Card:
            from deskhand_tools.calendar.caldav.connecting import connect_caldav

            url = presets.caldav_url(server, key)
            return connect_caldav(workspace, url, user, password, allow_plain=plain)

        return connect

    def _hidden(self) -> list[QWidget | QLayout]:
        key = self.provider.value()
        fixed = key not in (OTHER, NEEDS_OAUTH) and "{host}" not in presets.get(key).caldav
        return [self._server] if fixed else []

    def _is_local(self) -> bool:
        return self.provider.value() == OTHER and on_this_computer(self._server.text())


class SubscriptionForm(AccountForm):
    kind, title, button = SUBSCRIPTION, "Subscribe to a calendar", "Subscribe"
    purpose = "A Google, Outlook or public calendar, read-only"
    agreement = "The calendar is copied to this computer and kept up to date. It is read-only."

    def __init__(self) -> None:
        super().__init__()
        self._address = LineEdit("Address", placeholder="https://… or webcal://…")
        self._name = LineEdit("Name", placeholder="Optional")
        fields = form(("Address", self._address), ("Name", self._name))
        self.setLayout(column(Banner(presets.OAUTH_NOTICE), fields, spacing=12))
        self._address.textChanged.connect(self.changed)

    def is_complete(self) -> bool:
        return bool(self._address.text().strip())

    def connection(self) -> Connection:
        address, name = self._address.text().strip(), self._name.text().strip()

        def connect(workspace: Workspace) -> Card:
            from deskhand_tools.calendar.caldav.subscriptions import subscribe

            return subscribe(workspace, address, name)

        return connect
