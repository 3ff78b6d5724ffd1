"""Which model server is in use, its key, and how it fared at the last request."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING

from deskhand.settings import SettingsFile
from deskhand_models.errors import ServerError, ServerTimeoutError, StoppedError
from deskhand_models.server.address import Address

if TYPE_CHECKING:
    from deskhand_models.server.engine import ServerEngine
    from deskhand_tools.accounts.secrets import Secrets

KEY_VARIABLE = "DESKHAND_SERVER_KEY"
REST_SECONDS = 60


@dataclass(frozen=True)
class Server:
    """
    Attributes:
        name: Of its model. Empty if the user named none and the server has not been asked yet.
        saved: Whether it is in the settings, and not for this process alone.
        trouble: Why the last request was not answered by it.
    """

    address: Address
    name: str
    saved: bool
    trouble: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} on {self.address}" if self.name else str(self.address)


@dataclass(frozen=True)
class Connected:
    """`key_kept` is false if no keyring took the key, which then lasts until the program ends."""

    server: Server
    others: list[str]
    key_kept: bool


@dataclass(frozen=True)
class _Visit:
    """The last time that this server was asked."""

    server: Server
    engine: ServerEngine | None = None
    trouble: str = ""
    rests_until: float = 0.0


class Remote:
    """Only `open` and `connect` touch the network.

    Attributes:
        override: The address of a server for this process alone, and `name` that of its model.
        uses_saved: False while a local model is named for this process.
    """

    def __init__(self, settings: SettingsFile, override: str = "", name: str = "") -> None:
        self.override, self.name = override, name
        self.uses_saved = True
        self._settings = settings
        self._visit: _Visit | None = None

    def is_set(self) -> bool:
        return bool(self.override or (self.uses_saved and self._settings.load().server))

    def server(self) -> Server | None:
        if not self.is_set():
            return None
        server = self._chosen()
        visit = self._last_visit(server)
        name = visit.engine.model.name if visit.engine else server.name
        return replace(server, name=name, trouble=visit.trouble)

    def open(self, stop: Event) -> ServerEngine:
        """For one turn: between turns the server may be restarted with another model."""
        server = self._chosen()
        self._visit = self._last_visit(server)
        engine = _engine(server.address, self._key(server.address), server.name)
        engine.look(stop)
        self._visit = _Visit(server, engine)
        return engine

    def failed(self, error: ServerError) -> None:
        """Note why the server that was opened last gave no answer."""
        rest = REST_SECONDS if isinstance(error, ServerTimeoutError) else 0
        if visit := self._visit:
            self._visit = replace(visit, trouble=str(error), rests_until=time.monotonic() + rest)

    def resting(self) -> str:
        """Why it is left alone for now: after a time-out, each request would wait as long."""
        visit = self._last_visit(self._chosen())
        return visit.trouble if time.monotonic() < visit.rests_until else ""

    def connect(self, address: Address, key: str, name: str, stop: Event) -> Connected:
        """Use this server from now on, if it answers. With no key, one stored for it stays."""
        key, name = key.strip(), name.strip()
        engine = _engine(address, key or self._key(address), name)
        engine.look(stop)
        engine.check(stop)
        if stop.is_set():
            raise StoppedError
        if len(engine.offered) > 1:
            name = engine.model.name  # The order of its list may change.
        former = self._key_holder()
        has_key = bool(key) or former == address.origin
        self._settings.update(server=address.url, server_model=name, server_has_key=has_key)
        if former and former != address.origin:
            self._secrets.delete(_entry(former))
        kept = not key or self._secrets.store(_entry(address.origin), key)
        self.override, self.name, self.uses_saved = "", "", True
        self._visit = _Visit(self._chosen(), engine)
        others = [other for other in engine.offered if other != engine.model.name]
        return Connected(Server(address, engine.model.name, saved=True), others, kept)

    def disconnect(self) -> None:
        """Forget the saved server and its key, and any that was named for this process."""
        former = self._key_holder()
        self._settings.update(server="", server_model="", server_has_key=False)
        self.override, self._visit = "", None
        if former:
            self._secrets.delete(_entry(former))

    def _chosen(self) -> Server:
        settings = self._settings.load()
        address = Address.parse(self.override or settings.server)
        saved = address.url == settings.server or not self.override
        return Server(address, self.name or (settings.server_model if saved else ""), saved)

    def _last_visit(self, server: Server) -> _Visit:
        visit = self._visit
        return visit if visit and visit.server == server else _Visit(server)

    def _key(self, address: Address) -> str:
        """A keyring may prompt, so it is opened only if it was given a key for this very host."""
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            return key
        if self._key_holder() != address.origin:
            return ""
        return self._secrets.get(_entry(address.origin)) or ""

    def _key_holder(self) -> str:
        settings = self._settings.load()
        try:
            return Address.parse(settings.server).origin if settings.server_has_key else ""
        except ServerError:  # Edited by hand. That must not keep anyone from disconnecting.
            return ""

    @cached_property
    def _secrets(self) -> Secrets:
        from deskhand_tools.accounts.secrets import Secrets

        return Secrets()


def _entry(origin: str) -> str:
    """The key's name in the keyring, which ties it to a scheme, a host and a port."""
    return f"model server {origin}"


def _engine(address: Address, key: str, name: str) -> ServerEngine:
    from deskhand_models.server.engine import SILENCE_SECONDS, ServerEngine

    value = os.environ.get("DESKHAND_SERVER_TIMEOUT", "")
    if value and not (value.isdecimal() and len(value) < 5 and 0 < int(value) <= 3600):
        raise ServerError(f"DESKHAND_SERVER_TIMEOUT is {value!r}, not seconds from 1 to 3600.")
    return ServerEngine(address, key, name, int(value) if value else SILENCE_SECONDS)
