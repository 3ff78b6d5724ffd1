"""Task lists and address books in accounts, which share the calendars' state of sync."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

NEW_COLUMNS = {
    "contacts": "'$.book_id', NULL, '$.uid', NULL",
    "task_lists": "'$.account_id', NULL, '$.url', NULL, '$.read_only', 0",
}


def upgrade() -> None:
    _collections()
    _sync_state()
    for table, values in NEW_COLUMNS.items():
        op.execute(
            f"UPDATE images SET image = json_set(image, {values})"
            f" WHERE table_name = '{table}' AND image NOTNULL"
        )


def _collections() -> None:
    op.create_table(
        "address_books",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id")),
        sa.Column("url", sa.String),
        sa.Column("read_only", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    # Alembic would rebuild a table to add a reference, which SQLite can do in place.
    op.execute("ALTER TABLE contacts ADD book_id INTEGER REFERENCES address_books (id)")
    op.add_column("contacts", sa.Column("uid", sa.String))
    op.create_index("ix_contacts_book", "contacts", ["book_id", "uid"], unique=True)
    op.execute("ALTER TABLE task_lists ADD account_id INTEGER REFERENCES accounts (id)")
    op.add_column("task_lists", sa.Column("url", sa.String))
    op.add_column(
        "task_lists", sa.Column("read_only", sa.Boolean, nullable=False, server_default="0")
    )
    last_id = _last_id("tasks")
    with op.batch_alter_table("tasks", table_kwargs={"sqlite_autoincrement": True}) as tasks:
        tasks.drop_constraint("uq_tasks_uid")
        tasks.create_index("ix_tasks_uid", ["uid", "list_id"], unique=True)
    _count_on("tasks", last_id)


def _sync_state() -> None:
    op.create_table(
        "remote_items",
        *_collection(),
        *_texts("uid", "href", "etag", "digest"),
        sa.PrimaryKeyConstraint("kind", "collection_id", "uid"),
    )
    op.create_table(
        "ignored_items",
        *_collection(),
        *_texts("path", "etag"),
        sa.PrimaryKeyConstraint("kind", "collection_id", "path"),
    )
    op.create_table(
        "stopped_collections",
        sa.Column("id", sa.Integer, primary_key=True),
        *_collection(),
        sa.Column("missing", sa.Boolean, nullable=False),
        sa.UniqueConstraint(
            "kind", "collection_id", name="uq_stopped_collections_kind_collection_id"
        ),
        sqlite_autoincrement=True,
    )
    op.execute(
        "INSERT INTO remote_items"
        " SELECT 'event', calendar_id, uid, href, etag, digest FROM remote_events"
    )
    op.execute(
        "INSERT INTO stopped_collections"
        " SELECT calendar_id, 'event', calendar_id, missing FROM stopped_calendars"
    )
    op.drop_table("remote_events")
    op.drop_table("stopped_calendars")
    last_id = _last_id("uploads")
    with op.batch_alter_table("uploads", table_kwargs={"sqlite_autoincrement": True}) as uploads:
        uploads.drop_constraint("fk_uploads_calendar_id")
        uploads.alter_column("calendar_id", new_column_name="collection_id")
        uploads.add_column(sa.Column("kind", sa.String, nullable=False, server_default="event"))
        uploads.add_column(sa.Column("before", sa.String))
    _count_on("uploads", last_id)


def _collection() -> tuple[sa.Column[str], sa.Column[int]]:
    return _texts("kind")[0], sa.Column("collection_id", sa.Integer, nullable=False)


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.String, nullable=False) for name in names]


def _last_id(table: str) -> int:
    query = sa.text("SELECT seq FROM sqlite_sequence WHERE name = :name")
    return op.get_bind().scalar(query, {"name": table}) or 0


def _count_on(table: str, last_id: int) -> None:
    """A rebuilt table would hand out the ids of deleted rows again, which undo still names."""
    op.execute(f"DELETE FROM sqlite_sequence WHERE name = '{table}'")
    op.execute(f"INSERT INTO sqlite_sequence VALUES ('{table}', {last_id})")
