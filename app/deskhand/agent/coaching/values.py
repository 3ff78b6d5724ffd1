"""Narrowing a tool's parameters to values that the request really offers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from deskhand.agent import people, times
from deskhand.agent.coaching import spans
from deskhand.agent.evidence import Evidence
from deskhand.agent.grounding import TIME_ROLES
from deskhand.agent.phrases import Phrase
from deskhand_models.messages import ToolSpec
from deskhand_tools.calendar import calendars
from deskhand_tools.result import Item
from deskhand_tools.tool import Effect, Parameter, Role, Tool
from deskhand_tools.workspace import Context

PHONE = re.compile(r"\+?\(?\d[\d ().-]{4,}\d")
BEFORE_PLACE = r"\b(?:at|in|to|is|location|venue|place|@):? (?:the )?"
KIND = re.compile(
    r"\b(?:(?:all|every|next|upcoming|first|second|third|last|latest|newest)\s+(?:\w+\s+){0,2}?)?"
    r"(?:alarm|timer|countdown|reminder|event|meeting|appointment|draft|e-?mail|message|one)s?\b"
    r"|\beverything\b|\b(?:it|that|them)\b",
    re.IGNORECASE,
)
NAME_WORDS = 3


@dataclass
class Offer:
    """The values for one tool.

    Attributes:
        similar: The tool's example phrases that are most like the request. An optional parameter
            that none of them uses is not offered.
        source: A result that the request builds on, which may supply the time.
    """

    ctx: Context
    tool: Tool
    evidence: Evidence
    similar: Sequence[Phrase]
    source: Item | None = None

    def spec(self) -> ToolSpec:
        properties, required = {}, []
        for name, parameter in self.tool.parameters.items():
            if parameter.offered and (schema := self._schema(parameter)):
                properties[name] = schema
                if self._is_needed(parameter):
                    required.append(name)
        parameters = {"type": "object", "properties": properties, "required": required}
        return ToolSpec(self.tool.name, self.tool.description, parameters)

    @cached_property
    def _times(self) -> times.Times:
        return times.named_in(self.evidence.words, self.tool, self.evidence.setting)

    def _usage(self, parameter: Parameter) -> float:
        using = sum(parameter.name in phrase.arguments for phrase in self.similar)
        return using / max(len(self.similar), 1)

    def _is_needed(self, parameter: Parameter) -> bool:
        sure = (*TIME_ROLES, Role.ADDRESS)
        names_what_changes = parameter.role is Role.TARGET and self.tool.effect is not Effect.READ
        return (
            parameter.required
            or parameter.role in sure
            or parameter.name in ("to", "calendar")
            or names_what_changes
            or (parameter.role is Role.PROSE and self._usage(parameter) > 0)
        )

    def _schema(self, parameter: Parameter) -> dict[str, Any] | None:
        if not self._is_needed(parameter) and not self._usage(parameter):
            return None
        if parameter.type is not str:
            return parameter.schema()
        if parameter.role is Role.PROSE:
            return {"type": "string"} if self._has_message() else None
        choices = self._choices(parameter)
        return {"type": "string", "enum": list(dict.fromkeys(choices))} if choices else None

    def _choices(self, parameter: Parameter) -> Sequence[str]:
        text = self.evidence.words
        match parameter.role:
            case Role.TIME:
                return self._times.moments or self._borrowed_times()
            case Role.LENGTH | Role.LEAD:
                return self._times.of(parameter.role)
            case Role.ADDRESS:
                pattern = people.ADDRESS if parameter.name == "email" else PHONE
                return pattern.findall(text)
            case Role.PERSON:
                return self._people()
            case Role.PLACE:
                return [s for s in self._spans() if re.search(BEFORE_PLACE + re.escape(s), text)]
            case Role.TARGET:
                return self._targets(parameter)
            case Role.TITLE:
                return self._spans() or ([self.source.title] if self.source else [])
        named = (calendar.name for calendar in calendars.list_all(self.ctx))
        return [name for name in named if f"{name} calendar".casefold() in text.casefold()]

    def _spans(self, longest: int = spans.MAX_WORDS) -> list[str]:
        return spans.candidates(self.evidence.words, self._times.spans, longest)

    def _targets(self, parameter: Parameter) -> list[str]:
        if parameter.name == "draft":
            return []  # With nothing else given, the latest draft is meant.
        return self._spans() or KIND.findall(self.evidence.words) or list(self._times.naming)

    def _people(self) -> list[str]:
        text = self.evidence.words
        if self.tool.name == "add_contact":
            bare = PHONE.sub(",", people.ADDRESS.sub(",", text))
            return [name for name in spans.candidates(bare, (), NAME_WORDS) if "," not in name]
        known = [*people.ADDRESS.findall(text), *people.named_in(self.ctx, text)]
        if not known:
            return [*people.PRONOUN.findall(text), *self._spans(NAME_WORDS)]
        one = "|".join(map(re.escape, known))
        groups = re.findall(rf"(?:{one})(?:(?:,? and |, | & )(?:{one}))*", text)
        pronouns = [word for word in people.PRONOUN.findall(text.partition(known[0])[0])]
        return [*pronouns, *groups]

    def _has_message(self) -> bool:
        rest = people.ADDRESS.sub(" ", self.evidence.words)
        for name in people.named_in(self.ctx, rest):
            rest = rest.replace(name, " ")
        return bool(spans.content_words(rest))

    def _borrowed_times(self) -> list[str]:
        if self.source is None or self.tool.effect is Effect.READ:
            return []
        lines = re.split(r"(?<=[.!?])\s|\n", self.source.body) if self.source.body else []
        texts = lines or [self.source.title, self.source.detail]
        found = [
            phrase
            for text in texts
            for phrase in times.named_in(text, self.tool, self.evidence.setting).moments
        ]
        readings = ((phrase, times.reading(phrase, self.evidence.setting)) for phrase in found)
        exact = [phrase for phrase, read in readings if read and read.has_day and read.has_time]
        return exact or found
