"""How days, times and amounts are written on cards."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

# Not strftime: Qt sets the C locale, and the interface is in English.
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


@dataclass(frozen=True)
class Phrasing:
    """Writes times in the zone of `now`. A naive time is floating and is written as it is."""

    now: datetime
    twelve_hour: bool = False

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.now.tzinfo) if moment.tzinfo else moment

    def day(self, day: date) -> str:
        day = self.local(day).date() if isinstance(day, datetime) else day
        year = "" if day.year == self.now.year else f" {day.year}"
        return f"{WEEKDAYS[day.weekday()]} {day.day} {MONTHS[day.month - 1]}{year}"

    def time(self, moment: datetime) -> str:
        return self.clock(self.local(moment))

    def clock(self, moment: datetime) -> str:
        """The time on the moment's own clock, whatever its zone."""
        if self.twelve_hour:
            half = "am" if moment.hour < 12 else "pm"
            return f"{moment.hour % 12 or 12}:{moment.minute:02} {half}"
        return f"{moment.hour:02}:{moment.minute:02}"

    def moment(self, moment: date) -> str:
        if isinstance(moment, datetime):
            return f"{self.day(moment)}, {self.time(moment)}"
        return self.day(moment)

    def span(self, start: date, end: date) -> str:
        """A range with an exclusive end, such as "Fri 12 Mar, 15:00 to 16:00"."""
        if not (isinstance(start, datetime) and isinstance(end, datetime)):
            last = end - timedelta(days=1)
            return self.day(start) if last <= start else f"{self.day(start)} to {self.day(last)}"
        if start == end and start.utcoffset() == end.utcoffset():  # An hour can come twice.
            return self.moment(start)
        same_day = self.day(start) == self.day(end)
        return f"{self.moment(start)} to {self.time(end) if same_day else self.moment(end)}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def length(span: timedelta) -> str:
    """A length in words, such as "1 hour 30 minutes"."""
    rest, parts = round(abs(span.total_seconds())), []
    for unit, seconds in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        number, rest = divmod(rest, seconds)
        if number:
            parts.append(count(number, unit))
    return " ".join(parts) or "0 minutes"
