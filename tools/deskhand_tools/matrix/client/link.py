"""The way to an account's homeserver, and the failures that delivery tells apart."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import timedelta
from importlib.util import find_spec
from typing import Protocol

from deskhand_tools.accounts import server
from deskhand_tools.accounts.store import Account
from deskhand_tools.errors import ToolError
from deskhand_tools.outbox.channel import Entry

NOT_INSTALLED = (
    'Matrix needs an optional part of Deskhand. Install Deskhand again with its "matrix" extra,'
    " as the manual's page on messages shows."
)

# Takes the room, just before the message is handed to the server.
Commit = Callable[[str], None]


class RefusedError(ToolError):
    """The server answered, and did nothing. `code` is its own, such as M_FORBIDDEN."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class LaterError(RefusedError, server.LaterError):
    """The server cannot do it now."""

    def __init__(self, message: str, wait: timedelta = timedelta()) -> None:
        super().__init__(message)
        self.wait = wait


class RevokedError(RefusedError):
    """The access token no longer holds. If it merely `expired`, the device is still there."""

    def __init__(self, message: str, expired: bool) -> None:
        super().__init__(message)
        self.expired = expired


class Connection(Protocol):
    @property
    def device(self) -> str: ...

    def fetch(self) -> int:
        """Bring the local copy up to date. Returns how many messages came from others."""

    def join(self, room_id: str) -> None: ...

    def send(self, entry: Entry, commit: Commit) -> None: ...


class ChatLink(Protocol):
    def open(self, account: Account) -> AbstractContextManager[Connection]: ...


def is_installed() -> bool:
    return all(map(find_spec, ("nio", "vodozemac", "peewee")))


def require_library() -> None:
    if not is_installed():
        raise ToolError(NOT_INSTALLED)
