"""The tool for facts."""

from deskhand_tools.core import examples
from deskhand_tools.core.result import Proposal, Result
from deskhand_tools.core.tool import Effect, Query, Verb, tool
from deskhand_tools.core.workspace import Context
from deskhand_tools.wikipedia.source import source_in

EXAMPLES = examples.beside(__name__)


def _leaks(ctx: Context, query: str, request: str) -> bool:
    from deskhand_tools.wikipedia.query import is_from, subject

    source = source_in(ctx.preferences)
    return bool(source and source.online) and not is_from(subject(query), request)


@tool(
    Effect.READ,
    Verb.READ,
    icon="book-open",
    examples=EXAMPLES,
    available=lambda ctx: source_in(ctx.preferences) is not None,
    leaks=_leaks,
    instructions="For facts about the world, call look_up. Answer only from what it returns.",
)
def look_up(ctx: Context, query: Query) -> Result | Proposal:
    """Look up a fact about the world in Wikipedia.

    Args:
        query: The subject or the question, in the user's words.
    """
    from deskhand_tools.wikipedia import operations
    from deskhand_tools.wikipedia.query import checked

    source, query = operations.connected(ctx), checked(query)
    if source.online:
        return Proposal(operations.LOOK_UP, {"query": query})
    return operations.asking(source, query)


TOOLS = (look_up,)
