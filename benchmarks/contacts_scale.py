"""Address completion and look-up in a large address book.

Run it with `python -m benchmarks.contacts_scale`. Times are CPU time, so other programs disturb
them little. The exit status is 1 if a keystroke misses its target.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from deskhand_tools.contacts import completion
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.toolbox import Toolbox
from deskhand_tools.core.workspace import Context, Workspace
from deskhand_tools.features import FEATURES
from deskhand_tools.mail.search import people
from deskhand_tools.storage.database import Database
from deskhand_tools.transfer.importing import import_files

SIZE = 20_000
TARGET_MS = 50
SYLLABLES = "an be ca do el fi gu ha in jo ka lé mi no or pa ri sø ta ul".split()
TYPED = ("m", "mi", "mia", "mian", "mian k", "e", "example", "zzz")


def cards() -> Iterator[str]:
    chance = random.Random(1)
    for number in range(SIZE):
        name = " ".join("".join(chance.choices(SYLLABLES, k=k)).title() for k in (2, 4))
        yield (
            f"BEGIN:VCARD\nVERSION:3.0\nUID:{number}\nFN:{name}\nORG:Firm {number % 500}\n"
            f"EMAIL:person{number}@example.org\nTEL:+1 202 555 {number:05}\nEND:VCARD\n"
        )


def milliseconds(workspace: Workspace, query: Callable[[Context], object]) -> float:
    start = time.process_time()
    with workspace.reading() as ctx:
        query(ctx)
    return (time.process_time() - start) * 1000


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        book = Path(folder, "people.vcf")
        book.write_text("".join(cards()), encoding="utf-8")
        with closing(Database(Path(folder, "deskhand.db"))) as database:
            import_files(Toolbox(Workspace(database, FEATURES)), [book], Origin("command line"))
            measure = partial(milliseconds, Workspace(database, FEATURES))
            first = measure(completion.prepare)
            keys = [measure(partial(completion.complete, prefix=text)) for text in TYPED * 5]
            sending = measure(partial(people.recipients, text="person7@example.org"))
    print(f"{SIZE:,} contacts")
    print(f"Building the index, once: {first:,.0f} ms")
    print(f"A keystroke: median {statistics.median(keys):.0f} ms, slowest {max(keys):.0f} ms")
    print(f"Looking up a recipient to send: {sending:,.0f} ms")
    return int(statistics.median(keys) > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
