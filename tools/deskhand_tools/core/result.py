"""What a tool gives back: a card for the user, which the model reads too.

A *ref* is the short id of a stored thing. Its first letter gives its kind (`Kind`), and the
package that stores that kind defines the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import groupby
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deskhand_tools.core.workspace import Workspace

Payload = Mapping[str, Any]


class Kind(StrEnum):
    EVENT = "e"
    ALARM = "a"
    MESSAGE = "m"
    DRAFT = "d"
    CONTACT = "c"
    TASK = "t"


@dataclass(frozen=True)
class Item:
    """One row of a card.

    Attributes:
        untrusted: Someone other than the user may have written its text.
        sender: The id to answer a chat message at, since its title could be any name.
        link: A page to open. Our code makes it; it is never taken from the text.
        section: The heading that it stands under, on a card with several subjects.

    The rest only lay out in the window what `detail` says in one line:

    Attributes:
        day: The heading that it shares with the other rows of its day.
        time: When it is, on that day.
        caption: What is left of `detail`. With none of these three, `detail` is shown.
        colour: That of its calendar or list.
        warning: What is amiss, such as a clash.
    """

    title: str
    detail: str = ""
    body: str = ""
    ref: str = ""
    untrusted: bool = False
    sender: str = ""
    link: str = ""
    section: str = ""
    day: str = field(default="", compare=False)
    time: str = field(default="", compare=False)
    caption: str = field(default="", compare=False)
    colour: str = field(default="", compare=False)
    warning: str = field(default="", compare=False)

    @property
    def kind(self) -> str:
        return self.ref[:1]

    def with_facts(self, *facts: str) -> Item:
        """The row with those that are not empty as its `detail`, and as its `caption`."""
        said = list(filter(None, facts))
        caption = " · ".join(fact[0].upper() + fact[1:] for fact in said)
        return replace(self, detail=", ".join(said), caption=caption)

    def line(self) -> str:
        head = ", ".join(filter(None, (self.title, self.detail)))
        return f"{head}\n{self.body}" if self.body else head


@dataclass(frozen=True)
class Card:
    """A receipt, such as "Event added" over one item. Other people's text goes in items only.

    Attributes:
        suggested_tools: The tools that the job still needs, in order.
        advice: What the model should do next. The user of the assistant never sees it.
        command_hint: What to do next on the command line.
        is_answer: The headline answers a question, and the items only back it.
    """

    headline: str
    items: tuple[Item, ...] = ()
    notes: tuple[str, ...] = ()
    suggested_tools: tuple[str, ...] = ()
    advice: str = ""
    command_hint: str = ""
    is_answer: bool = field(default=False, compare=False)

    def title_of(self, item: Item) -> str:
        """Empty where the headline has just said it, as over a timer that has no name."""
        is_said = len(self.items) == 1 and item.detail and not item.untrusted
        return "" if is_said and item.title == self.headline.partition(" ")[0] else item.title

    def text(self) -> str:
        """The card as the command line shows it."""
        notes = filter(None, (*self.notes, self.command_hint))
        if len(self.items) == 1 and not self.items[0].section:
            only = replace(self.items[0], title=self.title_of(self.items[0]))
            return "\n".join((f"{self.headline}: {only.line()}", *notes))
        lines = [self.headline + (":" if self.items else "")]
        for section, items in groupby(self.items, lambda item: item.section):
            lines += filter(None, (section, *(f"- {item.line()}" for item in items)))
        return "\n".join((*lines, *notes))


@dataclass(frozen=True)
class Proposal:
    """Returned instead of a result by work that needs approval.

    Attributes:
        operation: The name of the `Operation` that carries it out.
        payload: JSON that fixes exactly what will be done.
        card: A receipt for what was already done locally, such as saving the draft.
        undoes: The line of the activity log that this would reverse.
    """

    operation: str
    payload: Payload = field(default_factory=dict)
    card: Card | None = None
    undoes: int | None = None


@dataclass(frozen=True)
class Result:
    """The outcome of work that ran.

    Attributes:
        undo: True to undo by restoring rows, False if it cannot be undone, or the proposal
            that would reverse it in the account.
        then: The part that reaches outside. It runs once the transaction is committed, and its
            card replaces this one. It raises `ToolError` if it fails.
        change_id: The line in the activity log, filled in by the toolbox.
    """

    card: Card
    undo: bool | Proposal = True
    then: Callable[[Workspace], Card] | None = None
    change_id: int | None = None
