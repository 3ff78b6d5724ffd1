"""Alarms, and the record of which have rung."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "alarms",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("label", sa.String, nullable=False),
        sa.Column("start", sa.String, nullable=False),
        sa.Column("zone", sa.String, nullable=False),
        sa.Column("repeat", sa.String),
        sa.Column("skipped", sa.JSON, nullable=False),
        sa.Column("seconds", sa.Integer),
        sa.Column("enabled", sa.Boolean, nullable=False),
        sa.Column("since", sa.DateTime, nullable=False),
        sa.Column("imported", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "rings",
        sa.Column("source", sa.String, primary_key=True),
        sa.Column("turn", sa.String, primary_key=True),
        sa.Column("due", sa.DateTime, nullable=False, index=True),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("state", sa.String, nullable=False, index=True),
    )
