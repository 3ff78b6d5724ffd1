"""Exporting contacts as .vcf files, and as JSON."""

from collections.abc import Iterator
from datetime import date

from sqlalchemy import select

from deskhand_tools.contacts import store, vcard
from deskhand_tools.core.exporter import Exporter, JsonList, split_into_files
from deskhand_tools.core.workspace import Context
from deskhand_tools.storage.tables.contacts import ContactRow


def vcards(ctx: Context) -> Iterator[str]:
    """Each contact's card, as it is written in a file."""
    return map(vcard.write, ctx.db.scalars(select(ContactRow.vcard).order_by(ContactRow.id)))


def _files(ctx: Context) -> Iterator[tuple[str, bytes]]:
    for suffix, cards in split_into_files(vcards(ctx)):
        yield f"contacts{suffix}.vcf", "".join(cards).encode()


def _listed(ctx: Context, start: date, end: date) -> list[dict[str, object]]:
    return [{"name": one.name, "emails": list(one.emails)} for one in store.list_all(ctx)]


EXPORTERS = (Exporter(_files, json=(JsonList("contacts", 40, _listed),)),)
