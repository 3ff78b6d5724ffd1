"""Fetching what differs in one collection.

The full listing is the only source of truth. Sync tokens are not used, because many servers
hide deletions behind a token that they no longer know.
"""

from dataclasses import dataclass, replace

from sqlalchemy import delete, select

from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.dav import reconcile
from deskhand_tools.dav.client import Dav
from deskhand_tools.dav.items import Resource, Skipped, Version, path_of
from deskhand_tools.dav.kind import Copy, ItemKind
from deskhand_tools.dav.reconcile import Tally
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.sync import IgnoredRow, RemoteRow, UploadRow


@dataclass(frozen=True)
class Known:
    """What the last sync saw. All but `unsent` is by path.

    Attributes:
        etags: Those of the items, and of what is ignored.
        unsent: The text of each approved item that has not been seen on the server, by UID.
    """

    uids: dict[str, str]
    etags: dict[str, str]
    ignored: dict[str, str]
    unsent: dict[str, str]


def fetch(workspace: Workspace, dav: Dav, copy: Copy, tally: Tally) -> bool:
    """Bring the copy up to date. Returns false if its uploads must wait."""
    kind = copy.kind
    with workspace.reading() as ctx:
        if (collection := copy.row(ctx)) is None:
            return False
        url, known = collection.url or "", _known(ctx, copy)
    listing = dav.listing(url, kind.component)
    etags = {path_of(href): etag for href, etag in listing.items()}
    wanted = [
        href for href, etag in listing.items() if not etag or known.etags.get(path_of(href)) != etag
    ]
    resources = list(dav.fetch(url, wanted))
    lacking = len(wanted) - len(resources)
    skipped = [Skipped("The server lists it, but does not hand it over.")] * lacking
    ignored = {path: etag for path, etag in known.ignored.items() if etags.get(path) == etag}
    versions = _read(kind, resources, skipped, ignored)
    # An item whose news cannot be read keeps its old state; it is not taken for deleted.
    quiet = etags.keys() - {path_of(version.href) for version in versions}
    staying = {uid for path, uid in known.uids.items() if path in quiet}
    versions.sort(key=lambda version: (path_of(version.href) not in known.uids, version.href))
    if kind.is_known_by_url:
        news = _named_by_url(kind, versions, staying, known)
    else:
        news = _one_for_each_uid(kind, versions, staying, skipped)
    with workspace.writing() as ctx:
        reconcile.record_skipped(ctx, copy, skipped, tally)
        if ignored != known.ignored and copy.row(ctx):
            ctx.db.execute(delete(IgnoredRow).filter_by(**copy.key))
            ctx.db.add_all(IgnoredRow(**copy.key, path=p, etag=e) for p, e in ignored.items())
        return reconcile.update(ctx, copy, staying, news, tally)


def _known(ctx: Context, copy: Copy) -> Known:
    query = select(RemoteRow.href, RemoteRow.uid, RemoteRow.etag).filter_by(**copy.key)
    bases = [(path_of(href), uid, etag) for href, uid, etag in ctx.db.execute(query)]
    others = select(IgnoredRow.path, IgnoredRow.etag).filter_by(**copy.key)
    ignored = dict(ctx.db.execute(others).all())
    queue = select(UploadRow.uid, UploadRow.text).filter_by(**copy.key)
    unseen = copy.texts(ctx, [uid for _, uid, etag in bases if not etag])
    # The first upload of each, which is the one that may have arrived.
    waiting = {u: text for u, text in ctx.db.execute(queue.order_by(UploadRow.id.desc())) if text}
    return Known(
        uids={path: uid for path, uid, _ in bases},
        etags=ignored | {path: etag for path, _, etag in bases},
        ignored=ignored,
        unsent=waiting | unseen,
    )


def _read(
    kind: ItemKind, resources: list[Resource], skipped: list[Skipped], ignored: dict[str, str]
) -> list[Version]:
    """The items. What is of another kind joins `ignored`, so that it is not fetched again."""
    versions = []
    for resource in resources:
        try:
            if version := kind.read(resource):
                versions.append(version)
            else:
                ignored[path_of(resource.href)] = resource.etag
        except ToolError as error:
            skipped.append(kind.skipped(resource.text, error))
    return versions


def _one_for_each_uid(
    kind: ItemKind, versions: list[Version], taken: set[str], skipped: list[Skipped]
) -> list[Version]:
    kept: dict[str, Version] = {}
    for version in versions:
        if version.uid in taken or kept.setdefault(version.uid, version) is not version:
            skipped.append(kind.skipped(version.text, f"Another {kind.name} has its UID."))
    return list(kept.values())


def _named_by_url(
    kind: ItemKind, versions: list[Version], staying: set[str], known: Known
) -> list[Version]:
    """The versions, each under the UID that it has here, or else under one that is free.

    Google gives a new contact its own URL and UID. If its answer was lost, the contact is
    recognised by its looks, so that it is not sent twice.
    """
    taken, named = set(staying), []
    for version in versions:
        path = path_of(version.href)
        uid = known.uids.get(path)
        if uid is None:
            unsent = ((uid, text) for uid, text in known.unsent.items() if uid not in taken)
            alike = (uid for uid, text in unsent if kind.look_alike(text, version.text))
            uid = version.uid if version.uid in known.unsent else next(alike, version.uid)
        uid = uid if uid and uid not in taken else path
        taken.add(uid)
        named.append(replace(version, uid=uid))
    return named
