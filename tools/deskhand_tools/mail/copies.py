"""One mail that was both imported and fetched.

Each copy has a row of its own, so that a sync never removes imported mail and Undo never removes
fetched mail. While an account has the mail, its row stands for both.
"""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Select, exists, func, or_, select, union
from sqlalchemy.orm import aliased

from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.mail import MAX_SOURCE_BYTES, MessageRow

_FETCHED = aliased(MessageRow, name="fetched")
# Not `IS NULL`, for which SQLite may walk all imported mail instead of using the other index.
_IMPORTED = func.coalesce(MessageRow.account_id, 0) == 0
_ON_A_SERVER = func.coalesce(_FETCHED.account_id, 0) != 0
# Each has an index. The second is for large mail, whose fingerprint may be of its start alone.
_SAME = (
    _ON_A_SERVER & (_FETCHED.fingerprint == MessageRow.fingerprint),
    _ON_A_SERVER
    & (MessageRow.message_id != "")
    & (_FETCHED.message_id == MessageRow.message_id)
    & (_FETCHED.subject == MessageRow.subject)
    & (_FETCHED.size > MAX_SOURCE_BYTES),
)

# Holds for one row of each mail.
LISTED: ColumnElement[bool] = ~_IMPORTED | ~or_(
    *(exists().where(same).correlate(MessageRow) for same in _SAME)
)


def is_imported(ctx: Context, fingerprint: str) -> bool:
    query = select(MessageRow.id).filter_by(fingerprint=fingerprint).where(_IMPORTED)
    return ctx.db.scalar(query.limit(1)) is not None


def imported(ctx: Context, fetched_ids: Collection[int]) -> dict[int, int]:
    """The ids of the imported copies of those messages, each with the id of its fetched one."""
    pairs: list[Select[int, int]] = [
        select(MessageRow.id, _FETCHED.id).where(_FETCHED.id.in_(fetched_ids), same, _IMPORTED)
        for same in _SAME
    ]
    return {row[0]: row[1] for row in ctx.db.execute(union(*pairs))}
