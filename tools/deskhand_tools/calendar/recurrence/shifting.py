"""What becomes of a rule, and of its slots, when a series is moved."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from deskhand_tools.calendar.recurrence import month_ends, rule
from deskhand_tools.calendar.recurrence.plan import LATEST
from deskhand_tools.calendar.recurrence.rule import DAY_NAMES, PERIOD_DAYS
from deskhand_tools.errors import ToolError

TOO_INTRICATE = 'This repeat cannot simply be shifted. Give the new repeat, such as "every Monday".'

CHECKED_SPAN = timedelta(days=12 * 366)
CHECKED_TIMES = 200


@dataclass(frozen=True)
class Shift:
    """The move of a series in which the slot `old` becomes `new`."""

    rrule: str
    old: datetime
    new: datetime

    def moved_rule(self) -> str:
        parts = rule.parts_of(self.rrule)
        if parts and self.old.time() != self.new.time():
            _move_clock(parts)
        if parts and self.old.date() != self.new.date():
            if parts["FREQ"] in ("MONTHLY", "YEARLY"):
                month_ends.unclamp(parts)
                _move_in_month(parts, self.old, self.new)
                return month_ends.clamped(rule.joined(parts), self.new)
            _move_in_week(parts, (self.new.date() - self.old.date()).days)
        return rule.joined(parts)

    def slot(self, slot: datetime) -> datetime:
        """Where another slot goes. Months differ, so "the second Tuesday" moves by no set step."""
        guess = slot + (self.new - self.old)
        if not self.rrule or self.old.date() == self.new.date():
            return guess
        before = rule.parse(self.rrule)
        if before.frequency not in ("MONTHLY", "YEARLY") or not any(
            before.times(self.old, slot, slot)
        ):
            return guess
        reach = timedelta(days=min(4 * PERIOD_DAYS[before.frequency] * before.interval, 40_000))
        near = rule.parse(self.moved_rule()).times(self.new, guess - reach, guess + reach)
        return min(near, key=lambda moment: abs(moment - guess), default=guess)


def moved_exactly(text: str, start: datetime, step: timedelta) -> str:
    """The rule that gives each of this one's times a step later, for a series of several rules."""
    end = min(start + CHECKED_SPAN, LATEST)
    old = list(islice(rule.parse(text).times(start, start, end), CHECKED_TIMES))
    first = old[0] if old else start
    moved = Shift(text, first, first + step).moved_rule()
    new = rule.parse(moved).times(start + step, start + step, end + step)
    if list(islice(new, CHECKED_TIMES)) != [at + step for at in old]:
        raise ToolError(TOO_INTRICATE)
    return moved


def _move_clock(parts: dict[str, str]) -> None:
    stepped = parts["FREQ"] in rule.STEP_SECONDS
    for name in rule.CLOCK_PARTS:
        value = parts.pop(name, "")
        if "," in value or (value and stepped):
            raise ToolError(TOO_INTRICATE)


def _move_in_week(parts: dict[str, str], days: int) -> None:
    def later(name: str) -> str:
        return DAY_NAMES[(DAY_NAMES.index(name[-2:]) + days) % 7]

    if parts.keys() & {"BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYMONTH"}:
        raise ToolError(TOO_INTRICATE)
    if parts.get("BYDAY"):
        names = [later(name) for name in parts["BYDAY"].split(",") if name]
        parts["BYDAY"] = ",".join(sorted(names, key=DAY_NAMES.index))
        # Days that shared a week must still share one, or alternate weeks would part them.
        if len(names) > 1 and (int(parts.get("INTERVAL", 1)) > 1 or "BYSETPOS" in parts):
            parts["WKST"] = later(parts.get("WKST", "MO"))


def _move_in_month(parts: dict[str, str], old: datetime, new: datetime) -> None:
    day_parts = {name: parts[name] for name in parts.keys() & {"BYDAY", "BYMONTHDAY", "BYSETPOS"}}
    several_months = "," in parts.get("BYMONTH", "")
    if (
        any("," in value for value in day_parts.values())
        or parts.keys() & {"BYYEARDAY", "BYWEEKNO"}
        or {"BYDAY", "BYMONTHDAY"} <= parts.keys()
        or (several_months and old.month != new.month)
        or (day_parts and parts["FREQ"] == "YEARLY" and "BYMONTH" not in parts)
    ):
        raise ToolError(TOO_INTRICATE)
    if "BYMONTH" in parts and not several_months:
        parts["BYMONTH"] = str(new.month)
    from_start, from_end = rule.in_month(new)
    if "BYMONTHDAY" in parts:
        # -1 also stands for "the 31st", which moves to another date, not to a count from the end.
        reach = 1 if parts["BYMONTHDAY"] == "-1" else 7
        stays_last = parts["BYMONTHDAY"].startswith("-") and from_end >= -reach
        parts["BYMONTHDAY"] = str(from_end if stays_last else from_start)
    elif "BYDAY" in parts:
        was = parts["BYDAY"][:-2] or parts.pop("BYSETPOS", "")
        is_last = from_start > 28 or (was.startswith("-") and from_end > -8)
        ordinal = -1 if is_last else (from_start + 6) // 7
        parts["BYDAY"] = f"{ordinal if was else ''}{DAY_NAMES[new.weekday()]}"
