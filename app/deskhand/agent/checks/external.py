"""Checking a call of one of the user's own tools, whose parameters have no roles to go by.

One that is marked as read-only runs unasked, and its server sees the arguments. So once the model
has read anything else of the user's, they must be shown to come from the request.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from deskhand.agent import events as e
from deskhand.agent.checks.evidence import Evidence
from deskhand.agent.context.offers import Offer
from deskhand.agent.context.wording import Wording
from deskhand_models.dialects.base import to_json
from deskhand_models.messages import Call
from deskhand_tools.core.external import ExternalTool, Schema
from deskhand_tools.text import matching

NOT_ASKED = "You did not ask for this."
NOT_YOURS = "Not all of these words are from your request. Check that they hold nothing private."
MOST_BORROWED = 3  # With more of its own words, a server could have anything spelt out for it.

Outcome = e.ToolFinished | e.ToolFailed | e.Declined | e.LeftPending


def reasons(
    tool: ExternalTool, call: Call, evidence: Evidence, offer: Offer, entries: Sequence[e.Entry]
) -> list[str]:
    """Why the call must wait for approval, whatever its mark."""
    asked = [] if any(it.name == tool.name for it in offer.tools) else [NOT_ASKED]
    known, private = _seen(tool, evidence, entries)
    if not private:
        return asked
    own = set(matching.tokens(_said(evidence.wording)))
    words = matching.tokens(" ".join(_free_values(tool.arguments, call.arguments)))
    borrowed = [word for word in words if word not in own]
    harmless = set(matching.tokens(known)) - set(matching.tokens(private))
    is_accounted = len(borrowed) <= MOST_BORROWED and harmless.issuperset(borrowed)
    return asked if is_accounted else [*asked, NOT_YOURS]


def _said(wording: Wording) -> str:
    """The request, with its times of day as a program takes them."""
    clocks = (f"{it:%H:%M}" for mention in wording.mentions for it in mention.time.clocks)
    return " ".join((wording.text, *clocks))


def _seen(tool: ExternalTool, evidence: Evidence, entries: Sequence[e.Entry]) -> tuple[str, str]:
    """What the model has read that the server knows already, and what is none of its business."""
    known = [tool.description, to_json(tool.schema)]
    private = [row.line() for row in evidence.rows if row.ref]
    starts = [at for at, entry in enumerate(entries) if isinstance(entry, e.Asked)]
    theirs = {it.name for it in evidence.ctx.workspace.external_tools() if it.server == tool.server}
    for start, end in pairwise((*starts, len(entries))):
        asked, *outcomes = entries[start:end]
        assert isinstance(asked, e.Asked)
        calls = [it for it in outcomes if isinstance(it, Outcome)]
        others = [it for it in calls if it.call.name not in theirs]
        # A call that failed or waits may quote arguments which the server has never seen.
        answers = [it for it in calls if isinstance(it, e.ToolFinished) and it not in others]
        if asked.text not in evidence.wording.text:
            (known if answers and not others else private).append(asked.text)
        known += map(e.shown, answers)
        private += (it.message if isinstance(it, e.ToolFailed) else e.shown(it) for it in others)
    return "\n".join(known), "\n".join(private)


def _free_values(schema: Schema, value: Any) -> Iterator[str]:
    """The texts and numbers in a value that its schema left to the model, keys included."""
    if isinstance(value, bool | None) or value in schema.get("enum", ()):
        return
    if isinstance(value, dict):
        declared = schema.get("properties", {})
        for key, inner in value.items():
            yield from () if key in declared else (key,)
            yield from _free_values(declared.get(key, {}), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _free_values(schema.get("items", {}), inner)
    elif value != schema.get("default"):
        yield str(value).removesuffix(".0")
