"""Signing in to Matrix: when the account is connected, and again only if the session is lost."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

from deskhand_tools.accounts import locks
from deskhand_tools.accounts.secrets import SECRETS, PasswordNeededError, SignedOutError
from deskhand_tools.accounts.store import Account
from deskhand_tools.core.workspace import Workspace
from deskhand_tools.errors import ToolError
from deskhand_tools.matrix.client.connection import MatrixConnection
from deskhand_tools.matrix.client.homeserver import Homeserver
from deskhand_tools.matrix.client.keys import DamagedError, Keys
from deskhand_tools.matrix.client.link import RefusedError, RevokedError
from deskhand_tools.matrix.client.session_store import (
    LockedError,
    Session,
    SessionStore,
    WrongPasswordError,
)
from deskhand_tools.matrix.events import listed, text

PASSWORD = "m.login.password"
DEVICE_NAME = "Deskhand"


@contextmanager
def connection(workspace: Workspace, account: Account) -> Iterator[MatrixConnection]:
    """A signed-in connection, under the lock that keeps the key store to one thread."""
    with locks.holding(workspace, "matrix"), Homeserver(account.config["homeserver"]) as server:
        sessions = SessionStore(workspace, account)
        session = _current(workspace, account, sessions, server)
        with closing(Keys(server, account.user, session, sessions.folder)) as keys:
            yield MatrixConnection(workspace, account, server, keys, session.device)


def renew(sessions: SessionStore, server: Homeserver, user: str, password: str) -> bool:
    """Sign in again, as the same device if it is still usable. Whether the keyring has it now."""
    try:
        old = sessions.load(password)
    except (LockedError, WrongPasswordError):
        old = None
    usable = old and _device_exists(server, old) and _opens(server, user, old, sessions)
    session = log_in(server, user, password, old.device if old and usable else "")
    if old and usable and session.device == old.device:
        session = replace(session, passphrase=old.passphrase)
    else:
        if old:
            with suppress(ToolError), Homeserver(server.url, old.token) as former:
                former.call("POST", "logout", body={})
        sessions.erase()
    return sessions.save(session, password)


def log_in(server: Homeserver, user: str, password: str, device: str = "") -> Session:
    server.token = ""
    if PASSWORD not in (
        text(flow, "type") for flow in listed(server.call("GET", "login"), "flows")
    ):
        raise ToolError(
            f"{server.host} signs in only through a browser, which Deskhand does not offer."
        )
    request = {
        "type": PASSWORD,
        "identifier": {"type": "m.id.user", "user": user},
        "password": password,
        "initial_device_display_name": DEVICE_NAME,
    }
    try:
        answer = server.call(
            "POST", "login", body=request | ({"device_id": device} if device else {})
        )
    except RefusedError as error:
        if error.code == "M_FORBIDDEN":
            raise WrongPasswordError(f"{server.host} refused the Matrix id or password.") from None
        raise
    token, device = text(answer, "access_token"), text(answer, "device_id")
    if not (token.isascii() and token.isprintable() and token and device):
        raise ToolError(f"{server.host} did not answer as a Matrix server does.")
    server.token = token
    if text(answer, "user_id") != user:
        with suppress(ToolError):
            server.call("POST", "logout", body={})
        raise ToolError(
            f"{server.host} knows that account by another id. Give it as your Matrix app shows it."
        )
    return Session(device, token, secrets.token_urlsafe(32))


def _current(
    workspace: Workspace, account: Account, sessions: SessionStore, server: Homeserver
) -> Session:
    with suppress(WrongPasswordError, RevokedError):
        if session := sessions.load():
            _check(server, session)
            return session
    try:
        password = SECRETS.of(workspace).password(account)
    except PasswordNeededError:
        raise SignedOutError(account) from None
    try:
        renew(sessions, server, account.user, password)
    except WrongPasswordError:
        # Offered at each sync, it could lock them out.
        SECRETS.of(workspace).delete(account.secret_key)
        raise
    session = sessions.load(password)
    assert session
    return session


def _check(server: Homeserver, session: Session) -> None:
    server.token = session.token
    server.call("GET", "account", "whoami")


def _device_exists(server: Homeserver, session: Session) -> bool:
    """Whether the server still has the device. Other apps refuse the keys of one that went."""
    try:
        _check(server, session)
    except RevokedError as error:
        return error.expired
    return True


def _opens(server: Homeserver, user: str, session: Session, sessions: SessionStore) -> bool:
    try:
        Keys(server, user, session, sessions.folder).close()
    except DamagedError:
        return False
    return True
