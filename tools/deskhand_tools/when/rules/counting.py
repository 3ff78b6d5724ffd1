"""Rules for days counted from another: "a week from tomorrow", "two Fridays ago"."""

from datetime import date

from deskhand_tools.when.parser.grammar import Context, alias, rule, table
from deskhand_tools.when.resolve.date_ranges import DAY, WEEK, Days, on, week_of, weekday_from
from deskhand_tools.when.rules.lengths import Length

table("way", {"from|after|following": 1, "before": -1, "prior to": -1, "ahead of": -1})
table("from_today", {"from now|today": 1, "later|hence|away|out": 1, "ago|back|earlier": -1})
table(
    "workday", {"working|business|work|week day": True, "workday|workdays|weekday|weekdays": True}
)


@rule("day", "<weekday> ,? <length:ahead>", "<length:ahead> ,? on? <weekday>")
def _weekday_ahead(c: Context, weekday: int, length: Length) -> Days | None:
    """That weekday so many weeks on, or the first one after so many months."""
    if length.seconds or length.days % 7:
        return None
    if length.months:
        return on(weekday_from(length.after(c.today), weekday))
    return on(weekday_from(week_of(length.after(c.today), c.setting.week_start).first, weekday))


alias("ahead", "in <length> time?", "<length> from now|today")


@rule("ahead", "<length> ago")
def _behind(c: Context, length: Length) -> Length:
    return -length


@rule("day", "<length> <way> <day>", "<length:unit> <way> <day>")
def _counted_from(c: Context, length: Length, way: int, day: Days) -> Days | None:
    if length.seconds:
        return None
    return on((length if way > 0 else -length).after(day.pick(c.today, c.back).first))


@rule("day", "<length> (side:before|after) <period>")
def _beside_period(c: Context, length: Length, side: str, period: Days) -> Days | None:
    whole = period.pick(c.today, c.back)
    way, edge = (1, whole.last) if side == "after" else (-1, whole.first)
    return _counted_from(c, length, way, on(edge))


@rule("day", "the <unit> <way> <day>")
def _unit_beside(c: Context, unit: Length, way: int, day: Days) -> Days | None:
    """The day before is a day, but the week before is a period."""
    return None if unit == Length(days=7) else _counted_from(c, unit, way, day)


@rule("day", "<length> on <day:named_day>")
def _week_on(c: Context, length: Length, day: Days) -> Days | None:
    """As in "a week on Friday"; "2 days on Friday" is a length and a day."""
    return _counted_from(c, length, 1, day) if length == Length(days=7) else None


@rule("day", "<length:ahead> <days_away>", "<days_away> <length:ahead>")
def _from_near_day(c: Context, length: Length, days_away: int) -> Days | None:
    return None if length.seconds else on(length.after(c.today + DAY * days_away))


@rule("day", "a <unit> <days_away>")
def _week_today(c: Context, unit: Length, days_away: int) -> Days | None:
    return _from_near_day(c, unit, days_away) if unit.days in (7, 14) else None


@rule("day", "<days_away> <step> <unit>")
def _units_on(c: Context, days_away: int, step: int, unit: Length) -> Days | None:
    """As in "this day next year"."""
    return _from_near_day(c, unit if step > 0 else -unit, days_away) if step else None


@rule("day", "<day:named_day> (unit:week|fortnight)")
def _day_week(c: Context, day: Days, unit: str) -> Days:
    return on(day.pick(c.today).first + WEEK * (1 if unit == "week" else 2))


@rule("day", "the <weekday> <way> <day>", "the? <number:ordinal> <weekday> <way> <day>")
@rule("day", "the <number:ordinal>? <weekday> <way> <day:period>")
def _weekday_beside(c: Context, weekday: int, way: int, day: Days, number: int = 1) -> Days:
    anchor = day.pick(c.today, c.back)
    nearest = weekday_from(anchor.after if way > 0 else anchor.first - WEEK, weekday)
    return on(nearest + WEEK * way * (number - 1))


@rule("day", "<number> <weekdays:plural_days> <way:from_today>")
@rule("day", "in <number> <weekdays:plural_days> time?")
def _weekdays_away(c: Context, number: int, weekdays: tuple[int, ...], way: int = 1) -> Days | None:
    if len(weekdays) > 1 or not number:
        return None
    return _weekday_beside(c, weekdays[0], way, on(c.today), number)


def working_days_from(day: date, count: int) -> date:
    """So many Mondays to Fridays on, or back if `count` is negative."""
    way = 1 if count > 0 else -1
    weeks, rest = divmod(abs(count) - 1, 5)
    day += WEEK * weeks * way
    for _ in range(rest + 1):
        day += DAY * way
        while day.weekday() > 4:
            day += DAY * way
    return day


@rule("day", "in <number:amount> <workday> time?", "<number:amount> <workday> <way:from_today>")
@rule("day", "<number:amount> <workday> <way> <day>", "the <workday> <way> <day>")
@rule("day", "the? <way:step> <workday>")
def _working_days_away(
    c: Context, workday: bool, number: float = 1, way: int = 1, day: Days | None = None
) -> Days | None:
    if number % 1 or not number or not way:
        return None
    return on(
        working_days_from(day.pick(c.today, c.back).first if day else c.today, int(number) * way)
    )
