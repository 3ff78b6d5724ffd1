"""Importing contacts from .vcf and .csv files."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import islice
from pathlib import Path

from sqlalchemy import select

from deskhand_tools.contacts import cards, csv_file, store, vcard, vcf_file
from deskhand_tools.contacts.carddav.kind import CONTACTS
from deskhand_tools.contacts.contact import Contact, digits
from deskhand_tools.contacts.vcard import Line
from deskhand_tools.core.importer import Progress, Report
from deskhand_tools.core.workspace import Context
from deskhand_tools.errors import ToolError
from deskhand_tools.storage.tables.contacts import ContactRow

MAX_CONTACTS = 50_000


def import_vcf(ctx: Context, path: Path, progress: Progress) -> Report:
    report = Report("contact")
    return _store(ctx, vcf_file.read_cards(path, report), report, progress)


def import_csv(ctx: Context, path: Path, progress: Progress) -> Report:
    report = Report("contact")
    return _store(ctx, csv_file.read_cards(path, report, ctx.setting.day_first), report, progress)


def _store(
    ctx: Context, source: Iterable[tuple[int, list[Line]]], report: Report, progress: Progress
) -> Report:
    found = list(islice(source, MAX_CONTACTS + 1))
    if len(found) > MAX_CONTACTS:
        raise ToolError(f"It has over {MAX_CONTACTS:,} contacts. Split it into smaller files.")
    incoming = [(number, _named(lines)) for number, lines in found]
    rows = ctx.db.scalars(select(ContactRow).order_by(ContactRow.id)).all()
    texts = {text for row in rows for text in (row.vcard, row.source)}
    synced = {vcard.first(vcard.load(row.vcard), "UID"): row for row in rows if row.book_id}
    rows = [row for row in rows if not row.book_id]  # An import never writes to an account.
    known = _Known(rows, {vcard.dump(lines) for _, lines in incoming}, ctx.now)
    for done, (number, lines) in enumerate(incoming, 1):
        contact, text = cards.read(lines), vcard.dump(lines)
        if cards.is_group(lines):
            report.skipped.append(f"The card at line {number}: it is a group, not a person.")
        elif not contact.name:
            report.skipped.append(f"The contact at line {number}: it has no name, email or phone.")
        elif text in texts:
            report.unchanged += 1
        elif (uid := vcard.first(lines, "UID")) and uid in synced:
            if CONTACTS.digest(text) == CONTACTS.digest(synced[uid].vcard):
                report.unchanged += 1
            else:
                report.skipped.append(f"{contact.name}: an account has it, and is not changed.")
        elif not known.update(lines, contact, report):
            row = ContactRow(imported=True, source=text)
            store.fill(row, lines)
            ctx.db.add(row)
            report.added += 1
        texts.add(text)
        progress(done, len(incoming))
    ctx.db.flush()
    return report


class _Known:
    """The contacts from before this file. Two different cards in one file stay two people."""

    def __init__(self, rows: Iterable[ContactRow], incoming: set[str], now: datetime) -> None:
        self._now = now
        self._by_uid: dict[str, list[ContactRow]] = defaultdict(list)
        self._by_mark: dict[tuple[str, str], list[ContactRow]] = defaultdict(list)
        for row in rows:
            lines = vcard.load(row.vcard)
            if (uid := vcard.first(lines, "UID")) and incoming.isdisjoint((row.vcard, row.source)):
                self._by_uid[uid].append(row)
            for mark in _marks(cards.read(lines)):
                self._by_mark[mark].append(row)

    def update(self, lines: list[Line], contact: Contact, report: Report) -> bool:
        """Bring the same person's card up to date; false if this is someone new."""
        uid = vcard.first(lines, "UID")
        if self._by_uid.get(uid):
            row = self._by_uid[uid].pop(0)
            ours = vcard.load(row.vcard)
            source = vcard.load(row.source) if row.source else []
            if _is_stale(lines, source, ours):
                new = ours
                report.warnings.append(f"{contact.name}: your copy is newer, and was kept.")
            else:
                new, row.source = cards.updated(ours, source, lines), vcard.dump(lines)
        else:
            alike = [row for mark in _marks(contact) for row in self._by_mark.get(mark, ())]
            if contact.matrix_ids and not (contact.emails or contact.phones):
                alike = [row for row in alike if not _has_other_ids(row, contact)]
            if not alike:
                return False
            row = min(alike, key=lambda row: row.id)
            ours = vcard.load(row.vcard)
            new = cards.merged(ours, lines)
            new = ours if new == ours else cards.revised(new, self._now)
        if new == ours:
            report.unchanged += 1
        else:
            store.fill(row, new)
            row.imported = True
            report.updated += 1
        return True


def _marks(contact: Contact) -> list[tuple[str, str]]:
    """Pairs of the name and each email, number or id: neither alone tells people apart."""
    reach = [*map(str.casefold, contact.emails), *(digits(p)[-9:] for p in contact.phones)]
    return [(contact.name.casefold(), value) for value in (*(reach or [""]), *contact.matrix_ids)]


def _has_other_ids(row: ContactRow, contact: Contact) -> bool:
    ids = cards.read(vcard.load(row.vcard)).matrix_ids
    return bool(ids) and set(ids).isdisjoint(contact.matrix_ids)


def _is_stale(theirs: list[Line], source: list[Line], ours: list[Line]) -> bool:
    """Whether their card is older than the last one imported or, if that is undated, than ours."""
    return _revision(theirs) < (_revision(source) or _revision(ours))


def _revision(lines: list[Line]) -> str:
    return digits(vcard.first(lines, "REV"))[:14]


def _named(lines: list[Line]) -> list[Line]:
    """The card with an FN, without which other programs refuse it."""
    if vcard.first(lines, "FN"):
        return lines
    name = vcard.line("FN", cards.read(lines).name)
    return [*(entry for entry in lines if entry.name != "FN"), name]
