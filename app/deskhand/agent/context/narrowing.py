"""Which tools a model may call at each step, where its profile lets the classifier narrow them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from deskhand.agent.context import vocabulary
from deskhand.agent.context.examples import CHAT, NO_TOOL
from deskhand.agent.context.intents import SURE, Intents
from deskhand.agent.context.situation import Situation
from deskhand.agent.steps import Rest, Step
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Effect, Role, Tool, Verb
from deskhand_tools.errors import NotFoundError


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
    """Clauses are taken in their order, so that each call is made knowing the one before."""

    intents: Intents

    @property
    def situation(self) -> Situation:
        return self.intents.situation

    @property
    def offered(self) -> Mapping[str, Tool]:
        return self.intents.offered

    def wanted(self) -> list[Tool]:
        """Every tool that the user's own words may call for."""
        groups = (self.intents.labels, *self.intents.by_clause.values())
        names = (name for labels in groups for label in labels for name in label.split())
        return list(self._tools([*names, self.intents.waiting]))

    def first(self) -> Choice:
        intents = self.intents
        own, *later = intents.by_clause.values() or [{}]
        deferred = {next(iter(labels)).split()[-1] for labels in later}
        whole = [it for it in intents.labels if it.split()[-1] not in deferred][
            : 1 if own else None
        ]
        is_misread = own and self.situation.wording.denies  # The whole has the denied verb too.
        labels = list(dict.fromkeys([*([] if is_misread else whole), *own]))
        clause = next(iter(intents.by_clause)) if later else None
        if self._asks_for_another(labels[0]):
            return Choice((self.offered[self.situation.maker],), must_call=True)
        tools = self._options([*labels, intents.waiting], clause, ())
        may_refuse = next(iter(intents.labels)) in (NO_TOOL, CHAT) and not own
        if (
            may_refuse
            and CHAT not in labels
            and (text := self.situation.mentioned)
            and text.is_sure
        ):
            return Choice(self._tools([text.reader]), must_call=True)
        may_speak = may_refuse and bool(tools or CHAT in labels)
        return Choice(tools, bool(tools) and not may_refuse, may_speak, clause)

    def _asks_for_another(self, label: str) -> bool:
        """Whether it wants a new thing and says only "the same", as the last one made."""
        situation, tool = self.situation, self.offered.get(label.split()[-1])
        is_bare = situation.wording.words & {"same", "another"} and not situation.wording.names()
        return bool(
            is_bare and tool and tool.verb is Verb.CREATE and situation.maker in self.offered
        )

    def after(self, steps: Sequence[Step], rest: Rest) -> Choice:
        if suggested := [name for step in steps for name in step.suggested_tools]:
            features = [self.offered[name].examples for name in suggested if name in self.offered]
            return Choice(tuple(it for it in self.offered.values() if it.examples in features))
        if failed := [it for it in steps if it.batch == steps[-1].batch and it.is_failure]:
            return self._after_failures(failed)
        done = [step for step in steps if not step.error]
        called = {step.call.name for step in done}
        for clause, labels in self.intents.by_clause.items():
            ends = self._tools(label.split()[-1] for label in labels)
            is_new = not any(tool.name in called for tool in ends)
            is_change = ends and ends[0].effect is not Effect.READ
            is_waiting = is_change and not any(not step.only_reads for step in done)
            if (clause in rest.clauses or is_waiting) and (is_new or rest.has_things):
                tools = self._options(list(labels), clause, done) if is_new else ends[:1]
                is_due = is_new and (
                    max(labels.values()) >= SURE or bool(is_waiting and steps[-1].items)
                )
                return Choice(
                    tools, is_due, clause=clause if len(self.intents.by_clause) > 1 else None
                )
        if changes := [step.call.name for step in done if not step.only_reads]:
            listed = max((len(step.items) for step in done if step.only_reads), default=0)
            is_due = self.situation.wording.means_several and len(changes) < listed
            is_due = is_due and not self.situation.wording.denies
            return Choice(self._tools(changes if rest.has_things else ()), must_call=is_due)
        return self._after_look_ups(done, rest)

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
        called = {step.call.name for step in done}
        has_found = any(step.items for step in done)
        top, *others = (label.split()[-1] for label in self.intents.labels)
        if any(tool.effect is not Effect.READ for tool in self._tools([top])):
            return Choice(self._tools([top]), must_call=has_found)
        text = self.situation.mentioned
        is_found = any(it.kind != Kind.MESSAGE for step in done for it in step.items)
        if (
            text
            and text.reader not in called
            and not is_found
            and text.is_sure
            and (rest.has_words or not has_found)
        ):
            return Choice(self._tools([text.reader]), must_call=True)
        further = self._tools(name for name in (top, *others) if name not in called)
        makers = tuple(tool for tool in further if tool.verb is Verb.CREATE)
        if makers and has_found and rest.clauses and rest.has_words:
            verbs = {vocabulary.opener(self.situation.wording.clauses[it]) for it in rest.clauses}
            return Choice(makers, must_call=bool(verbs & vocabulary.openers(makers[0].name)))
        reads = tuple(tool for tool in further if tool.effect is Effect.READ)
        is_chain = has_found and " " in next(iter(self.intents.labels))
        if reads and (is_chain or not has_found):
            return Choice(reads, must_call=is_chain)
        shown = {item.ref for step in done for item in step.items}
        if (
            len(done) == 1
            and rest.has_things
            and any(it.ref not in shown for it in self.situation.named)
        ):
            return Choice(self._tools(called), must_call=True)
        return Choice(may_speak=rest.has_words and has_found)

    def _options(
        self, labels: list[str], clause: int | None, done: Sequence[Step]
    ) -> tuple[Tool, ...]:
        """The labels' tools that can be called now. One that can have no values gives way."""
        tools = self._tools(self._openings(list(filter(None, labels)), done))
        text, called = self.situation.mentioned, {step.call.name for step in done}
        if (
            text
            and text.is_sure
            and text.reader not in called
            and tools
            and self._lacks_time(tools[0], clause)
        ):
            return self._tools([text.reader])
        if tools and not done and (lists := self._lists_for(tools[0])):
            return lists
        return tuple(tool for tool in tools if self._is_possible(tool, done)) or tools

    def _lists_for(self, tool: Tool) -> tuple[Tool, ...]:
        """An update takes one thing, so all those of a period must be listed first."""
        situation, wording = self.situation, self.situation.wording
        is_period = wording.means_several and len(wording.mentions) > 1
        if tool.verb is not Verb.UPDATE or not is_period or situation.named or situation.cards:
            return ()
        return tuple(
            it for it in self.offered.values() if (it.verb, it.kind) == (Verb.READ, tool.kind)
        )

    def _lacks_time(self, tool: Tool, clause: int | None) -> bool:
        """Whether it would make something whose time the request leaves to another source."""
        situation, wording = self.situation, self.situation.wording
        mentions = wording.mentions if clause is None else wording.mentions_in(clause)
        if tool.verb is not Verb.CREATE or not tool.takes(Role.TIME):
            return False
        if tool.kind == Kind.EVENT:
            return bool(wording.things()) and all(
                it.time.relative and it not in situation.anchors for it in mentions
            )
        return wording.points and any(
            it.time.relative and it not in situation.anchors for it in mentions
        )

    def _is_possible(self, tool: Tool, done: Sequence[Step]) -> bool:
        situation, wording = self.situation, self.situation.wording
        if tool.verb is Verb.SEND and tool.kind == Kind.MESSAGE:
            is_likeliest = tool.name == next(iter(self.intents.labels))
            return is_likeliest or bool(
                situation.focus(tool.kind).item
                or (situation.mentioned and situation.mentioned.is_sure)
                or done
            )
        times = [mention.time for mention in wording.mentions]
        if tool.verb is Verb.CREATE and tool.takes(Role.TIME) and times:
            return any(time.parts or time.relative or not time.amount for time in times)
        if situation.cards or done or tool.name == self.intents.waiting:
            return True
        if tool.takes(Role.ADDRESS):
            return bool(wording.numbers) or "@" in wording.text
        if tool.verb in (Verb.UPDATE, Verb.DELETE) and tool.kind == Kind.EVENT:
            return bool(situation.named) or not wording.things()
        return True

    def _openings(self, labels: list[str], done: Sequence[Step]) -> list[str]:
        """The first tool of each chain, or its second where what is shown makes that possible."""
        situation, called = self.situation, {step.call.name for step in done}
        item = situation.focus().item
        names, waits = [], set()
        for place, (first, *rest) in enumerate(map(str.split, labels)):
            look, then = self.offered.get(first), self.offered.get(rest[0]) if rest else None
            if not (look and then):
                names.append(first)
                continue
            is_shown = first in called or (item and item.kind == look.kind and item.body)
            has_rows = situation.named and look.kind == Kind.EVENT
            if is_shown or (has_rows and not situation.wording.means_several):
                names.append(then.name)
                continue
            names.append(first)
            is_dated = any(mention.time.days for mention in situation.wording.mentions)
            is_untimed = then.takes(Role.TIME) and not (is_dated or situation.cards)
            if place == 0 or (is_untimed and look.kind == Kind.MESSAGE):
                waits.add(then.name)
        return [name for name in names if name not in waits]

    def _tools(self, names: Iterable[str]) -> tuple[Tool, ...]:
        tools = (self.offered[name] for name in names if name in self.offered)
        found = {it.name: it for tool in tools for it in self._by_state(tool)}.values()
        return tuple(it for it in found if not any(self._outdoes(other, it) for other in found))

    def _outdoes(self, tool: Tool, twin: Tool) -> bool:
        """Whether the words are those of one tool, and not of its like for another kind."""
        if not (tool.kind and twin.kind) or tool.kind == twin.kind or tool.verb is not twin.verb:
            return False
        words = self.situation.wording.words
        cued = [
            bool(words & vocabulary.against(a.name, b.name))
            for a, b in ((tool, twin), (twin, tool))
        ]
        return cued == [True, False] and tool.verb in (Verb.UPDATE, Verb.DELETE)

    def _by_state(self, tool: Tool) -> list[Tool]:
        """Wording alone cannot tell "move it" for an event from the same for an alarm."""
        situation, item = self.situation, self.situation.focus().item
        kinds = {it.kind for it in situation.named}
        if item and (situation.wording.points or not situation.wording.things()):
            kinds.add(item.kind)
        if not tool.kind or tool.verb in (Verb.CREATE, Verb.SEND) or tool.kind in kinds:
            return [tool]
        twins = [
            other
            for other in self.offered.values()
            if other.kind in kinds and (other.verb, other.effect) == (tool.verb, tool.effect)
        ]
        if not twins or tool.kind == Kind.MESSAGE:
            return [tool]
        if situation.wording.words & vocabulary.against(tool.name, twins[0].name):
            return [tool]
        return [*twins, tool] if tool.verb is Verb.READ and situation.named else twins
