"""Read a whole phrase as a time, a length, or a distance from an event."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from deskhand_tools.when.parser.grammar import Context, Parser, alias
from deskhand_tools.when.parser.phrases import MAX_PHRASE, explaining, parser_for, parts_of
from deskhand_tools.when.resolve.date_ranges import DAY
from deskhand_tools.when.resolve.local_time import time_of
from deskhand_tools.when.resolve.series import resolve, resolve_each
from deskhand_tools.when.rules import shifts
from deskhand_tools.when.rules.lengths import Length
from deskhand_tools.when.values import Lean, ParseContext, PhraseError, Relative, When

_EXAMPLE = '"tomorrow at 3pm" or "every Monday 9-10"'
# Lengths mean the same at any time.
_ANY_TIME = Context(ParseContext(datetime(2000, 1, 1, tzinfo=UTC)))

alias("whole_length", "for|in|by|to|of|after|lasting? about|around|exactly|a? <length> long|time?")
alias("whole_length", "for|in? <stopwatch>", "in about|around? <bare_minutes>")
AT_EDGE = re.compile(
    r"(?i)\b(?:right |just )?(?:when|once|as soon as) "
    r"((?:(?!when )\S+ ){1,6}?(?:starts|begins|ends|finishes|is over))\b"
)


def read(phrase: str, setting: ParseContext, lean: Lean = Lean.EVENT) -> When:
    """Read all of a phrase, or raise PhraseError."""
    context = Context(setting, lean)
    with explaining(phrase, _EXAMPLE):
        return resolve(parts_of(phrase, parser_for(phrase, context)), context)


def try_read(phrase: str, setting: ParseContext, lean: Lean = Lean.EVENT) -> When | None:
    """As `read`, with None for a phrase that cannot be read."""
    try:
        return read(phrase, setting, lean)
    except PhraseError:
        return None


def read_each(phrase: str, setting: ParseContext, lean: Lean = Lean.EVENT) -> list[When]:
    """As `read`, with one reading for each time in "daily at 8am and 9:30pm", soonest first."""
    context = Context(setting, lean)
    with explaining(phrase, _EXAMPLE):
        return resolve_each(parts_of(phrase, parser_for(phrase, context)), context)


def read_period(phrase: str, setting: ParseContext) -> When:
    """As `read`, for a look-up: there "by Friday" means from now until then."""
    said = read(phrase, setting)
    if not is_deadline(phrase) or said.start is None or said.repeat:
        return said
    now, end = setting.now, said.end or said.start
    if isinstance(end, datetime):
        until = When(now, end, has_day=True, vague=True)
        return until if end > now else said
    end = said.end or end + DAY
    return When(now.date(), end, has_day=True, vague=True) if end > now.date() else said


def leaves_half_open(phrase: str, setting: ParseContext) -> bool:
    """Whether a phrase that can be read has a clock time that may be am or pm."""
    parts = parts_of(phrase, parser_for(phrase, Context(setting)))
    is_settled = parts.day_part or (parts.end_clock and not parts.end_clock.open)
    return bool(parts.clock and parts.clock.open and not is_settled)


def is_deadline(phrase: str) -> bool:
    return phrase.lower().split()[:1] == ["by"]


def read_length(phrase: str) -> timedelta:
    """Read a length above zero, or raise PhraseError."""
    with explaining(phrase, '"20 minutes" or "an hour and a half"'):
        parser = parser_for(phrase, _ANY_TIME)
        length: Length | None = parser.match("whole_length", 0).get(len(parser.tokens))
        if length is None or not length.delta:
            raise PhraseError("it is not a length of time")
        return length.delta


def read_relative(phrase: str) -> Relative | None:
    """Read "an hour before my flight"; None for anything else, such as "2 days before Friday"."""
    if len(phrase) > MAX_PHRASE:
        return None
    if edge := AT_EDGE.fullmatch(phrase):
        return _relative(shifts.Shift(Length()), edge[1])
    try:
        parser = parser_for(phrase, _ANY_TIME)
    except PhraseError:
        return None
    if timed := _at_time_of_day(phrase, parser):
        return None if timed.subject and _is_a_time(phrase) else timed
    tokens = parser.tokens
    at = int(tokens[0].word in ("at", "for", "about", "around", "to"))
    distances: dict[int, shifts.Shift] = parser.match("distance", at)
    if tokens[0].word in ("before", "after"):
        distances = {1: shifts.Shift(Length(), end_only=tokens[0].word == "after")}
    if not distances:
        return None
    end = max(distances)
    subject = phrase[tokens[end - 1].end :].strip(" ,.!?")
    if subject and not tokens[-1].possessive and _is_a_time(phrase):
        return None
    return _relative(distances[end], subject)


def _at_time_of_day(phrase: str, parser: Parser) -> Relative | None:
    """A counted day with its time, which may stand before it, after it or after the event."""
    tokens = parser.tokens
    at = int(tokens[0].word in ("for", "to"))
    days: dict[int, shifts.DayBeside] = {}
    for symbol in ("day_beside", "timed_distance", "time_then_distance"):
        days |= parser.match(symbol, at)
    # The time in "the day before 3pm yoga" belongs to the event's name.
    ends = [end for end in days if end not in parser.match("timed_distance", at)]
    end = len(tokens) if len(tokens) in days else max(ends, default=0)
    if not end:
        return None
    day, stop = days[end], len(phrase)
    for start in range(end + 1, len(tokens)) if not day.clock else ():
        if time := parser.match("time_beside", start).get(len(tokens)):
            day, stop = shifts.with_time(parser.context, day, time), tokens[start].start
            break
    try:
        offset = day.offset
    except PhraseError:
        return None
    if offset is None:
        return None
    named = _relative(shifts.Shift(day.by), phrase[tokens[end - 1].end : stop].strip(" ,.!?"))
    return replace(named, offset=named.offset + DAY * offset.days, clock=time_of(offset))


def _is_a_time(phrase: str) -> bool:
    try:
        parts = parts_of(phrase, parser_for(phrase, _ANY_TIME))
    except PhraseError:
        return False
    # "After lunch" may well mean the lunch that is in the calendar.
    return bool(
        parts.days or parts.clock or parts.clocks or parts.after or parts.before or parts.end_days
    )


def _relative(distance: shifts.Shift, subject: str) -> Relative:
    edge = re.fullmatch(r"(?i)(?:the )?(start|beginning|end)(?: of (.+))?", subject)
    if edge:
        return Relative(distance.by.delta, edge[2] or "", edge[1].lower() == "end")
    edge = re.fullmatch(r"(?i)(.+) (starts|begins|ends|finishes|is over)", subject)
    name = edge[1] if edge else subject
    from_end = edge[2].lower() not in ("starts", "begins") if edge else distance.end_only
    return Relative(distance.by.delta, "" if name.lower() in ("it", "that") else name, from_end)
