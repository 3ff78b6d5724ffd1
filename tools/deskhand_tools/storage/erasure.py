"""Leaving no trace of what was deleted for good.

A deleted row lives on in the full-text index, in undo images, in texts that quote it and in the
write-ahead log. The transaction that deletes it only notes that in `erasures`, which is cheap and
outlasts a crash. `scrub` then removes the copies, for any number of deletions at once.
"""

import json
import re
import sqlite3
from collections.abc import Iterable

from sqlalchemy.orm import Session

from deskhand_tools.storage import redaction
from deskhand_tools.storage.redaction import Erased
from deskhand_tools.storage.tables.core import ErasureRow

ERASING_HEADLINES = ("Deleted for good", "Approved deleting")
MAIL_HEADLINES = (*ERASING_HEADLINES, "Approved moving to the ", "Moved to the ", "Marked as ")
LOGGED_SUBJECT = re.compile(r"[:;] (.+?), (?:from|to) ")
MAIL_REF = re.compile(r"m\d{1,15}")
BLANK_ACTION = "payload = '{}', preview = '{}', digest = ''"

# Undo can bring back deleted mail, unless it was a server's or the deletion was final.
UNRESTORABLE_MAIL = """
    SELECT row_id FROM (
        SELECT row_id, image, max(change_id) AS latest FROM images
        WHERE table_name = 'messages' AND row_id NOT IN (SELECT id FROM messages) GROUP BY row_id
    ) JOIN changes ON changes.id = latest
    WHERE state = 'final' OR json_extract(image, '$.account_id') NOTNULL
"""
KEPT_SUBJECTS = """
    SELECT subject FROM messages UNION ALL SELECT subject FROM drafts UNION ALL
    SELECT json_extract(image, '$.subject') FROM images
    WHERE table_name = 'messages' AND image NOTNULL
"""


def install(connection: sqlite3.Connection) -> None:
    """Note every deletion of mail. One outside the undo journal is for good, images and all."""
    connection.execute(
        "CREATE TEMP TRIGGER note_erasure AFTER DELETE ON messages BEGIN"
        " INSERT INTO erasures (ref, text, fingerprint)"
        " VALUES ('m' || OLD.id, OLD.subject, OLD.fingerprint);"
        " DELETE FROM images WHERE table_name IN ('messages', 'message_sources')"
        " AND row_id = OLD.id"
        " AND NOT EXISTS (SELECT 1 FROM recording UNION ALL SELECT 1 FROM swapping); END"
    )


def request(db: Session, ref: str = "", quote: str = "") -> None:
    """Note that something other than mail was erased, and how other texts would name it."""
    db.add(ErasureRow(ref=ref, text=quote[: redaction.QUOTE_LENGTH]))


def scrub(connection: sqlite3.Connection) -> bool:
    """Remove the copies of all that `erasures` notes, and say whether any of it is gone for good.

    Call it in a transaction.
    """
    _drop_mail_images(connection)
    erased, subjects = Erased(), set()
    noted = (
        "SELECT ref, text, fingerprint FROM erasures"
        " WHERE fingerprint IS NULL OR fingerprint NOT IN (SELECT fingerprint FROM messages)"
    )
    for ref, text, fingerprint in connection.execute(noted).fetchall():
        if fingerprint is None:
            erased.add_quote(text)
        elif _can_return(connection, ref):
            continue
        else:
            subjects.add(text)
        erased.refs.add(ref)
    erased.refs.discard("")
    for subject in _not_kept(connection, subjects):
        erased.add_subject(subject)
    if erased.refs or erased.quotes - {""}:
        _redact(connection, erased)
    if connection.execute("SELECT 1 FROM erasures WHERE fingerprint NOTNULL").fetchone():
        _merge_indexes(connection)
    connection.execute("DELETE FROM erasures")
    return bool(erased.refs)


def scrub_unnoted(connection: sqlite3.Connection) -> None:
    """`scrub` for a database from before `erasures`: erased mail is known by its absence."""
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'messages'").fetchone():
        return
    _drop_mail_images(connection)
    saved = (content for (content,) in connection.execute("SELECT content FROM conversations"))
    erased = missing_mail(connection, saved)
    has_mailbox = connection.execute("SELECT 1 FROM accounts WHERE kind = 'mail'").fetchone()
    headlines = MAIL_HEADLINES if has_mailbox else (*MAIL_HEADLINES, "Email ")
    lines = (line for (line,) in connection.execute("SELECT summary FROM changes"))
    logged = (LOGGED_SUBJECT.findall(line) for line in lines if line.startswith(headlines))
    for subject in _not_kept(connection, {subject for line in logged for subject in line}):
        erased.add_subject(subject)
    _redact(connection, erased)
    connection.execute(f"UPDATE actions SET {BLANK_ACTION} WHERE state != 'waiting'")
    _merge_indexes(connection)


def missing_mail(connection: sqlite3.Connection, conversations: Iterable[str]) -> Erased:
    """The mail that these saved conversations show, and that is gone for good."""
    shown: set[tuple[str, str]] = set()
    for content in conversations:
        for card in redaction.objects(json.loads(content)):
            for item in card.get("items", ()) if "headline" in card else ():
                if MAIL_REF.fullmatch(item["ref"]) or card["headline"] in ERASING_HEADLINES:
                    shown.add((item["ref"], item["title"]))
    gone = {(ref, title) for ref, title in shown if not (ref and _can_return(connection, ref))}
    subjects = _not_kept(connection, {title for _, title in gone} - {redaction.ERASED})
    erased = Erased({ref for ref, _ in gone if ref})
    for subject in subjects:
        erased.add_subject(subject)
    return erased


def _drop_mail_images(connection: sqlite3.Connection) -> None:
    for (row_id,) in connection.execute(UNRESTORABLE_MAIL).fetchall():
        connection.execute(
            "DELETE FROM images WHERE table_name IN ('messages', 'message_sources') AND row_id = ?",
            (row_id,),
        )
    # A change with nothing left to restore must not take up a press of Undo.
    connection.execute(
        "UPDATE changes SET state = 'note' WHERE state = 'done' AND inverse IS NULL"
        " AND NOT EXISTS (SELECT 1 FROM images WHERE change_id = changes.id)"
    )


def _can_return(connection: sqlite3.Connection, ref: str) -> bool:
    """Whether the mail is stored, or held for Undo."""
    query = (
        "SELECT 1 FROM messages WHERE id = :id"
        " UNION ALL SELECT 1 FROM images WHERE table_name = 'messages' AND row_id = :id"
        " AND image NOTNULL"
    )
    return bool(connection.execute(query, {"id": int(ref[1:])}).fetchone())


def _not_kept(connection: sqlite3.Connection, subjects: set[str]) -> set[str]:
    """The subjects that no other mail has, since a line with one may be about that mail."""
    if not subjects:
        return subjects
    length = redaction.QUOTE_LENGTH
    kept = {subject[:length] for (subject,) in connection.execute(KEPT_SUBJECTS)}
    return {subject for subject in subjects if subject[:length] not in kept}


def _redact(connection: sqlite3.Connection, erased: Erased) -> None:
    for row_id, content in connection.execute("SELECT id, content FROM conversations").fetchall():
        if (redacted := redaction.conversation(content, erased)) != content:
            update = "UPDATE conversations SET content = ? WHERE id = ?"
            connection.execute(update, (redacted, row_id))
    _redact_log(connection, erased)
    _drop_sent_copies(connection, erased)
    connection.execute(
        f"UPDATE actions SET state = 'lapsed', {BLANK_ACTION} WHERE state = 'waiting' AND EXISTS ("
        " SELECT 1 FROM json_each(payload, '$.messages')"
        " WHERE value NOT IN (SELECT id FROM messages))"
    )


def _redact_log(connection: sqlite3.Connection, erased: Erased) -> None:
    """Redact the log's lines, except those that can still be undone and so name other things."""
    lines = (
        "SELECT id, summary FROM changes WHERE state NOT IN ('done', 'undone') OR inverse NOTNULL"
        " OR NOT EXISTS (SELECT 1 FROM images WHERE change_id = changes.id"
        " AND table_name NOT IN ('messages', 'message_sources', 'drafts'))"
    )
    for row_id, summary in connection.execute(lines).fetchall():
        if erased.is_quoted_in(summary):
            update = "UPDATE changes SET summary = ? WHERE id = ?"
            connection.execute(update, (redaction.headline_only(summary), row_id))


def _drop_sent_copies(connection: sqlite3.Connection, erased: Erased) -> None:
    """Delete the copies of erased sent mail in the outbox and in its draft's undo images.

    Mail that still waits to be filed in Sent only shares the subject, and has no other copy.
    """
    copies = {
        "outbox": "SELECT rowid, json_extract(letter, '$.subject') FROM outbox"
        " WHERE state IN ('sent', 'closed') AND content IS NULL",
        "images": "SELECT rowid, json_extract(image, '$.subject') FROM images"
        " WHERE table_name = 'drafts' AND row_id NOT IN (SELECT id FROM drafts)",
    }
    for table, query in copies.items():
        for row_id, subject in connection.execute(query).fetchall():
            if subject and f"{subject}, to "[: redaction.QUOTE_LENGTH] in erased.quotes:
                connection.execute(f"DELETE FROM {table} WHERE rowid = ?", (row_id,))


def _merge_indexes(connection: sqlite3.Connection) -> None:
    """Optimise the FTS5 indexes, which keep a deleted word until they are merged."""
    indexes = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING fts5%'"
    for (name,) in connection.execute(indexes).fetchall():
        connection.execute(f"INSERT INTO {name} ({name}) VALUES ('optimize')")
