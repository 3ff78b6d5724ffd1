"""Mail as a channel of the outbox. The IMAP library is slow to load, so it is imported late."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import delete

from deskhand_tools.accounts import store
from deskhand_tools.core.result import Card, Item, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.mail import MAIL, account, drafts, sending
from deskhand_tools.mail.account import CLEARING, FULL, FULL_ADVICE, NO_ROOM, FullError
from deskhand_tools.mail.attachments.store import release
from deskhand_tools.mail.mime.composing import wire_address
from deskhand_tools.network.offline import InternetChannel
from deskhand_tools.outbox import entries
from deskhand_tools.outbox.channel import Commit, Entry, Remedy
from deskhand_tools.storage.tables.mail import DraftRow

REMEDIES = {FULL: Remedy(CLEARING, FULL_ADVICE + " Then call {again}.")}
SOME_REFUSED = "The server refused some addresses. A draft to them alone is kept, to be corrected."


class MailChannel(InternetChannel):
    kind, tool, noun = MAIL, "send_email", "email"
    remedies = REMEDIES | dict(InternetChannel.remedies)
    how_to_check = "check the Sent folder, or ask the recipient"

    def send(self, workspace: Workspace, entry: Entry, commit: Commit) -> None:
        from deskhand_tools.mail.link import MAIL_LINK

        with workspace.reading() as ctx:
            own, content = account.get(ctx, entry.account_id), entries.row_of(ctx, entry.id).content
        if content is None:
            raise ToolError("It was cancelled.")
        recipients = [wire_address(party.address) for party in entry.message.recipients]
        try:
            with MAIL_LINK.of(workspace).sending(own) as transmit:
                transmit(wire_address(own.address), recipients, content, commit)
                with workspace.writing() as ctx:  # Now, since saying goodbye may hang.
                    entries.mark_sent(ctx, entry.id)
        except FullError:
            with workspace.writing() as ctx:
                store.configure(ctx, own.id, full=True)
            raise

    def propose_again(self, ctx: Context, entry: Entry) -> Result | Proposal:
        """Propose the mail as it now stands in the drafts."""
        if drafts.exists(ctx, entry.draft_id):
            return sending.propose(ctx, entry.draft_id)
        return sending.propose(ctx, drafts.put(ctx, replace(drafts.as_approved(entry), id=0)).id)

    def already_sent(self, entry: Entry) -> Result:
        raise ToolError("That mail was sent. Write a new one to send it again.")

    def item(self, entry: Entry) -> Item:
        return drafts.as_approved(entry).item()

    def quote(self, entry: Entry) -> str:
        return f"{entry.message.subject}, to "

    def receipt(self, entry: Entry, notes: Iterable[str]) -> Card:
        sent, notes = replace(entry.item(), ref=""), tuple(notes)
        if not entry.refused:
            remedy = (CLEARING, FULL_ADVICE) if NO_ROOM in notes else ((), "")
            return Card("Email sent", (sent,), notes, *remedy)
        refused = Item("Not delivered", ", ".join(entry.refused), untrusted=sent.untrusted)
        return Card("Email sent to some of its recipients", (sent, refused), (SOME_REFUSED, *notes))

    def repeated_call(self, entry: Entry) -> str:
        return f"{self.tool} with draft {drafts.as_approved(entry).ref}"

    def on_sent(self, ctx: Context, entry: Entry) -> None:
        """Delete the draft, unless it was edited since. Refused addresses get one of their own."""
        sent = drafts.as_approved(entry)
        if drafts.exists(ctx, sent.id) and drafts.get(ctx, sent.id) == sent:
            ctx.db.execute(delete(DraftRow).filter_by(id=sent.id))
        if entry.refused:
            to, cc, bcc = (
                tuple(party for party in named if wire_address(party.address) in entry.refused)
                for named in (sent.to, sent.cc, sent.bcc)
            )
            drafts.put(ctx, replace(sent, id=0, to=to, cc=cc, bcc=bcc))
        release(ctx)

    def follow_up(self, workspace: Workspace, account_id: int) -> tuple[str, ...]:
        from deskhand_tools.mail.imap import save_sent

        return save_sent.file_waiting(workspace, account_id)


CHANNELS = (MailChannel(),)
