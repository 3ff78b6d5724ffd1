"""The files that events are imported from."""

from pathlib import PurePath

from deskhand_tools.core.importer import Importer


def _thunderbird_database(path: PurePath) -> str:
    return "Export Thunderbird's calendars as iCalendar." if path.name == "local.sqlite" else ""


IMPORTERS = (
    Importer(
        "a calendar",
        (".ics", ".ical"),
        f"{__package__}.importing:import_ics",
        signature="BEGIN:VCALENDAR",
        unusable=_thunderbird_database,
    ),
)
