"""Indexes for a copy of the whole mailbox: by place on the server, and by Message-ID."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_index("ix_messages_place", "messages", ["account_id", "mailbox", "uid"])
    op.create_index("ix_messages_message_id", "messages", ["message_id"])
