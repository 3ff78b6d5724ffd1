"""The command line, a scripted model, and servers on loopback, for every test of the app."""

import io
from contextlib import closing

import pytest

from deskhand.cli.main import run
from deskhand.evaluation.sandbox import Sandboxes
from deskhand.inference.models import Models
from deskhand_models.library import Library
from tests.support import mail_servers
from tests.support.hub import LoopbackHub
from tests.support.model_server import LoopbackServer
from tests.support.scripted import ScriptedEngine


@pytest.fixture
def deskhand(capsys, monkeypatch):
    """Run a command with `lines` as its input. Gives its status, its output and its errors."""
    monkeypatch.setenv("DESKHAND_NOW", "2026-10-19T09:00")
    for name in ("SERVER", "SERVER_KEY", "SERVER_MODEL", "SERVER_TIMEOUT"):
        monkeypatch.setenv(f"DESKHAND_{name}", "")  # Also undoes what --server sets.

    def command(*arguments, lines=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(lines))
        return run(list(map(str, arguments))), *capsys.readouterr()

    return command


@pytest.fixture
def model(monkeypatch):
    """A scripted engine in place of every model, also for the services that a command makes."""
    engine = ScriptedEngine()
    monkeypatch.setattr(Models, "engine", lambda self: engine)
    monkeypatch.setattr(Library, "has", lambda self, model: True)
    monkeypatch.setattr(Library, "has_embedder", lambda self, model: False)
    return engine


@pytest.fixture
def server():
    """A model server."""
    with LoopbackServer() as server:
        yield server


@pytest.fixture
def hub(monkeypatch):
    with LoopbackHub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        yield hub


@pytest.fixture(scope="module")
def imap():
    with mail_servers.pymap() as server:
        yield server


@pytest.fixture(scope="session")
def sandboxes():
    with closing(Sandboxes()) as sandboxes:
        yield sandboxes
