"""The list's rows, kept between reads, since decoding and sorting a large book takes seconds."""

from deskhand.ui.listing.browser import Listing
from deskhand.ui.listing.rows import Row
from deskhand_tools.contacts import lookup, store
from deskhand_tools.contacts.contact import Contact
from deskhand_tools.core.workspace import Context
from deskhand_tools.text import folding, matching
from deskhand_tools.text.phrasing import count


class Index:
    """Lists and searches the contacts. Use it on the reading thread alone."""

    def __init__(self) -> None:
        self._version: int | None = None
        self._contacts: list[Contact] = []
        self._rows: list[Row] = []
        self._words: list[str] = []

    def listing(self, ctx: Context, text: str, offset: int, limit: int) -> Listing:
        self._update(ctx)
        if not text:
            return Listing(list(self._rows), count(len(self._rows), "contact"))
        rows = self._search(text)
        return Listing(rows, f"{len(rows):,} found")

    def _update(self, ctx: Context) -> None:
        if (version := store.version(ctx)) != self._version:
            self._contacts = store.list_all(ctx)
            self._version, self._rows, self._words = version, list(map(_row, self._contacts)), []

    def _search(self, text: str) -> list[Row]:
        """The contacts in which each typed word starts a word, or else the nearest spellings."""
        self._words = self._words or [
            " ".join(("", *matching.tokens(lookup.everything(one)))) for one in self._contacts
        ]
        starts = [
            word if folding.is_unspaced(word) else f" {word}" for word in matching.words(text)
        ]
        pairs = zip(self._rows, self._words, strict=True)
        hits = [row for row, words in pairs if all(start in words for start in starts)]
        return hits or list(map(_row, lookup.look_up(self._contacts, text).contacts))


def _row(contact: Contact) -> Row:
    marks = (contact.organisation, *contact.emails, *contact.phones)
    subtitle = next((mark for mark in marks if mark and mark != contact.name), "")
    return Row(contact.ref, contact.name, subtitle)
