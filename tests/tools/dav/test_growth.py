"""How a first sync grows, counted in calls. `benchmarks.contacts_sync` times larger books."""

import sys
from itertools import count

import pytest

from tests.support.dav_server import DavServer, card


@pytest.fixture
def kind():
    return "contact"


def first_sync(desk, folder, size):
    """The number of calls that this thread makes. The server runs on others."""
    folder.mkdir()
    with DavServer(folder) as server:
        server.add_calendar(name := f"Book{size}", "VCARD")
        book = next(server.folder.glob(f"data/*/*/{name.lower()}"))
        for number in range(size):
            text = card(f"{size}-{number}", f"Person {number}", f"EMAIL:p{number}@example.org")
            (book / f"{number}.vcf").write_bytes(text.encode())
        calls = count()
        sys.setprofile(lambda *_: next(calls))
        try:
            desk.connect(server)
        finally:
            sys.setprofile(None)
    return next(calls)


def test_a_contact_in_a_large_book_costs_at_most_a_fifth_more(desk, tmp_path):
    # The first pays for the imports. `urlsplit` caches 128 URLs, which would flatter a small book.
    sizes = 2, 1, 150, 600
    _, fixed, small, large = (first_sync(desk, tmp_path / str(size), size) for size in sizes)
    assert len(desk.items()) == sum(sizes)
    assert (large - fixed) / 600 <= 1.2 * (small - fixed) / 150
