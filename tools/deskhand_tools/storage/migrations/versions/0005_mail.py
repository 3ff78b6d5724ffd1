"""Messages with their full-text index, drafts and the outbox."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ADD = (
    "INSERT INTO message_index (rowid, subject, keywords, body)"
    " VALUES (NEW.id, NEW.subject, NEW.keywords, NEW.body);"
)
REMOVE = (
    "INSERT INTO message_index (message_index, rowid, subject, keywords, body)"
    " VALUES ('delete', OLD.id, OLD.subject, OLD.keywords, OLD.body);"
)


def upgrade() -> None:
    op.create_table(
        "messages",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("fingerprint", sa.String, nullable=False, index=True),
        sa.Column("message_id", sa.String, nullable=False),
        sa.Column("thread", sa.JSON, nullable=False),
        sa.Column("sender_name", sa.String, nullable=False),
        sa.Column("sender_address", sa.String, nullable=False, index=True),
        sa.Column("people", sa.JSON, nullable=False),
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("date", sa.DateTime, index=True),
        sa.Column("attachments", sa.JSON, nullable=False),
        sa.Column("unread", sa.Boolean, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("folder", sa.String, nullable=False),
        sa.Column(
            "account_id",
            sa.Integer,
            sa.ForeignKey("accounts.id", name="fk_messages_account_id"),
            index=True,
        ),
        sa.Column("mailbox", sa.String),
        sa.Column("uid_validity", sa.Integer),
        sa.Column("uid", sa.Integer),
        sa.Column("seen", sa.Boolean),
        sa.Column("keywords", sa.String, nullable=False),
        sa.Column("body", sa.String, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "message_sources",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "drafts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("people", sa.JSON, nullable=False),
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("body", sa.String, nullable=False),
        sa.Column("thread", sa.JSON, nullable=False),
        sa.Column("foreign", sa.Boolean, nullable=False),
        sa.Column("account_id", sa.Integer),
        sa.Column("updated", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "account_id",
            sa.Integer,
            sa.ForeignKey("accounts.id", name="fk_outbox_account_id"),
            nullable=False,
        ),
        sa.Column("draft_id", sa.Integer, nullable=False, index=True),
        sa.Column("message_id", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False, index=True),
        sa.Column("problem", sa.String, nullable=False),
        sa.Column("refused", sa.JSON, nullable=False),
        sa.Column("approved", sa.DateTime, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("not_before", sa.DateTime),
        sa.Column("fingerprint", sa.String, nullable=False, index=True),
        sa.Column("letter", sa.JSON, nullable=False),
        sa.Column("content", sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    # Triggers keep the index right whoever writes a row, undo included.
    op.execute(
        "CREATE VIRTUAL TABLE message_index USING fts5(subject, keywords, body,"
        " content=messages, content_rowid=id, tokenize='porter unicode61 remove_diacritics 2')"
    )
    op.execute(f"CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN {ADD} END")
    op.execute(f"CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN {REMOVE} END")
    op.execute(
        "CREATE TRIGGER message_changed AFTER UPDATE OF subject, keywords, body ON messages"
        f" BEGIN {REMOVE} {ADD} END"
    )
