"""Where a Matrix sign-in is kept: a folder for the device's keys, and the secrets that go with it.

The secrets are in the keyring. With no keyring they are in the folder, encrypted under the
password, so that a start needs the password but neither a new sign-in nor a new device.
"""

import hashlib
import json
import os
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path

from deskhand_tools.accounts.secrets import SECRETS
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix.client.link import LaterError, require_library

SALT_BYTES = 16
KEY_STORE = "keys.db"


class WrongPasswordError(ToolError):
    """The password is not the one that the secrets were encrypted under."""


class LockedError(LaterError):
    """The secrets were put in a keyring that does not give them now."""


@dataclass(frozen=True)
class Session:
    """A signed-in device. `passphrase` encrypts the keys in the key store."""

    device: str
    token: str = field(repr=False)
    passphrase: str = field(repr=False)


class SessionStore:
    """Keeps an account's session. Use it under the "matrix" lock, outside any transaction."""

    def __init__(self, workspace: Workspace, account: Account) -> None:
        self._secrets, self._account = SECRETS.of(workspace), account
        name = hashlib.sha256(account.secret_key.encode()).hexdigest()[:16]
        self.folder = workspace.database.path.with_name("matrix") / name
        self._device, self._sealed = self.folder / "device", self.folder / "sealed"

    def load(self, password: str = "") -> Session | None:
        """The session, or None if this computer has none, as after a restore elsewhere."""
        if not (self._device.exists() and (self.folder / KEY_STORE).exists()):
            return None
        if self._sealed.exists():
            return self._unsealed(password or self._secrets.password(self._account))
        if kept := self._secrets.get(self._key()):
            return Session(**json.loads(kept))
        raise LockedError(
            f"The keyring did not give the sign-in for {self._account.name}."
            " Unlock the keyring, or connect the account again."
        )

    def save(self, session: Session, password: str) -> bool:
        """Store it, and say whether in the keyring. If not, the password stays in memory."""
        self.folder.parent.mkdir(mode=0o700, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        _write(self._device, session.device.encode())
        secret = json.dumps(asdict(session))
        if in_keyring := self._secrets.store(self._key(), secret):
            self._sealed.unlink(missing_ok=True)
            self._secrets.delete(self._account.secret_key)
        else:
            _write(self._sealed, _seal(secret, password))
            self._secrets.store(self._account.secret_key, password)
        (self.folder / KEY_STORE).touch(mode=0o600)  # Last, so that half a store counts as none.
        return in_keyring

    def erase(self) -> None:
        if self._device.exists():
            self._secrets.delete(self._key())
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def _key(self) -> str:
        """The keyring entry's name. It has the device's, as a restored copy may share a keyring."""
        return f"{self._account.secret_key}-{self._device.read_text('utf-8', 'replace')}"

    def _unsealed(self, password: str) -> Session:
        require_library()
        from nio.crypto import key_export

        sealed = self._sealed.read_bytes()
        key = _stretched(password, sealed[:SALT_BYTES])
        try:
            return Session(**json.loads(key_export.decrypt(sealed[SALT_BYTES:].decode(), key)))
        except (ValueError, IndexError):
            raise WrongPasswordError("That is not the password it was connected with.") from None


def _seal(secret: str, password: str) -> bytes:
    """Encrypt in Matrix's format for exported keys. After scrypt, one round is enough."""
    from nio.crypto import key_export

    salt = os.urandom(SALT_BYTES)
    return salt + str(key_export.encrypt(secret.encode(), _stretched(password, salt), 1)).encode()


@lru_cache(maxsize=8)
def _stretched(password: str, salt: bytes) -> str:
    secret = password.encode(errors="replace")
    return hashlib.scrypt(secret, salt=salt, n=2**16, r=8, p=2, maxmem=2**27).hex()


def _write(path: Path, content: bytes) -> None:
    new = path.with_suffix(".new")
    new.touch(mode=0o600)
    with new.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    new.replace(path)
