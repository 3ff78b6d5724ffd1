"""Matrix rooms and their messages."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    account = sa.ForeignKey("accounts.id", name="fk_chat_rooms_account_id")
    op.create_table(
        "chat_rooms",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("account_id", sa.Integer, account, nullable=False),
        sa.Column("room_id", sa.String, nullable=False),
        sa.Column("facts", sa.JSON, nullable=False),
        sa.UniqueConstraint("account_id", "room_id", name="uq_chat_rooms_account_id_room_id"),
        sqlite_autoincrement=True,
    )
    room = sa.ForeignKey("chat_rooms.id", name="fk_chat_posts_room", ondelete="CASCADE")
    op.create_table(
        "chat_posts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("room", sa.Integer, room, nullable=False),
        sa.Column("event_id", sa.String, nullable=False),
        sa.Column("sender", sa.String, nullable=False, index=True),
        sa.Column("sender_name", sa.String, nullable=False),
        sa.Column("date", sa.DateTime, nullable=False, index=True),
        sa.Column("body", sa.String, nullable=False),
        sa.Column("replaces", sa.String, nullable=False),
        sa.Column("encrypted", sa.Boolean, nullable=False),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.Column("sealed", sa.JSON),
        sa.UniqueConstraint("room", "event_id", name="uq_chat_posts_room_event_id"),
    )
