"""Time and memory of a first sync from Dovecot, for a large mailbox and one a tenth of its size.

Run it with `python -m benchmarks.mail_sync`. It needs Dovecot and the tests' packages. Each size
is fetched by a process of its own, which stops halfway and resumes; the server's work is not in
its CPU time. The exit status is 1 if a mail is not found or the cost grows faster than the mailbox.
"""

import argparse
import base64
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import accumulate
from pathlib import Path

from deskhand_tools.accounts import store
from deskhand_tools.accounts.progress import SyncProgress
from deskhand_tools.accounts.server import Security, Server
from deskhand_tools.accounts.syncing import sync_all
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.features import FEATURES
from deskhand_tools.mail import MAIL, account
from deskhand_tools.mail.imap import protocol
from deskhand_tools.mail.link import signed_in
from deskhand_tools.mail.search import searching
from deskhand_tools.storage.database import Database

SIZES = (2_000, 20_000)
MAILBOXES = ("",) * 7 + ("Gesendet", "Archive", "Projects")  # The inbox has no name.
VOCABULARY = 30_000
GROWING = ("first sync, CPU s", "peak memory, MB")


def letters(size: int, mailbox: str) -> Iterator[bytes]:
    """The oldest first. Each has 50 to 500 words and one of its own; one in 20 has 100 kB more."""
    chance, now = random.Random(mailbox), datetime.now(UTC)
    words = ["".join(chance.choices("aeioubdklmnprst", k=7)) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    for number in range(size):
        if MAILBOXES[(size - 1 - number) % len(MAILBOXES)] != mailbox:
            continue
        text = chance.choices(words, cum_weights=weights, k=chance.randrange(50, 500))
        sender = chance.choice(words[:2000])
        body = "\n".join(" ".join(text[start : start + 9]) for start in range(0, len(text), 9))
        parts = [f"Content-Type: text/plain; charset=utf-8\n\n{body}\n{own_word(number)}\n"]
        if chance.randrange(20) == 0:
            data = base64.encodebytes(chance.randbytes(75_000)).decode()
            kind = "Content-Type: application/pdf; name=scan.pdf\nContent-Transfer-Encoding: base64"
            parts.append(f"{kind}\n\n{data}")
        yield (
            f"From: {sender.title()} <{sender}@example.net>\nTo: robin@example.org\n"
            f"Subject: {' '.join(text[:5])}\nMessage-ID: <{number}@example.net>\n"
            f"Date: {format_datetime(now - timedelta(hours=size - number))}\n"
            "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=part\n\n"
            + "".join(f"--part\n{part}" for part in parts)
            + "--part--\n"
        ).encode()


def own_word(number: int) -> str:
    return f"ticket{number}x"


class TimedWorkspace(Workspace):
    longest_write = 0.0

    @contextmanager
    def writing(
        self, recent: tuple[str, ...] = (), wait_seconds: float | None = None
    ) -> Iterator[Context]:
        start = time.perf_counter()
        with super().writing(recent, wait_seconds) as ctx:
            yield ctx
        self.longest_write = max(self.longest_write, time.perf_counter() - start)


def found(workspace: Workspace, number: int) -> bool:
    with workspace.reading() as ctx:
        return len(searching.ids(ctx, searching.Filter([own_word(number)]))) == 1


def measure(workspace: TimedWorkspace, size: int) -> dict[str, float]:
    figures: dict[str, float] = {}
    start, cpu = time.perf_counter(), time.process_time()

    def follow(name: str, done: int, total: int) -> None:
        if not figures and found(workspace, size - 1):
            figures["newest mail found after, s"] = time.perf_counter() - start
        if 2 * done >= total:
            halfway.stop.set()

    halfway = SyncProgress(follow)
    sync_all(workspace, progress=halfway)
    sync_all(workspace)
    figures["first sync, s"] = time.perf_counter() - start
    figures["first sync, CPU s"] = time.process_time() - cpu
    unit = 1 if sys.platform == "darwin" else 1024
    figures["peak memory, MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    figures["longest write, s"] = workspace.longest_write
    cpu = time.process_time()
    sync_all(workspace)
    figures["idle sync, CPU s"] = time.process_time() - cpu
    figures["database, MB"] = workspace.database.path.stat().st_size / 1e6
    figures["found once"] = sum(found(workspace, number) for number in range(size))
    with workspace.reading() as ctx:
        (own,) = account.list_all(ctx)
    with signed_in(workspace, own) as client:
        client.select_folder("INBOX")
        protocol.erase(client, client.search(["1"]))
    cpu = time.process_time()
    sync_all(workspace)
    figures["sync of a deletion, CPU s"] = time.process_time() - cpu
    return figures


def fetch(size: int, port: int, user: str) -> dict[str, float]:
    server = asdict(Server("127.0.0.1", port, Security.PLAIN))
    with tempfile.TemporaryDirectory() as folder, closing(Database(Path(folder, "db"))) as database:
        workspace = TimedWorkspace(database, FEATURES)
        with workspace.writing() as ctx:
            config = {"display_name": "", "imap": server, "smtp": server}
            store.add(ctx, MAIL, "robin@example.org", user, config, secret=True)
        return measure(workspace, size)


def serve(size: int) -> dict[str, float]:
    from tests.support.mail_servers import PASSWORD, USER, dovecot

    no_keyring = {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}
    environment = {**os.environ, **no_keyring, "DESKHAND_PASSWORD": PASSWORD}
    with dovecot() as server:
        for mailbox in dict.fromkeys(MAILBOXES):
            server.deliver(letters(size, mailbox), mailbox)
        command = [
            sys.executable,
            "-m",
            __spec__.name,
            "--fetch",
            str(size),
            str(server.port),
            USER,
        ]
        figures: dict[str, float] = json.loads(subprocess.check_output(command, env=environment))
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs=2, default=SIZES, metavar="MAILS")
    parser.add_argument("--fetch", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.fetch:
        size, port, user = options.fetch
        print(json.dumps(fetch(int(size), int(port), user)))
        return 0
    few, many = options.sizes
    small, large = serve(few), serve(many)
    print(f"{'mails':28}{few:>10,}{many:>10,}{'ratio':>8}")
    for name in small:
        print(f"{name:28}{small[name]:10.2f}{large[name]:10.2f}{large[name] / small[name]:8.1f}")
    linear = all(large[name] < 1.2 * many / few * small[name] for name in GROWING)
    return int(not (linear and (small["found once"], large["found once"]) == (few, many)))


if __name__ == "__main__":
    sys.exit(main())
