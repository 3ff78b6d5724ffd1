"""What the event editor needs before it can open. All of it is fetched off the UI thread."""

from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from zoneinfo import available_timezones

from deskhand.ui.calendar.grids.gestures import Times
from deskhand_tools.calendar import calendars
from deskhand_tools.calendar.calendars import Calendar
from deskhand_tools.calendar.fields import EventFields
from deskhand_tools.calendar.preferences import default_alerts
from deskhand_tools.calendar.queries import agenda
from deskhand_tools.calendar.queries.agenda import Details
from deskhand_tools.core.workspace import Context

REGIONS = "Africa America Antarctica Asia Atlantic Australia Europe Indian Pacific".split()
# These bring in icalendar, which would hold up the window for a third of a second.
SLOW_IMPORTS = (
    "deskhand_tools.calendar.changes.typed",
    "deskhand_tools.meetings.overview",
    "deskhand_tools.contacts.store",
)


@dataclass(frozen=True)
class Draft:
    """What an editor starts from.

    Attributes:
        details: None for a new event.
        is_placed: Its time has been chosen already.
        foreign: Its text comes from someone else.
    """

    fields: EventFields
    calendars: list[Calendar]
    details: Details | None = None
    is_placed: bool = True
    foreign: bool = False

    @classmethod
    def new(cls, ctx: Context, times: Times, is_placed: bool) -> "Draft":
        return replace(cls.like(ctx, EventFields("", *times)), is_placed=is_placed)

    @classmethod
    def like(cls, ctx: Context, fields: EventFields, foreign: bool = False) -> "Draft":
        """A new event with these fields, and the usual calendar and alert if they have none."""
        usual = calendars.usual(ctx)  # With none, saving adds one.
        fields = replace(
            fields,
            calendar_id=fields.calendar_id or (usual.id if usual else None),
            reminders=fields.reminders or default_alerts(ctx.preferences, fields.start),
        )
        return cls(fields, _usable(ctx), foreign=foreign)

    @classmethod
    def copy_of(cls, ctx: Context, ref: str) -> "Draft":
        """One occurrence as a new event. It has no attendees, or saving would invite them."""
        details = agenda.details(ctx, ref)
        event = details.occurrence
        fields = replace(
            EventFields.of(details),
            start=event.start,
            end=event.end,
            attendees=(),
            rrule="",
            calendar_id=None if event.read_only else event.calendar_id,
        )
        return cls.like(ctx, fields, event.foreign)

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
