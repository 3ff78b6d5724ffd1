"""Holding the model's values against the user's words. Where they differ, the words win."""

import re
from typing import Any

from deskhand.agent.checks import people, time_arguments, time_mentions
from deskhand.agent.checks.evidence import (
    COMMAND_WORDS,
    POINTING,
    Evidence,
    UngroundedError,
    is_within,
    telling_words,
)
from deskhand.agent.checks.time_mentions import Times
from deskhand_tools.core.feature import declared
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Effect, Parameter, Role, Tool, Verb
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import QuestionError
from deskhand_tools.text import matching

TIME_ROLES = (Role.TIME, Role.LENGTH, Role.LEAD)
SWEEPING = re.compile(r"\b(?:all|every\w*|entire|whole|clear|wipe|empty)\b", re.IGNORECASE)
CLEARING = re.compile(
    rf"{SWEEPING.pattern}|\b(?:free|clean|rest of|plans|events|meetings|appointments|schedule)\b",
    re.IGNORECASE,
)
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
REF = re.compile(r"([a-z])\d[\w:.@-]*")


def ground(
    ctx: Context, tool: Tool, values: dict[str, Any], evidence: Evidence
) -> tuple[dict[str, Any], QuestionError | None]:
    """The values to run. One that the user never gave is left out, so that the tool asks.

    A question is returned, not raised: the answer runs the call, so the rest is checked first.
    """
    if (tool.verb, tool.kind) == (Verb.DELETE, Kind.EVENT) and ONLY_ALARM.fullmatch(evidence.words):
        others = declared(ctx.workspace.features, "tools")
        meant = next(it.name for it in others if (it.verb, it.kind) == (Verb.DELETE, Kind.ALARM))
        raise UngroundedError(f"The user spoke of an alarm, not of an event. Call {meant}.")
    named = time_mentions.named_in(evidence.words, tool, evidence.setting)
    grounded: dict[str, Any] = {}
    question = None
    for name, parameter in tool.parameters.items():
        if not parameter.offered:
            continue
        value = values.get(name, "")
        try:
            if parameter.role in TIME_ROLES:
                has_target = bool(telling_words(" ".join(tool.values(grounded, Role.TARGET))))
                value = time_arguments.grounded(tool, parameter, value, has_target, evidence)
            elif tool.effect is not Effect.READ and value != "":
                value = _for_change(ctx, parameter, value, named, evidence)
            if parameter.role is Role.TARGET:
                value = _pointed_at(tool, parameter, value, named, evidence) or value
        except QuestionError as error:
            question = question or error
            value = "" if parameter.role in TIME_ROLES else value
        if value != "" or parameter.required:
            grounded[name] = value
    return _tidied(tool, grounded, evidence), question or _how_often(tool, grounded, evidence)


def _tidied(tool: Tool, values: dict[str, Any], evidence: Evidence) -> dict[str, Any]:
    """What the values must say together, and the words said beside them."""
    if values.get("title") and (place := values.get("location")):
        at_place = rf"\s+(?:at|in|@) (?:the )?{re.escape(place)}$"
        return values | {"title": re.sub(at_place, "", values["title"])}
    if tool.implied:
        return {**tool.implied(evidence.words), **values}
    clears = (tool.verb, tool.kind) == (Verb.DELETE, Kind.EVENT)
    is_whole_period = clears and values.get("when") and "event" not in values
    if is_whole_period and not CLEARING.search(evidence.request):
        return values | {"event": "that"}  # One event of that day: the tool asks if there are more.
    return values


def _how_often(tool: Tool, values: dict[str, Any], evidence: Evidence) -> QuestionError | None:
    """A request to repeat must not quietly become a single item."""
    makes_one = tool.verb is Verb.CREATE
    rest = evidence.words.replace(values.get("title") or values.get("text") or "\0", "")
    read = evidence.reading(values.get("when", ""))
    if makes_one and read and not read.repeat and time_mentions.REPEATING.search(rest):
        return QuestionError("How often should it repeat?", "when")
    return None


def _pointed_at(
    tool: Tool, parameter: Parameter, value: str, named: Times, evidence: Evidence
) -> str:
    """After a list, "the second one" is a place in it, and "it" is no more than a guess."""
    listed = [item for item in evidence.latest if item.kind == parameter.kind]
    if (
        tool.effect is Effect.READ
        or parameter.kind in (Kind.MESSAGE, Kind.DRAFT)
        or len(listed) < 2
    ):
        return ""
    words = matching.keywords(value, COMMAND_WORDS - {"last"} | {"meeting"})
    if len(words) == 1 and -1 <= PLACES.get(words[0], len(listed)) < len(listed):
        return listed[PLACES[words[0]]].ref
    is_timed = named.naming or (named.moments and not time_mentions.moves(tool))
    if matching.words(value) in (["it"], ["that"], ["that", "one"]) and not is_timed:
        choices = ((item.line(), item.ref) for item in listed[: len(PLACES)])
        raise QuestionError("Which one do you mean?", parameter.name, choices)
    return ""


def _for_change(
    ctx: Context, parameter: Parameter, value: Any, named: Times, evidence: Evidence
) -> Any:
    if parameter.role is Role.TARGET:
        return _target(parameter, value, named, evidence)
    if parameter.role is Role.PERSON:
        return people.grounded(ctx, parameter, value, evidence)
    if parameter.role is Role.ADDRESS:
        return value if people.is_given(value, evidence) else ""
    if parameter.role is Role.PLACE:
        known = "\n".join((evidence.said, *(item.line() for item in evidence.items)))
        return value if is_within(value, known) else ""
    if parameter.name == "scope" and value != "one":
        return value if SERIES.search(evidence.request) else ""
    return value


def _target(parameter: Parameter, value: str, named: Times, evidence: Evidence) -> str:
    ref = REF.fullmatch(value)
    if ref and ref[1] in (*Kind, parameter.kind) and value not in evidence.said:
        item = evidence.item(value)
        if item is None:
            raise UngroundedError(
                f"No result has the id {value}. Name the thing in the user's words."
            )
        if not evidence.is_meant(item):
            raise UngroundedError(f"The user did not ask for anything to be done with {value}.")
        return value
    if SWEEPING.search(value) and not SWEEPING.search(evidence.request):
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
