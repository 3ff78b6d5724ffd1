"""Syncing one Matrix account, and forgetting it."""

from sqlalchemy import delete

from deskhand_tools.accounts import locks, store
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix import delivery, invitations, rooms
from deskhand_tools.matrix.client.homeserver import Homeserver
from deskhand_tools.matrix.client.link import RevokedError
from deskhand_tools.matrix.client.session_store import Vault
from deskhand_tools.matrix.link import CHAT_LINK
from deskhand_tools.outbox import dispatch
from deskhand_tools.outbox.entries import Delivery
from deskhand_tools.storage.tables.mail import OutboxRow
from deskhand_tools.text.phrasing import count


def sync_account(workspace: Workspace, account_id: int, eager: bool = False) -> Card:
    """Fetching comes first, since it settles messages whose answer was lost."""
    with workspace.reading() as ctx:
        own = store.get(ctx, account_id)
    try:
        with CHAT_LINK.of(workspace).open(own) as server:
            new = server.fetch()
    except ToolError as error:
        delivery.deliver_waiting(workspace, account_id, eager, error)
        raise
    tried = delivery.deliver_waiting(workspace, account_id, eager)
    with workspace.reading() as ctx:
        notes = dispatch.unsettled(ctx, account_id, "message")
        if invited := len(invitations.waiting(ctx, account_id)):
            notes.append(f"{count(invited, 'invitation')}. {invitations.HOW}")
    sent = sum(entry.state == Delivery.SENT for entry in tried)
    return Card(
        count(new, "new message") + (f", {sent:,} sent" if sent else ""),
        notes=tuple(notes),
        command_hint=invitations.HOW_HINT if invited else "",
    )


def sign_out(workspace: Workspace, account: store.Account) -> str:
    """End Deskhand's device and erase its keys. Returns what to tell the user."""
    vault, note = Vault(workspace, account), "Deskhand's device was signed out."
    with locks.holding(workspace, "matrix"):
        try:
            session = vault.load()
            if session is None:
                raise ToolError("Its sign-in is not on this computer.")
            with Homeserver(account.config["homeserver"], session.token) as server:
                server.call("POST", "logout", body={})
        except RevokedError:
            pass
        except ToolError as error:
            reason = str(error).partition(". ")[0].rstrip(".")
            note = f"Deskhand's device is still signed in: end it in your Matrix app. {reason}."
        vault.erase()
    return note


def forget_account(ctx: Context, account_id: int) -> None:
    rooms.discard(ctx, account_id=account_id)
    ctx.db.execute(delete(OutboxRow).filter_by(account_id=account_id))
