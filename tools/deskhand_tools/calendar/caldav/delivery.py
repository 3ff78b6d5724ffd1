"""Sending one approved write.

Each attempt first asks what the server has. So nothing needs recording before a write: after a
crash or a lost answer, the next attempt finds the write there and does not repeat it.
"""

from dataclasses import dataclass

from sqlalchemy import exists, select

from deskhand_tools.calendar.caldav import content, moves, reconcile
from deskhand_tools.calendar.caldav.collections import ORIGIN
from deskhand_tools.calendar.caldav.content import Resource
from deskhand_tools.calendar.caldav.dav import Dav, StaleError
from deskhand_tools.calendar.caldav.session import AnswerError
from deskhand_tools.calendar.caldav.uploads import HELD
from deskhand_tools.core import activity
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.storage.tables.sync import RemoteRow, UploadRow, UploadState

ATTEMPTS = 3
BOTH_CHANGED = "It was changed both here and on the server, so nothing was overwritten."
FROM_BACKUP = "This change comes from a restored backup, and the server does not have it."


@dataclass(frozen=True)
class Upload:
    """An approved write, as one attempt sees it.

    Attributes:
        base: The digest of the version that it may replace; None if the event is new.
        destination: For a deletion that is half of a move within the account, the new URL.
        kept: The event is in another calendar too, so deleting it here does not decline it.
    """

    id: int
    text: str | None
    state: str
    href: str
    base: str | None
    destination: str = ""
    kept: bool = False


def deliver(workspace: Workspace, dav: Dav, upload_id: int) -> bool:
    """Send an upload, and say whether the server has it. After a `ToolError` it still waits."""
    for attempts_left in reversed(range(ATTEMPTS)):
        with workspace.reading() as ctx:
            upload = _load(ctx, upload_id)
        try:
            return upload is not None and _attempt(workspace, dav, upload)
        except StaleError:
            if not attempts_left:
                raise
    return False


def _attempt(workspace: Workspace, dav: Dav, upload: Upload) -> bool:
    current = dav.get(upload.href)
    digest = content.digest(current.text) if current else None
    is_base = current is not None and digest == upload.base
    exact = digest == (upload.text and content.digest(upload.text))
    if exact or (not is_base and _agrees(upload.text, current)):
        return _finish(workspace, upload, current, ours=exact)
    if upload.state != UploadState.WAITING:
        return _hold(workspace, upload, current, UploadState.CONFLICT, FROM_BACKUP)
    if current and upload.destination and _move(workspace, dav, upload, current):
        return deliver(workspace, dav, upload.id)
    if current and not is_base:
        if upload.text is None:
            return _keep_their_edit(workspace, upload, current)
        return _hold(workspace, upload, current, UploadState.CONFLICT, BOTH_CHANGED)
    return _write(workspace, dav, upload, current)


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
            raise StaleError(f"{dav.host} keeps saying that the event has changed.") from None
        if not content.people(current.text):
            return False
    with workspace.writing() as ctx:
        row = ctx.db.get(UploadRow, upload.id)
        if row and (target := moves.arrival(ctx, row)):
            if moved:
                moves.record(ctx, row, target, moved)
            else:
                moves.take_back(ctx, row)
    return True


def _write(workspace: Workspace, dav: Dav, upload: Upload, current: Resource | None) -> bool:
    text = upload.text and content.for_server(upload.text, current)
    try:
        etag = dav.write(upload.href, text, current, reply=not upload.kept)
    except AnswerError as error:
        if not error.final:
            raise
        reason = f"The server refused it: {error}"
        return _hold(workspace, upload, current, UploadState.REFUSED, reason)
    # A server may rewrite what it is given, and someone else may have written just after.
    stored = dav.get(upload.href) if text else None
    ours = _agrees(text, stored) and (not etag or not stored or etag == stored.etag)
    revived = current is None and upload.base is not None
    return _finish(workspace, upload, stored, ours, revived)


def _agrees(text: str | None, resource: Resource | None) -> bool:
    if text is None or resource is None:
        return text is None and resource is None
    return content.look_alike(text, resource.text)


def _finish(
    workspace: Workspace, upload: Upload, stored: Resource | None, ours: bool, revived: bool = False
) -> bool:
    """Record a delivered write. `ours` says that `stored` holds no other, so it is the base."""
    with workspace.writing() as ctx:
        if (row := ctx.db.get(UploadRow, upload.id)) is None:
            return False
        if revived:
            line = f"Deleted on the server but edited here, so the edit is kept: {row.label}"
            activity.note(ctx, ORIGIN, line)
        base = RemoteRow(calendar_id=row.calendar_id, uid=row.uid, href=upload.href, etag="")
        if ours and stored:
            base.etag, base.digest = stored.etag, content.digest(stored.text)
        else:
            base.digest = content.digest(upload.text or "")
        base = ctx.db.merge(base)
        ctx.db.flush()
        if upload.text is None:
            ctx.db.delete(base)
        elif not ours and not _is_superseded(ctx, row) and (version := content.readable(stored)):
            reconcile.adopt(ctx, row.calendar_id, {row.uid: version})
        ctx.db.delete(row)
    return True


def _hold(
    workspace: Workspace, upload: Upload, theirs: Resource | None, state: UploadState, reason: str
) -> bool:
    """Leave it for the user to settle. If it is held already, only refresh the other version."""
    with workspace.writing() as ctx:
        row = ctx.db.get(UploadRow, upload.id)
        if row is None or row.state != upload.state:
            return False
        if _is_superseded(ctx, row):  # The later text holds this edit too, and meets the same fate.
            ctx.db.delete(row)
            return False
        row.theirs = theirs.text if theirs else None
        if row.state not in HELD:
            row.state, row.reason = state, reason
            activity.note(ctx, ORIGIN, f"Not saved to the server: {row.label}. {reason}")
    return False


def _keep_their_edit(workspace: Workspace, upload: Upload, theirs: Resource) -> bool:
    with workspace.writing() as ctx:
        if row := ctx.db.get(UploadRow, upload.id):
            if not _is_superseded(ctx, row):
                reconcile.adopt(ctx, row.calendar_id, {row.uid: content.readable(theirs)})
                line = f"Deleted here but edited on the server, so the edit is kept: {row.label}"
                activity.note(ctx, ORIGIN, line)
            ctx.db.delete(row)
    return False


def _is_superseded(ctx: Context, row: UploadRow) -> bool:
    same = (UploadRow.calendar_id == row.calendar_id) & (UploadRow.uid == row.uid)
    return bool(ctx.db.scalar(select(exists().where(same, UploadRow.id > row.id))))


def _load(ctx: Context, upload_id: int) -> Upload | None:
    row = ctx.db.get(UploadRow, upload_id)
    if row is None or moves.must_wait(ctx, row):
        return None
    if (base := ctx.db.get(RemoteRow, (row.calendar_id, row.uid))) is None:
        return Upload(row.id, row.text, row.state, moves.new_href(ctx, row), None)
    target = moves.arrival(ctx, row)
    destination = moves.new_href(ctx, target) if target else ""
    kept = row.text is None and moves.is_kept_elsewhere(ctx, row)
    return Upload(row.id, row.text, row.state, base.href, base.digest, destination, kept)
