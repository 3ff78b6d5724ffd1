"""Holding the model's values against the user's words. Where they differ, the words win."""

import re
from datetime import datetime, timedelta
from typing import Any

from deskhand.agent import people, times
from deskhand.agent.evidence import (
    COMMAND_WORDS,
    POINTING,
    Evidence,
    UngroundedError,
    is_within,
    telling_words,
)
from deskhand.agent.times import Times
from deskhand_tools import matching, when
from deskhand_tools.errors import QuestionError
from deskhand_tools.tool import Effect, Parameter, Role, Tool
from deskhand_tools.workspace import Context

TIME_ROLES = (Role.TIME, Role.LENGTH, Role.LEAD)
SWEEPING = re.compile(r"\b(?:all|every\w*|entire|whole|clear|wipe|empty)\b", re.IGNORECASE)
SERIES = re.compile(
    r"\b(?:all|every|series|whole|entire|altogether|for good|permanently|any ?more|recurring"
    r"|repeating|from now|from .* on|onwards?|following|future|going forward|remaining|starting"
    r"|rest|always)\b",
    re.IGNORECASE,
)
PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
ONLY_ALARM = re.compile(
    r"(?is)(?!.*\b(?:and|calendar|event|meeting|appointment)).*\b(?:alarm|timer)s?\b.*"
)
THAT_DAY = re.compile(r"(?i)\b(?:that|same) (?:day|morning|afternoon|evening|night)\b")
REMOVING = ("delete_events", "cancel_alarm")
REF = re.compile(r"[eamdc]\d[\w:.@-]*")


def ground(ctx: Context, tool: Tool, values: dict[str, Any], evidence: Evidence) -> dict[str, Any]:
    """The values to run. One that the user never gave is left out, so that the tool asks."""
    if tool.name == "delete_events" and ONLY_ALARM.fullmatch(evidence.words):
        raise UngroundedError("The user spoke of an alarm, not of an event. Call cancel_alarm.")
    named = times.named_in(evidence.words, tool, evidence.setting)
    grounded = {}
    for name, parameter in tool.parameters.items():
        value = values.get(name, "")
        if not parameter.offered:
            continue
        if parameter.role in TIME_ROLES:
            value = _time(tool, parameter, value, named, evidence)
        elif tool.effect is not Effect.READ and value != "":
            value = _for_change(ctx, parameter, value, named, evidence)
        if parameter.role is Role.TARGET:
            value = _pointed_at(tool, parameter, value, named, evidence) or value
        if value != "" or parameter.required:
            grounded[name] = value
    if grounded.get("title") and (place := grounded.get("location")):
        at_place = rf"\s+(?:at|in|@) (?:the )?{re.escape(place)}$"
        grounded["title"] = re.sub(at_place, "", grounded["title"])
    _ask_how_often(tool, grounded, evidence)
    return grounded


def _ask_how_often(tool: Tool, values: dict[str, Any], evidence: Evidence) -> None:
    """A request to repeat must not quietly become a single item."""
    makes_one = tool.name in ("create_event", "set_alarm", "set_reminder")
    rest = evidence.words.replace(values.get("title") or values.get("text") or "\0", "")
    read = times.reading(values.get("when", ""), evidence.setting)
    if makes_one and read and not read.repeat and times.REPEATING.search(rest):
        raise QuestionError("How often should it repeat?", "when")


def _pointed_at(
    tool: Tool, parameter: Parameter, value: str, named: Times, evidence: Evidence
) -> str:
    """After a list, "the second one" is a place in it, and "it" is no more than a guess."""
    listed = [item for item in evidence.latest if item.ref.startswith(parameter.name[0])]
    if parameter.name not in ("event", "alarm") or len(listed) < 2:
        return ""
    words = matching.keywords(value, COMMAND_WORDS - {"last"} | {"meeting"})
    if len(words) == 1 and -1 <= PLACES.get(words[0], len(listed)) < len(listed):
        return listed[PLACES[words[0]]].ref
    is_timed = named.naming or (named.moments and not times.moves(tool))
    if matching.words(value) in (["it"], ["that"], ["that", "one"]) and not is_timed:
        choices = ((item.line(), item.ref) for item in listed[: len(PLACES)])
        raise QuestionError("Which one do you mean?", parameter.name, choices)
    return ""


def _for_change(
    ctx: Context, parameter: Parameter, value: Any, named: Times, evidence: Evidence
) -> Any:
    if parameter.role is Role.TARGET:
        return _target(value, named, evidence)
    if parameter.role is Role.PERSON:
        return people.grounded(ctx, parameter, value, evidence)
    if parameter.role is Role.ADDRESS:
        return value if people.is_given(value, evidence) else ""
    if parameter.role is Role.PLACE:
        known = "\n".join((evidence.said, *(item.line() for item in evidence.items)))
        return value if is_within(value, known) else ""
    if parameter.name == "scope" and value != "one":
        return value if SERIES.search(evidence.requests[-1]) else ""
    return value


def _target(value: str, named: Times, evidence: Evidence) -> str:
    if REF.fullmatch(value) and value not in evidence.said:
        item = evidence.item(value)
        if item is None:
            raise UngroundedError(
                f"No result has the id {value}. Name the thing in the user's words."
            )
        if not evidence.is_meant(item):
            raise UngroundedError(f"The user did not ask for anything to be done with {value}.")
        return value
    if SWEEPING.search(value) and not SWEEPING.search(evidence.requests[-1]):
        raise UngroundedError(
            "The user did not ask for all of them. Name one, in the user's words."
        )
    if not is_within(value, evidence.said):
        shown = matching.best(value, ((item, item.title) for item in evidence.items))
        if not any(map(evidence.is_meant, shown)):
            value = _users_share(value, evidence)
    unsaid = (phrase for phrase in named.naming if phrase.casefold() not in value.casefold())
    return " ".join((value, *unsaid))


def _users_share(value: str, evidence: Evidence) -> str:
    """The model often adds to a name: "dentist appointment" for "my dentist"."""
    kept = [word for word in value.split() if is_within(word, evidence.said)]
    if not telling_words(" ".join(kept)):
        pointed = " Use 'it' for what was just shown." if POINTING.search(evidence.words) else ""
        raise UngroundedError(
            f"The user did not mention that. Name it in the user's words.{pointed}"
        )
    return " ".join(kept)


def _time(tool: Tool, parameter: Parameter, value: str, named: Times, evidence: Evidence) -> str:
    phrases = named.of(parameter.role)
    if not value:
        return phrases[0] if parameter.required and len(phrases) == 1 else ""
    if agreed := _agreeing(value, phrases, evidence):
        return (
            _for_reading(tool, agreed, evidence)
            if tool.effect is Effect.READ
            else _on_that_day(agreed, evidence)
        )
    read = times.reading(value, evidence.setting)
    is_open = not any(times.is_exact(times.reading(phrase, evidence.setting)) for phrase in phrases)
    if tool.name in REMOVING and not phrases and not _is_quoted(value, evidence.requests[-1]):
        raise UngroundedError(f"The user named no time. Call {tool.name} with what they named.")
    if read and read.repeat and not phrases and not _is_quoted(value, evidence.said):
        raise UngroundedError("The user did not ask for a repeat. Give a single time.")
    if is_open and not (phrases and times.moves(tool)) and evidence.item_with_time(read):
        return value
    if len(phrases) == 1:
        return phrases[0]
    if phrases:
        raise QuestionError("Which time do you mean?", parameter.name, ((p, p) for p in phrases))
    if tool.effect is Effect.READ or _is_quoted(value, evidence.words):
        return value
    return _from_earlier_request(tool, parameter, value, evidence)


def _on_that_day(phrase: str, evidence: Evidence) -> str:
    """In "at 2 that day", the day is the last result's."""
    read = times.reading(phrase, evidence.setting)
    if not read or read.has_day or not (THAT_DAY.search(evidence.words) and evidence.latest):
        return phrase
    days = (found.start for found in evidence.times_in(evidence.latest[0].detail) if found.has_day)
    return next((f"{day:%Y-%m-%d} {phrase}" for day in days if day), phrase)


def _for_reading(tool: Tool, phrase: str, evidence: Evidence) -> str:
    """ "Right now" does not narrow a list, and "the day after" goes on from the last request."""
    read = times.reading(phrase, evidence.setting)
    if read and isinstance(read.start, datetime) and tool.name in ("list_alarms", "search_mail"):
        return "" if abs(read.start - evidence.setting.now) <= timedelta(minutes=1) else phrase
    relative = None if read else when.read_relative(phrase)
    earlier = evidence.times_in("".join(evidence.requests[-2:-1]))
    if relative and not relative.subject and earlier and earlier[-1].start:
        return (earlier[-1].start + relative.offset).isoformat()
    return phrase


def _agreeing(value: str, phrases: tuple[str, ...], evidence: Evidence) -> str:
    """The whole phrase that the value quotes a piece of, or says in another way."""
    pieces = set(matching.keywords(value))
    quoted = [phrase for phrase in phrases if pieces and pieces <= set(matching.words(phrase))]
    if quoted:
        return min(quoted, key=len)
    read = times.reading(value, evidence.setting)
    for phrase in phrases:
        other = times.reading(phrase, evidence.setting)
        if read and other and (read.start, read.length) == (other.start, other.length):
            return phrase
    return ""


def _is_quoted(value: str, text: str) -> bool:
    """Words that the user did say go to the tool, which explains what it cannot read."""
    return f" {' '.join(matching.words(value))} " in f" {' '.join(matching.words(text))} "


def _from_earlier_request(tool: Tool, parameter: Parameter, value: str, evidence: Evidence) -> str:
    for request in reversed(evidence.requests[-3:]):
        phrases = times.named_in(request, tool, evidence.setting).of(parameter.role)
        if agreed := _agreeing(value, phrases, evidence):
            return agreed
    return ""
