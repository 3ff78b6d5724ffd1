"""What a sync can leave behind that only the user can settle."""

from dataclasses import dataclass
from enum import Enum, auto

from deskhand.ui.kit.text import shorten
from deskhand_tools.accounts import store
from deskhand_tools.accounts.secrets import PasswordNeededError, SignedOutError
from deskhand_tools.accounts.store import Account
from deskhand_tools.calendar.caldav import api
from deskhand_tools.core.workspace import Context
from deskhand_tools.matrix import invitations
from deskhand_tools.outbox import entries
from deskhand_tools.outbox.entries import Delivery, Entry
from deskhand_tools.text.plain import one_line


class Trouble(Enum):
    """The most pressing first."""

    UNKNOWN_OUTCOME = auto()
    ASKS_AGAIN = auto()
    NOT_SENT = auto()
    CONFLICT = auto()
    EMPTIED = auto()
    PASSWORD = auto()
    INVITED = auto()


@dataclass(frozen=True)
class Matter:
    """`number` is the id of its outbox entry, conflict, calendar, account or room."""

    trouble: Trouble
    number: int
    text: str
    button: str


def matters(ctx: Context) -> list[Matter]:
    found = [*filter(None, map(_of_mail, entries.list_all(ctx))), *of_calendars(ctx)]
    found += [
        Matter(Trouble.PASSWORD, one.id, f"{one.name} needs its password again.", "Enter it")
        for one in store.list_all(ctx)
        if needs_password(one)
    ]
    found += [
        Matter(
            Trouble.INVITED,
            room.id,
            f"{shorten(who.name, 60)} invites you to a chat on Matrix.",
            "Review",
        )
        for room, who in invitations.waiting(ctx)
        if who.name  # Anyone can invite, so strangers bring up no notice.
    ]
    return sorted(found, key=lambda matter: matter.trouble.value)


def needs_password(account: Account) -> bool:
    """By what the last sync found, since asking the keyring may bring up its prompt."""
    return account.problem in (str(PasswordNeededError(account)), str(SignedOutError(account)))


def why_password(account: Account) -> str:
    signed_out = account.problem == str(SignedOutError(account))
    return "Deskhand is signed out of it." if signed_out else "No keyring holds its password."


def _of_mail(entry: Entry) -> Matter | None:

    subject = _quoted(one_line(entry.letter.body) if entry.route else entry.item().title)
    if entry.state == Delivery.UNKNOWN:
        text = f"{subject} may or may not have been sent. It will not be sent again by itself."
        return Matter(Trouble.UNKNOWN_OUTCOME, entry.id, text, "Show")
    if entry.problem == entries.TOO_LONG:
        text = f"{subject} has waited a long time, so it needs your approval again."
        return Matter(Trouble.ASKS_AGAIN, entry.id, text, "Review")
    if entry.state == Delivery.NOT_SENT:
        return Matter(Trouble.NOT_SENT, entry.id, f"{subject} was not sent.", "Show")
    return None


def of_calendars(ctx: Context) -> list[Matter]:
    found = []
    for conflict in api.conflicts(ctx):
        text = f"{_quoted(conflict.title)} differs here and on the server. Nothing was overwritten."
        found.append(Matter(Trouble.CONFLICT, conflict.id, text, "Compare"))
    stopped = api.stopped(ctx)
    return found + [Matter(Trouble.EMPTIED, one.id, one.text(), "Decide") for one in stopped]


def _quoted(text: str) -> str:
    return f"“{shorten(text, 60)}”"
