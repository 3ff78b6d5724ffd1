"""Narrowing a tool's parameters to values that the request really offers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from deskhand.agent import people, times
from deskhand.agent.coaching import spans
from deskhand.agent.coaching.stored import KINDS, Names
from deskhand.agent.evidence import Evidence
from deskhand.agent.phrases import Phrase
from deskhand_models.messages import ToolSpec
from deskhand_tools import phrasing, when
from deskhand_tools.calendar import calendars
from deskhand_tools.result import Item, Kind
from deskhand_tools.tool import Parameter, Role, Tool
from deskhand_tools.workspace import Context

PHONE = re.compile(r"\+?\(?\d[\d ().-]{4,}\d")
BEFORE_PLACE = r"\b(?:at|in|to|is|location|venue|place|@):? (?:the )?"
SURELY_PLACE = r"\w (?:(?:at|@) (?:the )?|in (?:the )?(?=[A-Z]|(?:\w+ )?room))"
KINDS_OF_THING = (
    r"(?:alarm|timer|countdown|reminder|event|meeting|appointment|e-?mail|message|one)s?\b"
)
PICKING = r"\b(?:all|every|next|upcoming|first|second|third|last|latest|newest)\s+(?:\w+\s+){0,2}?"
KIND = re.compile(
    rf"(?:{PICKING}|\b){KINDS_OF_THING}|\b(?:everything|it|that|them)\b"
    r"|(?:(?<=clear )|(?<=clear up )|(?<=wipe )|(?<=empty ))(?:my |the )?(?:calendar|schedule)",
    re.IGNORECASE,
)
PICKED_KIND = re.compile(rf"\bnext {KINDS_OF_THING}|\b(?:reminder|timer|draft)s?\b", re.IGNORECASE)
WHOLE_SERIES = re.compile(
    r"\b(?:(?P<onward>from now on|onwards?|going forward|future|remaining|following|any ?more)"
    r"|series|altogether|for good|permanently|recurring|them all|all (?:of|the|my)|always)\b",
    re.IGNORECASE,
)
MESSAGE_START = re.compile(
    r"(?i)\b(?:say(?:ing)?|that|tell(?:ing)?|ask(?:ing)?|know)\b(?! e?mail)|: "
)
REPORTED = re.compile(
    r"(?i)^(?:if|whether|to|about|for|wh\w+|how)\b|\b(?:he|she|they|him|her|them|his|their)\b"
)
PASSING_ON = re.compile(
    r"(?i)\b(?:the|those|these|some|two|three|few|\d) (?:new |free |available )?"
    r"(?:times?|date|details|options|slots|update|change)\W*$"
)
SEARCHES = ("list_events", "list_alarms", "search_mail")
LEAST_USAGE = 0.3
NAME_WORDS = 3
MAX_BODY = 400
MAX_SLOTS = 3


@dataclass
class Offer:
    """The values for one tool.

    Attributes:
        similar: The tool's example phrases that are most like the request. An optional parameter
            that few of them use is not offered.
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
        """Whether the value, if the request has one, may not be left out."""
        match parameter.role:
            case Role.TARGET:
                return self.tool.name not in SEARCHES or bool(self._names.known)
            case Role.PERSON:
                return parameter.name != "sender" or bool(self._known_people)
            case Role.PLACE if self._after(SURELY_PLACE):
                return True
            case Role.TITLE | Role.PLACE:
                is_all_left = times.moves(self.tool) and not self._times.moments
                return parameter.required or (is_all_left and self._usage(parameter) >= 0.5)
            case None if parameter.name == "scope":
                return self._is_for_series()
        return parameter.required or parameter.type is str

    def _is_for_series(self) -> bool:
        names_day = self._times.naming or (self._times.moments and not times.moves(self.tool))
        found = WHOLE_SERIES.search(self.evidence.words)
        return bool(found and (found["onward"] or not names_day))

    def _schema(self, parameter: Parameter) -> dict[str, Any] | None:
        if not self._is_needed(parameter) and self._usage(parameter) < LEAST_USAGE:
            return None
        if parameter.name == "scope":
            return (
                {"type": "string", "enum": ["following", "all"]} if self._is_for_series() else None
            )
        if parameter.type is not str:
            return parameter.schema()
        if parameter.role is Role.PROSE and not self._choices(parameter):
            return {"type": "string", "maxLength": MAX_BODY} if self._has_message() else None
        choices = self._choices(parameter)
        return {"type": "string", "enum": list(dict.fromkeys(choices))} if choices else None

    def _choices(self, parameter: Parameter) -> Sequence[str]:
        text = self.evidence.words
        match parameter.role:
            case Role.TIME:
                return self._free_slot() or self._times.moments or self._borrowed_times()
            case Role.LENGTH | Role.LEAD:
                return self._times.of(parameter.role)
            case Role.ADDRESS:
                pattern = people.ADDRESS if parameter.name == "email" else PHONE
                return pattern.findall(people.written_out(text))
            case Role.PERSON:
                return self._people()
            case Role.PLACE:
                return self._after(SURELY_PLACE) or self._after(BEFORE_PLACE)
            case Role.TARGET:
                return self._targets(parameter)
            case Role.PROSE:
                return self._results_to_pass_on() or self._dictated()
            case Role.TITLE:
                return self._titles(parameter)
        named = (calendar.name for calendar in calendars.every(self.ctx))
        return [name for name in named if f"{name} calendar".casefold() in text.casefold()]

    def _spans(self, longest: int = spans.MAX_WORDS) -> list[str]:
        return spans.candidates(self.evidence.words, self._times.spans, longest)

    def _titles(self, parameter: Parameter) -> list[str]:
        if parameter.name == "subject":
            return self._after(r"\b(?:subject|titled|about|re)(?: is| line)?:? ")
        if times.moves(self.tool):
            return self._after(r"\w (?:to|as|it|that|called):? ") or self._names.all[1:]
        if self.source and self.source.ref.startswith(Kind.MESSAGE) and not self._times.moments:
            return [re.sub(r"(?i)^(?:(?:re|fwd?):\s*)+", "", self.source.title)]
        introduced = re.findall(
            r"(?i)\b(?:as|called|named|titled) (?:an? )?(\w[\w ]*)$", self.evidence.words
        )
        return self._spans() or introduced or self._title_of_source()

    def _after(self, lead: str) -> list[str]:
        text = self.evidence.words
        return [
            span for span in self._spans() if re.search(f"{lead}['\"“]?{re.escape(span)}", text)
        ]

    @cached_property
    def _names(self) -> Names:
        kind = KINDS.get(self.tool.name, Kind.EVENT)
        text = self.evidence.words
        if self.tool.name == "reply_email":
            text = MESSAGE_START.split(text)[0]
            goes_on = self.evidence.latest and self.evidence.latest[0].ref.startswith(kind)
            if goes_on and not re.search(r"(?i)^\W*(?:\w+ ){1,4}?to\b", text):
                text = " ".join(people.named_in(self.ctx, " ".join(text.split()[:3]))) or "it"
        for name in self._known_people if self.tool.name == "search_mail" else ():
            text = text.replace(name, ",")
        return Names(self.ctx, kind, text, self._times.spans)

    @cached_property
    def _known_people(self) -> list[str]:
        text = people.written_out(self.evidence.words)
        return [*people.ADDRESS.findall(text), *people.named_in(self.ctx, text)]

    def _targets(self, parameter: Parameter) -> list[str]:
        if parameter.name == "draft":
            return []  # With nothing else given, the latest draft is meant.
        text, names = self._names.text, self._names
        if names.kind is Kind.MESSAGE and not names.known and self.tool.name not in SEARCHES:
            return people.named_in(self.ctx, text) or KIND.findall(text) or names.all
        if names.known or self.tool.name in SEARCHES:
            return names.known or [*names.all, *PICKED_KIND.findall(text)]
        return [*names.all, *KIND.findall(text)] or list(self._times.naming)

    def _people(self) -> list[str]:
        text, known = people.written_out(self.evidence.words), self._known_people
        if self.tool.name == "add_contact":
            bare = PHONE.sub(",", people.ADDRESS.sub(",", text))
            return spans.candidates(bare, (), NAME_WORDS)
        pronoun = people.PRONOUN.search(text.partition(known[0])[0] if known else text)
        if pronoun and not spans.content_words(text[: pronoun.start()]):
            return [pronoun[0]]
        if not known:
            return self._spans(NAME_WORDS)
        one = "|".join(map(re.escape, known))
        return re.findall(rf"(?:{one})(?:(?:,? and |, | & )(?:{one}))*", text) or known

    def _has_message(self) -> bool:
        rest = people.written_out(self.evidence.words)
        is_introduced = bool(
            MESSAGE_START.split(rest)[1:] and MESSAGE_START.split(rest)[-1].strip()
        )
        for name in self._people() if self._known_people else self._names.all[:1]:
            rest = rest.replace(name, " ")
        is_answer = self.tool.name == "reply_email" and re.search(
            r"(?i)\b(?:yes|no|ok|thanks)\b", rest
        )
        return bool(is_introduced or is_answer or spans.content_words(rest))

    def _dictated(self) -> list[str]:
        """A message in the user's own words. The model may reword only one short reported one."""
        _, *tails = MESSAGE_START.split(self.evidence.words, maxsplit=1)
        text = re.sub(r"(?i)^\W*(?:(?:him|her|them) )?(?:know )?(?:that )?", "", "".join(tails))
        is_long = bool(re.search(r"[.?!] \w", text))
        if (
            not text
            or (REPORTED.search(text) and not is_long)
            or people.named_in(self.ctx, text.split()[0])
        ):
            return []
        return [text[0].upper() + text[1:].rstrip('"”')]

    def _results_to_pass_on(self) -> list[str]:
        """For "mail her the details": the card's own words, which the model would only garble."""
        if not (self.source and PASSING_ON.search(self.evidence.words)):
            return []
        if self.source.ref:
            return [f"{self.source.title}: {self.source.detail}"]
        slots = takewhile(lambda item: not item.ref, self.evidence.items[:MAX_SLOTS])
        return ["I am free at these times:\n" + "\n".join(slot.title for slot in slots)]

    def _title_of_source(self) -> list[str]:
        is_named = self.source and self.source.ref and self.tool.name != "set_timer"
        is_relative = any(when.read_relative(moment) for moment in self._times.moments)
        return [self.source.title] if self.source and is_named and not is_relative else []

    def _free_slot(self) -> list[str]:
        """The start of the free time that was just found, for as long as the user asked."""
        if self.tool.name != "create_event" or not self.source or self.source.ref:
            return []
        setting = self.evidence.setting
        slot = times.reading(self.source.title, setting)
        if not slot or any(times.is_exact(times.reading(p, setting)) for p in self._times.moments):
            return []
        named = self.evidence.times_in("\n".join(self.evidence.requests[-2:]))
        length = next((read.length for read in reversed(named) if read.length), None)
        return [
            f"{slot.start:%Y-%m-%dT%H:%M}" + (f" for {phrasing.length(length)}" if length else "")
        ]

    def _borrowed_times(self) -> list[str]:
        """A new item with no time of its own may take one from the result that it builds on."""
        if self.source is None or self.tool.name not in ("create_event", "set_reminder"):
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
        whole = " ".join(dict.fromkeys(found[:2]))  # The day and the hour may stand apart.
        is_whole = times.is_exact(times.reading(whole, self.evidence.setting))
        return exact or ([whole] if is_whole else found)
