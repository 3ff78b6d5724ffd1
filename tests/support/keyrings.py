"""A keyring with Windows' limit on an entry, in a folder that several processes can share."""

import os
from pathlib import Path

import keyring
from keyring.backend import KeyringBackend


class SmallKeyring(KeyringBackend):
    priority = 0
    room = 1000  # In entries.

    def entries(self):
        paths = self._path("x").parent.iterdir()
        return {bytes.fromhex(path.name).decode(): path.read_text("utf-8") for path in paths}

    def get_password(self, service, name):
        return self.entries().get(name)

    def set_password(self, service, name, text):
        if len(text.encode("utf-16-le")) > 2560 or len(self.entries()) >= self.room:
            raise OSError(1783, "The stub received bad data")
        self._path(name).write_text(text, "utf-8")

    def delete_password(self, service, name):
        self._path(name).unlink()

    def _path(self, name):
        return Path(os.environ["TEST_KEYRING"], name.encode().hex())


def install(folder, monkeypatch):
    """Use one in this process, and in those that it starts from the repository's folder."""
    Path(folder, "keyring").mkdir()
    monkeypatch.setenv("TEST_KEYRING", str(Path(folder, "keyring")))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", f"{__name__}.SmallKeyring")
    monkeypatch.setattr(keyring.core, "_keyring_backend", SmallKeyring())
    return keyring.get_keyring()
