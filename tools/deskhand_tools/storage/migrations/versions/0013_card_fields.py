"""Stored cards name their fields anew, and give an item's sender and link.

Cards are in conversations, in calendar changes that wait, and in those that Undo would propose.
"""

import hashlib
import json
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_MATRIX_ID = re.compile(r"@[^\s:]+:\S+")


def upgrade() -> None:
    db = op.get_bind()
    for table, column in (("conversations", "content"), ("changes", "inverse")):
        stored = sa.text(f"SELECT id, {column} FROM {table} WHERE {column} IS NOT NULL")
        for number, text in db.execute(stored).all():
            change = sa.text(f"UPDATE {table} SET {column} = :text WHERE id = :id")
            db.execute(change, {"text": json.dumps(_read(text)), "id": number})
    waiting = "SELECT id, operation, payload, preview FROM actions WHERE state = 'waiting'"
    for number, operation, payload, preview in db.execute(sa.text(waiting)).all():
        # The digest covers the payload, so the old one would make the action lapse.
        content = json.dumps([operation, _read(payload), json.loads(preview)], sort_keys=True)
        digest = hashlib.sha256(content.encode()).hexdigest()
        change = sa.text("UPDATE actions SET payload = :payload, digest = :digest WHERE id = :id")
        db.execute(change, {"payload": json.dumps(_read(payload)), "digest": digest, "id": number})


def _read(text: str) -> Any:
    return json.loads(text, object_hook=_renamed)


def _renamed(value: dict[str, Any]) -> dict[str, Any]:
    if value.keys() == {"title", "detail", "body", "ref", "foreign"}:
        value["untrusted"] = value.pop("foreign")
        # A chat message from a stranger has their id as its title. Mail, which has a ref, may too.
        sender = value["body"] and not value["ref"] and _MATRIX_ID.match(value["title"])
        value["sender"] = sender[0] if sender else ""
    elif value.keys() == {"headline", "items", "notes", "leads_to"}:
        value["suggested_tools"] = value.pop("leads_to")
        for item in value["items"] if value["headline"] == "Looked up" else ():
            item["link"] = item["detail"].rpartition(" ")[2]
    return value
