"""Holding back a change to tasks or contacts, if it reaches into an account.

A feature's store marks each write with `changing`, and its callers run it through `commit`. So the
same code edits an item on this computer at once, and proposes the edit of one that is synced.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

from deskhand_tools.core.result import Card, Item, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav.items import Write
from deskhand_tools.dav.kind import Copy, ItemKind
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.contacts import ContactRow
from deskhand_tools.storage.tables.tasks import TaskRow
from deskhand_tools.text.phrasing import count

TRIAL = "edits on trial"  # A key of the session's `info`.


@dataclass(frozen=True)
class State:
    """An item as it is stored. One that is only on this computer may be in no collection."""

    collection_id: int | None
    uid: str
    text: str
    foreign: bool

    @classmethod
    def of(cls, kind: ItemKind, row: TaskRow | ContactRow) -> "State":
        tables = kind.tables
        within, text, foreign = (
            getattr(row, column.key) for column in (tables.within, tables.text, tables.foreign)
        )
        return cls(within, row.uid or "", text, foreign)

    def is_synced(self, ctx: Context, kind: ItemKind) -> bool:
        row = Copy(kind, self.collection_id).row(ctx) if self.collection_id else None
        return bool(row and row.account_id)


@dataclass(frozen=True)
class Edit:
    """What becomes of one row. Unless it `restores` one, a new row's id is only the trial's."""

    row_id: int
    before: State | None
    after: State | None
    restores: bool = False

    def states(self) -> list[State]:
        return [state for state in (self.before, self.after) if state]

    def reversed(self) -> "Edit":
        return Edit(self.row_id, self.after, self.before, restores=True)

    def writes(self) -> list[Write]:
        """Its part in each collection: for a move, a deletion and then an addition."""
        places = dict.fromkeys((one.collection_id, one.uid) for one in self.states())

        def text(state: State | None, place: tuple[int, str]) -> str | None:
            return state.text if state and (state.collection_id, state.uid) == place else None

        return [
            Write(number, uid, text(self.before, (number, uid)), text(self.after, (number, uid)))
            for number, uid in places
            if number
        ]


@dataclass(frozen=True)
class Batch:
    """Edits that stand or fall together.

    Attributes:
        card: The receipt.
        question: What approval asks, such as "Delete 5 tasks?".
        verb: The label of its button.
    """

    edits: tuple[Edit, ...]
    card: Card
    question: str
    verb: str

    def proposal(self, kind: ItemKind) -> Proposal:
        return Proposal(operation_name(kind, "edit"), asdict(self))

    @classmethod
    def of(cls, payload: Payload) -> "Batch":
        def edit(stored: dict[str, Any]) -> Edit:
            old, new = (stored[key] and State(**stored[key]) for key in ("before", "after"))
            return Edit(stored["row_id"], old, new, stored["restores"])

        shown = payload["card"]
        items = tuple(Item(**item) for item in shown["items"])
        card = Card(shown["headline"], items, tuple(shown["notes"]))
        return cls(tuple(map(edit, payload["edits"])), card, payload["question"], payload["verb"])


def operation_name(kind: ItemKind, what: str) -> str:
    """An operation's name begins with its feature's, which is the kind's in the plural."""
    return f"{kind.name}s.{what}"


def commit(
    ctx: Context, kind: ItemKind, work: Callable[[], Result], verb: str = ""
) -> Result | Proposal:
    """Run the work. If it changed anything in an account, take all of it back and propose it.

    Args:
        verb: What the dialog calls it, if that is not "Add", "Change", "Move" or "Delete".
    """
    made: dict[int, Edit] = {}
    ctx.db.info[TRIAL] = made
    try:
        with ctx.db.begin_nested() as trial:
            result = work()
            edits = tuple(edit for edit in made.values() if edit.before != edit.after)
            if not any(one.is_synced(ctx, kind) for edit in edits for one in edit.states()):
                return result
            trial.rollback()
    finally:
        del ctx.db.info[TRIAL]
    verb, is_one = verb or _verb(edits), len(edits) == 1
    what = kind.name if is_one else count(len(edits), kind.name)
    question = f"{verb} this {what}?" if is_one else f"{verb} {what}?"
    return Batch(edits, result.card, question, f"{verb} {what}").proposal(kind)


@contextmanager
def changing(ctx: Context, kind: ItemKind, row: TaskRow | ContactRow) -> Iterator[None]:
    """Mark a block that adds, changes or deletes the row. Outside `commit`, a synced one raises."""
    before = State.of(kind, row) if row.id else None
    yield
    after = None if row in ctx.db.deleted else State.of(kind, row)
    ctx.db.flush()
    edit = Edit(row.id, before, after)
    if (made := ctx.db.info.get(TRIAL)) is not None:
        made[row.id] = replace(made.get(row.id, edit), after=after)
    elif any(state.is_synced(ctx, kind) for state in edit.states()):
        raise ToolError(f"That {kind.name} is in an account. Change it on its own page.")


def _verb(edits: Sequence[Edit]) -> str:
    def of(edit: Edit) -> str:
        if not (edit.before and edit.after):
            return "Add" if edit.after else "Delete"
        return "Change" if edit.before.collection_id == edit.after.collection_id else "Move"

    verbs = set(map(of, edits))
    return verbs.pop() if len(verbs) == 1 else "Change"
