"""The tool that takes back the last change."""

from deskhand_tools.core import activity, examples
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.tool import Effect, Verb, tool
from deskhand_tools.core.workspace import Context

EXAMPLES = examples.beside(__name__)


@tool(Effect.LOCAL, Verb.UPDATE, icon="arrow-counter-clockwise", examples=EXAMPLES)
def undo_last(ctx: Context) -> Result | Proposal:
    """Take back the last change."""
    return activity.undo(ctx)


TOOLS = (undo_last,)
