"""Syncing and removing a Matrix account."""

from sqlalchemy import select

from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.result import Card
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix import MATRIX, invitations, rooms
from deskhand_tools.matrix.client.link import RevokedError
from deskhand_tools.matrix.link import CHAT_LINK
from deskhand_tools.outbox import delivery
from deskhand_tools.outbox.entries import Delivery
from deskhand_tools.outbox.provider import SendingProvider, unsettled
from deskhand_tools.storage import erasure
from deskhand_tools.storage.tables.chat import ChatRow, RoomRow
from deskhand_tools.text.phrasing import count


class MatrixProvider(SendingProvider):
    kind, title, icon = MATRIX, "Matrix", "chat-circle"
    locks = ("matrix",)
    keeps_secret = False
    secret_help = (
        "It signs Deskhand in, and is not kept. On a computer with no keyring it also unlocks the"
        " sign-in at each start."
    )
    removal_warning = (
        "Deskhand's device is signed out. Its keys, its copy of your messages and any that still"
        " wait in the outbox are erased from this computer. Your other Matrix apps keep your chats."
    )

    def sync(
        self, workspace: Workspace, account: Account, eager: bool, progress: SyncProgress
    ) -> Card:
        """Fetch, then deliver: fetching settles the messages whose answer was lost."""
        try:
            with CHAT_LINK.of(workspace).open(account) as server:
                new = server.fetch()
        except ToolError as error:
            delivery.deliver_waiting(workspace, account.id, eager, error)
            raise
        tried = delivery.deliver_waiting(workspace, account.id, eager)
        with workspace.reading() as ctx:
            notes = unsettled(ctx, account.id)
            if invited := len(invitations.waiting(ctx, account.id)):
                notes += (f"{count(invited, 'invitation')}. {invitations.HOW}",)
        sent = sum(entry.state == Delivery.SENT for entry in tried)
        return Card(
            count(new, "new message") + (f", {sent:,} sent" if sent else ""),
            notes=notes,
            command_hint=invitations.HOW_HINT if invited else "",
        )

    def disconnect(self, workspace: Workspace, account: Account) -> str:
        """Sign Deskhand's device out, and erase its keys."""
        from deskhand_tools.matrix.client.homeserver import Homeserver
        from deskhand_tools.matrix.client.session_store import SessionStore

        sessions, note = SessionStore(workspace, account), "Deskhand's device was signed out."
        try:
            session = sessions.load()
            if session is None:
                raise ToolError("Its sign-in is not on this computer.")
            with Homeserver(account.config["homeserver"], session.token) as server:
                server.call("POST", "logout", body={})
        except RevokedError:
            pass
        except ToolError as error:
            reason = str(error).partition(". ")[0].rstrip(".")
            note = f"Deskhand's device is still signed in: end it in your Matrix app. {reason}."
        sessions.erase()
        return note

    def forget(self, ctx: Context, account: Account) -> None:
        super().forget(ctx, account)
        messages = select(ChatRow.body).join(RoomRow).where(RoomRow.account_id == account.id)
        for body in filter(None, ctx.db.scalars(messages).all()):
            erasure.request(ctx.db, quote=f"{body}\n")
        rooms.discard(ctx, account_id=account.id)


PROVIDERS = (MatrixProvider(),)
