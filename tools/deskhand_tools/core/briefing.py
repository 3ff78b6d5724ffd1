"""What a feature adds to the briefing of a day."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from deskhand_tools.core.result import Item
from deskhand_tools.core.workspace import Context

MAX_ROWS = 5


@dataclass(frozen=True)
class Part:
    """One subject of a briefing. With no items, only its notes are shown.

    Attributes:
        title: The heading of its rows.
        summary: Its share of the headline, such as "2 tasks due". It quotes nobody's text.
        more: How many rows were left out.
    """

    title: str
    summary: str
    items: tuple[Item, ...]
    more: int = 0
    notes: tuple[str, ...] = ()


Briefer = Callable[[Context, date], Part]
