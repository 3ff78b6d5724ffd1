"""The calls that a model may write: real tools, shown ids, and values that can have a source."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

from deskhand.agent.context import stories, vocabulary
from deskhand.agent.context.intents import Intents
from deskhand.agent.context.persons import written_out
from deskhand.agent.context.relations import Relation
from deskhand.agent.context.situation import Situation
from deskhand.agent.context.times import times_in, written
from deskhand.agent.context.wording import Mention
from deskhand.agent.steps import Step, writes_to_someone
from deskhand_models.messages import ToolSpec
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.tool import Effect, Parameter, Role, Tool, Verb
from deskhand_tools.text import matching, phrasing

MOST_IDS = 40
MAY_EDIT, EDITS = 0.25, 0.6  # How likely a new title or place is, to be allowed and to be due.


@dataclass(frozen=True)
class Grammar:
    """Lives for one step.

    Attributes:
        shown: The rows that the model has read.
        steps: The turn's calls so far.
        intents: What the classifier finds in the request. With None, every parameter stays.
        clause: The part of the request that the step is for, if it has several.
    """

    situation: Situation
    shown: Sequence[Item]
    steps: Sequence[Step]
    intents: Intents | None = None
    clause: int | None = None

    def spec(self, tool: Tool) -> ToolSpec:
        properties, required = {}, list(tool.schema["required"])
        for name, declared in tool.schema["properties"].items():
            parameter, schema = tool.parameters[name], dict(declared)
            if parameter.kind:
                is_any = not self.intents or tool.effect is not Effect.READ
                refs = (
                    it.ref for it in self.shown if it.ref and (is_any or it.kind == parameter.kind)
                )
                schema["ids"] = list(dict.fromkeys(refs))[:MOST_IDS]
            if self.intents:
                choices = self._choices(tool, parameter, schema)
                schema |= {} if choices is None else {"enum": choices}
                if not (parameter.required or self._has_source(tool, parameter)):
                    continue
                required += [name] * self._is_due(tool, parameter)
            properties[name] = schema
        parameters = {"type": "object", "properties": properties, "required": required}
        return ToolSpec(tool.name, tool.description, parameters)

    @property
    def _looked_up(self) -> bool:
        return any(step.only_reads and step.items for step in self.steps)

    @property
    def _draws_on_results(self) -> bool:
        situation = self.situation
        builds = situation.wording.points or situation.only_looked
        return self._looked_up or bool(situation.cards and builds)

    def _choices(
        self, tool: Tool, parameter: Parameter, schema: dict[str, Any]
    ) -> list[Any] | None:
        """The values that a parameter may take, or None for any."""
        wording, text = self.situation.wording, self.situation.mentioned
        if "enum" in schema:
            return [it for it in schema["enum"] if wording.asks_for(tool, parameter.name, it)]
        if parameter.role in (Role.TIME, Role.LENGTH, Role.LEAD):
            return self._times(tool, parameter)
        if text and self._reads_mentioned(tool, parameter):
            return [text.item.ref]
        if parameter.kind == Kind.MESSAGE and tool.verb is Verb.SEND:
            refs = [item.ref for item in self.shown if item.kind == Kind.MESSAGE][:MOST_IDS]
            return list(dict.fromkeys((*refs, *self.situation.people))) if refs else None
        is_nameless = not (wording.names() or wording.points or self.shown)
        if parameter.kind and tool.verb is Verb.DELETE and is_nameless:
            kinds = (
                it
                for it in matching.keywords(wording.untimed())
                if it != vocabulary.opener(wording.text)
            )
            return list(dict.fromkeys(("all", *kinds)))
        return None

    def _reads_mentioned(self, tool: Tool, parameter: Parameter) -> bool:
        """Whether the tool is offered to read the one message that has the request's words."""
        text = self.situation.mentioned
        is_reader = text and parameter.kind and tool.name == text.reader
        return bool(text and is_reader and (self.steps or text.is_sure))

    def _times(self, tool: Tool, parameter: Parameter) -> list[str] | None:
        """Where the request is the only source of a time, the value is one of its phrases."""
        wording, is_read = self.situation.wording, tool.effect is Effect.READ
        used = {it for step in self.steps if step.changed for it in step.used}
        fresh = [it for it in wording.mentions if it not in used] or wording.mentions
        parts = self.intents.parts if self.intents and parameter.role is not Role.LEAD else ()
        others = {part.clause for part in parts} - {self.clause}
        mentions = [it for it in fresh if self.clause is None or it.clause not in others]
        phrases = self._phrases(tool, parameter, mentions)
        if parameter.role is Role.TIME and is_read:
            if pointed := self._pointed(mentions):
                return pointed
            dating = [it.text for it in mentions if it.is_possessive and wording.means_several]
            phrases = dating or phrases
        is_new_event = (tool.verb, tool.kind) == (Verb.CREATE, Kind.EVENT)
        if is_new_event and (moments := self._in_message(parameter, mentions)):
            return moments
        is_relative = any(it.time.relative for it in mentions)
        is_worked_out = is_relative if is_read else wording.means_several
        if is_worked_out or self._looked_up:
            return None
        if not phrases or (parameter.role is Role.LENGTH and parameter.required):
            phrases += self._loose(tool, parameter)
        has_lender = "same" in wording.words and self.situation.relation is not Relation.REPEATS
        if self._draws_on_results and (has_lender or not phrases):
            return None
        return list(dict.fromkeys(phrases)) or [""]

    def _loose(self, tool: Tool, parameter: Parameter) -> list[str]:
        """Without a phrase: a bare figure, or for a new thing the time that was just looked at."""
        situation, figures = self.situation, self.situation.wording.loose_numbers
        if parameter.role is Role.LENGTH:
            return [f"{it} minutes" for it in figures if it.isdecimal()]
        if figures or tool.verb is not Verb.CREATE or not situation.only_looked:
            return figures
        asked = (it for wording in situation.recent_requests[:1] for it in wording.mentions)
        return [it.text for it in asked if it.time.clocks and parameter.role is Role.TIME]

    def _phrases(self, tool: Tool, parameter: Parameter, mentions: list[Mention]) -> list[str]:
        if parameter.role is Role.LEAD:
            return [it.text for it in mentions if it in self.situation.wording.leads]
        if parameter.role is Role.LENGTH:
            amounts = [phrasing.length(it.time.amount) for it in mentions if it.time.amount]
            return amounts or [it.text for it in mentions if parameter.required]
        found = stories.grouped(self.situation.wording, mentions)
        if (tool.verb, tool.kind) == (Verb.CREATE, Kind.EVENT):
            found = stories.with_ranges(self.situation.wording, found)
        if tool.verb is Verb.READ and len(found) == 2 and found[0].clauses == found[1].clauses:
            day, hours = found[0].time.days, found[1].time
            if day and day[0] == day[1] and not hours.days and not hours.relative:
                return [f"{day[0]} {hours.text}"]
        is_new = tool.verb in (Verb.CREATE, Verb.READ)
        parts = (
            it.text for story in found for it in story.mentions if not (is_new and story.time.text)
        )
        return [*filter(None, (story.time.text for story in found)), *parts]

    def _in_message(self, parameter: Parameter, mentions: list[Mention]) -> list[str]:
        """The times in the message just read, for a thing to which the request gives none."""
        read = self.steps[-1].items if self.steps and self.steps[-1].only_reads else ()
        if (
            parameter.role is not Role.TIME
            or len(read) != 1
            or any(it.time.parts for it in mentions)
        ):
            return []
        times = times_in(read[0].body, self.situation.wording.setting)
        best = [it for it in times if it.days and it.clocks] or [it for it in times if it.days]
        return [" ".join(time.text.split()) for time in best]

    def _pointed(self, mentions: list[Mention]) -> list[str]:
        """For a look-up, the periods that the request gives from the last day or from an event."""
        found = list(map(written, self.situation.pointed_days()))
        for mention in mentions:
            at, relative = self.situation.anchors.get(mention), mention.time.relative
            if relative and isinstance(at, datetime):
                edge, side = at - relative.offset, "after" if relative.from_end else "before"
                found.append(f"{edge:%Y-%m-%d} {side} {edge:%H:%M}")
        return found

    def _has_source(self, tool: Tool, parameter: Parameter) -> bool:
        situation, wording = self.situation, self.situation.wording
        if (likelihood := self._edits(tool, parameter)) is not None:
            return likelihood >= MAY_EDIT
        times = [mention.time for mention in wording.mentions]
        names = wording.names()
        pairs = list(pairwise(matching.words(wording.untimed().replace("@", " at "))))
        is_placed = any(word in ("at", "in") for word, _ in pairs)
        is_placed = is_placed or tool.verb is Verb.READ
        is_filter = tool.effect is Effect.READ and not (names or wording.points)
        is_shown = any(item.kind == parameter.kind for item in self.shown)
        is_extra = tool.verb is Verb.SEND and not (is_shown or parameter.name in wording.words)
        is_moved = wording.loose_numbers or self._looked_up or wording.words & {"same", "swap"}
        sources = {
            None: parameter.type is not bool or wording.asks_for(tool, parameter.name, True),
            Role.TIME: times or situation.that_day() or (tool.verb is Verb.UPDATE and is_moved),
            Role.LEAD: wording.leads,
            Role.LENGTH: any(time.amount for time in times),
            Role.NAME: any(word in names and after == parameter.name for word, after in pairs),
            Role.PLACE: (names and is_placed)
            or self._draws_on_results
            or (wording.points and self.shown),
            Role.TITLE: names or writes_to_someone(tool),
            Role.ADDRESS: wording.numbers
            or "@" in written_out(wording.text)
            or self._draws_on_results,
            Role.PERSON: not is_filter and wording.asks_for(tool, parameter.name, ""),
            Role.TARGET: not (is_extra or (is_filter and times)),
        }
        return bool(sources.get(parameter.role, True))

    def _edits(self, tool: Tool, parameter: Parameter) -> float | None:
        """For a stored thing's title or place, which a small model fills with any word at hand."""
        is_text = tool.verb is Verb.UPDATE and parameter.role in (Role.TITLE, Role.PLACE)
        if not (is_text and self.intents and parameter.role):
            return None
        return self.intents.edits(parameter.role)

    def _is_due(self, tool: Tool, parameter: Parameter) -> bool:
        """Whether the request plainly has a value for it, which must then not be left out."""
        wording = self.situation.wording
        if (likelihood := self._edits(tool, parameter)) is not None:
            return likelihood >= EDITS
        if parameter.role is Role.TIME and tool.effect is Effect.READ:
            return len(wording.clauses) == 1 and any(it.time.days for it in wording.mentions)
        if parameter.role is Role.TIME and tool.verb is Verb.CREATE:
            return True
        if self._reads_mentioned(tool, parameter):
            return True
        if parameter.role is Role.PERSON and parameter.name in tool.cues:
            return True
        if parameter.role is Role.PERSON and (tool.verb, tool.kind) == (Verb.SEND, Kind.DRAFT):
            return bool(self.situation.people) and not self.situation.focus(Kind.DRAFT).item
        if parameter.role is Role.PLACE and tool.verb is Verb.READ:
            return bool(wording.names())
        if parameter.role is Role.PERSON and tool.effect is Effect.READ and not tool.kind:
            return bool(self.situation.people) or wording.points
        if parameter.role is Role.PLACE and tool.verb is Verb.CREATE:
            return "same" in wording.words and bool(self.shown) and not self.situation.cards
        is_dated = any(it.time.days for it in wording.mentions)
        is_wide = any(wording.asks_for(tool, parameter.name, it) for it in ("following", "all"))
        return parameter.role is Role.SCOPE and is_wide and not is_dated
