"""Fixtures that every test can use. No test touches the user's own data."""

import os
import sqlite3
import sys
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, settings

import deskhand.ui  # noqa: F401  # Removes the import hook that pytest-qt would bring in with PySide6.
from deskhand.bootstrap import Services
from deskhand.desktop.timers import system_timer
from deskhand.paths import Paths
from deskhand_tools.core.activity import Origin
from deskhand_tools.core.clock import Clock
from deskhand_tools.storage import upgrade
from tests.support.schedulers import NotingScheduler
from tests.support.scripted import use_scripted_model

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
if sys.platform == "win32":  # Offscreen, Qt does not ask Windows for its fonts.
    os.environ.setdefault("QT_QPA_FONTDIR", rf"{os.environ['WINDIR']}\Fonts")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.setenv("DESKHAND_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DESKHAND_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LC_ALL", "en_GB.UTF-8")
    for name in "MODEL NOW SERVER SERVER_KEY SERVER_MODEL SERVER_TIMEOUT THINKING".split():
        monkeypatch.delenv(f"DESKHAND_{name}", raising=False)


@pytest.fixture(autouse=True)
def scheduler(tmp_path, monkeypatch):
    scheduler = NotingScheduler(tmp_path / "timers")
    monkeypatch.setattr(system_timer, "system_scheduler", lambda: scheduler)
    return scheduler


@pytest.fixture(scope="session", autouse=True)
def migrated_once(tmp_path_factory):
    """Make each new database as a copy of the first. Migrating takes longer than most tests."""
    migrate, first = upgrade.migrate, tmp_path_factory.mktemp("migrated") / "first.db"
    migrate(lambda: sqlite3.connect(first, isolation_level=None))

    def copy_or_migrate(connect, revision="head"):
        with closing(connect()) as target:
            if revision == "head" and not target.execute("SELECT 1 FROM sqlite_master").fetchall():
                with closing(sqlite3.connect(first)) as source:
                    return source.backup(target)
        return migrate(connect, revision)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(upgrade, "migrate", copy_or_migrate)
        yield


@pytest.fixture
def clock():
    """Monday, six days before Europe's clocks go back. Assign `clock.frozen` to move it."""
    return Clock(datetime(2026, 10, 19, 9, 0), ZoneInfo("Europe/Berlin"))


@pytest.fixture
def services(clock):
    services = Services(Paths.from_environment(), clock)
    yield services
    services.close()


@pytest.fixture
def workspace(services):
    return services.workspace


@pytest.fixture
def toolbox(services):
    return services.toolbox


@pytest.fixture
def call(toolbox):
    """Run a tool as a script would: `call("set_timer", length="5 min")`."""

    def run(tool, /, recent=(), **arguments):
        return toolbox.call(tool, arguments, Origin("command line"), recent)

    return run


@pytest.fixture
def engine(services):
    return use_scripted_model(services)
