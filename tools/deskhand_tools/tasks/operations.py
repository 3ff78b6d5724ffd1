"""Deleting or ticking off many tasks at once, which always asks first, as synced ones do."""

from functools import partial

from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Payload, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.tasks import rows, store
from deskhand_tools.tasks.synced import TASKS
from deskhand_tools.text.phrasing import count

DELETE, COMPLETE = "tasks.delete", "tasks.complete"


def _preview(verb: str, ctx: Context, payload: Payload) -> Preview:
    found = rows.tasks(ctx, [rows.one(ctx, ref) for ref in payload["refs"]])
    title = f"{verb} {count(len(found), 'task')}"
    fields = tuple(Field(one.list_name, one.title) for one in found)
    return Preview(
        title, title, fields=fields, basis=repr([(str(it.due), it.done) for it in found])
    )


def _delete(ctx: Context, payload: Payload) -> Result:
    return store.delete(ctx, payload["refs"])


def _complete(ctx: Context, payload: Payload) -> Result:
    return store.together([store.complete(ctx, ref) for ref in payload["refs"]], "done")


OPERATIONS = (
    *TASKS.operations(),
    Operation(DELETE, partial(_preview, "Delete"), _delete),
    Operation(COMPLETE, partial(_preview, "Tick off"), _complete),
)
