"""Read a whole phrase as a time, a length, or a distance from an event."""

import re
from datetime import UTC, datetime, timedelta

from deskhand_tools.when import shifts
from deskhand_tools.when.grammar import Context, alias
from deskhand_tools.when.lengths import Length
from deskhand_tools.when.phrases import MAX_PHRASE, explaining, parser_for, parts_of
from deskhand_tools.when.series import resolve
from deskhand_tools.when.values import Lean, PhraseError, Relative, Setting, When

# Lengths mean the same at any time.
_ANY_TIME = Context(Setting(datetime(2000, 1, 1, tzinfo=UTC)))

alias("whole_length", "for|in|by|to|of|after|lasting? about|around|exactly|a? <length> long|time?")
alias("whole_length", "for|in? <stopwatch>")


def read(phrase: str, setting: Setting, lean: Lean = Lean.EVENT) -> When:
    """Read all of a phrase, or raise PhraseError."""
    context = Context(setting, lean)
    with explaining(phrase, '"tomorrow at 3pm" or "every Monday 9-10"'):
        return resolve(parts_of(phrase, parser_for(phrase, context)), context)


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
    try:
        parser = parser_for(phrase, _ANY_TIME)
    except PhraseError:
        return None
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


def _is_a_time(phrase: str) -> bool:
    try:
        parts = parts_of(phrase, parser_for(phrase, _ANY_TIME))
    except PhraseError:
        return False
    # "After lunch" may well mean the lunch that is in the calendar.
    return bool(parts.days or parts.clock or parts.after or parts.before or parts.end_days)


def _relative(distance: shifts.Shift, subject: str) -> Relative:
    edge = re.fullmatch(r"(?i)(?:the )?(start|beginning|end)(?: of (.+))?", subject)
    if edge:
        return Relative(distance.by.delta, edge[2] or "", edge[1].lower() == "end")
    edge = re.fullmatch(r"(?i)(.+) (starts|begins|ends|finishes|is over)", subject)
    name = edge[1] if edge else subject
    from_end = edge[2].lower() not in ("starts", "begins") if edge else distance.end_only
    return Relative(distance.by.delta, "" if name.lower() in ("it", "that") else name, from_end)
