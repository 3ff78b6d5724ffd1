"""The list of deletions whose copies are still to be removed."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "erasures",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("ref", sa.String, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("fingerprint", sa.String),
    )
