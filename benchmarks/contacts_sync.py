"""A first sync of a small and a large address book, and a sync with no change, against Radicale.

Run it with `python -m benchmarks.contacts_sync`. The time is the CPU time of the syncing thread,
so neither the server nor other programs disturb it. The exit status is 1 if ten times the contacts
cost over twelve times as much, or if a sync with no change asks for a contact.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from deskhand_tools.accounts.secrets import SECRETS, Secrets
from deskhand_tools.accounts.syncing import sync_account
from deskhand_tools.contacts import store
from deskhand_tools.contacts.carddav.connecting import connect_carddav
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.features import FEATURES
from deskhand_tools.storage.database import Database
from tests.support.dav_server import PASSWORD, USER, DavServer, card

WARM_UP, SMALL, LARGE = 5, 500, 5000
MOST_TIMES = 12


class Cost(NamedTuple):
    seconds: float
    requests: int
    fetches: int

    def __str__(self) -> str:
        return (
            f"{self.seconds:.2f} s, {self.requests} requests, {self.fetches} of them for contacts"
        )


class Unkept(Secrets):
    """Leaves the system's keyring alone."""

    def get(self, key: str) -> str:
        return PASSWORD

    def store(self, key: str, secret: str) -> bool:
        return True


def cost(server: DavServer, work: Callable[[], object]) -> Cost:
    server.requests.clear()
    start = time.thread_time()
    work()
    fetches = sum(request.method != "PROPFIND" for request in server.requests)
    return Cost(time.thread_time() - start, len(server.requests), fetches)


def measure(size: int) -> tuple[Cost, Cost]:
    with (
        tempfile.TemporaryDirectory() as folder,
        DavServer(folder) as server,
        closing(Database(Path(folder, "deskhand.db"))) as database,
    ):
        server.add_calendar("People", "VCARD")
        book = next(server.folder.glob("data/*/*/people"))
        for number in range(size):
            reach = f"EMAIL;TYPE=work:person{number}@example.org", f"TEL:+1 202 555 {number:04}"
            text = card(f"c{number}", f"Person {number}", *reach, f"ORG:Firm {number % 50}")
            (book / f"c{number}.vcf").write_bytes(text.encode())
        workspace = Workspace(database, FEATURES)
        SECRETS.override(workspace, Unkept())
        first = cost(server, lambda: connect_carddav(workspace, server.url, USER, PASSWORD))
        with workspace.reading() as ctx:
            assert len(store.list_all(ctx)) == size
        return first, cost(server, lambda: sync_account(workspace, 1))


def main() -> int:
    measure(WARM_UP)  # Or the small one would pay for the imports.
    (small, _), (large, idle) = measure(SMALL), measure(LARGE)
    times = large.seconds / small.seconds, large.requests / small.requests
    print(f"First sync of {SMALL:,}: {small}\nFirst sync of {LARGE:,}: {large}")
    print(f"That is {times[0]:.1f} times the CPU time and {times[1]:.1f} times the requests")
    print(f"No change among {LARGE:,}: {idle}")
    return int(max(times) > MOST_TIMES or idle.fetches > 0)


if __name__ == "__main__":
    sys.exit(main())
