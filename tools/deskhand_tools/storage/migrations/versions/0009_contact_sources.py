"""Contacts remember the card that was imported, and their details are read again.

Details now hold Matrix ids and the readings of names, in rows and in undo images alike.
"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("contacts", sa.Column("source", sa.String))
    db = op.get_bind()
    for number, card in db.exec_driver_sql("SELECT id, vcard FROM contacts").all():
        db.exec_driver_sql("UPDATE contacts SET details = ? WHERE id = ?", (_details(card), number))
    images = db.exec_driver_sql(
        "SELECT change_id, row_id, image FROM images"
        " WHERE table_name = 'contacts' AND image NOTNULL"
    )
    for change, number, image in images.all():
        row = json.loads(image)
        row |= {"details": _details(row["vcard"]), "source": None}
        db.exec_driver_sql(
            "UPDATE images SET image = ?"
            " WHERE table_name = 'contacts' AND change_id = ? AND row_id = ?",
            (json.dumps(row), change, number),
        )


def _details(card: str) -> str:
    from deskhand_tools.contacts import cards, vcard

    return json.dumps(cards.details(vcard.load(card)))
