"""Asking the source. A query that would leave the home is a proposal until it is allowed."""

from collections.abc import Mapping
from functools import partial

from deskhand_tools.connections import UnreachableError, is_loopback
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Item, Payload, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.network.system import NETWORK
from deskhand_tools.wikipedia import query as queries
from deskhand_tools.wikipedia.source import Source, source_in

LOOK_UP = "facts.look_up"
HEADLINE = "Looked up"
CREDIT = "Text by Wikipedia's contributors, shortened, under CC BY-SA 4.0."
NEAREST = "No article has all of those words. This is the nearest."
NOT_CONNECTED = "No source of facts is connected. Connect one in Settings, under Facts."
NOT_YOURS = "Not all of these words are from your request. Check that they hold nothing private."


def connected(ctx: Context) -> Source:
    if (source := source_in(ctx.preferences)) is None:
        raise ToolError(NOT_CONNECTED)
    return source


def asking(source: Source, query: str) -> Result:
    """A result that looks the query up once the transaction has ended."""
    card = Card(f"Asked {source.host}", (Item(queries.subject(query)),))
    return Result(card, undo=False, then=partial(_look_up, source, query))


def _look_up(source: Source, query: str, workspace: Workspace) -> Card:
    from deskhand_tools.wikipedia import opening
    from deskhand_tools.wikipedia.extract import extract
    from deskhand_tools.wikipedia.finding import find

    try:
        with opening.encyclopedia(source, workspace.database.path.parent) as encyclopedia:
            article, is_whole = find(encyclopedia, queries.subject(query), source.host)
    except UnreachableError:
        if not is_loopback(source.name) and (status := NETWORK.of(workspace).status()).offline:
            raise ToolError(f"{source.host} is out of reach. {status.headline()}.") from None
        raise
    origin = f"from {source.title}, {article.link}"
    item = Item(article.title, origin, extract(article, query), untrusted=True, link=article.link)
    notes = ("" if is_whole else NEAREST, CREDIT if source.is_wikipedia else "")
    return Card(HEADLINE, (item,), tuple(filter(None, notes)))


def _preview(ctx: Context, payload: Payload) -> Preview:
    source = connected(ctx)
    fields = (
        Field("Send to", source.host),
        Field("Query", queries.subject(payload["query"]), "query"),
    )
    basis = f"{source.url} {source.book}"
    account = f"{source.title}, not signed in"
    return Preview("Look this up online", "Look up", account, fields, (NOT_YOURS,), basis)


def _apply(ctx: Context, payload: Payload) -> Result:
    return asking(connected(ctx), payload["query"])


def _revise(ctx: Context, payload: Payload, edits: Mapping[str, str]) -> Payload:
    return {"query": queries.checked(edits.get("query", payload["query"]))}


def _is_users_own(payload: Payload, origin: Origin) -> bool:
    """Whether the words that would be sent all come from this request."""
    return origin.is_user or queries.is_from(queries.subject(payload["query"]), origin.request)


OPERATIONS = (Operation(LOOK_UP, _preview, _apply, _revise, _is_users_own),)
