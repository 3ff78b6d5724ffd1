"""The forms for a CalDAV account and for a subscription."""

from deskhand.ui.accounts.forms.base import (
    AccountForm,
    Connection,
)
from deskhand.ui.accounts.forms.dav import DavForm, Given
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

WHERE_TO_FIND = "Google and Outlook give each calendar a private .ics address in their settings."


class CalendarForm(DavForm):
    kind, title, alternative = CALDAV, "Connect a calendar", SUBSCRIPTION
    purpose = "iCloud, Fastmail, Nextcloud or any CalDAV server"
    agreement = (
        "Its calendars and tasks are copied to this computer and kept up to date."
        " Nothing on the server is changed without your approval."
    )
    with_oauth, other = "Google or Outlook", "Another CalDAV server"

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

    @staticmethod
    def template(preset: presets.Preset) -> str:
        return preset.caldav

    @staticmethod
    def sign_in(workspace: Workspace, given: Given) -> Card:
        from deskhand_tools.calendar.caldav.connecting import connect_caldav

        url = presets.caldav_url(given.server, given.preset)
        return connect_caldav(workspace, url, given.user, given.password, given.plain)


class SubscriptionForm(AccountForm):
    kind, title, button = SUBSCRIPTION, "Subscribe to a calendar", "Subscribe"
    purpose = "An Outlook or public calendar, read-only"
    agreement = "The calendar is copied to this computer and kept up to date. It is read-only."

    def __init__(self) -> None:
        super().__init__()
        self._address = LineEdit("Address", placeholder="https://… or webcal://…")
        self._name = LineEdit("Name", placeholder="Optional")
        fields = form(("Address", self._address), ("Name", self._name))
        self.setLayout(column(Banner(WHERE_TO_FIND), fields, spacing=12))
        self._address.textChanged.connect(self.changed)

    def is_complete(self) -> bool:
        return bool(self._address.text().strip())

    def connection(self) -> Connection:
        address, name = self._address.text().strip(), self._name.text().strip()

        def connect(workspace: Workspace) -> Card:
            from deskhand_tools.calendar.caldav.subscriptions import subscribe

            return subscribe(workspace, address, name)

        return connect
