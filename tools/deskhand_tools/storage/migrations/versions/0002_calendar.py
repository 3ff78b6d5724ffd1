"""Calendars and events."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "calendars",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("colour", sa.String, nullable=False),
        sa.Column("shown", sa.Boolean, nullable=False),
        sa.Column(
            "account_id", sa.Integer, sa.ForeignKey("accounts.id", name="fk_calendars_account_id")
        ),
        sa.Column("url", sa.String),
        sa.Column("read_only", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "events",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "calendar_id",
            sa.Integer,
            sa.ForeignKey("calendars.id", name="fk_events_calendar_id"),
            nullable=False,
            index=True,
        ),
        sa.Column("uid", sa.String, nullable=False),
        sa.Column("foreign", sa.Boolean, nullable=False),
        sa.Column("first", sa.BigInteger, nullable=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("lasting", sa.Boolean, nullable=False),
        sa.Column("rings", sa.Boolean, nullable=False),
        sa.Column("words", sa.String, nullable=False),
        sa.Column("plan", sa.String, nullable=False),
        sa.Column("extras", sa.String, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.UniqueConstraint("uid", "calendar_id", name="uq_events_uid_calendar_id"),
        sa.Index("ix_events_range", "lasting", "first", "last", "rings"),
        sqlite_autoincrement=True,
    )
