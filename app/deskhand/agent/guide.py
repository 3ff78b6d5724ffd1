"""What the model is asked at each step of a turn, by the profile that it has."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from deskhand.agent import prompt
from deskhand.agent.context import notes
from deskhand.agent.context.examples import NO_TOOL, Phrase
from deskhand.agent.context.grammar import external
from deskhand.agent.context.grammar.sources import Sources
from deskhand.agent.context.grammar.specs import spec
from deskhand.agent.context.narrowing import Choice, Narrowing
from deskhand.agent.context.offers import Offer
from deskhand.agent.context.situation import Situation
from deskhand.agent.context.wording import has, is_within
from deskhand.agent.conversation import Conversation
from deskhand.agent.steps import Rest, Step, writes_to_someone
from deskhand_models.catalog import Profile
from deskhand_models.engine import Engine
from deskhand_models.errors import ContextFullError
from deskhand_models.messages import Constraint, Message, Prefix, Request
from deskhand_tools.core.external import ExternalTool
from deskhand_tools.core.result import Item
from deskhand_tools.core.tool import Effect, Tool, Verb
from deskhand_tools.core.workspace import Context

if TYPE_CHECKING:
    from deskhand.agent.context.classifier import WordIndex

SHORT_RESULT = 300
MOST_CALLS = 6


@dataclass
class Guide:
    """Lives for one turn.

    Attributes:
        profile: None to score a model with no help at all.
        narrowing: None leaves every tool open.
        offer: The user's own tools that fit the request.
        rows: The stored things that the notes show.
    """

    engine: Engine
    conversation: Conversation
    situation: Situation
    tools: Sequence[Tool]
    prefix: Prefix
    profile: Profile | None
    narrowing: Narrowing | None
    offer: Offer = field(default_factory=Offer)
    rows: list[Item] = field(default_factory=list)
    _notes: str = ""

    def write_notes(self, ctx: Context, index: "WordIndex | None") -> None:
        """Each token costs time, so a narrowed model is told only what its tools can use."""
        situation, choice = self.situation, self.choice([], None)
        lines = notes.clock(ctx) if choice.may_speak else []
        if self.profile:
            self.rows = self._rows(choice)
            lines += [*notes.times(situation, not self.narrowing), *notes.stored(self.rows)]
        # A model server is sent their schemas instead.
        described = self.offer.tools if self.profile and self.profile.tight_grammar else ()
        lines += notes.external(described)
        # Every example is for a declared tool, and would tip the choice.
        is_contested = self.offer.is_clear or (self.offer.tools and self.narrowing)
        if self.profile and index and not is_contested:
            chosen = self._examples(index, choice)[: self.profile.examples]
            lines += notes.examples(
                chosen,
                {tool.name: tool for tool in self.tools},
                "" if self.part(choice) else situation.wording.text,
            )
        elif described:
            lines += notes.again(situation.wording.text)
        self._notes = "\n".join(filter(None, (*lines, self.part(choice))))

    def _examples(self, index: "WordIndex", choice: Choice) -> list[Phrase]:
        """The nearest phrases. A narrowed model gets one for each thing that it may do.

        If that is one thing it gets none, as there is nothing to choose.
        """
        wording, offered = self.situation.wording, {tool.name for tool in self.tools}
        usable = {NO_TOOL, *offered}
        labels = [*(() if choice.must_call else (NO_TOOL,)), *(it.name for it in choice.tools)]
        if not labels[1:]:
            return []
        nearest = [it for it in index.nearest(wording.text) if set(it.label.split()) <= usable]
        if self.narrowing is None:
            return nearest
        found = (next((it for it in nearest if it.label == label), None) for label in labels)
        return list(filter(None, found))

    def choice(self, steps: Sequence[Step], rest: Rest | None) -> Choice:
        if not self.offer.tools:
            return self._declared_choice(steps, rest)
        own = [step for step in steps if not isinstance(step.tool, ExternalTool)]
        if self.narrowing:
            return self.offer.narrowed(self._declared_choice(own, rest if own else None), steps)
        if len(own) == len(steps) and not self._declared_choice(steps, rest).tools:
            return Choice()
        return Choice((*self.tools, *self.offer.tools), may_speak=True)

    def _declared_choice(self, steps: Sequence[Step], rest: Rest | None) -> Choice:
        """A request whose changes cover all of it needs no closing remark."""
        if self.narrowing and rest is not None:
            return self.narrowing.after(steps, rest)
        if self.narrowing:
            return self.narrowing.first()
        last = [step for step in steps if step.batch == steps[-1].batch]
        is_open = any(step.error for step in last)
        is_open = is_open or any(step.suggested_tools or step.only_reads for step in steps)
        if self.profile and last and not (is_open or rest):
            return Choice()
        return Choice(tuple(self.tools), may_speak=True)

    def request(self, choice: Choice, steps: Sequence[Step]) -> Request:
        """Forgets the oldest turns until the prompt fits, then shortens this turn's results."""
        turns, constraint = self.conversation.memory.turns, self._constraint(choice, steps)
        while not self.engine.fits(request := self._request(turns, constraint)):
            if len(turns) > 1:
                # Half at once: every cut costs the engine its snapshots of the conversation.
                del turns[: len(turns) // 2]
            elif not _shorten_one_result(turns[0]):
                raise ContextFullError("That is more than the model can read. Try it in parts.")
        return request

    def part(self, choice: Choice) -> str:
        """Tells a narrowed model which of the request's parts comes next."""
        if choice.clause is None:
            return ""
        return notes.part(self.situation.wording.clauses[choice.clause])

    def _rows(self, choice: Choice) -> list[Item]:
        """A narrowed model sees a row only if it may change it, or take a detail from it."""
        situation, wording = self.situation, self.situation.wording
        tools = self.narrowing.wanted() if self.narrowing else choice.tools
        kinds = {it.kind for it in tools if it.verb in (Verb.UPDATE, Verb.DELETE)} - {""}
        writes = any(map(writes_to_someone, tools))
        borrows = writes or "same" in wording.words
        things = wording.things(situation.people) if borrows else []
        rows = [
            it
            for it in situation.named
            if it.kind in kinds
            or any(has(it.title, word) for word in things)
            or (borrows and is_within(it.title, wording.text))
        ]
        focused = situation.focus().item
        if focused and focused.kind in kinds and all(it.ref != focused.ref for it in rows):
            rows += [focused] if wording.points or not rows else []
        return rows

    def _constraint(self, choice: Choice, steps: Sequence[Step]) -> Constraint | None:
        if self.profile is None:
            return None
        if not self.profile.tight_grammar:
            more = tuple(map(prompt.spec, self.offer.tools))
            return Constraint((*self.prefix.tools, *more) if more else None)
        shown = [*self.conversation.items(), *self.rows]
        intents = self.narrowing.intents if self.narrowing else None
        sources = Sources(self.situation, shown, steps, intents, choice.clause)
        specs = tuple(
            external.spec(tool) if isinstance(tool, ExternalTool) else spec(sources, tool)
            for tool in choice.tools
        )
        changes = any(tool.effect is not Effect.READ for tool in choice.tools)
        is_single = self.narrowing and not (changes and self.situation.wording.means_several)
        may_speak = choice.may_speak and not choice.must_call
        return Constraint(specs, not choice.must_call, may_speak, 1 if is_single else MOST_CALLS)

    def _request(self, turns: list[list[Message]], constraint: Constraint | None) -> Request:
        asked, *later = turns[-1]
        noted = replace(asked, text=f"{asked.text}\n\n{self._notes}".rstrip())
        messages = (*(message for turn in turns[:-1] for message in turn), noted, *later)
        return Request(self.prefix, messages, constraint, self.prefix.thinking)


def _shorten_one_result(turn: list[Message]) -> bool:
    for index, message in enumerate(turn):
        if message.role != "user" and (message.reasoning or len(message.text) > SHORT_RESULT):
            turn[index] = replace(message, text=message.text[:SHORT_RESULT], reasoning="")
            return True
    return False
