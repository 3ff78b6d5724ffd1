"""The screens that need accounts, for `screenshots`. These accounts have no servers."""

from dataclasses import replace
from datetime import timedelta

from deskhand.ui.accounts.address import AddressDialog
from deskhand.ui.accounts.sign_in import SignInDialog
from deskhand.ui.accounts.verify import VerifyDialog
from deskhand.ui.calendar.conflicts import ConflictDialog, EmptiedDialog
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.result import Item
from deskhand_tools.dav import collections, conflicts
from deskhand_tools.mail import drafts
from deskhand_tools.storage.tables.accounts import AccountRow
from deskhand_tools.storage.tables.outbox import Delivery, OutboxRow
from deskhand_tools.storage.tables.sync import UnreadRow
from deskhand_tools.transfer.importing import import_files
from scripts import mail_scenes

ADDRESS, OFFICE = "me@harbour.example", "dav.harbour.example"
SERVER = {"host": "127.0.0.1", "port": 1}
MAIL = {"display_name": "", "imap": SERVER, "smtp": SERVER}
DECLINED = f"""BEGIN:VCALENDAR
X-WR-CALNAME:Work
BEGIN:VEVENT
UID:declined
SUMMARY:Sales forecast
DTSTART:20270310T143000Z
DURATION:PT1H
ATTENDEE;PARTSTAT=DECLINED:mailto:{ADDRESS}
END:VEVENT
END:VCALENDAR
"""


def play(studio):
    with studio.shell.services.workspace.writing() as ctx:
        _add_failures(ctx, _add_accounts(ctx))
    studio.visit("settings", "accounts")
    studio.shoot("accounts-connected")
    studio.click(f"New password for {OFFICE}")
    studio.shoot_dialog("accounts-password")
    studio.click(f"Remove {OFFICE}")
    studio.shoot_dialog("accounts-remove")
    studio.visit("mail", "outbox")
    studio.shoot("mail-outbox")
    mine = Item("Retrospective", "Fri 12 Mar, 14:00 to 15:00, Studio")
    theirs = Item("Retrospective", "Fri 12 Mar, 11:00 to 12:00, Room Tejo", "With Ines Carvalho")
    reason = "It was changed both here and on the server."
    conflict = conflicts.Conflict(1, mine.title, "Work", OFFICE, reason, mine, theirs, None, None)
    ConflictDialog(studio.shell, conflict).open()
    studio.shoot_dialog("accounts-conflict")
    EmptiedDialog(studio.shell, collections.Stopped(1, "Work", OFFICE, 14, missing=False)).open()
    studio.shoot_dialog("accounts-emptied")
    _first_sync(studio)
    mail_scenes.play(studio)
    _declined_and_unread(studio)


def connect_address(studio):
    """Known providers need no look-up, and with no client a sign-in ends before the browser."""
    AddressDialog(studio.shell).open()
    studio.wait(studio.dialog)
    studio.shoot("connect-address", studio.dialog())
    for provider in ("fastmail", "gmail"):
        studio.fill("Email address", f"robin@{provider}.com")
        studio.click("Continue")
        studio.shoot(f"connect-{provider}", studio.dialog())
    studio.click("Set up sign-in…")
    studio.shoot_dialog("connect-client")
    studio.dialog().reject()
    user = "robin@gmail.com"
    account = Account(0, "mail", user, user, "", {"issuer": "google"}, None, "")
    SignInDialog(studio.shell, account).open()
    studio.shoot_dialog("connect-sign-in")
    VerifyDialog(studio.shell, replace(account, name="@robin:harbour.example")).open()
    studio.shoot_dialog("connect-verify")


def _first_sync(studio):
    studio.visit("mail", "inbox")
    studio.shell.syncing.emit(True)
    studio.shell.fetching.emit(2_400, 38_150)
    studio.shoot("mail-fetching")
    studio.shell.fetching.emit(0, 0)
    studio.shell.syncing.emit(False)


def _declined_and_unread(studio):
    invitation = studio.shell.services.paths.home / "Work.ics"
    invitation.write_text(DECLINED, encoding="utf-8")
    import_files(studio.shell.toolbox, [invitation], Origin("window"))
    with studio.shell.services.workspace.writing() as ctx:
        now, reason = int(ctx.now.timestamp()), "'Offsite': Its time zone is unknown."
        ctx.db.add(UnreadRow(calendar_id=1, reason=reason, first=now, last=now + 3600))
    studio.visit("calendar")
    for view in ("Month", "Agenda", "Week"):
        studio.click(view)
        studio.shoot(f"declined-{view.lower()}")
    studio.visit("assistant")
    studio.shoot("declined-today")


def _add_accounts(ctx):
    """Gives the mail account's id."""
    common = {"user": "me", "secret_key": "sample", "last_sync": ctx.now - timedelta(minutes=4)}
    mail = AccountRow(kind="mail", name=ADDRESS, config=MAIL, **common)
    problem = "The server refused the password."
    office = AccountRow(kind="caldav", name=OFFICE, config={}, problem=problem, **common)
    ctx.db.add_all([mail, office])
    ctx.db.flush()
    return mail.id


def _add_failures(ctx, account_id):
    outcomes = {
        Delivery.UNKNOWN: "The connection was lost before the server answered.",
        Delivery.NOT_SENT: "The server knows no such address.",
    }
    for draft, (state, problem) in zip(drafts.list_all(ctx), outcomes.items(), strict=False):
        entry = OutboxRow(
            account_id=account_id,
            draft_id=draft.id,
            message_id=f"<{draft.id}@harbour.example>",
            state=state,
            problem=problem,
            refused=[],
            approved=ctx.now,
            attempts=1,
            fingerprint=draft.fingerprint(),
            letter=draft.outgoing().stored() | {"thread": []},
        )
        ctx.db.add(entry)
