"""The state of calendar syncing."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "remote_events",
        _calendar("remote_events", primary_key=True),
        sa.Column("uid", sa.String, primary_key=True),
        sa.Column("href", sa.String, nullable=False),
        sa.Column("etag", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
    )
    op.create_table(
        "uploads",
        sa.Column("id", sa.Integer, primary_key=True),
        _calendar("uploads", primary_key=False),
        sa.Column("uid", sa.String, nullable=False, index=True),
        sa.Column("label", sa.String, nullable=False),
        sa.Column("text", sa.String),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("theirs", sa.String),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "stopped_calendars",
        _calendar("stopped_calendars", primary_key=True),
        sa.Column("missing", sa.Boolean, nullable=False),
    )


def _calendar(table: str, primary_key: bool) -> sa.Column[int]:
    key = sa.ForeignKey("calendars.id", name=f"fk_{table}_calendar_id")
    return sa.Column("calendar_id", sa.Integer, key, nullable=False, primary_key=primary_key)
