"""Recovering from a failed send: the remedies that errors invite, and sending once more."""

from dataclasses import dataclass, field

from deskhand.agent.steps import Step
from deskhand_models.messages import Call
from deskhand_tools.core.approval import Pending
from deskhand_tools.core.result import Kind
from deskhand_tools.core.tool import Effect, Role, Tool, Verb


@dataclass
class Retries:
    """Lives for one turn."""

    _invited: set[str] = field(default_factory=set)
    _addressed: set[str] = field(default_factory=set)
    _draft: str = ""
    _message: Call | None = None

    def allow(self, tool: Tool, call: Call) -> None:
        """Note whom a call that passed the checks is addressed to."""
        self._addressed |= _people(tool, call)

    def start(self, tool: Tool, call: Call) -> None:
        if tool.verb is Verb.SEND and not tool.kind:  # No draft stands for it.
            self._message = call

    def propose(self, pending: Pending) -> None:
        for item in pending.card.items if pending.card else ():
            self._draft = item.ref if item.kind == Kind.DRAFT else self._draft

    def note(self, step: Step) -> None:
        self._invited.update(step.suggested_tools)
        if step.changed and step.tool and step.tool.verb is Verb.SEND and not step.suggested_tools:
            self._invited.discard(step.call.name)  # It has gone; any further mail is a new one.

    def is_remedy(self, tool: Tool, call: Call) -> bool:
        """An invitation to send again is none to write to someone else."""
        is_invited = tool.name in self._invited and tool.effect is Effect.ACCOUNT
        return is_invited and _people(tool, call) <= self._addressed

    def as_retry(self, tool: Tool, call: Call) -> Call:
        """What failed is still in the outbox, so writing it anew would send two."""
        if self._message and tool.name == self._message.name and tool.name in self._invited:
            if _people(tool, call) <= {"", *self._addressed}:
                self._addressed |= _people(tool, self._message)
                return self._message
            return call
        drafts = {it.name: self._draft for it in tool.parameters.values() if it.kind == Kind.DRAFT}
        is_retry = drafts and self._draft and self.is_remedy(tool, call)
        return Call(tool.name, drafts) if is_retry else call


def _people(tool: Tool, call: Call) -> set[str]:
    return set(tool.values(call.arguments, Role.PERSON))
