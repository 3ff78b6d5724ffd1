"""Bringing the copy of a collection into step with what its server has. No network here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from sqlalchemy import select

from deskhand_tools.core import activity
from deskhand_tools.core.result import Card, Item
from deskhand_tools.core.workspace import Context
from deskhand_tools.dav import collections
from deskhand_tools.dav.items import Skipped, Version, Write
from deskhand_tools.dav.kind import Copy
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.sync import RemoteRow, UploadRow
from deskhand_tools.text.phrasing import count

MAX_SKIPPED = 5
MOST_REPLACED = 3


@dataclass
class Tally:
    """What one sync did.

    Attributes:
        done: How many, by the name of the kind and what happened to them.
        skipped: What could not be read, by the name of the kind.
        problems: A line each.
    """

    done: Counter[tuple[str, str]] = field(default_factory=Counter)
    skipped: defaultdict[str, list[Skipped]] = field(default_factory=lambda: defaultdict(list))
    problems: list[str] = field(default_factory=list)

    def notes(self) -> tuple[str, ...]:
        unread = (count(len(some), kind) for kind, some in self.skipped.items() if some)
        return tuple(f"{number} could not be read." for number in unread)

    def items(self) -> tuple[Item, ...]:
        first = [one for some in self.skipped.values() for one in some][:MAX_SKIPPED]
        return tuple(Item("Not read", one.reason, untrusted=True) for one in first)

    def summary(self) -> str:
        parts = (f"{count(n, kind)} {what}" for (kind, what), n in self.done.items() if n)
        return ", ".join(parts) or "no changes"

    def card(self, ctx: Context, account_id: int, notes: tuple[str, ...] = ()) -> Card:
        """Raises `ToolError` if any of the account was left unsynced."""
        stops = [one.text() for one in collections.stopped(ctx, account_id)]
        if problems := [*stops, *dict.fromkeys(self.problems)]:
            raise ToolError(
                " ".join(problems), command_hint="See 'deskhand conflicts'." if stops else ""
            )
        return Card(f"Synced, {self.summary()}", self.items(), (*self.notes(), *notes))


def bases(ctx: Context, copy: Copy) -> dict[str, RemoteRow]:
    return {row.uid: row for row in ctx.db.scalars(select(RemoteRow).filter_by(**copy.key))}


def base_of(ctx: Context, upload: UploadRow) -> RemoteRow | None:
    return ctx.db.scalar(select(RemoteRow).filter_by(**upload.key))


def update(
    ctx: Context, copy: Copy, staying: Collection[str], news: list[Version], tally: Tally
) -> bool:
    """Apply a full listing. Returns false if the collection is not to be synced further.

    Args:
        staying: The UIDs that the server still has, and of which there is no usable news.
        news: Everything else that it has.
    """
    collection = copy.row(ctx)
    if collection is None:
        return False
    known = bases(ctx, copy)
    query = select(UploadRow.uid, UploadRow.text.is_(None)).filter_by(**copy.key)
    queued = dict(ctx.db.execute(query).all())
    there = {*staying, *(version.uid for version in news)}
    gone = known.keys() - there
    if _is_sudden([uid for uid in gone if not queued.get(uid)], known, there):
        collections.stop(ctx, copy, missing=False)
        return False
    collections.resume(ctx, copy)
    changed: dict[str, Version | None] = dict.fromkeys(sorted(gone - queued.keys()))
    for version in news:
        base = known.get(version.uid)
        if version.uid in queued:
            # The base stays, so that delivery sees that the server has moved on.
            base = base or _new_base(ctx, copy, version.uid)
            base.href = version.href
        elif base and base.digest == version.digest:
            base.href, base.etag = version.href, version.etag
        else:
            changed[version.uid] = version
    _report(ctx, copy, collection.name, adopt(ctx, copy, changed, known), tally)
    return True


def record_skipped(ctx: Context, copy: Copy, skipped: list[Skipped], tally: Tally) -> None:
    """Keep what this sync could not read, so that answers and the window can say so."""
    tally.skipped[copy.kind.name] += skipped
    if copy.row(ctx):
        copy.kind.keep_skipped(ctx, copy.id, skipped)


def adopt(
    ctx: Context,
    copy: Copy,
    versions: dict[str, Version | None],
    known: dict[str, RemoteRow] | None = None,
) -> list[Write]:
    """Make these the copy and the base, by UID. None stands for an item that is gone."""
    known = bases(ctx, copy) if known is None else known
    texts = copy.texts(ctx, list(versions))
    writes = []
    for uid, version in versions.items():
        if version:
            base = known.get(uid) or _new_base(ctx, copy, uid)
            base.href, base.etag, base.digest = version.href, version.etag, version.digest
        elif uid in known:
            ctx.db.delete(known[uid])
        if version or uid in texts:
            writes.append(Write(copy.id, uid, texts.get(uid), version.text if version else None))
    copy.store(ctx, writes, {uid: one.columns for uid, one in versions.items() if one})
    return writes


def _is_sudden(gone: list[str], known: Collection[str], there: set[str]) -> bool:
    """One last item may just have been deleted, and a few may have made way for new ones."""
    return there.isdisjoint(known) and len(gone) > (MOST_REPLACED if there else 1)


def _new_base(ctx: Context, copy: Copy, uid: str) -> RemoteRow:
    row = RemoteRow(**copy.key, uid=uid, href="", etag="", digest="")
    ctx.db.add(row)
    return row


def _report(ctx: Context, copy: Copy, name: str, writes: Iterable[Write], tally: Tally) -> None:
    groups: dict[str, list[Write]] = {"added": [], "changed": [], "deleted": []}
    for one in writes:
        groups["added" if not one.before else "changed" if one.after else "deleted"].append(one)
    for what, group in groups.items():
        tally.done[copy.kind.name, what] += len(group)
        first = group[: activity.SUMMARY_ITEMS]
        named = [copy.kind.title(one.after or one.before) for one in first]
        items = tuple(map(Item, named + [""] * (len(group) - len(named))))
        if items:
            card = Card(f"{what.capitalize()} on the server, in {name}", items)
            activity.note(ctx, collections.ORIGIN, activity.summarise(card))
