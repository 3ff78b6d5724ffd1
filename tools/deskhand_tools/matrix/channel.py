"""Matrix as a channel of the outbox.

A server takes one transaction id only once from one device in one room. So the room and device are
on disk before a message is handed over, and an attempt that got no answer is repeated only there.
"""

from dataclasses import asdict, replace

from deskhand_tools.accounts import store
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix import MATRIX, sending
from deskhand_tools.matrix.client.link import RefusedError, RevokedError
from deskhand_tools.matrix.link import CHAT_LINK
from deskhand_tools.matrix.route import Route
from deskhand_tools.network.offline import InternetChannel
from deskhand_tools.outbox import entries
from deskhand_tools.outbox.channel import Commit, Entry
from deskhand_tools.outbox.entries import Delivery

OTHER_DEVICE = "Deskhand has signed in anew since it tried, so the server could take it twice."


class MatrixChannel(InternetChannel):
    kind, tool, title = MATRIX, "send_message", "Matrix message"
    idempotent = ordered = True
    temporary_errors = (RevokedError,)
    how_to_check = "look in your Matrix app"

    def send(self, workspace: Workspace, entry: Entry, commit: Commit) -> None:
        with workspace.reading() as ctx:
            own = store.get(ctx, entry.account_id)
        with CHAT_LINK.of(workspace).open(own) as server:
            server.fetch()  # It learns of new rooms, and may find an earlier attempt in its room.
            with workspace.reading() as ctx:
                if entries.get(ctx, entry.id).state == Delivery.SENT:
                    return
            if Route.of(entry).device not in ("", server.device):
                raise ToolError(OTHER_DEVICE)
            route = replace(Route.of(entry), device=server.device)
            try:
                server.send(entry, lambda room: commit(route=asdict(replace(route, room=room))))
            except RefusedError:  # This attempt, at least, did not arrive.
                with workspace.writing() as ctx:
                    entries.row_of(ctx, entry.id).letter = dict(entry.details)
                raise

    def propose_again(self, ctx: Context, entry: Entry) -> Result | Proposal:
        to, text = entry.message.to[0].address, entry.message.body
        return sending.propose_from(ctx, entry.account_id, to, text)

    def may_have_arrived(self, entry: Entry) -> bool:
        route = Route.of(entry)
        return bool(route.room) or route.repeats


CHANNELS = (MatrixChannel(),)
