import io
import json
import sys

import keyring
import pytest
from keyring.backend import KeyringBackend

from deskhand.cli.main import run
from deskhand.inference.models import Models
from deskhand_models.library import Library
from tests.support.model_server import LoopbackServer
from tests.support.scripted import ScriptedEngine


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        super().__init__()
        self.held = {}

    def get_password(self, service, name):
        return self.held.get(name)

    def set_password(self, service, name, password):
        self.held[name] = password

    def delete_password(self, service, name):
        del self.held[name]


@pytest.fixture
def keys(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring := MemoryKeyring())
    return ring.held


@pytest.fixture
def server():
    with LoopbackServer() as server:
        yield server


@pytest.fixture
def local(monkeypatch):
    """A scripted model, installed as the default."""
    engine = ScriptedEngine()
    monkeypatch.setattr(Models, "engine", lambda self: engine)
    monkeypatch.setattr(Library, "has", lambda self, model: model.name == "botpsy-q8")
    return engine


@pytest.fixture
def deskhand(capsys, monkeypatch):
    monkeypatch.setenv("DESKHAND_NOW", "2026-10-19T09:00")
    for name in ("SERVER", "SERVER_KEY", "SERVER_MODEL", "SERVER_TIMEOUT"):
        monkeypatch.setenv(f"DESKHAND_{name}", "")  # Also undoes what --server sets.

    def command(*arguments, lines=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(lines))
        return run(list(arguments)), *capsys.readouterr()

    return command


@pytest.fixture
def timers(deskhand):
    span = "--from", "2026-10-01", "--to", "2026-11-01"
    return lambda: [
        it["next"][11:16] for it in json.loads(deskhand("export", "--json", *span)[1])["alarms"]
    ]
