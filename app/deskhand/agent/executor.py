"""Running one call: check its values, guard it, run it, and get approval if it needs any."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from threading import Event

from deskhand.agent import events as e
from deskhand.agent.checks.evidence import Evidence
from deskhand.agent.checks.grounding import ground
from deskhand.agent.checks.guard import Guard, leaks
from deskhand.agent.conversation import Conversation, Part
from deskhand.agent.guide import Step
from deskhand_models.errors import StoppedError
from deskhand_models.messages import Call
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.result import Card, Kind, Result
from deskhand_tools.core.tool import Effect, Role, Tool, Verb
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.errors import QuestionError, ToolError
from deskhand_tools.when import ParseContext

WAITING = Card("Not done yet: it waits for the user's approval. Go on with the rest.")
MAX_REMOVALS = 3  # More in one call need approval, so more in several must not slip past.
Running = Generator[e.Event, e.Answer, Step]


class DeclinedError(ToolError):
    """The user said no."""


class RepeatedError(ToolError):
    """The same change again, in other words."""


@dataclass
class Executor:
    """Lives for one turn.

    Attributes:
        wanted: Lists the calls that a part needs, from the user's words alone.
        checks_values: Off only to score a model with no help.
    """

    toolbox: Toolbox
    conversation: Conversation
    setting: ParseContext
    stop: Event
    wanted: Callable[[Part], list[str]]
    checks_values: bool = True
    _removals: int = 0
    _tried: list[Call] = field(default_factory=list)
    _invited: set[str] = field(default_factory=set)
    _draft: str = ""
    _message: Call | None = None
    _addressed: set[str] = field(default_factory=set)

    def begin(self, part: Part) -> None:
        self._part = part
        self._guard = Guard(lambda: list(filter(None, map(self.toolbox.find, self.wanted(part)))))

    def is_repeat(self, call: Call) -> bool:
        return call in self._tried

    def run(self, call: Call, trusted: bool = False) -> Running:
        """A `trusted` call was checked before, and has since been completed by the user."""
        if self.stop.is_set():
            raise StoppedError
        earlier = len(self._tried)
        self._tried.append(call)
        try:
            tool = self.toolbox.tool(call.name)
            blanks = {n: "" for n, p in tool.parameters.items() if p.required and p.type is str}
            call = Call(call.name, tool.validate(blanks | dict(call.arguments)))
            notes: tuple[str, ...] = ()
            if self.checks_values and not trusted:
                call = self._as_retry(tool, call)
                call, notes, question = self._checked(tool, call)
                if question:
                    raise question
            step = yield from self._perform(tool, call, notes)
        except ToolError as error:
            step = Step(call, error=error, suggested_tools=error.suggested_tools)
            if step.suggested_tools:
                del self._tried[earlier:]  # Worth another try once the remedy has run.
            yield e.ToolFailed(call, str(error))
        self._invited.update(step.suggested_tools)
        step = replace(step, tool=self.toolbox.find(call.name))
        if step.tool and step.changed:
            if step.tool.verb is Verb.SEND and not step.suggested_tools:
                self._invited.discard(call.name)  # It has gone; any further mail is a new one.
            self._removals += step.tool.removes_at_once
            # A look-up may now find something else.
            self._tried = [tried for tried in self._tried if not self._only_reads(tried)]
        return step

    def _is_remedy(self, tool: Tool, call: Call) -> bool:
        """An invitation to send again is none to write to someone else."""
        is_invited = tool.name in self._invited and tool.effect is Effect.ACCOUNT
        return is_invited and _people(tool, call) <= self._addressed

    def _as_retry(self, tool: Tool, call: Call) -> Call:
        """What failed is still in the outbox, so writing it anew would send two."""
        if self._message and tool.name == self._message.name and tool.name in self._invited:
            if _people(tool, call) <= {"", *self._addressed}:
                self._addressed |= _people(tool, self._message)
                return self._message
            return call
        drafts = {it.name: self._draft for it in tool.parameters.values() if it.kind == Kind.DRAFT}
        is_retry = drafts and self._draft and self._is_remedy(tool, call)
        return Call(tool.name, drafts) if is_retry else call

    def _only_reads(self, call: Call) -> bool:
        tool = self.toolbox.find(call.name)
        return tool is not None and tool.effect is Effect.READ

    def _checked(
        self, tool: Tool, call: Call
    ) -> tuple[Call, tuple[str, ...], QuestionError | None]:
        if self._is_remedy(tool, call):
            return call, (), None  # Our own code proposed it, and the user will be asked.
        if tool.removes_at_once and self._removals >= MAX_REMOVALS:
            raise ToolError("Three things have been deleted at once. Ask again to delete more.")
        evidence = Evidence.of(self.conversation, self._part, self.setting)
        with self.toolbox.workspace.reading(self.conversation.recent()) as ctx:
            values, question = ground(ctx, tool, dict(call.arguments), evidence)
            leaking = leaks(ctx, tool, values, evidence.request)
        grounded = Call(call.name, values)
        if tool.effect is not Effect.READ and not question:
            if grounded in self._tried[:-1]:
                raise RepeatedError("That call has been made already. Do not repeat it.")
            self._tried.append(grounded)
        notes = self._guard.check(tool, values, evidence, leaking)
        self._addressed |= _people(tool, grounded)
        return grounded, notes, question

    def _perform(self, tool: Tool, call: Call, notes: tuple[str, ...]) -> Running:
        origin = Origin("assistant", self.conversation.requests()[-1])
        sends_text = tool.verb is Verb.SEND and not tool.kind  # No draft stands for it.
        self._message = call if sends_text else self._message
        outcome = self.toolbox.call(call.name, call.arguments, origin, self.conversation.recent())
        self._guard.count(tool)
        if isinstance(outcome, Result):
            return (yield from self._finished(call, outcome, notes))
        for item in outcome.card.items if outcome.card else ():
            self._draft = item.ref if item.kind == Kind.DRAFT else self._draft
        warnings = (*outcome.preview.warnings, *notes)
        pending = replace(outcome, preview=replace(outcome.preview, warnings=warnings))
        answer = yield e.ApprovalNeeded(call, pending)
        if isinstance(answer, e.Later):
            yield e.LeftPending(call, pending)
            return Step(call, replace(WAITING, items=pending.card.items if pending.card else ()))
        if not isinstance(answer, e.Approved) or answer.action_id != pending.id:
            return (yield from self._declined(call, pending))
        if sends_text:
            self._message = Call(call.name, {**call.arguments, **dict(answer.edits)})
        if answer.edits:
            pending = self.toolbox.revise(pending.id, dict(answer.edits), origin)
        return (yield from self._finished(call, self.toolbox.approve(pending.id, origin), ()))

    def _finished(self, call: Call, result: Result, notes: tuple[str, ...]) -> Running:
        card = replace(result.card, notes=(*result.card.notes, *notes))
        yield e.ToolFinished(call, card, result.change_id)
        return Step(
            call, card, suggested_tools=card.suggested_tools, changed=result.change_id is not None
        )

    def _declined(self, call: Call, pending: Pending) -> Running:
        if any(waiting.id == pending.id for waiting in self.toolbox.pending()):
            self.toolbox.reject(pending.id)
        yield e.Declined(call, pending)
        return Step(call, error=DeclinedError("The user declined. It was not done."))


def _people(tool: Tool, call: Call) -> set[str]:
    return set(tool.values(call.arguments, Role.PERSON))
