"""How the assistant finds the stored things that a request may mean, whatever their feature."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from deskhand_tools.core.result import Item
from deskhand_tools.core.workspace import Context


@dataclass(frozen=True)
class Match:
    """A stored thing, with its times as data rather than text.

    Attributes:
        start: A date if it lasts all day, or else an aware time in the user's zone.
        end: Likewise, and exclusive.
    """

    item: Item
    start: date
    end: date
    repeats: bool = False


@dataclass(frozen=True)
class Finder:
    """Finds things of one kind, and changes nothing.

    Attributes:
        search: What the feature's own tools would take a ref or some words to mean, the likeliest
            first. It may raise `ToolError` for words that it cannot use.
    """

    kind: str
    search: Callable[[Context, str], list[Match]]


@dataclass(frozen=True)
class Mentions:
    """Finds the long texts of one kind that have a word, so that the assistant knows to read one.

    Attributes:
        search: Their rows, without the text, the newest first.
        reader: The tool that shows one in full.
    """

    kind: str
    search: Callable[[Context, str], list[Item]]
    reader: str
