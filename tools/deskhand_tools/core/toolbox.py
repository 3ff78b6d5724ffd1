"""The one way to change anything: the model, the buttons and the command line all come here."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from deskhand_tools.core import activity, held
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Gate, Pending, Preview
from deskhand_tools.core.external import ExternalTool
from deskhand_tools.core.feature import Feature, declared
from deskhand_tools.core.result import Card, Proposal, Result
from deskhand_tools.core.tool import Effect, Tool, tool_named
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import BadCallError, StorageError, ToolError

Work = Callable[[Context], Result | Proposal]


class Toolbox:
    """Each change is one transaction, with its undo record and its line in the activity log."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._gate = Gate((*workspace.features, Feature(held.NAME, operations=(held.HELD,))))

    def tools(self) -> list[Tool]:
        return list(declared(self.workspace.features, "tools"))

    def offered(self) -> list[Tool]:
        """The declared tools that the model may pick from now."""
        with self.workspace.reading() as ctx:
            return [tool for tool in self.tools() if tool.available is None or tool.available(ctx)]

    def external(self) -> list[ExternalTool]:
        """The user's own tools. The model is offered only the few that fit a request."""
        return self.workspace.external_tools()

    def find(self, name: str) -> Tool | None:
        return tool_named(self.workspace, name)

    def tool(self, name: str) -> Tool:
        if tool := self.find(name):
            return tool
        names = ", ".join(tool.name for tool in self.tools())
        raise BadCallError(f"There is no tool {name!r}. The tools are {names}.")

    def call(
        self, name: str, arguments: Mapping[str, Any], origin: Origin, recent: tuple[str, ...] = ()
    ) -> Result | Pending:
        tool = self.tool(name)
        values = tool.validate(arguments)
        if tool.effect is not Effect.READ:
            return self.perform(name, lambda ctx: tool(ctx, **values), origin, recent)
        with self.workspace.reading(recent) as ctx:
            outcome = tool(ctx, **values)
            if isinstance(outcome, Proposal):  # To read, it would have to tell someone outside.
                outcome = self._gate.waive(ctx, outcome, origin)
        if isinstance(outcome, Proposal):
            return self.perform(name, lambda ctx: outcome, origin, recent)
        return self._reach_outside(outcome)

    def hold(
        self,
        name: str,
        arguments: Mapping[str, Any],
        origin: Origin,
        recent: tuple[str, ...],
        reasons: Sequence[str],
    ) -> Result | Pending:
        """Do nothing of a call until it is approved. The dialog gives the `reasons`."""
        values = self.tool(name).validate(arguments)
        return self.perform(
            name, lambda ctx: held.propose(ctx, name, values, reasons), origin, recent
        )

    def perform(
        self, name: str, work: Work, origin: Origin, recent: tuple[str, ...] = ()
    ) -> Result | Pending:
        """Run work that writes. What it proposes is stored, under `name`, to wait for approval."""
        with self.workspace.writing(recent) as ctx:
            with activity.recording(ctx, origin) as line:
                outcome = work(ctx)
            if isinstance(outcome, Proposal):
                done = Result(outcome.card or Card("Edited before approval"))
                change_id = activity.close(ctx, line, done)
                return replace(self._gate.store(ctx, name, outcome), change_id=change_id)
            result = replace(outcome, change_id=activity.close(ctx, line, outcome))
        return self._finish(result)

    def pending(self) -> list[Pending]:
        with self.workspace.reading() as ctx:
            return self._gate.waiting(ctx)

    def approve(self, action_id: int, origin: Origin) -> Result:
        """Run exactly what the action's preview showed. It may wait on the network."""
        with self.workspace.writing() as ctx:
            lapsed = self._gate.lapse_if_changed(ctx, action_id)
            result = None if lapsed else self._use(ctx, action_id, origin)
        if result is None:
            raise ToolError(f"Nothing was done, because the approval has lapsed. {lapsed}")
        return self._finish(result)

    def reject(self, action_id: int) -> None:
        with self.workspace.writing() as ctx:
            self._gate.reject(ctx, action_id)

    def revise(self, action_id: int, edits: Mapping[str, str], origin: Origin) -> Pending:
        """Replace a waiting action with an edited one, which needs its own approval."""
        with self.workspace.reading() as ctx:
            name = self._gate.tool_of(ctx, action_id)
        pending = self.perform(name, lambda ctx: self._gate.revise(ctx, action_id, edits), origin)
        assert isinstance(pending, Pending)
        return pending

    def preview_edits(self, pending: Pending, edits: Mapping[str, str]) -> Preview:
        """The preview that `revise` would give. Nothing is kept."""
        with self.workspace.writing() as ctx:
            proposal = self._gate.revise(ctx, pending.id, edits)
            preview = self._gate.store(ctx, pending.tool, proposal).preview
            ctx.db.rollback()
        return preview

    def undo(self, origin: Origin, change_id: int | None = None) -> Result | Pending:
        return self.perform("undo_last", lambda ctx: activity.undo(ctx, change_id), origin)

    def redo(self) -> Result:
        with self.workspace.writing() as ctx:
            return activity.redo(ctx)

    def _use(self, ctx: Context, action_id: int, origin: Origin) -> Result:
        if self._gate.only_reads(ctx, action_id):  # It must not stand in the way of Undo.
            result, _ = self._gate.use(ctx, action_id)
            activity.note(ctx, origin, activity.summarise(result.card))
            return result
        with activity.recording(ctx, origin) as line:
            result, action = self._gate.use(ctx, action_id)
        change_id = activity.close(ctx, line, result, approved=True)
        if action.undoes:
            activity.mark_reversed(ctx, action.undoes, by=line)
        return replace(result, change_id=change_id)

    def _finish(self, result: Result) -> Result:
        try:
            return self._reach_outside(result)
        finally:
            self.workspace.database.finish_erasures()

    def _reach_outside(self, result: Result) -> Result:
        """Reach outside only now, so that a crash can never make an approval count twice."""
        if result.then is None:
            return result
        try:
            card = result.then(self.workspace)
        except ToolError as error:
            self._rewrite_line(result, f"{activity.summarise(result.card)} ({error})")
            raise
        self._rewrite_line(result, activity.summarise(card))
        return replace(result, card=card, then=None)

    def _rewrite_line(self, result: Result, summary: str) -> None:
        """A busy database must not make mail that has gone out look like a failure."""
        if result.change_id:
            with suppress(StorageError), self.workspace.writing() as ctx:
                activity.rewrite(ctx, result.change_id, summary)
