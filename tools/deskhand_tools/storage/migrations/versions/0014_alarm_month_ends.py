"""Alarms that repeat on a day that some months lack ring on those months' last day."""

from datetime import datetime

from alembic import op

from deskhand_tools.calendar.recurrence import month_ends

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    db = op.get_bind()
    connection = db.connection.driver_connection
    assert connection
    connection.create_function("clamped", 2, _clamped)
    db.exec_driver_sql("UPDATE alarms SET repeat = clamped(repeat, start) WHERE repeat NOTNULL")
    repeat, start = "json_extract(image, '$.repeat')", "json_extract(image, '$.start')"
    db.exec_driver_sql(
        f"UPDATE images SET image = json_set(image, '$.repeat', clamped({repeat}, {start}))"
        f" WHERE table_name = 'alarms' AND {repeat} NOTNULL"
    )


def _clamped(repeat: str, start: str) -> str:
    return month_ends.clamped(repeat, datetime.fromisoformat(start))
