"""Rules for a piece of a period: "mid July", "the second week of May", "the rest of the year"."""

from deskhand_tools.when.parser.grammar import Context, rule, table
from deskhand_tools.when.resolve.date_ranges import (
    DAY,
    SATURDAY,
    DateRange,
    Days,
    months_from,
    nth_weekday,
    pinned,
    week_of,
)
from deskhand_tools.when.rules.lengths import Length

table("half_side", {"first|former|front": 1, "second|last|latter|later|back": 2})


@rule("period", "the? <position> (size:week|weekend) of|in <period:whole_container>")
@rule("period", "(size:week) <position:number> of|in <period:whole_period>")
@rule("period", "<period:named_month> (size:week) <position:number>")
@rule("period", "<period:named_month> <position> (size:week|weekend)")
def _nth_week(c: Context, position: int, size: str, period: Days) -> Days:
    def nth(stretch: DateRange) -> DateRange:
        if size == "weekend":
            saturday = nth_weekday(stretch, SATURDAY, position)
            return DateRange(saturday, saturday + 2 * DAY)
        # As in ISO 8601, a week belongs to the month that holds its Thursday.
        return week_of(nth_weekday(stretch, 3, position), c.setting.week_start)

    return period.narrowed(nth, "week" if size == "week" else "days")


@rule("period", "(third:early|mid|late) in? <period:whole_container>")
@rule("period", "the? (third:middle) of? <period:whole_container>")
@rule("period", "the? (third:early|middle|late|later|latter) part of <period:whole_container>")
@rule("period", "(third:mid) <period:bare_period>", "(third:middle) of <period:bare_period>")
def _third(c: Context, third: str, period: Days) -> Days:
    third = "late" if third in ("later", "latter") else third

    def part(stretch: DateRange) -> DateRange:
        days = (stretch.after - stretch.first).days
        if period.size == "week":
            low, high = {"early": (0, 3), "late": (3, 7)}.get(third, (1, 4))
        else:
            cut = max(1, round(days / 3))
            low, high = {"early": (0, cut), "late": (2 * cut, days)}.get(third, (cut, 2 * cut))
        if period.size == "month" and third in ("mid", "middle"):
            low, high = 9, 20  # The 10th to the 20th.
        if low >= high:
            raise ValueError(third)
        return DateRange(stretch.first + DAY * low, stretch.first + DAY * high)

    return period.narrowed(part, "days")


@rule("period", "(first:early|mid) -? to? -? (last:mid|late) <period:whole_container>")
def _two_thirds(c: Context, first: str, last: str, period: Days) -> Days:
    start = _third(c, first, period).pick(c.today, c.back).first
    return pinned(DateRange(start, _third(c, last, period).pick(start).after), "days")


@rule("period", "later in the <period:bare_period>")
def _later_in(c: Context, period: Days) -> Days:
    """What is left of its second half: on Monday, "later in the week" is not Tuesday."""
    half = (_half(c, 2, period) or period).pick(c.today)
    return pinned(DateRange(max(half.first, c.today), half.after), "days")


@rule("period", "the? rest|remainder of <period:whole_period>", "later in? <period:whole_period>")
@rule("period", "the? rest|remainder of my? <period:bare_period>")
@rule("period", "the? remaining day|week|month of|in <period:whole_period>")
def _rest(c: Context, period: Days) -> Days:
    whole = period.pick(c.today)
    if not whole.holds(c.today):
        return _third(c, "late", period)
    return pinned(DateRange(c.today, whole.after), "days")


@rule("period", "<period:bare_period> to date", "<period:whole_period> so far")
@rule("period", "earlier in? <period:whole_period>")
def _so_far(c: Context, period: Days) -> Days:
    whole = period.pick(c.today, back=True)
    if not whole.holds(c.today):
        return _third(c, "early", period)
    return pinned(DateRange(whole.first, c.today + DAY), "days")


@rule("period", "the? (side:first|last) <length> of|in <period:whole_container>")
@rule("period", "the? (side:first|last) <length:unit> of|in <period:whole_container>")
def _first_or_last(c: Context, side: str, length: Length, period: Days) -> Days | None:
    def part(whole: DateRange) -> DateRange:
        if side == "first":
            return DateRange(whole.first, min(whole.after, length.after(whole.first)))
        return DateRange(max(whole.first, (-length).after(whole.after)), whole.after)

    return period.narrowed(part, "days") if length.delta > DAY and not length.seconds else None


@rule("period", "the? <side:half_side> half of? <period:whole_container>")
@rule("period", "the? <side:ordinal> half of <period:whole_container>")
def _half(c: Context, side: int, period: Days) -> Days | None:
    def half(whole: DateRange) -> DateRange:
        middle = whole.first + DAY * ((whole.after - whole.first).days // 2)
        if period.size == "year":
            middle = whole.first.replace(month=7)
        return DateRange(whole.first, middle) if side == 1 else DateRange(middle, whole.after)

    return period.narrowed(half, "days") if side in (1, 2) else None


@rule("period", "the? <position> (size:month|quarter) of|in <period:whole_container>")
def _nth_months(c: Context, position: int, size: str, period: Days) -> Days:
    count = 1 if size == "month" else 3

    def nth(whole: DateRange) -> DateRange:
        edge, steps = (whole.first, position - 1) if position > 0 else (whole.after, position)
        months = months_from(edge.year, edge.month + count * steps, count)
        if not (whole.holds(months.first) and whole.holds(months.last)):
            raise ValueError(position)
        return months

    return period.narrowed(nth, "month" if size == "month" else "days")
