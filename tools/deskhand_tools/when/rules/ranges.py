"""Rules for the parts that start, end or bound a time: "from 2 to 4", "until Friday"."""

from dataclasses import replace
from datetime import datetime

from deskhand_tools.when.parser.grammar import Context, alias, build, rule, table
from deskhand_tools.when.parser.parts import Parts, exactly
from deskhand_tools.when.resolve.date_ranges import DAY, DateRange, Days, months_from, on, pinned
from deskhand_tools.when.resolve.local_time import likely, likely_range
from deskhand_tools.when.rules.clocks import NIGHT, WHOLE_DAY, Clock, DayPart
from deskhand_tools.when.rules.lengths import Length

_YEARS_IN_VIEW = 30

alias("time_of_day", "<clock>")


@rule("time_of_day", "<clock> in|at the? <part:plain_part>")
def _in_part(c: Context, clock: Clock, part: DayPart) -> Clock:
    return Clock(likely(clock, part, c.lean) % DAY)


@rule("part", "from? <first:long_year> <range_word> <last:long_year>")
def _years(c: Context, first: int, last: int, range_word: bool) -> Parts | None:
    """Years, unless both are likelier as times: "2000-2030"."""
    are_times = first % 100 % 15 == 0 and last % 100 % 15 == 0
    if are_times or first >= last or abs(first - c.today.year) > _YEARS_IN_VIEW:
        return None
    return Parts(days=(pinned(months_from(first, 1, 12 * (last - first + 1)), "year"),))


alias("range_start", "from <time_of_day> to|-|until|through", "<time_of_day> -|through")


@rule("range_start", "<clock:time_of_day> (word:to|until)")
def _unannounced_start(c: Context, clock: Clock, word: str) -> Clock | None:
    """Only after "from" is "ten to five" a range, whatever follows it."""
    return None if clock.like_minutes and (word == "to" or c.rings) else clock


build("part", Parts, "<clock:range_start> <end_clock:time_of_day>")


@rule("part", "<clock:range_start> <end:clock> ,? on? <day> <part:plain_part>")
def _range_on_day(c: Context, clock: Clock, end: Clock, day: Days, part: DayPart) -> Parts | None:
    """All of "2 to 4 on Friday afternoon" is on Friday, unlike "10pm to 6 tomorrow morning"."""
    last = likely(end, part, c.lean)
    first, _ = likely_range(clock, Clock(last), None, c.lean)
    return (
        Parts(days=(day,), clock=Clock(first), end_clock=Clock(last % DAY))
        if first < last
        else None
    )


@rule("part", "<reach>")
def _following(c: Context, reach: Length) -> Parts:
    """The "next 3 days" start tomorrow, but what is "in the next 3 days" may be today."""
    if reach.seconds or reach.delta < DAY:
        return _reach(c, reach)
    return Parts(days=(pinned(DateRange(c.today + DAY, reach.after(c.today) + DAY), "days"),))


@rule("part", "<reach:reach_from_now>")
def _reach(c: Context, reach: Length) -> Parts:
    if reach.seconds:
        first, last = sorted((c.setting.now, reach.after(c.setting.now)), key=datetime.timestamp)
        return replace(exactly(first) + _as_end(exactly(last)), loose=True)
    first_day, last_day = sorted((c.today, reach.after(c.today)))
    return Parts(days=(pinned(DateRange(first_day, last_day + DAY), "days"),))


@rule(
    "part",
    "the? rest|remainder of the|my|this? day|today",
    "later on|in? today",
    "later in the day",
)
def _rest_of_day(c: Context) -> Parts:
    return replace(exactly(c.setting.now), end_clock=Clock(DAY), loose=True)


@rule("point", "<day> ,? at? <clock> in? the? <part:plain_part>?", "<clock> ,? on? <day>")
@rule("point", "<day> <part:day_part> at? <clock>?", "<clock> on? <day> <part:plain_part>")
@rule("point", "<clock> in|at the? <part:plain_part> on? <day>?")
def _point(
    c: Context, day: Days | None = None, clock: Clock | None = None, part: DayPart | None = None
) -> Parts:
    return Parts(days=(day,) if day else (), clock=clock, day_part=part)


def _as_end(point: Parts) -> Parts:
    days = point.days[0] if point.days else None
    return Parts(end_days=days, end_clock=point.clock, end_part=point.day_part)


@rule("part", "up? (word:until|through|to|-) <point>", "and? (word:ending) on|at|in? <point>")
@rule("part", "up? (word:until|through|to) and including <point>")
@rule("part", "(word:until|through|to|-) <point> ,? inclusive")
def _ending(c: Context, word: str, point: Parts) -> Parts:
    return replace(_as_end(point), needs_start=word if word in ("to", "-") else "")


@rule("stay_start", "<day> <part:plain_part>")
def _stay_start(c: Context, day: Days, part: DayPart) -> Parts:
    return Parts(days=(day,), day_part=part)


@rule("part", "<start:stay_start> <range_word> <point>")
@rule("part", "<start:day_with_part> <range_word> <point>")
def _stay(c: Context, start: Parts, range_word: bool, point: Parts) -> Parts | None:
    """In "Friday evening to Sunday" the evening is Friday's alone."""
    if not point.days or point.days[0].size != "day":
        return None
    end = point if point.clock or point.day_part else replace(point, day_part=WHOLE_DAY)
    return start + _as_end(end)


@rule("part", "(side:after|before) <clock>", "(side:later|earlier) than <clock>")
@rule("part", "(no:no|not) (side:after|before|later|earlier) than? <clock>")
def _bound(c: Context, side: str, clock: Clock, no: str = "") -> Parts:
    return Parts(after=clock) if (side in ("after", "later")) != bool(no) else Parts(before=clock)


@rule("part", "(side:after|before) <days:day>", "(side:after|before) <days:period>")
def _beside_days(c: Context, side: str, days: Days) -> Parts:
    stretch = days.pick(c.today, c.back)
    if side == "after":
        return Parts(days=(on(stretch.after),), onwards=True)
    return Parts(end_days=on(stretch.first - DAY), open_start=True)


@rule("part", "since <point>")
def _since(c: Context, point: Parts) -> Parts:
    days = tuple(on(days.pick(c.today, back=True).first) for days in point.days)
    if point.clock or point.day_part:
        clock = point.clock or Clock((point.day_part or NIGHT).start)
        start = replace(point, days=days or (on(c.today),), clock=clock, loose=True)
        return start + _as_end(exactly(c.setting.now))
    return Parts(days=days, end_days=on(c.today))


@rule("part", "starting|beginning|commencing|effective on|from|in|at? <point>", "as of <point>")
def _starting(c: Context, point: Parts) -> Parts:
    return replace(point, days=(), starting=point.days[0] if point.days else None)


@rule("part", "from <days:whole_period>")
def _from_period(c: Context, days: Days) -> Parts:
    return Parts(days=(days,), endless=True)


@rule("part", "from <days:day>")
def _from_numbered_day(c: Context, days: Days) -> Parts | None:
    """Only after "from" is the 13th plainly the start of "every Friday"."""
    return Parts(days=(days,), endless=True) if days.monthday or days.on_both else None


# Before the next rule, which would read "now" as a time of day.
table("from_now_on", {"from now|here on|onwards": Parts(onwards=True)})
table("from_now_on", {"going forward": Parts(onwards=True)})
alias("part", "<from_now_on>")


@rule("part", "from <point> on|onwards|forward", "<point> onwards")
def _onwards(c: Context, point: Parts) -> Parts | None:
    if point.clock and not point.days:
        return Parts(after=point.clock, day_part=point.day_part)
    return replace(point, onwards=True)
