"""Gathering the issues of the outbox and of every kind of account."""

from functools import partial

from deskhand.ui.accounts.forms import FORMS
from deskhand.ui.accounts.issue import Cause, Issue, opening, quoted
from deskhand.ui.accounts.password import PasswordDialog
from deskhand.ui.accounts.sign_in import SignInDialog
from deskhand.ui.mail import actions
from deskhand.ui.mail.lists import OUTBOX_MARK
from deskhand.ui.shell import Shell
from deskhand_tools.accounts import store
from deskhand_tools.accounts.secrets import SIGN_IN_AGAIN, PasswordNeededError, SignedOutError
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.workspace import Context
from deskhand_tools.outbox import entries
from deskhand_tools.outbox.channel import Entry
from deskhand_tools.outbox.entries import Delivery
from deskhand_tools.text.plain import one_line


def issues(ctx: Context) -> list[Issue]:
    """All that are open, the most pressing first."""
    # One sign-in serves every account of an address.
    signed_out = {one.user: one for one in store.list_all(ctx) if needs_sign_in(one)}
    found = [
        *map(_of_sign_in, signed_out.values()),
        *filter(None, map(_of_entry, entries.list_all(ctx))),
        *(_of_password(account) for account in store.list_all(ctx) if needs_password(account)),
        *(issue for form in FORMS.values() for issue in form.issues(ctx)),
    ]
    return sorted(found, key=lambda issue: issue.cause.value)


def needs_password(account: Account) -> bool:
    """Whether the last sync lacked it. Asking the keyring itself might bring up its prompt."""
    return account.problem in (str(PasswordNeededError(account)), str(SignedOutError(account)))


def needs_sign_in(account: Account) -> bool:
    return bool(account.issuer) and SIGN_IN_AGAIN in account.problem


def why_password(account: Account) -> str:
    signed_out = account.problem == str(SignedOutError(account))
    return "Deskhand is signed out of it." if signed_out else "No keyring holds its password."


def _of_sign_in(account: Account) -> Issue:
    text, ask = f"Deskhand is signed out of {account.user}.", SignInDialog
    return Issue(
        Cause.PASSWORD, account.id, text, "Sign in again", opening(ask, store.list_all, account.id)
    )


def _of_password(account: Account) -> Issue:
    text, ask = f"{account.name} needs its password again.", PasswordDialog
    return Issue(
        Cause.PASSWORD, account.id, text, "Enter it", opening(ask, store.list_all, account.id)
    )


def _of_entry(entry: Entry) -> Issue | None:
    def show(shell: Shell) -> None:
        shell.go("mail", f"{OUTBOX_MARK}{entry.id}")

    subject = quoted(one_line(entry.message.body) if entry.channel.title else entry.item().title)
    if entry.state == Delivery.UNKNOWN:
        text = f"{subject} may or may not have been sent. It will not be sent again by itself."
        return Issue(Cause.UNKNOWN_OUTCOME, entry.id, text, "Show", show)
    if entry.problem == entries.TOO_LONG:
        text = f"{subject} has waited a long time, so it needs your approval again."
        return Issue(
            Cause.ASKS_AGAIN, entry.id, text, "Review", partial(actions.retry, entry=entry)
        )
    if entry.state == Delivery.NOT_SENT:
        return Issue(Cause.NOT_SENT, entry.id, f"{subject} was not sent.", "Show", show)
    return None
