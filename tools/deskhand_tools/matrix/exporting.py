"""What an export says of Matrix messages, which have no standard file."""

from sqlalchemy import select

from deskhand_tools.core.exporter import Exporter
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.chat import ChatRow


def _left_out(ctx: Context) -> list[str]:
    has_any = ctx.db.scalar(select(ChatRow.id).limit(1)) is not None
    return ["Matrix messages are not exported. A backup holds them."] if has_any else []


EXPORTERS = (Exporter(left_out=_left_out),)
