"""The exact content of tables, for showing that undo restores it."""

from sqlalchemy import text


def snapshot(workspace, *tables):
    with workspace.reading() as ctx:
        return {name: ctx.db.execute(text(f"SELECT * FROM {name}")).all() for name in tables}
