"""Cancelling many alarms at once, which always asks first."""

from deskhand_tools.alarms import rows, store
from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Payload, Result
from deskhand_tools.core.workspace import Context

DELETE = "alarms.delete"


def _preview(ctx: Context, payload: Payload) -> Preview:
    """List the alarms by their stored times, since the next ring changes with the clock."""
    found = [rows.one(ctx, ref) for ref in payload["refs"]]
    title = f"Cancel {store.counted([stored.alarm() for stored in found])}"
    basis = repr([(one.row.start, one.row.zone, one.row.repeat) for one in found])
    return Preview(title, title, fields=tuple(map(_field, found)), basis=basis)


def _field(stored: rows.Stored) -> Field:
    row, plan, say = stored.row, stored.schedule, stored.ctx.phrasing
    start = plan.instant(plan.start)
    time = f"{say.clock(plan.start)}, repeating" if row.repeat else say.moment(start)
    return Field(row.kind.capitalize(), ", ".join(filter(None, (row.label, time))))


def _apply(ctx: Context, payload: Payload) -> Result:
    return store.delete(ctx, payload["refs"])


OPERATIONS = (Operation(DELETE, _preview, _apply),)
