"""Holding a time that the model gave against the times that the user named."""

import re
from datetime import datetime, timedelta
from itertools import product

from deskhand.agent.checks import time_mentions
from deskhand.agent.checks.evidence import Evidence, UngroundedError
from deskhand_tools import when
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Effect, Parameter, Role, Tool
from deskhand_tools.errors import QuestionError
from deskhand_tools.text import matching
from deskhand_tools.when import When

THAT_DAY = re.compile(r"(?i)\b(?:that|same) (?:day|morning|afternoon|evening|night)\b")
EARLIEST_HOUR = 5
HALF_OF_DAY = re.compile(
    r"(?i)(?<![a-z])[ap]\.?m\b|noon|night|morning|evening|\b(?:0\d|1[3-9]|2\d):"
)


def grounded(
    tool: Tool, parameter: Parameter, value: str, has_target: bool, evidence: Evidence
) -> str:
    """The time to use. `has_target` says that the call also names the thing that it acts on."""
    phrases = _phrases(evidence.words, tool, parameter, evidence)
    if not value:
        return (
            phrases[0] if parameter.required and _is_only_one(phrases, parameter, evidence) else ""
        )
    read = evidence.reading(value)
    if parameter.role is Role.TIME and (whole := _completed(tool, value, read, phrases, evidence)):
        return whole
    if agreed := _agreeing(value, phrases, evidence):
        if tool.effect is Effect.READ:
            return _for_reading(tool, agreed, evidence)
        return _on_that_day(agreed, evidence)
    if asked := _from_before_the_answer(tool, parameter, value, evidence):
        return asked
    return _worked_out(tool, parameter, value, phrases, has_target, evidence)


def _worked_out(
    tool: Tool,
    parameter: Parameter,
    value: str,
    phrases: tuple[str, ...],
    has_target: bool,
    evidence: Evidence,
) -> str:
    """What becomes of a time that is none of the user's phrases."""
    read = evidence.reading(value)
    is_open = not any(time_mentions.is_exact(evidence.reading(phrase)) for phrase in phrases)
    is_shown = (
        is_open and not (phrases and time_mentions.moves(tool)) and evidence.item_with_time(read)
    )
    is_unsaid = not phrases and not _is_quoted(value, evidence.request)
    if tool.removes_at_once and is_unsaid and not (has_target and is_shown):
        raise UngroundedError(f"The user named no time. Call {tool.name} with what they named.")
    if read and read.repeat and not phrases and not _is_quoted(value, evidence.said):
        raise UngroundedError("The user did not ask for a repeat. Give a single time.")
    if is_shown:
        return value
    if phrases:
        return _chosen(tool, parameter, value, phrases, evidence)
    if tool.effect is Effect.READ or _is_quoted(value, evidence.words):
        return value
    return _from_earlier_request(tool, parameter, value, evidence)


def _phrases(text: str, tool: Tool, parameter: Parameter, evidence: Evidence) -> tuple[str, ...]:
    return time_mentions.named_in(text, tool, evidence.setting).of(parameter.role)


def _is_only_one(phrases: tuple[str, ...], parameter: Parameter, evidence: Evidence) -> bool:
    """In "add a haircut and set a timer for 5 minutes", the length is not the haircut's."""
    if len(phrases) != 1:
        return False
    read = evidence.reading(phrases[0])
    is_length = parameter.role is Role.TIME and read and not read.start
    return not (is_length and time_mentions.CLAUSE_BREAK.search(evidence.words))


def _chosen(
    tool: Tool, parameter: Parameter, value: str, phrases: tuple[str, ...], evidence: Evidence
) -> str:
    """Which of the user's phrases a time that the model worked out stands for."""
    read = evidence.reading(value)
    if len(phrases) == 1:
        is_beyond_us = tool.effect is Effect.READ and not _reading(phrases[0], evidence)
        if is_beyond_us and read and parameter.role is Role.TIME:
            return value  # A look-up does no harm, and its card says which days it shows.
        return phrases[0]
    fitting = [phrase for phrase in phrases if read and _fits(read, phrase, evidence)]
    if len(fitting) == 1:
        return fitting[0]
    raise QuestionError("Which time do you mean?", parameter.name, ((p, p) for p in phrases))


def _completed(
    tool: Tool, value: str, read: When | None, phrases: tuple[str, ...], evidence: Evidence
) -> str:
    """The model may settle what a phrase leaves open: its day, its hour, or am and pm."""
    if not (read and time_mentions.is_exact(read)) or _is_quoted(value, evidence.words):
        return ""
    readings = ((p, _reading(p, evidence)) for p in phrases if _fits(read, p, evidence))
    fitting = [(phrase, own) for phrase, own in readings if own and not own.vague]
    if _is_whole(read) and not any(_is_whole(own) for _, own in fitting):
        for (phrase, own), other in product(fitting, _context(tool, evidence)):
            if whole := _borrowed(value, read, phrase, own, other, evidence):
                return whole
    is_settled = HALF_OF_DAY.search(value.replace("T", " ")) and any(
        _is_other_half(read, own, evidence) for _, own in fitting
    )
    return value if is_settled and not time_mentions.moves(tool) else ""


def _borrowed(
    value: str, read: When, phrase: str, own: When, other: str, evidence: Evidence
) -> str:
    """The phrase with the day or the hour of another, if together they give the model's time."""
    lent = _reading(other, evidence)
    if not lent or bool(read.repeat) != bool(own.repeat or lent.repeat):
        return ""
    if read.repeat:
        joined = f"{other} {phrase}"
        return joined if _is_whole(evidence.reading(joined)) else ""
    if own.has_time and lent.has_day and _same_day(read, lent):
        return f"{read.start:%Y-%m-%d} {phrase}" if own.end or own.length else value
    return (
        value
        if own.has_day and time_mentions.is_exact(lent) and _same_clock(read, other, lent)
        else ""
    )


def _is_other_half(read: When, own: When, evidence: Evidence) -> bool:
    """That "wake me at 6" means the morning takes sense, which the model has and a reader lacks."""
    if not (isinstance(read.start, datetime) and isinstance(own.start, datetime)):
        return False
    if own.has_day > read.has_day or any((read.repeat, own.repeat, own.end, own.length, own.zone)):
        return False
    is_near = own.has_day or timedelta() < read.start - evidence.setting.now < timedelta(days=1)
    return is_near and EARLIEST_HOUR <= read.start.hour != own.start.hour


def _context(tool: Tool, evidence: Evidence) -> list[str]:
    """A move keeps what it does not name, so it borrows only from before a question."""
    if time_mentions.moves(tool):
        texts = list(evidence.exchange[:-1])
    else:
        shown = [item.detail for item in evidence.latest if not item.untrusted]
        texts = [*evidence.exchange, *evidence.requests[-2:-1], *shown[: len(shown) == 1]]
    return [
        p for text in texts for p in time_mentions.named_in(text, tool, evidence.setting).moments
    ]


def _reading(phrase: str, evidence: Evidence) -> When | None:
    phrase = re.sub(r"(?i)\s+(?:at )?(?:the )?same time\b", "", phrase)
    bare = re.sub(r"(?i)^(?:to|for)\s+", "", phrase)
    return evidence.reading(phrase) or evidence.reading(bare)


def _is_whole(read: When | None) -> bool:
    return bool(read and read.has_time and (read.has_day or read.repeat))


def _fits(read: When, phrase: str, evidence: Evidence) -> bool:
    """Whether the time has the phrase's day and hour, so far as the phrase gives them."""
    own = _reading(phrase, evidence)
    if not own or not (own.has_day or own.has_time):
        return False
    is_day_right = not own.has_day or bool(own.repeat) or _same_day(read, own)
    return is_day_right and (not own.has_time or _same_clock(read, phrase, own))


def _same_day(read: When, other: When) -> bool:
    return bool(read.start and other.start) and f"{read.start:%Y%m%d}" == f"{other.start:%Y%m%d}"


def _same_clock(read: When, phrase: str, own: When) -> bool:
    """A bare "6" may be either six o'clock."""
    if not (isinstance(read.start, datetime) and isinstance(own.start, datetime)):
        return False
    form = "%H%M" if HALF_OF_DAY.search(phrase) else "%I%M"
    return format(read.start, form) == format(own.start, form)


def _from_before_the_answer(
    tool: Tool, parameter: Parameter, value: str, evidence: Evidence
) -> str:
    """What a question held up is done in the turn of the answer, with its own time."""
    for text in reversed(evidence.exchange[:-1]):
        agreed = _agreeing(value, _phrases(text, tool, parameter, evidence), evidence)
        is_settled = time_mentions.is_exact(evidence.reading(agreed))
        if agreed and (is_settled or parameter.role is not Role.TIME):
            return agreed
    return ""


def _on_that_day(phrase: str, evidence: Evidence) -> str:
    """In "at 2 that day", the day is the last result's."""
    read = evidence.reading(phrase)
    if not read or read.has_day or not (THAT_DAY.search(evidence.words) and evidence.latest):
        return phrase
    days = (found.start for found in evidence.times_in(evidence.latest[0].detail) if found.has_day)
    return next((f"{day:%Y-%m-%d} {phrase}" for day in days if day), phrase)


def _for_reading(tool: Tool, phrase: str, evidence: Evidence) -> str:
    """ "Right now" does not narrow a list, and "the day after" goes on from the last request."""
    read = evidence.reading(phrase)
    if read and isinstance(read.start, datetime) and tool.kind in (Kind.ALARM, Kind.MESSAGE):
        return "" if abs(read.start - evidence.setting.now) <= timedelta(minutes=1) else phrase
    relative = None if read else when.read_relative(phrase)
    earlier = evidence.times_in("".join(evidence.requests[-2:-1]))
    if relative and not (relative.subject or relative.clock) and earlier and earlier[-1].start:
        return (earlier[-1].start + relative.offset).isoformat()
    return phrase


def _agreeing(value: str, phrases: tuple[str, ...], evidence: Evidence) -> str:
    """The whole phrase that the value quotes a piece of, or says in another way."""
    pieces = set(matching.keywords(value))
    quoted = [phrase for phrase in phrases if pieces and pieces <= set(matching.words(phrase))]
    if quoted:
        return min(quoted, key=len)
    read = evidence.reading(value)
    for phrase in phrases:
        other = evidence.reading(phrase)
        if read and other and (read.start, read.length) == (other.start, other.length):
            return phrase
    return ""


def _is_quoted(value: str, text: str) -> bool:
    """Words that the user did say go to the tool, which explains what it cannot read."""
    return f" {' '.join(matching.words(value))} " in f" {' '.join(matching.words(text))} "


def _from_earlier_request(tool: Tool, parameter: Parameter, value: str, evidence: Evidence) -> str:
    for request in reversed(evidence.requests[-3:]):
        phrases = _phrases(request, tool, parameter, evidence)
        if agreed := _agreeing(value, phrases, evidence):
            return agreed
    return ""
