"""A fresh data folder for each example of a property test."""

import tempfile
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from deskhand.bootstrap import Services
from deskhand.paths import Paths
from deskhand_tools.core.clock import Clock
from deskhand_tools.storage.database import Database


@cache
def empty_database():
    """Migrating once, not for each example, keeps the tests quick."""
    with tempfile.TemporaryDirectory() as folder:
        Database(Path(folder, "empty.db")).close()
        return Path(folder, "empty.db").read_bytes()


def prepare(paths):
    paths.home.mkdir(exist_ok=True)
    paths.database.write_bytes(empty_database())


@contextmanager
def fresh_services():
    clock = Clock(datetime(2026, 10, 19, 9, 0), ZoneInfo("Europe/Berlin"))
    with tempfile.TemporaryDirectory() as folder:
        paths = Paths(Path(folder), Path(folder, "cache"))
        prepare(paths)
        with closing(Services(paths, clock)) as services:
            yield services
