"""What "it" and "the second one" can mean, from what the conversation has shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from deskhand_tools.core.result import Card, Item

MOST_CARDS = 6


@dataclass(frozen=True)
class Focus:
    """`item` was just made, changed or shown alone. `listed` holds the rows of the latest list."""

    item: Item | None = None
    listed: tuple[Item, ...] = ()


def of(cards: Sequence[Card], kind: str = "") -> Focus:
    """The focus among things of one kind, or of any, given the latest card first.

    A list ends it, unless it shows that item.
    """
    item = None
    shown: list[tuple[Item, ...]] = []
    for card in cards[:MOST_CARDS]:
        rows = tuple(it for it in card.items if (it.ref or it.sender) and kind in ("", it.kind))
        shown += [rows] if rows else []
    listed = next((rows for rows in shown if len(rows) > 1), ())
    for place, rows in enumerate(shown):
        if len(rows) == 1:
            is_kept = all(rows[0].ref in (it.ref for it in later) for later in shown[:place])
            item = rows[0] if is_kept else None
            break
    return Focus(item, listed)
