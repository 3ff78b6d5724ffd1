"""Changes to synced tasks and contacts that wait for approval. These alone queue any of them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import cast

from sqlalchemy import select

from deskhand_tools.core.approval import Field, Operation, Preview
from deskhand_tools.core.result import Card, Item, Payload, Proposal, Result
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.dav import conflicts, uploads
from deskhand_tools.dav.edits import Batch, Edit, State, operation_name
from deskhand_tools.dav.items import Resource, Write
from deskhand_tools.dav.kind import Copy, ItemKind
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.contacts import ContactRow
from deskhand_tools.storage.tables.sync import UploadRow
from deskhand_tools.storage.tables.tasks import TaskRow

UNDONE = "Undone"


class EditedKind(ItemKind):
    """A kind whose changes go through `edits.commit`. Its feature declares its `operations`.

    Attributes:
        nowhere: What stands for the name of a collection, for an item that is in none.
    """

    nowhere: str

    def operations(self) -> tuple[Operation, ...]:
        return tuple(
            Operation(operation_name(self, name), partial(preview, self), partial(apply, self))
            for name, preview, apply in (
                ("edit", _preview, _apply),
                ("keep_mine", _preview_keeping_mine, _keep_mine),
            )
        )

    def keeping_mine(self, ctx: Context, upload: UploadRow, mine: Item, theirs: Item) -> Proposal:
        payload = {"conflict": upload.id, "write": asdict(conflicts.overwriting(upload))}
        shown = {"mine": asdict(mine), "theirs": theirs.line()}
        return Proposal(operation_name(self, "keep_mine"), payload | shown)

    def putting_back(self, ctx: Context, adopted: Sequence[Write], card: Card) -> Proposal:
        back = tuple(_edit(one, one.after, one.before) for one in adopted)
        return Batch(back, card, conflicts.PUT_BACK, "Undo").proposal(self)


def _preview(kind: EditedKind, ctx: Context, payload: Payload) -> Preview:
    batch = Batch.of(payload)
    _check(ctx, kind, batch)
    writes = _outgoing(ctx, kind, batch)
    uploads.require_settled(ctx, kind, writes)
    if len(batch.edits) == 1:
        fields = list(_details(ctx, kind, batch.edits[0]))
    else:
        fields = [Field(_way(ctx, kind, one), _line(ctx, kind, one)) for one in batch.edits]
    return _in_account(ctx, kind, writes, Preview(batch.question, batch.verb, "", tuple(fields)))


def _apply(kind: EditedKind, ctx: Context, payload: Payload) -> Result:
    batch = Batch.of(payload)
    _check(ctx, kind, batch)
    done = tuple(replace(edit, row_id=_store(ctx, kind, edit)) for edit in batch.edits)
    refs = {
        f"{kind.ref}{tried.row_id}": f"{kind.ref}{edit.row_id}"
        for tried, edit in zip(batch.edits, done, strict=True)
    }
    items = tuple(replace(item, ref=refs.get(item.ref, item.ref)) for item in batch.card.items)
    batch = replace(batch, edits=done, card=replace(batch.card, items=items))
    writes = _outgoing(ctx, kind, batch)
    uploads.add(ctx, kind, writes)
    return Result(batch.card, _undoing(kind, batch), partial(_send, kind, writes, batch.card))


def _preview_keeping_mine(kind: EditedKind, ctx: Context, payload: Payload) -> Preview:
    write = Write(**payload["write"])
    if write != conflicts.overwriting(conflicts.held(ctx, payload["conflict"])):
        raise ToolError(conflicts.CHANGED_AGAIN)
    _require_writable(ctx, Copy(kind, write.collection_id))
    mine = Field("Yours", Item(**payload["mine"]).line())
    fields = (mine, Field("The server's", payload["theirs"]))
    return _in_account(ctx, kind, [write], Preview(conflicts.REPLACE, conflicts.KEEP, "", fields))


def _keep_mine(kind: EditedKind, ctx: Context, payload: Payload) -> Result:
    write, card = Write(**payload["write"]), Card(conflicts.KEPT, (Item(**payload["mine"]),))
    conflicts.requeue(ctx, conflicts.held(ctx, payload["conflict"]))
    theirs = kind.readable(Resource("", "", write.before) if write.before else None)
    kept = _edit(write, theirs.text if theirs else None, write.after)
    back = _undoing(kind, Batch((kept,), card, conflicts.REPLACE, conflicts.KEEP))
    can_undo = theirs or (write.after and not write.before)  # Theirs may be unreadable.
    return Result(card, back if can_undo else False, partial(_send, kind, [write], card))


def _edit(place: Write, before: str | None, after: str | None) -> Edit:
    """An edit of a synced item, whose row is found by its UID."""
    old, new = (
        State(place.collection_id, place.uid, text, foreign=True) if text else None
        for text in (before, after)
    )
    return Edit(0, old, new)


def _send(kind: ItemKind, writes: Sequence[Write], card: Card, workspace: Workspace) -> Card:
    from deskhand_tools.dav import receipts  # Its libraries are slow to load.

    return receipts.send_now(workspace, kind, writes, card) if writes else card


def _undoing(kind: ItemKind, batch: Batch) -> Proposal:
    """The proposal that takes a batch back. It changes the account again, so it asks too."""
    items = tuple(replace(one, body="", ref="") for one in batch.card.items)
    edits = tuple(edit.reversed() for edit in reversed(batch.edits))
    if batch.card.headline == UNDONE:
        return Batch(edits, Card("Redone", items), "Redo what was undone?", "Redo").proposal(kind)
    question = f"Undo this: {batch.card.headline.lower()}?"
    return Batch(edits, Card(UNDONE, items), question, "Undo").proposal(kind)


def _outgoing(ctx: Context, kind: ItemKind, batch: Batch) -> list[Write]:
    return uploads.outgoing(ctx, kind, [write for edit in batch.edits for write in edit.writes()])


def _check(ctx: Context, kind: ItemKind, batch: Batch) -> None:
    """Refuse a batch that was made from other data than is stored now."""
    for edit in batch.edits:
        for state in edit.states():
            if state.collection_id:
                _require_writable(ctx, Copy(kind, state.collection_id))
        row = _row(ctx, kind, edit)
        stored = State.of(kind, row) if row else None
        if stored and edit.before:
            stored = replace(stored, foreign=edit.before.foreign)
        rival = _in_collection(ctx, kind, edit.after) if edit.after else None
        if stored != edit.before or rival not in (None, row):
            raise ToolError(
                f"The {kind.name} has changed in the meantime."
                " Look at it again, then repeat the change."
            )


def _require_writable(ctx: Context, copy: Copy) -> None:
    if (row := copy.existing(ctx)).read_only:
        raise ToolError(
            f"The {copy.kind.collection} {row.name!r} is read-only. Change it where it comes from."
        )


def _row(ctx: Context, kind: ItemKind, edit: Edit) -> TaskRow | ContactRow | None:
    """The row that an edit is to replace. A synced item may have come back in another."""
    if edit.before and edit.before.is_synced(ctx, kind):
        return _in_collection(ctx, kind, edit.before)
    found = ctx.db.get(kind.tables.items, edit.row_id) if edit.before or edit.restores else None
    return cast("TaskRow | ContactRow | None", found)


def _in_collection(ctx: Context, kind: ItemKind, state: State) -> TaskRow | ContactRow | None:
    if not state.collection_id:
        return None
    query = select(kind.tables.items).filter_by(uid=state.uid)
    found = ctx.db.scalar(query.where(Copy(kind, state.collection_id).holds))
    return cast("TaskRow | ContactRow | None", found)


def _store(ctx: Context, kind: ItemKind, edit: Edit) -> int:
    """Write the row, and return its id."""
    tables, after = kind.tables, edit.after
    row = _row(ctx, kind, edit) or tables.items(id=(edit.restores and edit.row_id) or None)
    if after is None:
        ctx.db.delete(row)
    else:
        values = kind.derive(after.text) | {
            "uid": after.uid,
            tables.within.key: after.collection_id,
            tables.text.key: after.text,
            tables.foreign.key: after.foreign,
        }
        for name, value in values.items():
            setattr(row, name, value)
        ctx.db.add(row)
    ctx.db.flush()
    return row.id


def _details(ctx: Context, kind: EditedKind, edit: Edit) -> Iterator[Field]:
    yield Field(kind.name.capitalize(), line := _line(ctx, kind, edit))
    if edit.before and (earlier := kind.shown(ctx, edit.before.text).line()) != line:
        yield Field("Before", earlier)
    yield Field(kind.collection.capitalize(), _way(ctx, kind, edit))


def _line(ctx: Context, kind: ItemKind, edit: Edit) -> str:
    line = kind.shown(ctx, edit.states()[-1].text).line()
    return line if edit.after else f"To be deleted: {line}"


def _way(ctx: Context, kind: EditedKind, edit: Edit) -> str:
    """The name of its collection, or of the two that it moves between."""
    numbers = dict.fromkeys(state.collection_id for state in edit.states())
    names = (Copy(kind, one).existing(ctx).name if one else kind.nowhere for one in numbers)
    return " → ".join(names)


def _in_account(ctx: Context, kind: ItemKind, writes: Sequence[Write], shown: Preview) -> Preview:
    accounts = ", ".join(account.name for account in uploads.accounts(ctx, kind, writes))
    if people := uploads.recipients(ctx, kind, writes):
        fields = (*shown.fields, Field("May be emailed", ", ".join(people)))
        shown = replace(shown, fields=fields, warnings=(uploads.WILL_EMAIL,))
    return replace(shown, account=accounts)
