"""Narrowing a tool's parameters to values that the request really offers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from deskhand.agent.checks import time_mentions
from deskhand.agent.coaching import borrowing, chats, letters, reaching, targets
from deskhand.agent.coaching.analysis import Reading
from deskhand.agent.coaching.stored import Names
from deskhand.agent.examples import Phrase
from deskhand_models.messages import ToolSpec
from deskhand_tools.calendar import calendars
from deskhand_tools.core.tool import Parameter, Role
from deskhand_tools.text import matching

BEFORE_PLACE = r"\b(?:at|in|to|is|location|venue|place|@):? (?:the )?"
SURELY_PLACE = r"\w (?:(?:at|@) (?:the )?|in (?:the )?(?=[A-Z]|(?:\w+ )?room))"
BEFORE_SUBJECT = r"\b(?:subject|titled|about|re)(?: is| line)?:? "
BEFORE_NEW_NAME = r"\w (?:to|as|it|that|called):? "
INTRODUCED_TITLE = re.compile(r"(?i)\b(?:as|called|named|titled) (?:an? )?(\w[\w ]*)$")
LEAST_USAGE = 0.3
MOST_USAGE = 0.5
FREE_TEXT = {"type": "string", "maxLength": 400}


@dataclass
class Offer:
    """`similar` holds the tool's example phrases that are most like the request.

    An optional parameter that few of them use is not offered.
    """

    reading: Reading
    similar: Sequence[Phrase]

    def spec(self) -> ToolSpec:
        tool, properties, required = self.reading.tool, {}, []
        for name, parameter in tool.parameters.items():
            is_needed = parameter.offered and self._is_needed(parameter)
            is_likely = is_needed or self._usage(parameter) >= LEAST_USAGE
            if is_likely and (schema := self._schema(parameter)):
                properties[name] = schema
                required += [name] if is_needed else []
        parameters = {"type": "object", "properties": properties, "required": required}
        return ToolSpec(tool.name, tool.description, parameters)

    @cached_property
    def _names(self) -> Names:
        return targets.names_in(self.reading)

    def _usage(self, parameter: Parameter) -> float:
        using = sum(parameter.name in phrase.arguments for phrase in self.similar)
        return using / max(len(self.similar), 1)

    def _is_needed(self, parameter: Parameter) -> bool:
        """Whether the value, if the request has one, may not be left out."""
        reading = self.reading
        match parameter.role:
            case Role.TARGET:
                return reading.tool.name not in targets.SEARCHES or bool(self._names.known)
            case Role.PERSON:
                is_sure = reading.tool.name in reaching.CHATS or bool(reading.known_people)
                return parameter.name != "sender" or is_sure
            case Role.PLACE if reading.spans_after(SURELY_PLACE):
                return True
            case Role.TITLE | Role.PLACE:
                is_all_left = time_mentions.moves(reading.tool) and not reading.times.moments
                return parameter.required or (is_all_left and self._usage(parameter) >= MOST_USAGE)
        is_said = parameter.name == "scope" or parameter.name in matching.words(reading.text)
        return parameter.required or parameter.type is str or is_said

    def _schema(self, parameter: Parameter) -> dict[str, Any] | None:
        if self.reading.tool.name == "send_email" and letters.sends_draft(self.reading):
            return _one_of(self._names.all if parameter.name == "draft" else [])
        if parameter.name == "scope":
            return _one_of(["following", "all"] if targets.is_for_series(self.reading) else [])
        if parameter.type is not str:
            return parameter.schema()
        if parameter.role is not Role.PROSE:
            return _one_of(self._choices(parameter))
        if self.reading.tool.name == "send_message":
            text = letters.passed_on(self.reading) or chats.text(self.reading)
            return FREE_TEXT if text is None else _one_of([text] if text else [])
        if message := letters.fixed_message(self.reading):
            return _one_of([message])
        is_free = letters.has_message(self.reading)
        return FREE_TEXT if is_free else None

    def _choices(self, parameter: Parameter) -> Sequence[str]:
        reading = self.reading
        match parameter.role:
            case Role.TIME:
                own = reading.times.moments
                return borrowing.free_slot(reading) or own or borrowing.moments(reading)
            case Role.LENGTH | Role.LEAD:
                return reading.times.of(parameter.role)
            case Role.ADDRESS:
                return letters.addresses(reading, parameter.name)
            case Role.PERSON:
                is_chat = reading.tool.name in reaching.CHATS
                return chats.addressees(reading) if is_chat else letters.persons(reading)
            case Role.QUERY:
                return [reaching.query(reading)]
            case Role.PLACE:
                return reading.spans_after(SURELY_PLACE) or reading.spans_after(BEFORE_PLACE)
            case Role.TARGET:  # With nothing else given, sending means the latest draft.
                return [] if parameter.name == "draft" else targets.choices(reading, self._names)
            case Role.TITLE:
                return self._titles(parameter)
        named = (calendar.name for calendar in calendars.every(reading.ctx))
        return [name for name in named if f"{name} calendar".casefold() in reading.text.casefold()]

    def _titles(self, parameter: Parameter) -> list[str]:
        reading = self.reading
        if parameter.name == "subject":
            return reading.spans_after(BEFORE_SUBJECT)
        if time_mentions.moves(reading.tool):
            return reading.spans_after(BEFORE_NEW_NAME) or self._names.all[1:]
        places = reading.spans_after(SURELY_PLACE) if "location" in reading.tool.parameters else []
        apart = [span for span in reading.spans() if not any(span in place for place in places)]
        own = apart or reading.spans() or INTRODUCED_TITLE.findall(reading.text)
        return borrowing.subject(reading) or own or borrowing.title(reading)


def _one_of(choices: Sequence[str]) -> dict[str, Any] | None:
    return {"type": "string", "enum": list(dict.fromkeys(choices))} if choices else None
