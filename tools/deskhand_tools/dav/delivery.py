"""Sending one approved write.

Each attempt first asks what the server has. So nothing needs recording before a write: after a
crash or a lost answer, the next attempt finds the write there and does not repeat it.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

from sqlalchemy import select

from deskhand_tools.core import activity
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.dav import moves, reconcile
from deskhand_tools.dav.client import Dav, StaleError
from deskhand_tools.dav.collections import ORIGIN
from deskhand_tools.dav.items import Resource, Write
from deskhand_tools.dav.kind import Copy, ItemKind
from deskhand_tools.dav.session import AnswerError
from deskhand_tools.dav.uploads import HELD
from deskhand_tools.storage.tables.sync import RemoteRow, UploadRow, UploadState

ATTEMPTS = 3
BOTH_CHANGED = "It was changed both here and on the server, so nothing was overwritten."
DISPLACED = "Sent as new, but the server says that it replaced a version that had just appeared"
FROM_BACKUP = "This change comes from a restored backup, and the server does not have it."


class Outcome(Enum):
    """A misplaced upload was taken, but only the next listing can tell where it is."""

    SENT = auto()
    MISPLACED = auto()
    UNSENT = auto()


@dataclass(frozen=True)
class Upload:
    """An approved write, as one attempt sees it.

    Attributes:
        href: Where the item is, as far as is known.
        fresh: Where to create it, if nothing is at `href`.
        base: The digest of the version that it may replace; None if the item is new.
        destination: For a deletion that is half of a move within the account, the new URL.
        kept: The item is in another collection too, so deleting it here does not decline it.
    """

    id: int
    kind: ItemKind
    text: str | None
    state: str
    href: str
    fresh: str
    base: str | None = None
    destination: str = ""
    kept: bool = False


def deliver(workspace: Workspace, dav: Dav, upload_id: int) -> Outcome:
    """Send an upload. After a `ToolError` it still waits."""
    for attempts_left in reversed(range(ATTEMPTS)):
        with workspace.reading() as ctx:
            upload = _load(ctx, upload_id)
        try:
            return _attempt(workspace, dav, upload) if upload else Outcome.UNSENT
        except StaleError:
            if not attempts_left:
                raise
    return Outcome.UNSENT


def _attempt(workspace: Workspace, dav: Dav, upload: Upload) -> Outcome:
    current, kind = dav.get(upload.href), upload.kind
    upload = _rebased(workspace, upload, current) if current else upload
    digest = kind.digest(current.text) if current else None
    is_base = current is not None and digest == upload.base
    exact = digest == (upload.text and kind.digest(upload.text))
    if exact or (not is_base and _agrees(kind, upload.text, current)):
        return _finish(workspace, upload, upload.href, current, ours=exact)
    if upload.state != UploadState.WAITING:
        return _hold(workspace, upload, current, UploadState.CONFLICT, FROM_BACKUP)
    if current and upload.destination and _move(workspace, dav, upload, current):
        return deliver(workspace, dav, upload.id)
    if current and not is_base:
        if upload.text is None:
            return _keep_their_edit(workspace, upload, current)
        return _hold(workspace, upload, current, UploadState.CONFLICT, BOTH_CHANGED)
    return _write(workspace, dav, upload, current)


def _rebased(workspace: Workspace, upload: Upload, current: Resource) -> Upload:
    with workspace.reading() as ctx:
        if (row := ctx.db.get(UploadRow, upload.id)) is None:
            return upload
        write = Write(row.collection_id, row.uid, row.before, row.text)
        write = upload.kind.rebased(ctx, write, current.text)
    base = upload.kind.digest(current.text) if write.before == current.text else upload.base
    return replace(upload, text=write.after, base=base)


def _move(workspace: Workspace, dav: Dav, upload: Upload, current: Resource) -> bool:
    """Send a MOVE, and say whether that settles it. If refused, one with no people is deleted."""
    moved = None
    try:
        dav.move(current, upload.destination)
        moved = Resource(upload.destination, "", current.text)
    except AnswerError as error:
        if not (error.final or error.status in moves.CANNOT_MOVE):
            raise
        if error.status == 412 and dav.get(upload.href) != current:
            raise StaleError(dav.host) from None
        if not upload.kind.people(current.text):
            return False
    with workspace.writing() as ctx:
        row = ctx.db.get(UploadRow, upload.id)
        if row and (target := moves.arrival(ctx, row)):
            if moved:
                moves.record(ctx, row, target, moved)
            else:
                moves.take_back(ctx, row)
    return True


def _write(workspace: Workspace, dav: Dav, upload: Upload, current: Resource | None) -> Outcome:
    text = upload.text and upload.kind.for_server(upload.text, current)
    try:
        href = upload.href if current else upload.fresh
        href, etag, displaced = dav.write(href, text, current, reply=not upload.kept)
    except AnswerError as error:
        if not error.final:
            raise
        if href != upload.href and dav.get(upload.href):  # It came back, and has the UID.
            raise StaleError(dav.host) from None
        reason = f"The server refused it: {error}"
        return _hold(workspace, upload, current, UploadState.REFUSED, reason)
    if displaced:
        with workspace.writing() as ctx:
            activity.note(ctx, ORIGIN, f"{DISPLACED}: {upload.kind.title(text)}")
    # A server may rewrite what it is given, and someone else may have written just after.
    stored = dav.get(href) if text else None
    ours = _agrees(upload.kind, text, stored) and (not etag or not stored or etag == stored.etag)
    revived = current is None and upload.base is not None
    return _finish(workspace, upload, href, stored, ours, revived)


def _agrees(kind: ItemKind, text: str | None, resource: Resource | None) -> bool:
    if text is None or resource is None:
        return text is None and resource is None
    return kind.look_alike(text, resource.text)


def _finish(
    workspace: Workspace,
    upload: Upload,
    href: str,
    stored: Resource | None,
    ours: bool,
    revived: bool = False,
) -> Outcome:
    """Record a delivered write. `ours` says that `stored` holds no other, so it is the base."""
    kind = upload.kind
    with workspace.writing() as ctx:
        if (row := ctx.db.get(UploadRow, upload.id)) is None:
            return Outcome.UNSENT
        if revived:
            line = f"Deleted on the server but edited here, so the edit is kept: {row.label}"
            activity.note(ctx, ORIGIN, line)
        base = RemoteRow(**row.key, href=href, etag="")
        if ours and stored:
            base.etag, base.digest = stored.etag, kind.digest(stored.text)
        else:
            base.digest = kind.digest(upload.text or "")
        base = ctx.db.merge(base)
        ctx.db.flush()
        differs = not ours or (row.text and stored and kind.has_news(row.text, stored.text))
        if upload.text is None:
            ctx.db.delete(base)
        elif differs and not _is_superseded(ctx, row) and (version := kind.readable(stored)):
            reconcile.adopt(ctx, Copy.of(ctx, row), {row.uid: version}, {row.uid: base})
        ctx.db.delete(row)
    return Outcome.MISPLACED if upload.text and not stored else Outcome.SENT


def _hold(
    workspace: Workspace, upload: Upload, theirs: Resource | None, state: UploadState, reason: str
) -> Outcome:
    """Leave it for the user to settle. If it is held already, only refresh the other version."""
    with workspace.writing() as ctx:
        row = ctx.db.get(UploadRow, upload.id)
        if row is None or row.state != upload.state:
            return Outcome.UNSENT
        if _is_superseded(ctx, row):  # The later text holds this edit too, and meets the same fate.
            ctx.db.delete(row)
            return Outcome.UNSENT
        row.theirs = theirs.text if theirs else None
        if row.state not in HELD:
            row.state, row.reason = state, reason
            activity.note(ctx, ORIGIN, f"Not saved to the server: {row.label}. {reason}")
    return Outcome.UNSENT


def _keep_their_edit(workspace: Workspace, upload: Upload, theirs: Resource) -> Outcome:
    with workspace.writing() as ctx:
        if row := ctx.db.get(UploadRow, upload.id):
            if not _is_superseded(ctx, row):
                reconcile.adopt(ctx, Copy.of(ctx, row), {row.uid: upload.kind.readable(theirs)})
                line = f"Deleted here but edited on the server, so the edit is kept: {row.label}"
                activity.note(ctx, ORIGIN, line)
            ctx.db.delete(row)
    return Outcome.UNSENT


def _is_superseded(ctx: Context, row: UploadRow) -> bool:
    later = select(UploadRow.id).filter_by(**row.key).where(UploadRow.id > row.id)
    return ctx.db.scalar(later) is not None


def _load(ctx: Context, upload_id: int) -> Upload | None:
    row = ctx.db.get(UploadRow, upload_id)
    if row is None or moves.must_wait(ctx, row):
        return None
    kind, fresh = Copy.of(ctx, row).kind, moves.new_href(ctx, row)
    if (base := reconcile.base_of(ctx, row)) is None:
        return Upload(row.id, kind, row.text, row.state, fresh, fresh)
    target = moves.arrival(ctx, row)
    destination = moves.new_href(ctx, target) if target else ""
    kept = row.text is None and moves.is_kept_elsewhere(ctx, row)
    return Upload(
        row.id, kind, row.text, row.state, base.href, fresh, base.digest, destination, kept
    )
