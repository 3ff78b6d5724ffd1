"""The days that each view shows, and times on the wall clock."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import StrEnum

from dateutil.relativedelta import relativedelta

from deskhand_tools.text.phrasing import MONTHS

DAY = timedelta(days=1)
MINUTE = timedelta(minutes=1)
DAY_MINUTES = 24 * 60
AGENDA_DAYS = 30
FIRST_DAY, LAST_DAY = date(1000, 3, 1), date(8999, 10, 31)
MONTH_NAMES = (
    "January February March April May June July August September October November December"
).split()


class View(StrEnum):
    DAY = "Day"
    WEEK = "Week"
    MONTH = "Month"
    AGENDA = "Agenda"


def days_of(view: View, anchor: date, week_start: int) -> list[date]:
    if view is View.WEEK:
        return run_of(week_begin(anchor, week_start), 7)
    if view is View.MONTH:
        first = week_begin(anchor.replace(day=1), week_start)
        last = week_begin(anchor + relativedelta(day=31), week_start)
        return run_of(first, (last - first).days + 7)
    return run_of(anchor, AGENDA_DAYS if view is View.AGENDA else 1)


def stepped(view: View, anchor: date, steps: int) -> date:
    if view is View.MONTH:
        return anchor + relativedelta(months=steps)
    return anchor + DAY * steps * {View.DAY: 1, View.WEEK: 7, View.AGENDA: AGENDA_DAYS}[view]


def title_of(view: View, anchor: date, week_start: int) -> str:
    days = days_of(view, anchor, week_start)
    first, last = days[0], days[-1]
    if view is View.MONTH or first.month == last.month:
        return month_title(anchor)
    return f"{MONTHS[first.month - 1]} – {MONTHS[last.month - 1]} {last.year}"


def month_title(day: date) -> str:
    return f"{MONTH_NAMES[day.month - 1]} {day.year}"


def week_begin(day: date, week_start: int) -> date:
    return day - DAY * ((day.weekday() - week_start) % 7)


def week_label(days: list[date]) -> str:
    """The ISO week of one day, or the one that most of seven days are in."""
    return f"W{days[len(days) // 2].isocalendar().week}"


def run_of(first: date, length: int) -> list[date]:
    return [first + DAY * number for number in range(length)]


def day_of(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def last_day(start: date, end: date) -> date:
    """The last day that a range touches. Its end is exclusive."""
    ends_at_midnight = not isinstance(end, datetime) or end.time() == time()
    return max(day_of(start), day_of(end) - DAY * ends_at_midnight)


def minute_of(moment: datetime | time) -> int:
    return moment.hour * 60 + moment.minute


def wall(day: date, minute: int) -> datetime:
    return datetime.combine(day, time()) + MINUTE * minute


def real(naive: datetime, zone: tzinfo | None) -> datetime:
    """The time as it occurs: one that a clock change skips comes out as far after the change."""
    return later(naive.replace(tzinfo=zone), timedelta())


def later(moment: datetime, elapsed: timedelta) -> datetime:
    """Add elapsed time. Python's own addition moves the wall clock, across a clock change too."""
    if moment.tzinfo is None:
        return moment + elapsed
    return (moment.astimezone(UTC) + elapsed).astimezone(moment.tzinfo)


def elapsed(start: datetime, end: datetime) -> timedelta:
    return end.astimezone(UTC) - start.astimezone(UTC) if start.tzinfo else end - start


def clock_change(day: date, zone: tzinfo | None) -> tuple[int, int, bool] | None:
    """The minutes of the day that are skipped or doubled, and whether they are skipped."""

    def jump(minute: int) -> float:
        moment = wall(day, minute).replace(tzinfo=zone)
        return moment.replace(fold=1).timestamp() - moment.timestamp()

    odd = [minute for minute in range(0, DAY_MINUTES, 15) if jump(minute)]
    return (odd[0], odd[-1] + 15, jump(odd[0]) < 0) if odd else None
