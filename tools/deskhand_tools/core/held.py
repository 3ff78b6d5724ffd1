"""A call that is held back whole until the user approves it.

Its preview is what a trial run gives, so the approval lapses if the outcome would differ.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from deskhand_tools.core.approval import Field, Operation, Preview, operation_named
from deskhand_tools.core.result import Payload, Proposal, Result
from deskhand_tools.core.tool import tool_named
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.erasure import MAIL_REF

NAME = "held"
TITLE = "Make this change?"


def propose(
    ctx: Context, tool: str, arguments: Mapping[str, Any], reasons: Sequence[str]
) -> Proposal:
    call: dict[str, Any] = {"tool": tool, "arguments": dict(arguments), "recent": ctx.recent}
    payload = call | {"asked": ctx.now.isoformat(), "reasons": list(reasons)}
    # It may hold the words of mail that was shown, and so lapses when any of that is erased.
    payload["messages"] = [int(ref[1:]) for ref in ctx.recent if MAIL_REF.fullmatch(ref)]
    with ctx.db.begin_nested() as trial:
        outcome = _run(ctx, payload)
        trial.rollback()
    return Proposal(NAME, payload, undoes=outcome.undoes if isinstance(outcome, Proposal) else None)


def _run(ctx: Context, payload: Payload) -> Result | Proposal:
    """Run it as of the request, so that "tomorrow" stays the day that the preview showed."""
    asked = datetime.fromisoformat(payload["asked"]).astimezone(ctx.zone)
    if (tool := tool_named(ctx.workspace, payload["tool"])) is None:
        raise ToolError("Its tool is no longer connected.")
    then = replace(ctx, now=asked, recent=tuple(payload["recent"]))
    return tool(then, **payload["arguments"])


def _preview(ctx: Context, payload: Payload) -> Preview:
    with ctx.db.begin_nested() as trial:
        outcome = _run(ctx, payload)
        if isinstance(outcome, Proposal):
            operation = operation_named(ctx.workspace.features, outcome.operation)
            preview = operation.preview(ctx, outcome.payload)
        else:
            lines = (*(item.line() for item in outcome.card.items), *outcome.card.notes)
            fields = (
                Field("If you approve", outcome.card.headline),
                Field("Details", "\n".join(lines)),
            )
            preview = Preview(TITLE, "Make the change", fields=fields)
        trial.rollback()
    fixed = tuple(replace(field, key="") for field in preview.fields)
    return replace(preview, fields=fixed, warnings=(*payload["reasons"], *preview.warnings))


def _apply(ctx: Context, payload: Payload) -> Result:
    outcome = _run(ctx, payload)
    if isinstance(outcome, Result):
        return outcome
    return operation_named(ctx.workspace.features, outcome.operation).apply(ctx, outcome.payload)


HELD = Operation(NAME, _preview, _apply)
