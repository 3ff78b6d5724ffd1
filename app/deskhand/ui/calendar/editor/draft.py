"""What the event editor needs before it can open. All of it is fetched off the UI thread."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from zoneinfo import available_timezones

from deskhand.ui.calendar.grids.gestures import Times
from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.calendars import Calendar
from deskhand_tools.calendar.fields import EventFields
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import Details
from deskhand_tools.core.workspace import Context

REGIONS = "Africa America Antarctica Asia Atlantic Australia Europe Indian Pacific".split()
# These bring in icalendar, which would hold up the window for a third of a second.
SLOW_IMPORTS = ("deskhand_tools.calendar.changes.editing", "deskhand_tools.contacts.store")


@dataclass(frozen=True)
class Draft:
    """What an editor starts from. `details` is None for a new event."""

    fields: EventFields
    calendars: list[Calendar]
    details: Details | None = None

    @classmethod
    def new(cls, ctx: Context, times: Times) -> "Draft":
        usual = calendars.usual(ctx)  # With none, saving adds one.
        return cls(EventFields("", *times, calendar_id=usual.id if usual else None), _usable(ctx))

    @classmethod
    def of(cls, ctx: Context, ref: str) -> "Draft":
        details = agenda.details(ctx, ref)
        return cls(EventFields.of(details), _usable(ctx), details)


@cache
def zone_names() -> dict[str, str]:
    """Zones by city, so that typing a city's name finds it. The first call reads the disk."""
    keys = (key for key in available_timezones() if key.partition("/")[0] in REGIONS)
    names = sorted((zone_name(key), key) for key in keys)
    return {"UTC": "UTC"} | {key: name for name, key in names}


def zone_name(key: str) -> str:
    region, *rest = key.replace("_", " ").split("/")
    return f"{rest[-1]}, {region}" if rest else key


def warm_up() -> None:
    for name in SLOW_IMPORTS:
        import_module(name)
    zone_names()


def _usable(ctx: Context) -> list[Calendar]:
    warm_up()
    return [one for one in calendars.every(ctx) if not one.read_only]
