"""Tasks and their lists, timers that pause, and reminders that stay overdue."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "task_lists",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("colour", sa.String, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tasks",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("list_id", sa.Integer, sa.ForeignKey("task_lists.id")),
        sa.Column("uid", sa.String, nullable=False),
        sa.Column("foreign", sa.Boolean, nullable=False),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("words", sa.String, nullable=False),
        sa.Column("done", sa.Boolean, nullable=False),
        sa.Column("completed", sa.DateTime),
        sa.Column("due", sa.String, nullable=False),
        sa.Column("repeat", sa.String),
        sa.Column("priority", sa.Integer, nullable=False),
        sa.Column("rings", sa.JSON, nullable=False),
        sa.Column("first_ring", sa.String),
        sa.Column("last_ring", sa.String),
        sa.Column("notes", sa.String, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.UniqueConstraint("uid", name="uq_tasks_uid"),
        sa.Index("ix_tasks_due", "done", "due"),
        sa.Index("ix_tasks_list", "list_id", "done", "due"),
        sa.Index("ix_tasks_completed", "done", "completed"),
        sa.Index("ix_tasks_rings", "last_ring", "first_ring"),
        sqlite_autoincrement=True,
    )
    op.add_column("alarms", sa.Column("paused", sa.Integer))
    op.execute(
        "UPDATE images SET image = json_set(image, '$.paused', NULL)"
        " WHERE table_name = 'alarms' AND image NOTNULL"
    )
    # These were reported and gone, so they must not come back as overdue.
    op.execute(
        "UPDATE rings SET state = 'dismissed' WHERE state = 'missed' AND due < datetime('now')"
        " AND source IN (SELECT 'a' || id FROM alarms WHERE kind = 'reminder' AND repeat ISNULL)"
    )
