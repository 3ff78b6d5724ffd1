"""Following and stopping a sync that takes several rounds, as a large mailbox's first one does."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class SyncProgress:
    """The state that a sync's rounds share. Pass the same one to each.

    Attributes:
        report: Told an account's name, how many of its messages are here, and how many it has.
        stop: Once set, from any thread, older mail waits. New mail is still fetched.
        fetched: How many messages each account has brought so far, by its id.
        unfinished: The accounts that ran out of time in the last round.
        reporting: The accounts that `report` was last told are not all here.
    """

    report: Callable[[str, int, int], None] = lambda name, done, total: None
    stop: threading.Event = field(default_factory=threading.Event)
    fetched: Counter[int] = field(default_factory=Counter)
    unfinished: set[int] = field(default_factory=set)
    reporting: set[int] = field(default_factory=set)
