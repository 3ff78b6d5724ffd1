"""Which tools a model may call at each step, where its profile lets the classifier narrow them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from deskhand.agent.context import vocabulary
from deskhand.agent.context.examples import CHAT, NO_TOOL
from deskhand.agent.context.intents import FAINT, SURE, Intents, Part, is_refusal
from deskhand.agent.context.situation import Situation
from deskhand.agent.context.wording import has
from deskhand.agent.steps import Rest, Step
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Effect, Role, Tool, Verb
from deskhand_tools.errors import NotFoundError
from deskhand_tools.text import matching


@dataclass(frozen=True)
class Choice:
    """The tools that may be called next. With none, and no leave to speak, the turn is over.

    `clause` is the part of the request that they are for, if it has several.
    """

    tools: tuple[Tool, ...] = ()
    must_call: bool = False
    may_speak: bool = False
    clause: int | None = None


@dataclass(frozen=True)
class Narrowing:
    """Parts are taken in their order, so that each call is made knowing the one before."""

    intents: Intents

    @property
    def situation(self) -> Situation:
        return self.intents.situation

    @property
    def offered(self) -> Mapping[str, Tool]:
        return self.intents.offered

    def wanted(self) -> list[Tool]:
        """Every tool that the user's own words may call for."""
        labels = (label for part in self.intents.parts for label in part.labels)
        return list(self._tools(name for label in labels for name in label.split()))

    def unsure(self) -> list[Tool]:
        """The tools that may be called only for want of any that fits well."""
        parts = self.intents.parts
        firm = {name for it in parts if it.labels[it.top] >= FAINT for name in it.ends}
        return list(self._tools(name for it in parts for name in it.ends if name not in firm))

    def first(self) -> Choice:
        part = self.intents.parts[0]
        tools = self._options(part, ())
        situation = self.situation
        has_matter = situation.named or situation.people or situation.wording.mentions
        is_faint = part.labels[part.top] < FAINT and not has_matter
        is_stray = is_faint and (NO_TOOL in part.labels or self._reader(()))
        if not (is_refusal(part.top) or is_stray):
            return Choice(tools, bool(tools), clause=part.clause)
        if CHAT not in part.labels and (reader := self._reader(())):
            return Choice(reader, must_call=True)
        reads = tuple(tool for tool in tools if tool.effect is Effect.READ)
        return Choice(reads, may_speak=bool(reads) or CHAT in part.labels)

    def after(self, steps: Sequence[Step], rest: Rest) -> Choice:
        if suggested := [name for step in steps for name in step.suggested_tools]:
            features = [self.offered[name].examples for name in suggested if name in self.offered]
            return Choice(tuple(it for it in self.offered.values() if it.examples in features))
        if failed := [it for it in steps if it.batch == steps[-1].batch and it.is_failure]:
            return self._after_failures(failed)
        done = [step for step in steps if not step.error]
        changes = [step for step in done if not step.only_reads]
        seeks_gap = any(it.time.is_length for it in self.situation.wording.mentions)
        if done and _found_busy(done[-1]) and not seeks_gap:
            return Choice()  # What was to be done if that time is free is not to be done.
        for part in self._open_parts(done):
            is_change = any(it.effect is not Effect.READ for it in self._tools(part.ends[:1]))
            if part.clause in rest.clauses or (is_change and not changes):
                tools = self._options(part, done)
                is_due = part.labels[part.top] >= SURE or bool(not changes and steps[-1].items)
                return Choice(tools, is_due and bool(tools), clause=part.clause)
        return self._after_changes(done, rest) if changes else self._after_look_ups(done, rest)

    def _open_parts(self, done: Sequence[Step]) -> list[Part]:
        """Each call finishes the first part that may end with it. A look-up ends no change."""
        parts = list(self.intents.parts)
        for step in done:
            for part in parts:
                is_question = all(it.effect is Effect.READ for it in self._tools(part.ends[:1]))
                if step.call.name in part.ends and (is_question or not step.only_reads):
                    parts.remove(part)
                    break
        return parts

    def _after_changes(self, done: Sequence[Step], rest: Rest) -> Choice:
        """A small model does not stop by itself, so a tool comes again only for another thing."""
        wording, changes = self.situation.wording, [it for it in done if not it.only_reads]
        listed = max((len(step.items) for step in done if step.only_reads), default=0)
        is_due = wording.means_several and len(changes) < listed and not wording.denies
        tools = self._tools(step.call.name for step in changes)
        is_due = is_due or any(
            wording.text[first.end : second.start].strip() == "and"
            for first, second in pairwise(wording.mentions)
            if {first, second} & set(rest.times) and tools[0].verb is Verb.CREATE
        )
        is_due = is_due or any(self.intents.left_to_list(tool, done) for tool in tools)
        return Choice(tuple(it for it in tools if is_due or rest.has_more_for(it)), is_due)

    def _after_failures(self, failed: Sequence[Step]) -> Choice:
        """Our own errors may name a tool. What one look-up cannot find may be in a message."""
        errors, text = [step.error for step in failed if step.error], self.situation.mentioned
        advice = " ".join(error.retry for error in errors).replace(".", " ").split()
        names = [name for name in self.offered if name in advice]
        if all(it.only_reads and isinstance(it.error, NotFoundError) for it in failed):
            is_unread = text and text.reader != failed[0].call.name
            return Choice(
                self._tools([text.reader] if text and is_unread else names), bool(is_unread)
            )
        return Choice(self._tools([*names, *(tool.name for tool in self.wanted())]))

    def _after_look_ups(self, done: Sequence[Step], rest: Rest) -> Choice:
        part, called = self.intents.parts[-1], {step.call.name for step in done}
        found = [item for step in done for item in step.items]
        is_answered = any(item.kind not in (Kind.MESSAGE, Kind.CONTACT) for item in found)
        if (reader := self._reader(done)) and not is_answered and (rest.has_words or not found):
            return Choice(reader, must_call=True)
        further = self._tools(name for name in part.ends if name not in called)
        makers = tuple(tool for tool in further if tool.verb is Verb.CREATE)
        verbs = set(map(vocabulary.opener, self.situation.wording.clauses[1:]))
        is_ordered = bool(makers and verbs & vocabulary.openers(makers[0].name) - matching.FILLER)
        if makers and found and (is_ordered or (rest.clauses and rest.has_words)):
            return Choice(makers, must_call=is_ordered)
        reads = tuple(tool for tool in further if tool.effect is Effect.READ)
        is_chain = bool(found) and " " in part.top
        if reads and (is_chain or not found):
            return Choice(reads, must_call=is_chain)
        shown = {item.ref for item in found}
        if not done[1:] and any(it.ref not in shown for it in rest.things):
            return Choice(self._tools(called), must_call=True)
        is_told = any(step.card and step.card.is_answer for step in done)
        return Choice(may_speak=rest.has_words and bool(found) and not is_told)

    def _options(self, part: Part, done: Sequence[Step]) -> tuple[Tool, ...]:
        """The part's tools that can be called now, or the look-up that must come before them."""
        others = {it.top for it in self.intents.parts} - {part.top}
        tools = self._tools(it for it in self._openings(part, done) if it not in others)
        tools = tools or self._tools(self._openings(part, done))
        lacks = tools and (self._lacks_time(tools[0], part.clause) or self._passes_on(tools[0]))
        if lacks and (reader := self._reader(done)):
            return reader
        return (self._lists_for(tools[0]) if tools and not done else ()) or tools

    def _reader(self, done: Sequence[Step]) -> tuple[Tool, ...]:
        """The tool that reads the message which the request is surely about, if it is unread."""
        text = self.situation.mentioned
        is_due = text and text.is_sure and all(it.call.name != text.reader for it in done)
        return self._tools([text.reader] if text and is_due else [])

    def _lists_for(self, tool: Tool) -> tuple[Tool, ...]:
        """An update takes one thing, so all those of a period must be listed first."""
        situation, wording = self.situation, self.situation.wording
        is_period = wording.means_several and len(wording.mentions) > 1
        if tool.verb is not Verb.UPDATE or not is_period or situation.named or situation.cards:
            return ()
        return tuple(
            it for it in self.offered.values() if (it.verb, it.kind) == (Verb.READ, tool.kind)
        )

    def _passes_on(self, tool: Tool) -> bool:
        """Whether it would write to one person about what another has sent."""
        people, text = self.situation.people, self.situation.mentioned
        is_from_one = text and any(has(text.item.detail, name) for name in people)
        return bool(is_from_one and people[1:]) and tool.kind == Kind.DRAFT

    def _lacks_time(self, tool: Tool, clause: int | None) -> bool:
        """Whether it would make something whose time the request leaves to another source."""
        situation, wording = self.situation, self.situation.wording
        mentions = wording.mentions if clause is None else wording.mentions_in(clause)
        loose = [it.time.relative and it not in situation.anchors for it in mentions]
        if tool.verb is not Verb.CREATE or not tool.takes(Role.TIME):
            return False
        if situation.lacks_day:
            return True
        if tool.kind == Kind.EVENT:
            return bool(wording.things()) and all(loose)
        return any(loose) and not any(it.kind == Kind.EVENT for it in situation.named)

    def _openings(self, part: Part, done: Sequence[Step]) -> list[str]:
        """The first tool of each chain, or its second where what is shown makes that possible."""
        situation, wording = self.situation, self.situation.wording
        called, names = {step.call.name for step in done}, list[str]()
        for first, *rest in map(str.split, part.labels):
            look = self.offered.get(first)
            has_rows = look and look.kind == Kind.EVENT and situation.named
            is_shown = first in called or (has_rows and not wording.means_several)
            names += rest if rest and is_shown else [first] * (first not in called or not rest)
        first, *waiting = part.top.split()
        is_next = names[:1] == [first]
        looked = {step.call.name for step in done if step.only_reads}
        return [it for it in names if not ((is_next and it in waiting) or it in looked)] or names

    def _tools(self, names: Iterable[str]) -> tuple[Tool, ...]:
        return tuple(self.offered[name] for name in dict.fromkeys(names) if name in self.offered)


def _found_busy(step: Step) -> bool:
    """Whether a search for free time gave only what stands in the way."""
    is_search = step.tool and step.only_reads and step.tool.takes(Role.LENGTH)
    return bool(is_search and step.items) and all(it.ref or it.untrusted for it in step.items)
