"""Rule out a part that takes a word from its neighbour: the "7am until 10" of "until 10 Nov"."""

from deskhand_tools.when.parser.grammar import Parser
from deskhand_tools.when.parser.parts import Parts
from deskhand_tools.when.parser.tokens import is_number

_RANGE_WORDS = ("-", "to", "until", "through")


def parts_at(parser: Parser, at: int) -> list[tuple[int, Parts]]:
    """The parts that may start at a position, with their ends, longest first."""
    return [
        (end, part)
        for end, part in sorted(parser.match("part", at).items(), reverse=True)
        if not (
            _takes_day_of_date(parser, end, part)
            or _takes_minutes(parser, at, end, part)
            or _takes_month(parser, at, part)
            or _takes_hour(parser, at, part)
            or _takes_start_of_range(parser, end, part)
            or _takes_first_weekday(parser, end, part)
            or _leaves_its_period(parser, end, part)
            or _takes_count(parser, at, end, part)
            or _takes_first_hour(parser, at, end, part)
        )
    ]


def _word(parser: Parser, at: int) -> str:
    return parser.tokens[at].word if 0 <= at < len(parser.tokens) else ""


def _takes_day_of_date(parser: Parser, end: int, part: Parts) -> bool:
    """Whether it takes the day of a following month that has none, unlike "9 to 5 Nov 3"."""
    if not (part.clock or part.end_clock or part.after or part.before):
        return False
    if _word(parser, end - 2) == "at" or not is_number(parser.tokens[end - 1]):
        return False
    if end + 1 in parser.match("spelled", end - 1):  # "Until twenty one October".
        end += 1
    if not (parser.match("month", end) or _word(parser, end) == "of"):
        return False
    has_own_day = any(not _starts_time(parser, stop - 1) for stop in parser.match("date", end))
    return bool(parser.match("date", end - 1)) and not has_own_day


def _starts_time(parser: Parser, at: int) -> bool:
    """Whether a number is plainly an hour, as in "6pm" and "6-7pm"."""
    return any(
        _word(parser, end - 1) in ("am", "pm", "oclock") and not part.days
        for end, part in parser.match("part", at).items()
    )


def _takes_minutes(parser: Parser, at: int, end: int, part: Parts) -> bool:
    """Whether it takes the ten of "ten to six tomorrow morning" for an hour."""
    if not (part.clock and part.clock.like_minutes) or _word(parser, at - 1) == "from":
        return False
    return _word(parser, end) in ("to", "until") and max(parser.match("clock", at), default=0) > end


def _takes_month(parser: Parser, at: int, part: Parts) -> bool:
    """Whether it takes the month of "1 Nov - 3" for the third's."""
    if not (at and part.days and _word(parser, at + 1) == "-") or _word(parser, at - 2) == "at":
        return False
    return at + 1 in parser.match("date", at - 1)


def _takes_hour(parser: Parser, at: int, part: Parts) -> bool:
    """Whether it takes the 7 of "at 7 until 10 Nov" for the start of a run of days."""
    is_hour = _word(parser, at - 1) == "at" and is_number(parser.tokens[at])
    return is_hour and (bool(part.tally) or any(days.size == "dates" for days in part.days))


def _takes_start_of_range(parser: Parser, end: int, part: Parts) -> bool:
    """Whether it takes the 6 of "until Friday 6-7pm" for when it all ends."""
    if not (part.end_days and part.end_clock) or _word(parser, end) not in _RANGE_WORDS:
        return False
    return bool(parser.match("clock", end + 1))


def _takes_first_weekday(parser: Parser, end: int, part: Parts) -> bool:
    """Whether it takes the Monday of "6 weeks on Monday and Thursday" from its list."""
    return bool(part.counted and parser.match("several_days", end - 1))


def _takes_count(parser: Parser, at: int, end: int, part: Parts) -> bool:
    """Whether it takes the three of "three weekends" for an hour, with no "at" before it."""
    is_bare = end == at + 1 and _word(parser, at - 1) != "at"
    return bool(is_bare and part.clock and any(p.tally for p in parser.match("part", at).values()))


def _takes_first_hour(parser: Parser, at: int, end: int, part: Parts) -> bool:
    """Whether it takes the 14 of "Monday 14-16" for a date."""
    is_numbered = end in parser.match("weekday_and_number", at)
    is_range = _word(parser, end) in _RANGE_WORDS and parser.match("clock", end + 1)
    return bool(is_numbered and is_range and int(parser.tokens[end - 1].text) <= 24)


def _leaves_its_period(parser: Parser, end: int, part: Parts) -> bool:
    """Whether it reads "every last Friday" as monthly although "of the quarter" follows."""
    is_placed = part.repeat and part.repeat.positions
    return bool(is_placed and _word(parser, end) == "of" and parser.match("period", end + 1))
