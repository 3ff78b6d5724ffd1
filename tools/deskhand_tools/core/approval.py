"""The approval gate.

An *action* is a proposal stored with the preview that the user is shown. Approval names one
action, is used once, and lapses if a fresh preview differs from the stored one.
"""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta

from sqlalchemy import select

from deskhand_tools.core.activity import Origin
from deskhand_tools.core.feature import Feature, declared
from deskhand_tools.core.result import Card, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.core import ActionRow, ActionState

LIFETIME = timedelta(days=7)


@dataclass(frozen=True)
class Field:
    """A line of a preview. The user can edit one that has a `key`."""

    label: str
    value: str
    key: str = ""
    long: bool = False


@dataclass(frozen=True)
class Preview:
    """Everything that approval would do.

    Attributes:
        verb: The label of the button, such as "Send email".
        account: Where it happens; empty for this computer alone.
        basis: Not shown. Anything else that must be unchanged at approval, such as a hash.
    """

    title: str
    verb: str
    account: str = ""
    fields: tuple[Field, ...] = ()
    warnings: tuple[str, ...] = ()
    basis: str = ""

    def text(self) -> str:
        account = (f"Account: {self.account}",) if self.account else ()
        fields = (f"{field.label}: {field.value}" for field in self.fields)
        return "\n".join((self.title, *account, *fields, *self.warnings))


@dataclass(frozen=True)
class Operation:
    """A kind of work that runs only after approval.

    Attributes:
        preview: Describes the payload against the data as it is now. It must not depend on the
            clock, and raises `ToolError` if the payload no longer applies.
        apply: Runs in the transaction that uses up the approval.
        revise: Takes the edited fields, by key, and returns the payload that they make.
        is_asked_for: Only for work that changes nothing, and so leaves nothing to undo. Whether
            the request itself is all the approval that it needs.
    """

    name: str
    preview: Callable[[Context, Payload], Preview]
    apply: Callable[[Context, Payload], Result]
    revise: Callable[[Context, Payload, Mapping[str, str]], Payload] | None = None
    is_asked_for: Callable[[Payload, Origin], bool] | None = None


@dataclass(frozen=True)
class Pending:
    """An action that waits. `card` and `change_id` tell of what was already done locally."""

    id: int
    tool: str
    preview: Preview
    card: Card | None = None
    change_id: int | None = None


def operation_named(features: Sequence[Feature], name: str) -> Operation:
    owners = [it for it in features if it.name == name.partition(".")[0]]
    operations: dict[str, Operation] = {it.name: it for it in declared(owners, "operations")}
    return operations[name]


class Gate:
    def __init__(self, features: Sequence[Feature]) -> None:
        self._features = features

    def _operation(self, name: str) -> Operation:
        return operation_named(self._features, name)

    def store(self, ctx: Context, tool: str, proposal: Proposal) -> Pending:
        payload = json.loads(json.dumps(proposal.payload))
        preview = self._operation(proposal.operation).preview(ctx, payload)
        digest = _digest(proposal.operation, payload, preview)
        # Asking twice must not leave two approvals for one thing.
        row = next((row for row in _waiting(ctx) if row.digest == digest), None) or ActionRow(
            tool=tool,
            operation=proposal.operation,
            payload=payload,
            preview=asdict(preview),
            digest=digest,
            created=ctx.now,
            state=ActionState.WAITING,
            undoes=proposal.undoes,
        )
        ctx.db.add(row)
        ctx.db.flush()
        return Pending(row.id, tool, preview, proposal.card)

    def waive(self, ctx: Context, proposal: Proposal, origin: Origin) -> Result | Proposal:
        """Run a look-up at once if the user asked for it in these very words."""
        operation = self._operation(proposal.operation)
        if operation.is_asked_for and operation.is_asked_for(proposal.payload, origin):
            return operation.apply(ctx, proposal.payload)
        return proposal

    def only_reads(self, ctx: Context, action_id: int) -> bool:
        return self._operation(_row(ctx, action_id).operation).is_asked_for is not None

    def waiting(self, ctx: Context) -> list[Pending]:
        return [Pending(row.id, row.tool, _stored_preview(row)) for row in _waiting(ctx)]

    def lapse_if_changed(self, ctx: Context, action_id: int) -> str:
        """Why the action can no longer be approved, or nothing if it can."""
        row = _row(ctx, action_id)
        try:
            preview = self._operation(row.operation).preview(ctx, row.payload)
            same = _digest(row.operation, row.payload, preview) == row.digest
            reason = "" if same else "It has changed since it was proposed."
        except ToolError as error:
            reason = str(error)
        if ctx.now - row.created > LIFETIME:
            reason = "It has waited more than a week."
        if reason:
            _settle(row, ActionState.LAPSED)
        return reason

    def lapse_inapplicable(self, ctx: Context) -> None:
        """Withdraw the actions on accounts that can no longer be previewed."""
        for row in _waiting(ctx):
            try:
                if row.preview["account"]:
                    self._operation(row.operation).preview(ctx, row.payload)
            except ToolError:
                _settle(row, ActionState.LAPSED)

    def use(self, ctx: Context, action_id: int) -> tuple[Result, ActionRow]:
        """Carry out an action that `lapse_if_changed` has passed in this transaction."""
        row = _row(ctx, action_id)
        payload = _settle(row, ActionState.APPROVED)
        return self._operation(row.operation).apply(ctx, payload), row

    def reject(self, ctx: Context, action_id: int) -> None:
        _settle(_row(ctx, action_id), ActionState.REJECTED)

    def revise(self, ctx: Context, action_id: int, edits: Mapping[str, str]) -> Proposal:
        """Withdraw the action, and propose what the edits make of it."""
        row = _row(ctx, action_id)
        revise = self._operation(row.operation).revise
        if revise is None:
            raise ToolError("This action cannot be edited. Reject it and ask again.")
        payload = _settle(row, ActionState.LAPSED)
        return Proposal(row.operation, revise(ctx, payload, edits), undoes=row.undoes)

    def tool_of(self, ctx: Context, action_id: int) -> str:
        return _row(ctx, action_id).tool


def lapse_waiting(ctx: Context, expired_only: bool = False) -> None:
    query = select(ActionRow).filter_by(state=ActionState.WAITING)
    for row in ctx.db.scalars(query).all():
        if not expired_only or ctx.now - row.created > LIFETIME:
            _settle(row, ActionState.LAPSED)


def _settle(row: ActionRow, state: ActionState) -> Payload:
    """End the wait and return the payload. Only the outcome is kept, not what was proposed."""
    payload = row.payload
    row.state, row.payload, row.preview, row.digest = state, {}, {}, ""
    return payload


def _waiting(ctx: Context) -> list[ActionRow]:
    query = select(ActionRow).where(
        ActionRow.state == ActionState.WAITING, ActionRow.created >= ctx.now - LIFETIME
    )
    return list(ctx.db.scalars(query.order_by(ActionRow.id)))


def _row(ctx: Context, action_id: int) -> ActionRow:
    row = ctx.db.get(ActionRow, action_id) if 0 < action_id < 2**63 else None
    if row is None:
        raise ToolError(f"There is no action {action_id}.", command_hint="See 'deskhand pending'.")
    if row.state != ActionState.WAITING:
        raise ToolError(f"Action {action_id} no longer waits: it is {row.state}.")
    return row


def _stored_preview(row: ActionRow) -> Preview:
    stored = dict(row.preview)
    fields = tuple(Field(**field) for field in stored.pop("fields"))
    return Preview(fields=fields, warnings=tuple(stored.pop("warnings")), **stored)


def _digest(operation: str, payload: Payload, preview: Preview) -> str:
    content = json.dumps([operation, payload, asdict(preview)], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()
