"""Rules for how something repeats."""

from dataclasses import dataclass, replace

from deskhand_tools.when.parser.grammar import Context, alias, rule, table
from deskhand_tools.when.parser.vocabulary import WEEKDAYS

CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
WORKDAYS, WEEKEND, ALL_DAYS = (0, 1, 2, 3, 4), (5, 6), tuple(range(7))
Numbers = tuple[int, ...]


@dataclass(frozen=True)
class Repeat:
    frequency: str
    interval: int = 1
    weekdays: Numbers = ()
    positions: Numbers = ()  # Which of those weekdays in the month; -1 is the last.
    monthdays: Numbers = ()
    month: int | None = None

    def __str__(self) -> str:
        """The RRULE value, without its end."""
        days = [CODES[day] for day in self.weekdays]
        among_several = self.positions and len(days) > 1
        if self.positions and not among_several:
            days = [f"{position}{days[0]}" for position in self.positions]
        monthdays, picks = self._clamped()
        fields = {
            "FREQ": [self.frequency],
            "INTERVAL": [self.interval] if self.interval > 1 else [],
            "BYMONTH": [self.month] if self.month else [],
            "BYMONTHDAY": monthdays,
            "BYDAY": days,
            "BYSETPOS": self.positions if among_several else picks,
        }
        return ";".join(
            f"{name}={','.join(map(str, values))}"  # type: ignore[call-overload]
            for name, values in fields.items()
            if values
        )

    @property
    def outruns_months(self) -> bool:
        """Whether it names a day that some of its months lack."""
        return self.month in (None, 2) and max(self.monthdays, default=0) > 28

    def _clamped(self) -> tuple[Numbers, Numbers]:
        """BYMONTHDAY and BYSETPOS that take a short month's last day, where RFC 5545 skips it."""
        days = self.monthdays
        if not self.outruns_months:
            return days, ()
        if self.month or 31 in days or -1 in days:
            latest = 28 if self.month else 30
            return (*(day for day in days if day <= latest and day != -1), -1), ()
        if len(days) == 1:
            return tuple(range(28, days[0] + 1)), (-1,)
        return (*days, -1), tuple(range(1, len(days) + 1))


def weekdays_between(first: int, last: int) -> Numbers:
    return tuple(sorted((first + n) % 7 for n in range((last - first) % 7 + 1)))


table("frequency", {"minute": Repeat("MINUTELY"), "hour": Repeat("HOURLY")})
table("frequency", {"half a? hour": Repeat("MINUTELY", 30), "day": Repeat("DAILY")})
table("frequency", {"week": Repeat("WEEKLY"), "fortnight": Repeat("WEEKLY", 2)})
table("frequency", {"month": Repeat("MONTHLY"), "quarter": Repeat("MONTHLY", 3)})
table("frequency", {"year": Repeat("YEARLY")})
table(
    "repeat",
    {
        "hourly": Repeat("HOURLY"),
        "daily|everyday": Repeat("DAILY"),
        "every day of the week": Repeat("DAILY"),
        "everyday of the week": Repeat("DAILY"),
        "weekly": Repeat("WEEKLY"),
        "biweekly|fortnightly": Repeat("WEEKLY", 2),
        "bi weekly": Repeat("WEEKLY", 2),
        "monthly": Repeat("MONTHLY"),
        "quarterly": Repeat("MONTHLY", 3),
        "yearly|annually": Repeat("YEARLY"),
    },
)
table("every", {"every single?": 1, "every other|second|alternate": 2, "alternate|alternating": 2})
table("plural_days", {f"{name}s": (day,) for day, name in enumerate(WEEKDAYS)})
table("plural_days", {"weekdays|workdays": WORKDAYS, "weekends": WEEKEND})
table("day_group", {"weekday|workday": WORKDAYS, "week|work|working|business day": WORKDAYS})
table("day_group", {"weekend day?": WEEKEND})
alias("day_group", "<plural_days>")
alias("weekday_list", "<day_group>")
alias("repeat", "once a|per|every <frequency>")
alias("excepted", "except|excluding|but for|on|not? on? <weekday_list>", "not on <weekday_list>")


@rule("every", "every <number>")
def _every_so_many(c: Context, number: int) -> int | None:
    return number or None


@rule("every", "every <number:ordinal>")
def _every_nth(c: Context, number: int) -> int | None:
    """ "Every first" names a place in the month, and never means each one."""
    return number if number > 1 else None


@rule("day_group", "<first:weekday>", "<first:weekday> to|-|through|until <last:weekday>")
def _weekday_run(c: Context, first: int, last: int | None = None) -> Numbers:
    return weekdays_between(first, first if last is None else last)


@rule("several_days", "<some:day_group> ,|/? and? every|on? <rest:weekday_list>")
@rule("plural_list", "<some:plural_days> ,|/? and? <rest:weekday_list>")
@rule("plural_list", "<some:day_group> ,|/? and? <rest:plural_list>", "<some:plural_days>")
def _weekday_list(c: Context, some: Numbers, rest: Numbers = ()) -> Numbers:
    return tuple(sorted({*some, *rest}))


alias("weekday_list", "<several_days>")


@rule("positions", "the? <position>", "the? <position> ,? and? <rest:positions>")
def _positions(c: Context, position: int, rest: Numbers = ()) -> Numbers | None:
    return (position, *rest) if position and position <= 31 and position not in rest else None


@rule("of_months", "of|in the|a month")
def _of_the_month(c: Context) -> Repeat:
    return Repeat("MONTHLY")


@rule("of_months", "of|in? <every> month")
def _of_every_month(c: Context, every: int) -> Repeat:
    return Repeat("MONTHLY", every)


@rule("of_months", "of|in every <month>", "of|in <month> every year")
def _of_one_month(c: Context, month: int) -> Repeat:
    return Repeat("YEARLY", month=month)


@rule(
    "repeat",
    "every? <positions> <weekdays:day_group> <months:of_months>",
    "<months:months_first> ,? on? <positions> <weekdays:day_group>",
    "every <positions> <weekdays:day_group> of|in <month>",
    "every <month> ,? on? <positions> <weekdays:day_group>",
)
def _nth_weekdays(
    c: Context, positions: Numbers, weekdays: Numbers, months: Repeat | None = None, month: int = 0
) -> Repeat | None:
    months = months or _of_one_month(c, month)
    fits = max(positions) <= (20 if weekdays == WORKDAYS else 5)
    return replace(months, weekdays=weekdays, positions=positions) if fits else None


@rule("repeat", "every <positions> <weekdays:day_group>")
def _edge_days_monthly(c: Context, positions: Numbers, weekdays: Numbers) -> Repeat | None:
    """ "Every third workday" may be an interval, but the first and the last are the month's."""
    is_monthly = len(weekdays) > 1 and min(positions) <= 1
    return _nth_weekdays(c, positions, weekdays, Repeat("MONTHLY")) if is_monthly else None


@rule("repeat", "every <positions> <weekday>")
def _nth_weekday_monthly(c: Context, positions: Numbers, weekday: int) -> Repeat | None:
    if positions == (2,):  # "Every second Friday" is every other one.
        return None
    return _nth_weekdays(c, positions, (weekday,), Repeat("MONTHLY"))


table("months_first", {"monthly": Repeat("MONTHLY")})
rule("months_first", "<every> month")(_of_every_month)


@rule("repeat", "<every> <frequency>")
def _every_unit(c: Context, every: int, frequency: Repeat) -> Repeat:
    return replace(frequency, interval=every * frequency.interval)


@rule(
    "repeat",
    "every <positions> day? <months:of_months>?",
    "<positions> day? of <months:months_first>",
    "<positions> day? <months:months_first>",
    "<months:months_first> ,? on? <positions> day?",
)
def _monthdays(c: Context, positions: Numbers, months: Repeat | None = None) -> Repeat | None:
    if positions == (2,) and months is None:  # "Every second" is no day of the month.
        return None
    return replace(months or Repeat("MONTHLY"), monthdays=positions)


@rule("repeat", "the? (edge:start|beginning|end) of <months:months_first>")
def _month_edges(c: Context, edge: str, months: Repeat) -> Repeat:
    return replace(months, monthdays=(-1 if edge == "end" else 1,))


@rule("repeat", "every <month> <monthday>", "every <monthday> of? <month>")
def _anniversary(c: Context, month: int, monthday: int) -> Repeat:
    return Repeat("YEARLY", month=month, monthdays=(monthday,))


@rule("repeat", "<every> <weekdays:weekday_list>")
def _weekly(c: Context, weekdays: Numbers, every: int) -> Repeat | None:
    if every > 1 and weekdays == WORKDAYS:  # Every other working day is no RRULE.
        return None
    return Repeat("WEEKLY", every, weekdays)
