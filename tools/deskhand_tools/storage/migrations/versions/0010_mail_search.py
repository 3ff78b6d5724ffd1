"""An index of folded words in any script, and fingerprints that cover a message's attachments."""

from contextlib import suppress

from alembic import op
from sqlalchemy import Connection

from deskhand_tools.storage import search_index

revision = "0010"
down_revision = "0009"

COLUMNS = "sender, subject, keywords, body"
FOLDED = (
    "indexed_words(NEW.sender_name || ' ' || NEW.sender_address), indexed_words(NEW.subject),"
    " indexed_words(NEW.keywords), indexed_words(NEW.body)"
)
ADD = (
    f"INSERT INTO message_index (rowid, {COLUMNS}) VALUES (NEW.id, {FOLDED});"
    f" INSERT INTO message_stems (rowid, {COLUMNS})"
    f" SELECT rowid, {COLUMNS} FROM message_index WHERE rowid = NEW.id;"
)
REMOVE = (
    f"INSERT INTO message_stems (message_stems, rowid, {COLUMNS})"
    f" SELECT 'delete', rowid, {COLUMNS} FROM message_index WHERE rowid = OLD.id;"
    " DELETE FROM message_index WHERE rowid = OLD.id;"
)


def upgrade() -> None:
    connection = op.get_bind()
    _rebuild_index(connection)
    _renew_fingerprints(connection)


def _rebuild_index(connection: Connection) -> None:
    """`message_index` keeps the text that it was given, so a deletion removes exactly its words.

    Stems have an index of their own, since "pay" is stemmed to "pai" and so starts no "payment".
    """
    driver = connection.connection.driver_connection
    assert driver is not None
    search_index.install(driver)
    for trigger in ("added", "removed", "changed"):
        op.execute(f"DROP TRIGGER message_{trigger}")
    op.execute("DROP TABLE message_index")
    op.execute(f"CREATE VIRTUAL TABLE message_index USING fts5({COLUMNS}, tokenize=ascii)")
    op.execute(
        f"CREATE VIRTUAL TABLE message_stems USING fts5({COLUMNS},"
        " content='', detail=none, tokenize='porter ascii')"
    )
    op.execute(
        f"INSERT INTO message_index (rowid, {COLUMNS}) SELECT id, {FOLDED} FROM messages AS NEW"
    )
    op.execute(
        f"INSERT INTO message_stems (rowid, {COLUMNS}) SELECT rowid, {COLUMNS} FROM message_index"
    )
    op.execute(f"CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN {ADD} END")
    op.execute(f"CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN {REMOVE} END")
    op.execute(
        "CREATE TRIGGER message_changed"
        " AFTER UPDATE OF sender_name, sender_address, subject, keywords, body ON messages"
        f" BEGIN {REMOVE} {ADD} END"
    )


def _renew_fingerprints(connection: Connection) -> None:
    """From each message's source, also where only an undo record holds it."""
    sources = connection.exec_driver_sql(
        "SELECT id, content FROM message_sources UNION ALL"
        " SELECT row_id, json_extract(image, '$.content') FROM images"
        " WHERE table_name = 'message_sources' AND image NOTNULL"
    )
    renewed = [
        (fingerprint, row_id)
        for row_id, content in sources
        if (fingerprint := _fingerprint(content))
    ]
    if renewed:
        connection.exec_driver_sql("UPDATE messages SET fingerprint = ? WHERE id = ?", renewed)
        connection.exec_driver_sql(
            "UPDATE images SET image = json_set(image, '$.fingerprint', ?)"
            " WHERE table_name = 'messages' AND row_id = ?",
            renewed,
        )


def _fingerprint(content: bytes | str) -> str:
    """By today's reader, since it must equal what an import or a sync will work out."""
    from deskhand_tools.mail.mime import parsing, structure

    data = bytes.fromhex(content) if isinstance(content, str) else content
    with suppress(structure.UnreadableError):
        return parsing.fingerprint(structure.read(data))
    return ""
