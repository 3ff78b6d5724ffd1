"""The newest messages that have a word, for the assistant."""

from deskhand_tools.core.finder import Mentions
from deskhand_tools.core.result import Item, Kind
from deskhand_tools.core.workspace import Context
from deskhand_tools.mail.search import searching
from deskhand_tools.mail.search.searching import Filter

NEWEST = 20


def _search(ctx: Context, word: str) -> list[Item]:
    found = searching.page(ctx, Filter([word]), NEWEST)
    return [message.item(ctx, "") for message in found.messages]


MENTIONS = (Mentions(Kind.MESSAGE, _search, reader="read_mail"),)
