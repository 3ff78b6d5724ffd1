"""Earlier states of rows, kept by triggers so that no write can forget its undo record.

Undo and redo are the same step: swap each row with its stored image.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from sqlalchemy import Connection, LargeBinary, Table, exists, select, text
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, aliased

from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.base import Base, Undoable
from deskhand_tools.storage.tables.core import ChangeRow, ChangeState, ImageRow

BLOCKED = "Other data has been built on this change since, so it cannot be taken back."
# A returning message, whose image is now null, with an imported twin from outside the change.
DOUBLED_MAIL = """
    SELECT 1 FROM images CROSS JOIN messages AS back ON back.id = row_id
    CROSS JOIN messages AS twin ON twin.fingerprint = back.fingerprint AND twin.id != back.id
    WHERE change_id = ?1 AND table_name = 'messages' AND image IS NULL
    AND coalesce(back.account_id, twin.account_id) IS NULL AND NOT EXISTS (
        SELECT 1 FROM images AS own
        WHERE own.change_id = ?1 AND own.table_name = 'messages' AND own.row_id = twin.id
    )
"""


def install(connection: sqlite3.Connection) -> None:
    """Create the triggers. They are temporary, so they follow the schema without migrations."""
    connection.execute("CREATE TEMP TABLE recording (change_id INTEGER)")
    connection.execute("CREATE TEMP TABLE swapping (change_id INTEGER)")
    for table in _tables().values():
        before = _image(table, "OLD")
        for event, row, image in (
            ("INSERT", "NEW", "NULL"),
            ("UPDATE", "OLD", before),
            ("DELETE", "OLD", before),
        ):
            connection.execute(
                f"CREATE TEMP TRIGGER journal_{table.name}_{event} AFTER {event} ON {table.name}"
                f" BEGIN INSERT INTO images (change_id, table_name, row_id, image)"
                f" SELECT change_id, '{table.name}', {row}.id, {image} FROM recording"
                f" WHERE NOT EXISTS (SELECT 1 FROM images WHERE change_id = recording.change_id"
                f" AND table_name = '{table.name}' AND row_id = {row}.id); END"
            )


@contextmanager
def recording(db: Session, change_id: int) -> Iterator[None]:
    """Keep images of the block's writes. On an error, the rollback ends the recording too."""
    db.execute(text("INSERT INTO recording VALUES (:id)"), {"id": change_id})
    yield
    db.flush()
    db.execute(text("DELETE FROM recording"))


def has_images(db: Session, change_id: int) -> bool:
    return bool(db.scalar(select(exists().where(ImageRow.change_id == change_id))))


def later_change(db: Session, change_id: int) -> ChangeRow | None:
    """The newest standing change that wrote to any of this one's rows."""
    ours, theirs = aliased(ImageRow), aliased(ImageRow)
    same_row = (theirs.table_name == ours.table_name) & (theirs.row_id == ours.row_id)
    query = (
        select(ChangeRow)
        .select_from(ours)
        .join(theirs, same_row & (theirs.change_id > change_id))
        .join(ChangeRow, ChangeRow.id == theirs.change_id)
        .where(ours.change_id == change_id)
        .where(ChangeRow.state.in_((ChangeState.DONE, ChangeState.FINAL)))
    )
    return db.scalars(query.order_by(ChangeRow.id.desc()).limit(1)).first()


def swap(db: Session, change_id: int) -> None:
    """Put the change's images in place, and keep what they replace. Ends any recording."""
    db.flush()
    connection = db.connection()
    connection.exec_driver_sql("DELETE FROM recording")
    connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
    # Deletions first, so that a returning row finds its unique values free.
    images = connection.exec_driver_sql(
        "SELECT table_name, row_id, image FROM images WHERE change_id = ? ORDER BY image NOTNULL",
        (change_id,),
    ).all()
    for name in {name for name, _, _ in images}:
        connection.exec_driver_sql(
            f"UPDATE images SET image = (SELECT {_image(_tables()[name], name)} FROM {name}"
            f" WHERE id = images.row_id) WHERE change_id = ? AND table_name = ?",
            (change_id, name),
        )
    connection.exec_driver_sql("INSERT INTO swapping VALUES (?)", (change_id,))
    try:
        for name, row_id, image in images:
            _restore(connection, _tables()[name], row_id, image)
    except IntegrityError:
        raise ToolError(BLOCKED) from None
    connection.exec_driver_sql("DELETE FROM swapping")
    if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise ToolError(BLOCKED)
    if connection.exec_driver_sql(DOUBLED_MAIL, (change_id,)).first():
        raise ToolError("That mail has been imported again since, so it is here already.")
    db.expire_all()


def _restore(connection: Connection, table: Table, row_id: int, image: str | None) -> None:
    if image is None:
        connection.exec_driver_sql(f"DELETE FROM {table.name} WHERE id = ?", (row_id,))
        return
    values: dict[str, Any] = {
        name: bytes.fromhex(value) if value is not None and _is_binary(table, name) else value
        for name, value in json.loads(image).items()
    }
    columns = ", ".join(f'"{name}"' for name in values)
    marks = ", ".join("?" * len(values))
    update = f"UPDATE {table.name} SET ({columns}) = ({marks}) WHERE id = ?"
    if not connection.exec_driver_sql(update, (*values.values(), row_id)).rowcount:
        insert = f"INSERT INTO {table.name} ({columns}) VALUES ({marks})"
        connection.exec_driver_sql(insert, tuple(values.values()))


def _image(table: Table, row: str) -> str:
    def value(name: str) -> str:
        column = f'{row}."{name}"'
        return f"iif({column} IS NULL, NULL, hex({column}))" if _is_binary(table, name) else column

    pairs = ", ".join(f"'{column.name}', {value(column.name)}" for column in table.columns)
    return f"json_object({pairs})"


def _is_binary(table: Table, name: str) -> bool:
    return isinstance(table.columns[name].type, LargeBinary)


@cache
def _tables() -> dict[str, Table]:
    classes = (mapper.class_ for mapper in Base.registry.mappers)
    names = sorted(kind.__tablename__ for kind in classes if issubclass(kind, Undoable))
    return {name: Base.metadata.tables[name] for name in names}
