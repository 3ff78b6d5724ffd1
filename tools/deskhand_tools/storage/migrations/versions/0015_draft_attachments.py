"""Drafts can carry files and a calendar part. The defaults also serve older undo images."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("drafts", sa.Column("attachments", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("drafts", sa.Column("calendar", sa.String, nullable=False, server_default=""))
    op.create_table(
        "attachment_contents",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
