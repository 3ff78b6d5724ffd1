"""The SQLite database: its tables, migrations and undo journal."""
