"""The user's choices for the calendar alone."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from deskhand_tools.core.preferences import Preferences

MAX_ALERT_MINUTES = 7 * 1440


@dataclass(frozen=True)
class CalendarPreferences(Preferences):
    """Adds the calendar's choices to the preferences.

    Attributes:
        alert_minutes: How long before its start a new event with a time rings; None for never.
        second_zone: The zone whose hours the grid shows beside the user's own, if any.
    """

    alert_minutes: int | None = None
    second_zone: str = ""
    week_numbers: bool = False
    show_birthdays: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= (self.alert_minutes or 0) <= MAX_ALERT_MINUTES:
            raise ValueError("an alert rings from 0 minutes to a week before")
        try:
            ZoneInfo(self.second_zone or "UTC")
        except (KeyError, ValueError, OSError):
            raise ValueError("the second time zone must be like Asia/Tokyo") from None


def of(preferences: Preferences) -> CalendarPreferences:
    return preferences if isinstance(preferences, CalendarPreferences) else CalendarPreferences()


def default_alerts(preferences: Preferences, start: date) -> tuple[timedelta, ...]:
    """The reminders of a new event for which the user named none."""
    minutes = of(preferences).alert_minutes
    is_set = minutes is not None and isinstance(start, datetime)
    return (timedelta(minutes=minutes or 0),) if is_set else ()
