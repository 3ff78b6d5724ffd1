"""The activity log, approvals, conversations and accounts."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("summary", sa.String, nullable=False),
        sa.Column("who", sa.String, nullable=False),
        sa.Column("request", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False, index=True),
        sa.Column("undone_order", sa.Integer),
        sa.Column("inverse", sa.JSON),
    )
    op.create_table(
        "images",
        sa.Column(
            "change_id",
            sa.Integer,
            sa.ForeignKey("changes.id", name="fk_images_change_id"),
            primary_key=True,
        ),
        sa.Column("table_name", sa.String, primary_key=True),
        sa.Column("row_id", sa.Integer, primary_key=True),
        sa.Column("image", sa.String),
        sa.Index("ix_images_row", "table_name", "row_id"),
    )
    op.create_table(
        "actions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("tool", sa.String, nullable=False),
        sa.Column("operation", sa.String, nullable=False),
        sa.Column("payload", sa.JSON, nullable=False),
        sa.Column("preview", sa.JSON, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("state", sa.String, nullable=False, index=True),
        sa.Column("undoes", sa.Integer),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "conversations",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("updated", sa.DateTime, nullable=False),
        sa.Column("content", sa.String, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "accounts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("user", sa.String, nullable=False),
        sa.Column("secret_key", sa.String, nullable=False),
        sa.Column("config", sa.JSON, nullable=False),
        sa.Column("last_sync", sa.DateTime),
        sa.Column("problem", sa.String, nullable=False),
        sqlite_autoincrement=True,
    )
