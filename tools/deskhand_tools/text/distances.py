"""How far away a day or a moment is, in words."""

from datetime import UTC, date, datetime, timedelta

from deskhand_tools.text.phrasing import count

MINUTE = timedelta(minutes=1)
NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


def from_now(point: date, now: datetime) -> str:
    """Such as "in 2 hours 5 minutes" or "12 days ago". Past a day, it counts calendar days."""
    if isinstance(point, datetime):
        gap = point.astimezone(UTC) - now.astimezone(UTC).replace(second=0, microsecond=0)
        if abs(gap) < MINUTE:
            return "now"
        if abs(gap) < timedelta(days=1):
            return _directed(hours(gap), gap > timedelta())
        point = point.astimezone(now.tzinfo).date()
    days = (point - now.date()).days
    return NEAR_DAYS.get(days) or _directed(count(abs(days), "day"), days > 0)


def hours(span: timedelta) -> str:
    """A length in hours and minutes, however many days it would fill."""
    whole, minutes = divmod(abs(span) // MINUTE, 60)
    parts = (count(whole, "hour") if whole else "", count(minutes, "minute") if minutes else "")
    return " ".join(filter(None, parts)) or "0 minutes"


def _directed(amount: str, is_ahead: bool) -> str:
    return f"in {amount}" if is_ahead else f"{amount} ago"
