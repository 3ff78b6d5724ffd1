import json

import keyring
import pytest
from keyring.backend import KeyringBackend

from deskhand_models.library import Library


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
def local(model, monkeypatch):
    """A scripted model, installed as the default."""
    monkeypatch.setattr(Library, "has", lambda self, model: model.name == "botpsy-q8")
    return model


@pytest.fixture
def timers(deskhand):
    span = "--from", "2026-10-01", "--to", "2026-11-01"
    return lambda: [
        it["next"][11:16] for it in json.loads(deskhand("export", "--json", *span)[1])["alarms"]
    ]
