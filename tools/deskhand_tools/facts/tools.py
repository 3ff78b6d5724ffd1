"""The tool for facts."""

from deskhand_tools.result import Proposal, Result
from deskhand_tools.tool import Effect, Query, tool
from deskhand_tools.workspace import Context


@tool(Effect.READ, available=lambda ctx: ctx.preferences.facts is not None)
def look_up(ctx: Context, query: Query) -> Result | Proposal:
    """Look up a fact about the world in Wikipedia.

    Args:
        query: The subject or the question, in the user's words.
    """
    from deskhand_tools.facts import operations
    from deskhand_tools.facts.query import checked

    source, query = operations.connected(ctx), checked(query)
    if source.online:
        return Proposal(operations.LOOK_UP, {"query": query})
    return operations.asking(source, query)


TOOLS = (look_up,)
