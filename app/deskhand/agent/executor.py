"""Running one call: check its values, guard it, run it, and get approval if it needs any."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from threading import Event

from deskhand.agent import events as e
from deskhand.agent.checks.evidence import Evidence, UnverifiedError
from deskhand.agent.checks.verdicts import Judge, Verdict
from deskhand.agent.context.situation import Situation
from deskhand.agent.conversation import Conversation
from deskhand.agent.retries import Retries
from deskhand.agent.steps import RepeatedError, Step
from deskhand_models.errors import StoppedError
from deskhand_models.messages import Call
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.external import ExternalTool
from deskhand_tools.core.result import Card, Item, Result
from deskhand_tools.core.stopping import CallStoppedError, stopped_by
from deskhand_tools.core.tool import Effect, Tool
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.errors import QuestionError, ToolError

WAITING = Card("Not done yet: it waits for the user's approval. Go on with the rest.")
Running = Generator[e.Event, e.Answer, Step]


class DeclinedError(ToolError):
    """The user said no."""


@dataclass
class Executor:
    """Lives for one turn.

    Attributes:
        rows: What the model was shown on no card: stored things, and servers' words.
        judge: None only to score a model with no checks.
    """

    toolbox: Toolbox
    conversation: Conversation
    situation: Situation
    rows: Sequence[Item]
    judge: Judge | None
    stop: Event
    steps: list[Step] = field(default_factory=list)
    _tried: list[Call] = field(default_factory=list)
    _retries: Retries = field(default_factory=Retries)

    def is_repeat(self, call: Call) -> bool:
        return call in self._tried

    def run(self, call: Call, batch: int, trusted: bool = False) -> Running:
        """A `trusted` call was checked before, and has since been completed by the user."""
        if self.stop.is_set():
            raise StoppedError
        earlier, verdict = len(self._tried), Verdict(call)
        self._tried.append(call)
        try:
            tool = self.toolbox.tool(call.name)
            blanks = {n: "" for n, p in tool.parameters.items() if p.required and p.type is str}
            verdict = Verdict(Call(call.name, tool.validate(blanks | dict(call.arguments))))
            if trusted:
                verdict = replace(verdict, used=frozenset(self.situation.wording.mentions))
            elif self.judge:
                verdict = self._checked(
                    tool, self._retries.as_retry(tool, verdict.call), self.judge
                )
            if verdict.error:
                raise verdict.error
            step = yield from self._perform(tool, verdict)
        except CallStoppedError as error:
            yield e.ToolFailed(verdict.call, str(error))
            raise StoppedError from None
        except ToolError as error:
            step = Step(verdict.call, error=error, suggested_tools=error.suggested_tools)
            is_doubt = verdict.error and isinstance(error, UnverifiedError)
            is_first_miss = self._only_reads(call) and all(
                it.call != step.call for it in self.steps
            )
            if step.suggested_tools or is_doubt or is_first_miss:
                del self._tried[earlier:]  # Worth another try, after the remedy or on reflection.
            yield e.ToolFailed(verdict.call, str(error))
        step = replace(step, tool=self.toolbox.find(call.name), batch=batch, used=verdict.used)
        self._retries.note(step)
        if step.changed:  # A look-up may now find something else.
            self._tried = [tried for tried in self._tried if not self._only_reads(tried)]
        self.steps.append(step)
        return step

    def _only_reads(self, call: Call) -> bool:
        """Whether it costs nothing to make again. A server that has hung may well hang again."""
        tool = self.toolbox.find(call.name)
        return bool(tool and tool.effect is Effect.READ and not isinstance(tool, ExternalTool))

    def _checked(self, tool: Tool, call: Call, judge: Judge) -> Verdict:
        if self._retries.is_remedy(tool, call):
            return Verdict(call)  # Our own code proposed it, and the user will be asked.
        with self.toolbox.workspace.reading(self.conversation.recent()) as ctx:
            verdict = judge.verdict(
                tool, call, Evidence(ctx, self.situation, self.rows, self.steps)
            )
        if not verdict.error:
            if tool.effect is not Effect.READ and verdict.call in self._tried[:-1]:
                raise RepeatedError
            self._tried += [verdict.call] * (tool.effect is not Effect.READ)
            self._retries.allow(tool, verdict.call)
        return verdict

    def _perform(self, tool: Tool, verdict: Verdict) -> Running:
        call, origin = verdict.call, Origin("assistant", self.conversation.requests()[-1])
        recent = self.conversation.recent()
        self._retries.start(tool, call)
        if verdict.holds:
            outcome = self._held(call, origin, verdict.holds)
        else:
            with stopped_by(self.stop):
                outcome = self.toolbox.call(call.name, call.arguments, origin, recent)
        if self.judge:
            self.judge.guard.count(tool)
        if isinstance(outcome, Result):
            return (yield from self._finished(call, outcome, verdict.notes))
        self._retries.propose(outcome)
        warnings = (*outcome.preview.warnings, *verdict.notes)
        pending = replace(outcome, preview=replace(outcome.preview, warnings=warnings))
        answer = yield e.ApprovalNeeded(call, pending, bool(verdict.holds))
        if isinstance(answer, e.Later):
            yield e.LeftPending(call, pending)
            items = pending.card.items if pending.card else ()
            return Step(call, replace(WAITING, items=items), waits=True)
        if not isinstance(answer, e.Approved) or answer.action_id != pending.id:
            return (yield from self._declined(call, pending))
        self._retries.start(tool, Call(call.name, {**call.arguments, **dict(answer.edits)}))
        if answer.edits:
            pending = self.toolbox.revise(pending.id, dict(answer.edits), origin)
        with stopped_by(self.stop):
            result = self.toolbox.approve(pending.id, origin)
        return (yield from self._finished(call, result, ()))

    def _held(self, call: Call, origin: Origin, reasons: Sequence[str]) -> Result | Pending:
        try:
            recent = self.conversation.recent()
            return self.toolbox.hold(call.name, call.arguments, origin, recent, reasons)
        except QuestionError as question:  # Its answer would run the call with no approval.
            raise UnverifiedError(f"That call is incomplete. {question}") from None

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
